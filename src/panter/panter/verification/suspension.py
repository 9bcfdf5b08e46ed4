"""Checks the suspension: static loads, sag, camber gain, ride frequency and load transfer."""

import math

import numpy as np
from scipy.signal import find_peaks

from panter import rigs
from panter.manoeuvres.trace import trace_run
from panter.verification.bench import PAVED, Bench
from panter.verification.check import Check, within
from panter.verification.energy import centre_heights
from panter.verification.reference_vehicle import AXLES, SIDES, Array, G, ReferenceVehicle
from panter_control.control.commands import Torque, Velocity


def weight_checks(bench: Bench) -> list[Check]:
    """Checks the wheel loads at rest against the lever rule."""
    reference = bench.reference
    with bench.simulation() as sim:
        loads = sim.state.wheel_loads
    return [
        within("weight", sum(loads), reference.weight, 1, "N"),
        within("weight_on_front", sum(loads[:2]), reference.static_loads[:2].sum(), 1, "N"),
        within("weight_on_left", sum(loads[::2]), reference.static_loads[::2].sum(), 1, "N"),
    ]


def sag_checks(bench: Bench) -> list[Check]:
    """Checks the sag under a payload by Hooke's law, with the springs and tyres in series.

    The payload is at the centre of stiffness, so the body sinks without pitching.
    """
    reference = bench.reference
    stop_length = reference.per_wheel("suspension", "stop_length")
    stop_force = reference.per_wheel("suspension", "stop_force")
    free_travel = reference.per_wheel("suspension", "travel") - stop_length
    light_mass = 0.45 * reference.wheel_rates.sum() * free_travel.min() / G
    # This payload compresses each bump stop by about a third.
    spring_force = reference.wheel_rates @ (free_travel + stop_length / 3)
    heavy_mass = (spring_force + stop_force.sum() / 9) / G
    ride_rates = 1 / (1 / reference.wheel_rates + 1 / reference["tyres.vertical_stiffness"])
    x = reference.wheelbase * ride_rates[:2].sum() / ride_rates.sum()
    states = []
    for payload in (0, light_mass, heavy_mass):
        load = {"payload.mass": payload, "payload.position": (x, 0, reference.centre_of_mass[2])}
        with bench.with_keys(load).simulation() as sim:
            states.append(sim.run(Torque(0), 2))
    unladen, laden = (state.position[2] - x * math.sin(state.pitch) for state in states[:2])
    travels = np.array(states[2].suspension_travel)
    stops = stop_force * reference.stop_compressions(travels) ** 2
    carried = heavy_mass * G - reference.wheel_rates @ travels
    note = "the most that a strut is off its ride height, unladen"
    return [
        Check("ride_height", 1000 * max(map(abs, states[0].suspension_travel)), 1, "mm", note),
        within("sag", 1000 * (unladen - laden), 1000 * light_mass * G / ride_rates.sum(), 3, "mm"),
        within("bump_stops", carried, stops.sum(), 3, "N"),
    ]


def wishbone_checks(bench: Bench) -> list[Check]:
    """Checks the camber gain under a small payload against the instant centre's."""
    reference = bench.reference
    load = {
        "payload.mass": reference.mass / 50,
        "payload.position": (reference.wheelbase / 2, 0, 0),
    }
    states = []
    for keys in ({}, load):
        with bench.with_keys(keys).simulation() as sim:
            states.append(sim.state)
    travels = np.subtract(states[1].suspension_travel, states[0].suspension_travel)
    cambers = np.subtract(states[1].cambers, states[0].cambers)
    gains = reference.instant_centres()[0]
    error = np.abs(cambers / travels + gains).reshape(2, 2).mean(axis=1).max()
    note = f"of the {gains.max():.3g} rad/m that the instant centre gives"
    return [Check("camber_gain", 100 * error / max(np.abs(gains).max(), 0.1), 5, "%", note)]


def drop_checks(bench: Bench) -> list[Check]:
    """Checks the heave frequency and damping ratio against the quarter-car model.

    The damping comes from the logarithmic decrement. The body is lifted by less than the tyres'
    deflection, so that they stay on the ground. A quarter car has no scrub, so these wheels move
    vertically.
    """
    bench = bench.with_keys({f"suspension.{axle}.linkage": "vertical" for axle in set(AXLES)})
    reference = bench.reference
    with bench.simulation() as sim:
        rigs.lift(sim, 0.8 * (reference["wheels.radius"] - reference.loaded_radius))
        heave = centre_heights(reference, trace_run(sim, Torque(0), 4))
    heave -= heave[-1]
    troughs = [_parabolic_peak(heave, index) for index in find_peaks(-heave, height=1e-5)[0][:2]]
    if len(troughs) < 2:
        return [Check("drop_damping", math.inf, 10, "%", "the body does not swing twice")]
    # One full cycle lies between two troughs, so it averages the bump and the rebound damping.
    # The troughs' indices are control periods, of which there are 100 in a second.
    first, second = troughs
    decrement = math.log(first[1] / second[1])
    damping_ratio = decrement / math.hypot(math.tau, decrement)
    pole = _quarter_car_pole(reference)
    return [
        within("drop_frequency", 100 / (second[0] - first[0]), pole.imag / math.tau, 5, "Hz"),
        within("drop_damping", damping_ratio, -pole.real / abs(pole), 10),
    ]


def load_transfer_checks(bench: Bench) -> list[Check]:
    """Checks the load transfer m a h / L on a slope, when accelerating and in a turn."""
    bench = bench.with_keys({"chassis.drag_area": 0}).with_ideal_drive()
    reference, drive = bench.reference, Torque(250 * bench.torque_scale)
    with bench.simulation(surface=PAVED) as sim:
        level = sim.state
        before, after = sim.run(drive, 2.5), sim.run(drive, 0.1)
    with bench.simulation(surface=PAVED, world="slope:30") as sim:
        parked = sim.run(Torque(0, brake=1), 2)
    with bench.simulation(surface=PAVED) as sim:
        speed = 6 * bench.speed_scale
        turning = sim.run(Velocity(speed, _gentle_lateral_acceleration(reference) / speed), 10)

    mass = reference.mass
    weight = reference.weight
    height = reference.height
    slope = math.atan(0.30)
    # A pitched body moves its weight about the hubs, since a wheel touches right under its hub.
    pitch_lever = weight * (height - reference.loaded_radius)

    moment = weight * math.sin(slope) * height
    moment += pitch_lever * math.cos(slope) * (level.pitch - parked.pitch - slope)
    load_transfer = sum(parked.wheel_loads[2:]) - sum(level.wheel_loads[2:]) * math.cos(slope)
    checks = [within("load_transfer_slope", load_transfer, moment / reference.wheelbase, 3, "N")]

    # A rotor's angular momentum is proportional to the gear ratio, and not to its square.
    rotor = reference["motors.rotor_inertia"] * reference["motors.gear_ratio"]
    momentum_per_speed = reference.wheel_inertias + rotor
    wheel_accelerations = np.subtract(after.wheel_speeds, before.wheel_speeds) / 0.1
    acceleration = (after.speed - before.speed) / 0.1
    moment = mass * acceleration * height + wheel_accelerations @ momentum_per_speed
    moment += pitch_lever * (level.pitch - after.pitch)
    moment += reference[f"surfaces.{PAVED}.rolling_resistance"] * weight * reference.rolling_radius
    load_transfer = sum(after.wheel_loads[2:]) - sum(level.wheel_loads[2:])
    checks.append(
        within("load_transfer_accelerating", load_transfer, moment / reference.wheelbase, 3, "N")
    )

    roll, lateral_acceleration = turning.roll - level.roll, turning.speed * turning.yaw_rate
    gyroscopic = momentum_per_speed @ turning.wheel_speeds * turning.yaw_rate
    # The wishbones move both tyres of an axle towards the outside of the turn.
    slopes = reference.instant_centres()[1]
    travels = np.subtract(turning.suspension_travel, level.suspension_travel)
    moment = mass * lateral_acceleration * height + weight * height * roll + gyroscopic
    moment += (slopes * travels * SIDES) @ reference.static_loads
    load_transfer = sum(turning.wheel_loads[1::2]) - sum(level.wheel_loads[1::2])
    checks.append(within("load_transfer_turning", load_transfer, moment / reference.track, 3, "N"))

    expected = _steady_roll(reference, lateral_acceleration, gyroscopic)
    return [*checks, within("body_roll", roll, expected, 3, "rad")]


def _steady_roll(
    reference: ReferenceVehicle, lateral_acceleration: float, gyroscopic: float = 0.0
) -> float:
    """Returns the roll angle (rad) in a steady turn, from the axles' roll stiffnesses.

    Each axle's springs and anti-roll bar are in series with its tyres. Its side force acts at its
    roll centre, so that part of the moment goes through the links and not the springs.
    """
    # Two vertical springs of rate k, a track apart, have a roll stiffness of k × track² / 2.
    arm_squared = reference.track**2 / 2
    anti_roll = reference.per_wheel("suspension", "anti_roll")
    springs = (reference.wheel_rates * arm_squared + anti_roll)[::2]
    tyres = reference["tyres.vertical_stiffness"] * arm_squared
    axle_loads = reference.static_loads.reshape(2, 2).sum(axis=1)
    roll_centre_heights = reference.instant_centres()[1, ::2] * reference.track / 2
    jacking = axle_loads * roll_centre_heights

    def unbalanced_moment(roll: float) -> float:
        link_moments = jacking * (lateral_acceleration / G + roll)
        spring_roll = (roll - link_moments / tyres) / (1 + springs / tyres)
        restoring_moment = (springs + jacking) @ spring_roll + link_moments.sum()
        roll_moment = reference.weight * reference.height * (lateral_acceleration / G + roll)
        return float(roll_moment + gyroscopic - restoring_moment)

    # The moment is linear in the roll, so two values give its root.
    return unbalanced_moment(0) / (unbalanced_moment(0) - unbalanced_moment(1))


def _gentle_lateral_acceleration(reference: ReferenceVehicle) -> float:
    """Returns a lateral acceleration (m/s²) that keeps the struts clear of their bump stops."""
    travel = reference.per_wheel("suspension", "travel")
    free_travel = (travel - reference.per_wheel("suspension", "stop_length")).min()
    roll = 0.5 * free_travel / (reference.track / 2)
    return float(min(2.4, roll / _steady_roll(reference, 1.0)))


def _quarter_car_pole(reference: ReferenceVehicle) -> complex:
    """Returns the pole of the body mode of the two-mass quarter-car model, for a mean corner."""
    wheel = reference.unsprung_masses.mean()
    body = reference.mass / 4 - wheel
    strut = np.poly1d([reference.mean_dampings.mean(), reference.wheel_rates.mean()])
    tyre = np.poly1d(
        [wheel, reference["tyres.vertical_damping"], reference["tyres.vertical_stiffness"]]
    )
    poles = ((np.poly1d([body, 0, 0]) + strut) * (tyre + strut) - strut * strut).roots
    return complex(min((pole for pole in poles if pole.imag > 0), key=abs))


def _parabolic_peak(values: Array, index: int) -> tuple[float, float]:
    """Returns the position and value of the peak near a sample, by parabolic interpolation."""
    before, at, after = values[index - 1 : index + 2]
    shift = (before - after) / (2 * (before - 2 * at + after))
    return index + shift, at - (before - after) * shift / 4
