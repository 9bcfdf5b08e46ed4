"""Runs a replay's script, and samples the simulated signals at the log's own times."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from panter.calibration.disturbances import DisturbanceSchedule
from panter.logs.log import Signal
from panter.logs.signal_names import LATERAL_UNITS
from panter.recording.signals import STATE_UNITS, per_side, per_wheel, state_columns
from panter.simulation.script import Script, current_states, play
from panter.simulation.simulation import Simulation
from panter.state.batch_state import BatchState
from panter.state.imu import specific_force_at
from panter_common.arrays import Array
from panter_common.names import CONTROL_PERIOD, GRAVITY, WHEELS
from panter_description.vehicle import Vehicle

# The script runs in chunks of this many control periods, so that a long log needs little memory.
_CHUNK_PERIODS = 2000


def simulated_signals(
    sim: Simulation, script: Script, measured: Mapping[str, Signal], schedule: DisturbanceSchedule
) -> dict[str, Array]:
    """Runs the script, and returns each `measured` signal as simulated, at that signal's times."""
    # Only the states just before and after a measurement are kept, for the interpolation.
    is_needed = np.zeros(len(script) + 1, bool)
    for signal in measured.values():
        before = (signal.times / CONTROL_PERIOD).astype(int)
        is_needed[np.clip(np.r_[before, before + 1], 0, len(script))] = True
    is_needed[0] = True
    parts, yaws = (
        [_columns(current_states(sim), sim.vehicle, measured)],
        [np.array([sim.state.yaw])],
    )
    changes = (period for period in schedule.periods if period < len(script))
    for first, end in itertools.pairwise(
        sorted({*range(0, len(script), _CHUNK_PERIODS), *changes, len(script)})
    ):
        schedule.apply(sim, first)
        states = play(sim, script[first:end]).states
        sim.raise_if_faulted()
        yaws.append(states.yaw.copy())
        kept = states.select(is_needed[first + 1 : first + 1 + len(states)])
        parts.append(_columns(kept, sim.vehicle, measured))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in measured}
    if "yaw" in measured:
        columns["yaw"] = np.unwrap(np.concatenate(yaws))[is_needed]
    times = np.flatnonzero(is_needed) * CONTROL_PERIOD
    return {
        name: np.interp(signal.times, times, columns[name]) for name, signal in measured.items()
    }


def _columns(states: BatchState, vehicle: Vehicle, names: Collection[str]) -> dict[str, Array]:
    """Returns the named signals of a sequence of states."""
    has_imu = any(name.startswith("imu_") for name in names)
    imu = states.imu_time_series() if has_imu else np.zeros((6, len(states)))
    columns = dict(zip(STATE_UNITS, state_columns(states, imu), strict=True))
    for name in ("wheel_speed", "wheel_torque"):
        columns[name] = np.mean([columns[each] for each in per_wheel(name)], axis=0)
    # In Ackermann geometry, the centre angle's cotangent is the mean of the two wheels' cotangents.
    left, right = (np.tan(columns[side]) for side in per_side("steering"))
    centre = np.divide(2 * left * right, left + right, out=left.copy(), where=left * right > 0)
    columns["steering"] = np.arctan(centre)
    for wheel, corner in zip(WHEELS, vehicle.corners, strict=True):
        columns[f"hub_load_{wheel}"] = columns[f"wheel_load_{wheel}"] - corner.wheel.mass * GRAVITY
    if not LATERAL_UNITS.keys().isdisjoint(names):
        columns |= zip(LATERAL_UNITS, _lateral_motion(states, vehicle), strict=True)
    return {name: columns[name].copy() for name in names}


def _lateral_motion(states: BatchState, vehicle: Vehicle) -> tuple[Array, Array]:
    """Returns the lateral velocity (m/s) and acceleration (m/s²) at the centre of mass."""
    if not len(states):
        return np.zeros(0), np.zeros(0)
    lever_arm: Any = np.subtract(vehicle.centre_of_mass, (0, 0, vehicle.footprint_height))
    attitudes = Rotation.from_euler("xyz", np.column_stack([states.roll, states.pitch, states.yaw]))
    velocity = attitudes.inv().apply(np.array(states.velocity))
    velocity += np.cross(states.angular_velocity, lever_arm)
    motion: Any = states.specific_force.T, states.angular_velocity.T, states.angular_acceleration.T
    return velocity[:, 1], np.asarray(specific_force_at(lever_arm, *motion)[1])
