"""Drive a speed trace, and keep what came of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from panter import rigs
from panter.cycles.speed_trace import SpeedTrace, with_true_steering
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
_KEPT = (
    *("time", "speed", "power", "state_of_charge", "voltage", "current", "motor_temperatures"),
    *("wheel_torques", "wheel_speeds", "grip_used", "position"),
)
# Control periods: between two looks at the state, and between two chances to stop.
_EVERY, _PART = 10, 200
# It has lost the trace when it is off by one of these (m/s, and as a share) for so long (s), or for
# half as long as the trace ends; or when its errors sum to this share of the way and this far (m).
_OFF = ((0.3, 0.05, 10.0), (1.0, 0.1, 3.0))
_SHORT_SHARE, _SHORT_DISTANCE = 0.05, 5.0
_WORTH_SAYING = 0.5  # m/s


@dataclass(frozen=True)
class Cycle:
    trace: SpeedTrace
    samples: Mapping[str, Array]
    """Some of the state's fields, ten times a second."""
    final_state: State
    verdict: Verdict
    energy_balance: Mapping[str, float]
    """Where the energy at the battery's terminals went (J)."""

    @property
    def target_speeds(self) -> Array:
        return self.trace.speed.at(self.samples["time"])

    @property
    def speed_error(self) -> float:
        return float(np.sqrt(np.mean((self.samples["speed"] - self.target_speeds) ** 2)))

    @property
    def behind_from(self) -> int | None:
        """The sample from which it could not keep to the trace."""
        times, asked = self.samples["time"], self.target_speeds
        errors = np.abs(asked - self.samples["speed"])
        starts = []
        for speed, share, seconds in _OFF:
            is_off = errors > np.maximum(speed, share * np.abs(asked))
            since = np.maximum.accumulate(np.where(is_off, 0, np.arange(len(times))))
            lasted = times - times[since]
            lasted[-1] *= 2
            starts += (since[lasted > seconds][:1] + 1).tolist()
        lost, whole = (np.sum(each[1:] * np.diff(times)) for each in (errors, np.abs(asked)))
        if not starts and lost > max(_SHORT_SHARE * whole, _SHORT_DISTANCE):
            starts.append(min(int(since[errors.argmax()]) + 1, len(times) - 1))
        return min(starts, default=None)

    @property
    def peak_speed_error(self) -> tuple[float, float]:
        """The most that it was off the trace (m/s), and when."""
        errors = np.abs(self.target_speeds - self.samples["speed"])
        return float(errors.max()), float(self.samples["time"][errors.argmax()])

    @property
    def speed_error_phrase(self) -> str:
        """The same in words, if it is worth any."""
        error, time = self.peak_speed_error
        return f"is {kmh(error)} off the trace at {time:.0f} s" * (error > _WORTH_SAYING)

    @property
    def ending(self) -> str | None:
        if self.verdict.ending:
            return self.verdict.ending.value
        return None if self.behind_from is None else OFF_THE_TRACE


def start_on(sim: Simulation, trace: SpeedTrace) -> None:
    """At the trace's first speed, and on its first slope."""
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
    if conditions.vehicle.steering.mode != "ackermann":
        if trace.steering:
            warn("A cycle steers the front wheels by its log, so this vehicle does not skid-steer.")
        # The other modes would turn off the traction control and the heading control.
        steered = with_overrides(conditions.vehicle, {"steering.mode": "ackermann"})
        conditions = replace(conditions, vehicle=steered)
    spent: dict[str, float] = {}
    with conditions.simulation(world, record=record) as sim:
        start_on(sim, trace)
        first, judge = sim.state, Judge(sim, allowed=[Ending.WHEEL_LIFTED])
        parts = {name: [np.array([getattr(first, name)])] for name in _KEPT}
        for script in trace.scripts(_PART):
            played = judge.play(
                with_true_steering(script, sim.vehicle.steering.sensor_offset), _EVERY
            )
            for name, energy in played.energy_balance.items():
                spent[name] = spent.get(name, 0.0) + energy
            for name, kept in parts.items():
                kept.append(getattr(played.states, name).copy())
            progress(int(sim.state.time), max(1, int(trace.duration)))
            if judge.is_over:
                break
        last, verdict = sim.state, judge.verdict
    vehicle = conditions.vehicle
    spent["height"] = vehicle.mass * GRAVITY * (last.position[2] - first.position[2])
    spent["motion"] = _kinetic(vehicle, last) - _kinetic(vehicle, first)
    samples = {name: np.concatenate(kept) for name, kept in parts.items()}
    return Cycle(trace, samples, last, verdict, spent)


def _kinetic(vehicle: Vehicle, state: State) -> float:
    """Of the travel, the wheels' spin and, roughly, the yaw."""
    yaw_inertia = vehicle.chassis.inertia[2] + vehicle.mass * vehicle.centre_of_mass[0] ** 2
    spin = np.dot(vehicle.wheel_inertias, np.square(state.wheel_speeds))
    travel = vehicle.mass * np.dot(state.velocity, state.velocity)
    return float(travel + spin + yaw_inertia * state.yaw_rate**2) / 2
