"""Violent runs stay finite, and gain no energy from nowhere."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from panter import rigs
from panter.proving.trace import traced
from panter.simulation import Simulation
from panter.state import State
from panter.verification.check import Check
from panter_control.commands import Torque
from panter_description.landscapes.ramps import STEEP_RAMPS
from panter_description.names import CONTROL_PERIOD, GRAVITY
from panter_description.vehicle import Vehicle


def crash_checks() -> list[Check]:
    checks = []
    for name, height, roll in (("dropped", 1.0, 0.0), ("flipped", 2.6, 0.9 * math.pi)):
        with Simulation() as sim:
            rigs.lift(sim, height, roll)
            checks.append(_no_gain(name, sim.vehicle, traced(sim, Torque(0), 8)))
    ramp = dataclasses.replace(STEEP_RAMPS, grades=(75,))
    x, y = ramp.foot(75)
    with Simulation(world=ramp.terrain(), pose=(x - 8, y, 0)) as sim:
        rigs.set_motion(sim, sim.vehicle.motors.top_speed)
        checks.append(_no_gain("into_a_ramp", sim.vehicle, traced(sim, Torque(0), 4)))
    return checks


def centre_of_mass(vehicle: Vehicle, state: State) -> NDArray[np.float64]:
    """In the world, as if the struts were at ride height."""
    centre = np.subtract(vehicle.centre_of_mass, (0, 0, vehicle.footprint_height))
    return np.asarray(state.position + _attitude(state).apply(centre))


def _attitude(state: State) -> Rotation:
    return Rotation.from_euler("xyz", (state.roll, state.pitch, state.yaw))


def _no_gain(name: str, vehicle: Vehicle, states: Sequence[State]) -> Check:
    """The most that the energy ever rises above an earlier low, as a share of all that is lost."""
    rates = np.gradient([state.suspension_travel for state in states], CONTROL_PERIOD, axis=0)
    energy = np.array([_energy(vehicle, *each) for each in zip(states, rates, strict=True)])
    # A state's loads are a step older than its speeds, which upsets the sum at the height of an
    # impact. A median over 0.1 s takes that out, and leaves any lasting gain.
    energy = median_filter(energy, size=11, mode="nearest")
    gain, loss = (energy - np.minimum.accumulate(energy)).max(), energy[0] - energy.min()
    note = f"{gain:.1f} J regained, of {loss:.0f} J lost"
    return Check(f"energy_{name}", float(100 * gain / loss), 1, "%", note)


def _energy(vehicle: Vehicle, state: State, strut_speeds: Sequence[float]) -> float:
    """Kinetic, potential and elastic (J). Small parts count as points."""
    attitude, spin = _attitude(state), np.array(state.angular_velocity)
    velocity = attitude.inv().apply(state.velocity)

    def of_point(mass: float, point: Sequence[float], travel: float = 0, rate: float = 0) -> float:
        lever = np.add(point, (0, 0, travel - vehicle.footprint_height))
        own = velocity + np.cross(spin, lever) + (0, 0, rate)
        return float(
            mass * (own @ own / 2 + GRAVITY * (state.position[2] + attitude.apply(lever)[2]))
        )

    chassis, tyres = vehicle.chassis_body, vehicle.tyres
    total = of_point(chassis.mass, chassis.position) + spin**2 @ vehicle.chassis.inertia / 2
    for i, corner in enumerate(vehicle.corners):
        strut, travel = corner.strut, state.suspension_travel[i]
        total += of_point(corner.inner_links.mass, corner.inner_links.position)
        total += of_point(corner.unsprung_mass, corner.wheel.position, travel, strut_speeds[i])
        total += vehicle.wheel_inertias[i] * (state.wheel_speeds[i] + spin[1]) ** 2 / 2
        total += (vehicle.unladen_strut_loads[i] + strut.wheel_rate * travel / 2) * travel
        twist = (travel - state.suspension_travel[i ^ 1]) / vehicle.geometry.track
        total += strut.anti_roll * twist**2 / 4
        squeeze = max(0.0, (abs(travel) - strut.travel) / strut.stop_length + 1)
        total += strut.stop_force * strut.stop_length * squeeze**3 / 3
        if state.wheel_loads[i] > 0:
            depth = min(
                vehicle.tyre_deflection(state.wheel_loads[i]),
                vehicle.wheels.radius - state.rolling_radii[i],
            )
            total += tyres.vertical_stiffness * depth**2 / 2
            total += tyres.rim_stiffness * max(0.0, depth - tyres.sidewall) ** 2 / 2
    return float(total)
