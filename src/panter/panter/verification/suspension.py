"""The suspension: sag, ride, and how load moves between the wheels."""

import math
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from panter import rigs
from panter.proving.point_mass import PointMass
from panter.proving.trace import traced
from panter.simulation import Simulation
from panter.state import State
from panter.verification.check import Check, within
from panter.verification.energy import centre_of_mass
from panter_control.commands import Torque, Velocity
from panter_description.names import GRAVITY
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import load_vehicle, with_overrides

_PAVED = "dry_asphalt"


def weight_checks() -> list[Check]:
    with Simulation() as sim:
        loads, vehicle = sim.state.wheel_loads, sim.vehicle
    expected = vehicle.static_loads
    return [
        within("weight", sum(loads), vehicle.mass * GRAVITY, 1, "N"),
        within("weight_on_front", sum(loads[:2]), sum(expected[:2]), 1, "N"),
        within("weight_on_left", sum(loads[::2]), sum(expected[::2]), 1, "N"),
    ]


def sag_checks() -> list[Check]:
    """A payload over the springs' own centre lowers the body without pitching it."""
    vehicle, mass = load_vehicle(), 200.0
    tyre = vehicle.tyres.vertical_stiffness
    rates = [1 / (1 / corner.strut.wheel_rate + 1 / tyre) for corner in vehicle.corners]
    x = vehicle.geometry.wheelbase * sum(rates[:2]) / sum(rates)
    laden = with_overrides(vehicle, {"payload.mass": mass, "payload.position": (x, 0, 0.9)})
    heights = []
    for each in (vehicle, laden):
        with Simulation(each) as sim:
            state = sim.run(Torque(0), 2)
            heights.append(state.position[2] - each.footprint_height - x * math.sin(state.pitch))
    return [
        within("sag", 1000 * (heights[0] - heights[1]), 1000 * mass * GRAVITY / sum(rates), 3, "mm")
    ]


def drop_checks() -> list[Check]:
    """Lifted by less than the tyres' deflection, so that they stay on the ground."""
    with Simulation() as sim:
        vehicle = sim.vehicle
        rigs.lift(sim, 0.02)
        states = traced(sim, Torque(0), 4)
    heave = np.array([centre_of_mass(vehicle, state)[2] for state in states])
    heave -= heave[-1]
    # From the first trough to the second is a whole cycle, with bump and rebound in it alike.
    first, second = (_vertex(heave, index) for index in find_peaks(-heave, height=1e-5)[0][:2])
    decrement = math.log(first[1] / second[1])
    pole = _quarter_car_pole(vehicle)
    return [
        within("drop_frequency", 100 / (second[0] - first[0]), pole.imag / math.tau, 5, "Hz"),
        within(
            "drop_damping", decrement / math.hypot(math.tau, decrement), -pole.real / abs(pole), 10
        ),
    ]


def load_transfer_checks() -> list[Check]:
    vehicle = load_vehicle(overrides={"chassis.drag_area": 0})
    with Simulation(vehicle, surface=_PAVED) as sim:
        level = sim.state
        before, after = sim.run(Torque(250), 2.5), sim.run(Torque(250), 0.1)
    with Simulation(vehicle, surface=_PAVED, world="slope:30") as sim:
        parked = sim.run(Torque(0, brake=1), 2)
    with Simulation(vehicle, surface=_PAVED) as sim:
        turning = sim.run(Velocity(6, 0.4), 10)

    theory, slope = PointMass.of(vehicle, _PAVED), math.atan(0.30)
    mass, weight, height = vehicle.mass, theory.weight, theory.height
    radius, geometry = vehicle.rolling_radius, vehicle.geometry
    # A pitched body moves its weight about the hubs, since a wheel touches right under its hub.
    lean = weight * (height - radius)

    moment = weight * math.sin(slope) * height
    moment += lean * math.cos(slope) * (level.pitch - parked.pitch - slope)
    moved = sum(parked.wheel_loads[2:]) - sum(level.wheel_loads[2:]) * math.cos(slope)
    checks = [within("load_transfer_slope", moved, moment / geometry.wheelbase, 3, "N")]

    spin_up = np.subtract(after.wheel_speeds, before.wheel_speeds) / 0.1
    moment = mass * (after.speed - before.speed) / 0.1 * height + spin_up @ vehicle.wheel_inertias
    moment += (
        lean * (level.pitch - after.pitch) + theory.surface.rolling_resistance * weight * radius
    )
    moved = sum(after.wheel_loads[2:]) - sum(level.wheel_loads[2:])
    checks.append(within("load_transfer_accelerating", moved, moment / geometry.wheelbase, 3, "N"))

    moment = mass * turning.speed * turning.yaw_rate * height
    moment += weight * height * (turning.roll - level.roll) + _gyroscopic_moment(vehicle, turning)
    moved = sum(turning.wheel_loads[1::2]) - sum(level.wheel_loads[1::2])
    checks.append(within("load_transfer_turning", moved, moment / geometry.track, 3, "N"))
    return checks


def _gyroscopic_moment(vehicle: Vehicle, state: State) -> float:
    rotor = vehicle.motors.rotor_inertia * vehicle.motors.gear_ratio
    inertias = [c.wheel.mass * vehicle.wheels.radius**2 / 2 + rotor for c in vehicle.corners]
    return float(np.dot(inertias, state.wheel_speeds)) * state.yaw_rate


def _quarter_car_pole(vehicle: Vehicle) -> complex:
    """The body mode of the mean corner: its sprung mass, on its strut, on its wheel and tyre."""
    struts = [corner.strut for corner in vehicle.corners]
    wheel = fmean(corner.unsprung_mass for corner in vehicle.corners)
    body = vehicle.mass / 4 - wheel
    k = fmean(strut.wheel_rate for strut in struts)
    c = fmean((s.bump_damping + s.rebound_damping) / 2 * s.motion_ratio**2 for s in struts)
    strut = np.poly1d([c, k])
    tyre = np.poly1d([wheel, vehicle.tyres.vertical_damping, vehicle.tyres.vertical_stiffness])
    poles = ((np.poly1d([body, 0, 0]) + strut) * (tyre + strut) - strut * strut).roots
    return complex(min((pole for pole in poles if pole.imag > 0), key=abs))


def _vertex(values: NDArray[np.float64], index: int) -> tuple[float, float]:
    """The place and value of the extreme near a sample, from a parabola through three."""
    before, at, after = values[index - 1 : index + 2]
    shift = (before - after) / (2 * (before - 2 * at + after))
    return index + shift, at - (before - after) * shift / 4
