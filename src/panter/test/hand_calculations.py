"""Textbook formulas for the tests' expected values, worked from the keys of the vehicle file.

They share no code with the model or with `panter.theory`. Each takes a `ReferenceVehicle`, which
reads the file by itself.
"""

import math

import numpy as np
from scipy.optimize import brentq, fsolve

from panter.verification.reference_vehicle import SIDES, G, ReferenceVehicle


def energy_per_metre(vehicle, force, speed, slip=0.0):
    """Returns the cells' energy (J/m) for this tractive force (N) at a steady speed (m/s)."""
    radius = vehicle.rolling_radius
    wheel_speed = speed / (1 - slip) / radius
    torque = force * radius / 4
    power = 4 * (torque * wheel_speed + sum(vehicle.motor_losses(torque, wheel_speed)))
    power += vehicle["battery.auxiliary_power"]
    current = power / vehicle["battery.voltage"]
    return (power + current**2 * vehicle["battery.resistance"]) / speed


def stopping_distance(vehicle, surface, speed, brake):
    """Returns the distance (m) to stop, with load transfer. An axle locks at its peak friction."""
    peak, sliding, rolling = (
        vehicle[f"surfaces.{surface}.{key}"]
        for key in ("peak_friction", "sliding_friction", "rolling_resistance")
    )
    radius = vehicle.rolling_radius
    brake_forces = 2 * brake * np.array([vehicle["brakes.front"], vehicle["brakes.rear"]]) / radius
    wheel_masses = 2 * vehicle.spin_inertias[::2] / radius**2
    locked = np.array([False, False])

    def loads(deceleration):
        transfer = vehicle.mass * deceleration * vehicle.height / vehicle.wheelbase
        return _by_axle(vehicle.static_loads) + np.array([transfer, -transfer])

    def forces(deceleration):
        turning = brake_forces + rolling * loads(deceleration) - wheel_masses * deceleration
        return np.where(locked, sliding * loads(deceleration), turning)

    while True:
        deceleration = brentq(lambda a: forces(a).sum() - vehicle.mass * a, 0, 10 * G)
        excess = forces(deceleration) - peak * loads(deceleration)
        if excess.max() <= 0:
            return speed**2 / (2 * deceleration)
        locked[excess.argmax()] = True


def rigid_tip_angle(vehicle, side):
    """Returns the static rollover angle (°) to the "left" or the "right"."""
    _, left, height = vehicle.centre_of_mass
    return math.degrees(
        math.atan((vehicle.track / 2 - (left if side == "left" else -left)) / height)
    )


def cornering_stiffnesses(vehicle, loads):
    """Returns Pacejka's cornering stiffness (N/rad) of a tyre under each load."""
    nominal, stiffest = vehicle["tyres.nominal_load"], vehicle["tyres.stiffest_load"]
    shape = np.sin(2 * np.arctan(loads / stiffest)) / math.sin(2 * math.atan(nominal / stiffest))
    return vehicle["tyres.cornering_stiffness"] * nominal * shape


def single_track_understeer(vehicle):
    """Returns the understeer gradient Wf/Cf − Wr/Cr (°/g)."""
    loads = vehicle.static_loads
    front, rear = _by_axle(loads) / _by_axle(cornering_stiffnesses(vehicle, loads))
    return math.degrees(front - rear)


def roll_gradient(vehicle, surface):
    """Returns the body's roll (°/g), from the roll stiffnesses and the roll centres."""
    return _gradient(vehicle, surface, lambda lateral_g: _roll(vehicle, surface, lateral_g)[0])


def two_track_understeer(vehicle, surface, radius):
    """Returns the understeer gradient (°/g), as the mean of both directions.

    To the single-track model it adds load transfer, camber, rolling resistance and drive forces.
    """

    def steering(lateral_g):
        return np.mean([_steering(vehicle, surface, radius, lateral_g, side) for side in (1, -1)])

    return _gradient(vehicle, surface, steering)


def _gradient(vehicle, surface, angle_at):
    """Returns the slope (°/g) of an angle, up to a quarter of the peak friction."""
    lateral_gs = np.linspace(0.05, 0.25, 5) * vehicle[f"surfaces.{surface}.peak_friction"]
    return math.degrees(np.polyfit(lateral_gs, [angle_at(g) for g in lateral_gs], 1)[0])


def _magic_formula(vehicle, surface, loads, slip_angles):
    """Returns each tyre's lateral force (N): D sin(C atan(B x − E (B x − atan(B x))))."""
    sensitivity = vehicle["tyres.load_sensitivity"] * (loads / vehicle["tyres.nominal_load"] - 1)
    peak = vehicle[f"surfaces.{surface}.peak_friction"] * loads * (1 - sensitivity)
    shape, curvature = vehicle["tyres.shape"], vehicle["tyres.curvature"]
    x = cornering_stiffnesses(vehicle, loads) / (shape * peak) * slip_angles
    return peak * np.sin(shape * np.arctan(x - curvature * (x - np.arctan(x))))


def _by_axle(values):
    return values.reshape(2, 2).sum(axis=1)


def _pitch_load_transfer(vehicle, surface, travels):
    """Returns how far the body's pitch moves the centre of mass back (m), and each load's change.

    The body pitches about the hubs. Rolling resistance is a moment that also loads the rear.
    """
    pitch = (travels[2:].mean() - travels[:2].mean()) / vehicle.wheelbase
    shift = pitch * (vehicle.height - vehicle.loaded_radius)
    lever = shift + vehicle[f"surfaces.{surface}.rolling_resistance"] * vehicle.rolling_radius
    return shift, np.array([-1, -1, 1, 1]) * vehicle.weight * lever / vehicle.wheelbase / 2


def _roll(vehicle, surface, lateral_g):
    """Returns the roll (rad), each axle's lateral load transfer (N) and each wheel's travel (m)."""
    track = vehicle.track
    anti_roll = vehicle.per_wheel("suspension", "anti_roll")[::2]
    stop_forces = vehicle.per_wheel("suspension", "stop_force")
    payload_loads = vehicle.static_loads - vehicle.unsprung_masses * G - vehicle.preloads

    def residuals(unknowns):
        roll, transfers, travels = unknowns[0], unknowns[1:3], unknowns[3:]
        struts = (
            vehicle.wheel_rates * travels + stop_forces * vehicle.stop_compressions(travels) ** 2
        )
        suspension_roll = (travels[1::2] - travels[::2]) / track
        tyre_roll = 2 * transfers / vehicle["tyres.vertical_stiffness"] / track
        moments = (struts[1::2] - struts[::2]) * track / 2 + anti_roll * suspension_roll
        roll_centres = _sagged(vehicle, travels).instant_centres()[1, ::2] * track / 2
        moments += _by_axle(vehicle.static_loads) * (lateral_g + roll) * roll_centres
        height = vehicle.height - np.average(travels, weights=vehicle.static_loads)
        return [
            transfers.sum() * track - vehicle.weight * height * (lateral_g + roll),
            *(transfers * track - moments),
            *(suspension_roll + tyre_roll - roll),
            *_by_axle(struts - payload_loads - _pitch_load_transfer(vehicle, surface, travels)[1]),
        ]

    solution = fsolve(residuals, np.full(7, 0.01))
    return solution[0], solution[1:3], solution[3:]


def _sagged(vehicle, travels):
    """Returns the vehicle with each axle's inner pivots lowered by its mean travel."""
    pivots = {}
    for axle, sag in zip(("front", "rear"), _by_axle(travels) / 2, strict=True):
        for key in (f"suspension.{axle}.upper_inner", f"suspension.{axle}.lower_inner"):
            pivots[key] = np.subtract(vehicle[key], (0, 0, sag))
    return ReferenceVehicle(vehicle.changes | pivots)


def _steering(vehicle, surface, radius, lateral_g, side):
    """Returns the steering angle (rad) on a circle to the left (+1) or to the right (-1)."""
    wheelbase, rolling = vehicle.wheelbase, vehicle[f"surfaces.{surface}.rolling_resistance"]
    speed = math.sqrt(lateral_g * G * radius)
    # A turn to the right is the mirrored vehicle's turn to the left.
    loads = vehicle.static_loads.reshape(2, 2)[:, ::side].flatten()
    roll, transfers, travels = _roll(vehicle, surface, lateral_g)
    loads -= np.repeat(transfers, 2) * SIDES
    shift, load_changes = _pitch_load_transfer(vehicle, surface, travels)
    loads += load_changes
    radii = vehicle["wheels.radius"] - loads / vehicle["tyres.vertical_stiffness"] / 3
    inclinations = roll + vehicle.instant_centres()[0] * travels * SIDES
    camber_slips = (
        inclinations * vehicle["tyres.camber_stiffness"] / vehicle["tyres.cornering_stiffness"]
    )
    driven = np.array([vehicle["motors.layout"] == "all"] * 2 + [True] * 2)
    # Points and vectors are complex numbers, from the middle of the rear axle.
    wheels = np.array([wheelbase, wheelbase, 0, 0]) + 0.5j * vehicle.track * np.array(SIDES)
    centre = complex(vehicle.centre_of_mass[0] - shift, side * vehicle.centre_of_mass[1])

    def residuals(unknowns):
        steering, sideslip, torque = unknowns
        kingpins = vehicle["geometry.kingpin_width"] / 2 * np.array([1, -1])
        ackermann = np.arctan(wheelbase / (wheelbase / math.tan(steering) - kingpins))
        headings = np.exp(1j * np.array([*ackermann, 0, 0]))
        slip_angles = -np.angle((np.exp(1j * sideslip) + 1j * wheels / radius) / headings)
        longitudinal = driven * torque / radii - rolling * loads
        lateral = _magic_formula(vehicle, surface, loads, slip_angles - camber_slips)
        forces = headings * (longitudinal + 1j * lateral)
        direction = np.exp(1j * sideslip) + 1j * centre / radius
        force = forces.sum() - (1j * vehicle.weight * lateral_g + vehicle.drag(speed)) * direction
        return [force.real, force.imag, ((wheels - centre).conj() * forces).imag.sum()]

    return fsolve(residuals, [wheelbase / radius, 0, 0])[0]


class TyresOnSoil:
    """Bekker's sinkage, and Janosi and Hanamoto's thrust, for the front tyres' static load."""

    def __init__(self, vehicle, soil):
        """`soil` has Bekker's and Janosi's six values."""
        diameter = 2 * vehicle["wheels.radius"]
        widths, loads = vehicle.per_wheel("wheels", "width"), vehicle.static_loads
        moduli = soil["kc"] + widths * soil["kphi"]
        # The length of the flat patch is from Pacejka's empirical formula.
        deflections = loads / vehicle["tyres.vertical_stiffness"]
        patches = 0.7 * deflections + 1.575 * np.sqrt(deflections * diameter / 2)

        def excess_load(depths):
            lengths = np.sqrt(diameter * depths + patches**2)
            # Under the round part, the mean pressure is 1 − n / 3 of the greatest.
            bearing_lengths = lengths - soil["n"] / 3 * diameter * depths / lengths
            return moduli * depths ** soil["n"] * bearing_lengths - loads

        sinkages = fsolve(excess_load, np.full(4, 0.03))
        lengths = np.sqrt(diameter * sinkages + patches**2)
        # A wheel climbs its sinkage in one contact length, and the flat part of its tyre flexes.
        flexing = vehicle["tyres.rolling_resistance"] * (patches / lengths) ** 2
        resistances = loads * (sinkages / lengths + flexing)
        self.fresh_resistance = resistances.sum()
        # On the move, the rear wheels only widen the ruts of the front wheels.
        widening = 1 - widths[0] / widths[2]
        self.resistance = resistances[:2].sum() + loads[2:].sum() * (
            widening * sinkages[0] / patches[2] + vehicle["tyres.rolling_resistance"]
        )
        self._length, self._shear_modulus = lengths.mean(), soil["shear_modulus"]
        area = widths.sum() * self._length
        # The dug layer is that of doc/soil.md.
        worn = 0.118 * diameter / 2 * vehicle.weight / area / 88.4e3
        self._layer, self._weight = math.hypot(vehicle["tyres.tread_depth"], worn), vehicle.weight
        self.coulomb_bound = soil["cohesion"] * area
        self.coulomb_bound += vehicle.weight * math.tan(soil["friction_angle"])

    def thrust(self, slip):
        shear = slip * self._length / self._shear_modulus
        return self.coulomb_bound * (1 + math.expm1(-shear) / shear)

    def digging_resistance(self, slip):
        """Returns the force (N) of climbing out of the layer that slipping treads remove."""
        return self._weight * self._layer * slip / math.sqrt(1 - slip) / self._length

    def slip(self, thrust):
        return brentq(lambda slip: self.thrust(slip) - thrust, 1e-6, 1)
