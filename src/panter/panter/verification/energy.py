"""Violent runs stay finite, and gain no energy from nowhere."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from panter import rigs
from panter.manoeuvres.trace import trace_run
from panter.state.vehicle_state import State
from panter.verification.bench import Bench
from panter.verification.check import Check
from panter.verification.reference_vehicle import Array, G, ReferenceVehicle
from panter_control.control.commands import Torque
from panter_worlds.generated.ramps import STEEP_RAMPS


def crash_checks(bench: Bench) -> list[Check]:
    sheet, checks = bench.sheet, []
    # Upside down, its roof must clear the ground.
    scale = (sheet["chassis.cage_centre"][2] + sheet["chassis.cage_size"][2] / 2) / 1.9
    for name, height, roll in (("dropped", 1.0, 0.0), ("flipped", 2.6, 0.9 * math.pi)):
        with bench.simulation() as sim:
            rigs.lift(sim, height * scale, roll)
            checks.append(_no_gain(name, sheet, trace_run(sim, Torque(0), 8)))
    ramp = dataclasses.replace(STEEP_RAMPS, grades=(75,))
    x, y = ramp.foot(75)
    with bench.simulation(world=ramp.terrain(), pose=(x - 8 * bench.size, y, 0)) as sim:
        rigs.set_motion(sim, 15.28 * min(bench.pace, 1))
        checks.append(_no_gain("into_a_ramp", sheet, trace_run(sim, Torque(0), 4)))
    return checks


def centre_heights(sheet: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Of the centre of mass, as if the struts were at ride height."""
    above = _attitudes(states).apply(sheet.centre - sheet.reference)[:, 2]
    return np.asarray(_field(states, "position")[:, 2] + above)


def energies(sheet: ReferenceVehicle, states: Sequence[State]) -> Array:
    """The vehicle's energy (J) in each state, less what it has drawn from its battery.

    A state's loads are a step older than its speeds, which upsets the sum at the height of an
    impact. A median over 0.1 s takes that out, and leaves any lasting gain.
    """
    total = (
        _of_motion_and_height(sheet, states) + _elastic(sheet, states) - _field(states, "energy")
    )
    return np.asarray(median_filter(total, size=11, mode="nearest"))


def _no_gain(name: str, sheet: ReferenceVehicle, states: Sequence[State]) -> Check:
    """The most that the energy ever rises above an earlier low, as a share of all that is lost."""
    energy = energies(sheet, states)
    gain, loss = (energy - np.minimum.accumulate(energy)).max(), energy[0] - energy.min()
    note = f"{gain:.1f} J regained, of {loss:.0f} J lost"
    return Check(f"energy_{name}", float(100 * gain / loss), 1, "%", note)


def _of_motion_and_height(sheet: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Small parts count as points."""
    attitudes, spin = _attitudes(states), _field(states, "angular_velocity")
    velocity = attitudes.inv().apply(_field(states, "velocity"))
    heights, travels = _field(states, "position")[:, 2], _field(states, "suspension_travel")
    rates = np.gradient(travels, _field(states, "time"), axis=0)
    wheel_spins = _field(states, "wheel_speeds") + spin[:, [1]]
    total = spin**2 @ sheet["chassis.inertia"] / 2 + wheel_spins**2 @ sheet.spin_inertias / 2
    total += (spin[:, 0] ** 2 + spin[:, 2] ** 2) * sheet.spin_inertias.sum() / 4
    for part in sheet.parts:
        lever, own = np.tile(part.place - sheet.reference, (len(states), 1)), velocity.copy()
        if part.wheel is not None:
            lever[:, 2] += travels[:, part.wheel]
            own[:, 2] += rates[:, part.wheel]
        own += np.cross(spin, lever)
        above = heights + attitudes.apply(lever)[:, 2]
        total += part.mass * ((own**2).sum(axis=1) / 2 + G * above)
    return np.asarray(total)


def _elastic(sheet: ReferenceVehicle, states: Sequence[State]) -> Array:
    travels, loads = _field(states, "suspension_travel"), _field(states, "wheel_loads")
    # A spring that has come loose stores nothing more.
    wound = np.maximum(travels, -sheet.preloads / sheet.rates)
    total = (sheet.preloads + sheet.rates * wound / 2) * wound
    twists = (travels - travels[:, [1, 0, 3, 2]]) / sheet.track
    total += sheet.each("suspension", "anti_roll") * twists**2 / 4
    stops = sheet.each("suspension", "stop_force") * sheet.each("suspension", "stop_length")
    total += stops * sheet.stop_squeezes(travels) ** 3 / 3
    stiffness = sheet["tyres.vertical_stiffness"]
    # A tyre deflects three times as far as its effective rolling radius shrinks.
    deflections = 3 * (sheet["wheels.radius"] - _field(states, "rolling_radii"))
    depths = np.minimum(loads / stiffness, deflections)
    total += stiffness * depths**2 / 2
    total += sheet["tyres.rim_stiffness"] * np.maximum(0, depths - sheet["tyres.sidewall"]) ** 2 / 2
    return np.asarray(total.sum(axis=1))


def _field(states: Sequence[State], name: str) -> Array:
    return np.array([getattr(state, name) for state in states])


def _attitudes(states: Sequence[State]) -> Rotation:
    return Rotation.from_euler("xyz", [(state.roll, state.pitch, state.yaw) for state in states])
