"""The signals of a run, at a log's own times."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from panter.calibration.disturbances import DisturbanceSchedule
from panter.logs.log import Signal
from panter.logs.vocabulary import LATERAL_UNITS
from panter.recording.signals import STATE_UNITS, per_side, per_wheel, state_columns
from panter.simulation.script import Script, current_states, play
from panter.simulation.simulation import Simulation
from panter.state.batch_state import BatchState
from panter.state.imu import specific_force_at
from panter_common.arrays import Array
from panter_common.names import CONTROL_PERIOD, GRAVITY, WHEELS
from panter_description.vehicle import Vehicle

# Control periods at a time, so that an hour's states are never all in memory.
_PART = 2000


def simulated_signals(
    sim: Simulation, script: Script, at: Mapping[str, Signal], schedule: DisturbanceSchedule
) -> dict[str, Array]:
    is_needed = np.zeros(len(script) + 1, bool)
    for signal in at.values():
        before = (signal.times / CONTROL_PERIOD).astype(int)
        is_needed[np.clip(np.r_[before, before + 1], 0, len(script))] = True
    is_needed[0] = True
    parts, yaws = [_columns(current_states(sim), sim.vehicle, at)], [np.array([sim.state.yaw])]
    changes = (period for period in schedule.periods if period < len(script))
    for first, end in itertools.pairwise(
        sorted({*range(0, len(script), _PART), *changes, len(script)})
    ):
        schedule.apply(sim, first)
        states = play(sim, script[first:end]).states
        sim.raise_if_faulted()
        yaws.append(states.yaw.copy())
        kept = states.select(is_needed[first + 1 : first + 1 + len(states)])
        parts.append(_columns(kept, sim.vehicle, at))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in at}
    if "yaw" in at:
        columns["yaw"] = np.unwrap(np.concatenate(yaws))[is_needed]
    times = np.flatnonzero(is_needed) * CONTROL_PERIOD
    return {name: np.interp(signal.times, times, columns[name]) for name, signal in at.items()}


def _columns(states: BatchState, vehicle: Vehicle, names: Collection[str]) -> dict[str, Array]:
    has_imu = any(name.startswith("imu_") for name in names)
    imu = states.imu_time_series() if has_imu else np.zeros((6, len(states)))
    columns = dict(zip(STATE_UNITS, state_columns(states, imu), strict=True))
    for name in ("wheel_speed", "wheel_torque"):
        columns[name] = np.mean([columns[each] for each in per_wheel(name)], axis=0)
    # The centre angle's cotangent is the mean of the two wheels'.
    left, right = (np.tan(columns[side]) for side in per_side("steering"))
    centre = np.divide(2 * left * right, left + right, out=left.copy(), where=left * right > 0)
    columns["steering"] = np.arctan(centre)
    for wheel, corner in zip(WHEELS, vehicle.corners, strict=True):
        columns[f"hub_load_{wheel}"] = columns[f"wheel_load_{wheel}"] - corner.wheel.mass * GRAVITY
    if not LATERAL_UNITS.keys().isdisjoint(names):
        columns |= zip(LATERAL_UNITS, _lateral(states, vehicle), strict=True)
    return {name: columns[name].copy() for name in names}


def _lateral(states: BatchState, vehicle: Vehicle) -> tuple[Array, Array]:
    if not len(states):
        return np.zeros(0), np.zeros(0)
    lever: Any = np.subtract(vehicle.centre_of_mass, (0, 0, vehicle.footprint_height))
    attitudes = Rotation.from_euler("xyz", np.column_stack([states.roll, states.pitch, states.yaw]))
    velocity = attitudes.inv().apply(np.array(states.velocity))
    velocity += np.cross(states.angular_velocity, lever)
    motion: Any = states.specific_force.T, states.angular_velocity.T, states.angular_acceleration.T
    return velocity[:, 1], np.asarray(specific_force_at(lever, *motion)[1])
