"""Checks the conservation of energy: in a crash, the vehicle must not gain any."""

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
    """Drops the vehicle, drops it upside down, and rolls it into a steep ramp."""
    reference, checks = bench.reference, []
    # The drop heights grow with the vehicle's height, so that its roof starts above the ground.
    scale = (reference["chassis.cage_centre"][2] + reference["chassis.cage_size"][2] / 2) / 1.9
    for name, height, roll in (("dropped", 1.0, 0.0), ("flipped", 2.6, 0.9 * math.pi)):
        with bench.simulation() as sim:
            rigs.lift(sim, height * scale, roll)
            checks.append(_energy_gain_check(name, reference, trace_run(sim, Torque(0), 8)))
    ramp = dataclasses.replace(STEEP_RAMPS, grades=(75,))
    x, y = ramp.foot(75)
    with bench.simulation(world=ramp.terrain(), pose=(x - 8 * bench.length_scale, y, 0)) as sim:
        rigs.set_motion(sim, 15.28 * min(bench.speed_scale, 1))
        checks.append(_energy_gain_check("into_a_ramp", reference, trace_run(sim, Torque(0), 4)))
    return checks


def centre_heights(reference: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Returns the centre of mass's height (m) in each state, with the struts at ride height."""
    height = _attitudes(states).apply(reference.centre_of_mass - reference.state_origin)[:, 2]
    return np.asarray(_field(states, "position")[:, 2] + height)


def energies(reference: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Returns the mechanical energy (J) in each state, minus the energy drawn from the battery.

    A state's loads are one step older than its speeds, which makes the sum wrong at the peak of an
    impact. A median filter over 0.1 s removes that error, and keeps any real gain.
    """
    total = (
        _kinetic_and_potential(reference, states)
        + _elastic_energy(reference, states)
        - _field(states, "energy")
    )
    return np.asarray(median_filter(total, size=11, mode="nearest"))


def _energy_gain_check(name: str, reference: ReferenceVehicle, states: Sequence[State]) -> Check:
    """Checks the energy's greatest rise above an earlier minimum, in percent of the total loss."""
    energy = energies(reference, states)
    gain, loss = (energy - np.minimum.accumulate(energy)).max(), energy[0] - energy.min()
    note = f"{gain:.1f} J regained, of {loss:.0f} J lost"
    return Check(f"energy_{name}", float(100 * gain / loss), 1, "%", note)


def _kinetic_and_potential(reference: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Returns the kinetic and gravitational energy (J). Small parts count as point masses."""
    attitudes, angular_velocity = _attitudes(states), _field(states, "angular_velocity")
    velocity = attitudes.inv().apply(_field(states, "velocity"))
    heights, travels = _field(states, "position")[:, 2], _field(states, "suspension_travel")
    rates = np.gradient(travels, _field(states, "time"), axis=0)
    wheel_spins = _field(states, "wheel_speeds") + angular_velocity[:, [1]]
    total = (
        angular_velocity**2 @ reference["chassis.inertia"] / 2
        + wheel_spins**2 @ reference.spin_inertias / 2
    )
    total += (
        (angular_velocity[:, 0] ** 2 + angular_velocity[:, 2] ** 2)
        * reference.spin_inertias.sum()
        / 4
    )
    # A rotor turns at the chassis' pitch rate plus the gear ratio times the wheel's relative speed.
    ratio = reference["motors.gear_ratio"]
    excess = reference["motors.rotor_inertia"] * ratio * (ratio - 1)
    total -= excess * angular_velocity[:, 1] * _field(states, "wheel_speeds").sum(axis=1)
    for part in reference.parts:
        lever = np.tile(part.position - reference.state_origin, (len(states), 1))
        part_velocity = velocity.copy()
        if part.wheel is not None:
            lever[:, 2] += travels[:, part.wheel]
            part_velocity[:, 2] += rates[:, part.wheel]
        part_velocity += np.cross(angular_velocity, lever)
        height = heights + attitudes.apply(lever)[:, 2]
        total += part.mass * ((part_velocity**2).sum(axis=1) / 2 + G * height)
    return np.asarray(total)


def _elastic_energy(reference: ReferenceVehicle, states: Sequence[State]) -> Array:
    """Returns the energy (J) in the springs, anti-roll bars, bump stops and tyres."""
    travels, loads = _field(states, "suspension_travel"), _field(states, "wheel_loads")
    # A spring that is fully extended stores no more energy.
    spring_travels = np.maximum(travels, -reference.preloads / reference.wheel_rates)
    total = (reference.preloads + reference.wheel_rates * spring_travels / 2) * spring_travels
    twists = (travels - travels[:, [1, 0, 3, 2]]) / reference.track
    total += reference.per_wheel("suspension", "anti_roll") * twists**2 / 4
    stops = reference.per_wheel("suspension", "stop_force") * reference.per_wheel(
        "suspension", "stop_length"
    )
    total += stops * reference.stop_compressions(travels) ** 3 / 3
    stiffness = reference["tyres.vertical_stiffness"]
    # A tyre deflects three times as far as its effective rolling radius shrinks.
    deflections = 3 * (reference["wheels.radius"] - _field(states, "rolling_radii"))
    compressions = np.minimum(loads / stiffness, deflections)
    total += stiffness * compressions**2 / 2
    total += (
        reference["tyres.rim_stiffness"]
        * np.maximum(0, compressions - reference["tyres.sidewall"]) ** 2
        / 2
    )
    return np.asarray(total.sum(axis=1))


def _field(states: Sequence[State], name: str) -> Array:
    return np.array([getattr(state, name) for state in states])


def _attitudes(states: Sequence[State]) -> Rotation:
    return Rotation.from_euler("xyz", [(state.roll, state.pitch, state.yaw) for state in states])
