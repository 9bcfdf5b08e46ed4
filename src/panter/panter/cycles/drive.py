"""Simulates a drive cycle, and keeps its samples and its energy balance."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from panter import rigs
from panter.cycles.speed_trace import SpeedTrace, without_steering_offset
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import Ending, Verdict
from panter.reporting.units import kmh
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.arrays import Array
from panter_common.errors import warn
from panter_common.names import GRAVITY
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import with_overrides

OFF_THE_TRACE = "off the trace"
_SAMPLED_FIELDS = (
    *("time", "speed", "power", "state_of_charge", "voltage", "current", "motor_temperatures"),
    *("wheel_torques", "wheel_speeds", "grip_used", "position"),
)
# The state is sampled once in this many control periods.
_SAMPLE_PERIODS = 10
# The trace is played in parts of this many control periods. A failed run stops after its part.
_CHUNK_PERIODS = 200
# Each limit is a speed error (m/s), a fraction of the target speed, and a time (s). The vehicle is
# off the trace if its error exceeds both for that time, or for half of it at the trace's end.
_ERROR_LIMITS = ((0.3, 0.05, 10.0), (1.0, 0.1, 3.0))
# It is also off the trace if the integral of its error exceeds both this fraction of the distance
# and this length (m).
_MAX_DISTANCE_FRACTION, _MAX_DISTANCE_ERROR = 0.05, 5.0
# The answer mentions a peak speed error that is above this (m/s).
_REPORTED_ERROR = 0.5


@dataclass(frozen=True)
class Cycle:
    """The outcome of driving a speed trace."""

    trace: SpeedTrace
    samples: Mapping[str, Array]
    """Some of the state's fields, ten times a second."""
    final_state: State
    verdict: Verdict
    """Its `ending` is the failure that stopped the run early, if any, such as a stall."""
    energy_balance: Mapping[str, float]
    """Where the energy at the battery's terminals went (J)."""

    @property
    def target_speeds(self) -> Array:
        return self.trace.speed.at(self.samples["time"])

    @property
    def speed_error(self) -> float:
        """The RMS difference from the target speed (m/s)."""
        return float(np.sqrt(np.mean((self.samples["speed"] - self.target_speeds) ** 2)))

    @property
    def first_off_trace(self) -> int | None:
        """The index of the sample from which the vehicle could not follow the trace, or None."""
        times, target = self.samples["time"], self.target_speeds
        errors = np.abs(target - self.samples["speed"])
        starts = []
        for speed, fraction, seconds in _ERROR_LIMITS:
            is_off = errors > np.maximum(speed, fraction * np.abs(target))
            last_on_trace = np.maximum.accumulate(np.where(is_off, 0, np.arange(len(times))))
            time_off_trace = times - times[last_on_trace]
            time_off_trace[-1] *= 2  # At the trace's end, half of the time is enough.
            starts += (last_on_trace[time_off_trace > seconds][:1] + 1).tolist()
        distance_error, distance = (
            np.sum(each[1:] * np.diff(times)) for each in (errors, np.abs(target))
        )
        if not starts and distance_error > max(
            _MAX_DISTANCE_FRACTION * distance, _MAX_DISTANCE_ERROR
        ):
            starts.append(min(int(last_on_trace[errors.argmax()]) + 1, len(times) - 1))
        return min(starts, default=None)

    @property
    def peak_speed_error(self) -> tuple[float, float]:
        """The largest difference from the target speed (m/s), and its time (s)."""
        errors = np.abs(self.target_speeds - self.samples["speed"])
        return float(errors.max()), float(self.samples["time"][errors.argmax()])

    @property
    def speed_error_phrase(self) -> str:
        """The peak speed error in words. It is empty if the error is small."""
        error, time = self.peak_speed_error
        return f"is {kmh(error)} off the trace at {time:.0f} s" if error > _REPORTED_ERROR else ""

    @property
    def ending(self) -> str | None:
        """Why the cycle was not completed, or None if it was.

        Unlike `verdict.ending`, this also covers a run that reached the end but left the trace.
        """
        if self.verdict.ending:
            return self.verdict.ending.value
        return None if self.first_off_trace is None else OFF_THE_TRACE


def _set_initial_state(sim: Simulation, trace: SpeedTrace) -> None:
    """Gives the vehicle the trace's first speed and slope."""
    if speed := trace.speed.values[0]:
        rigs.set_motion(sim, speed)
    rigs.incline(sim, trace.slopes(np.zeros(1))[0])


def drive_cycle(
    conditions: Conditions,
    trace: SpeedTrace,
    *,
    world: str = "flat",
    record: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Cycle:
    """Drives the trace until it ends, or until the vehicle cannot go on."""
    if conditions.vehicle.steering.mode != "ackermann":
        if trace.steering:
            warn("A cycle steers the front wheels by its log, so this vehicle does not skid-steer.")
        # The other modes would turn off the traction control and the heading control.
        steered = with_overrides(conditions.vehicle, {"steering.mode": "ackermann"})
        conditions = replace(conditions, vehicle=steered)
    balance: dict[str, float] = {}
    with conditions.simulation(world, record=record) as sim:
        _set_initial_state(sim, trace)
        first, judge = sim.state, Judge(sim, allowed=[Ending.WHEEL_LIFTED])
        parts = {name: [np.array([getattr(first, name)])] for name in _SAMPLED_FIELDS}
        for script in trace.scripts(_CHUNK_PERIODS):
            played = judge.play(
                without_steering_offset(script, sim.vehicle.steering.sensor_offset), _SAMPLE_PERIODS
            )
            for name, energy in played.energy_balance.items():
                balance[name] = balance.get(name, 0.0) + energy
            for name, kept in parts.items():
                kept.append(getattr(played.states, name).copy())
            progress(int(sim.state.time), max(1, int(trace.duration)))
            if judge.is_over:
                break
        last, verdict = sim.state, judge.verdict
    vehicle = conditions.vehicle
    balance["height"] = vehicle.mass * GRAVITY * (last.position[2] - first.position[2])
    balance["motion"] = _kinetic_energy(vehicle, last) - _kinetic_energy(vehicle, first)
    samples = {name: np.concatenate(kept) for name, kept in parts.items()}
    return Cycle(trace, samples, last, verdict, balance)


def _kinetic_energy(vehicle: Vehicle, state: State) -> float:
    """Returns the kinetic energy (J) of translation, of the wheels and, roughly, of the yaw."""
    yaw_inertia = vehicle.chassis.inertia[2] + vehicle.mass * vehicle.centre_of_mass[0] ** 2
    rotation = np.dot(vehicle.wheel_inertias, np.square(state.wheel_speeds))
    translation = vehicle.mass * np.dot(state.velocity, state.velocity)
    return float(translation + rotation + yaw_inertia * state.yaw_rate**2) / 2
