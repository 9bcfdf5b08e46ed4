"""What a vehicle must be able to do, and the run that shows whether it can."""

from dataclasses import dataclass, replace

import numpy as np

from panter.cycles.causes import describe_failure, failure_cause, last_sample_on_trace
from panter.cycles.drive import Cycle, drive_cycle
from panter.cycles.speed_trace import SpeedTrace
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.verdict import Ending
from panter.reporting.result import Row
from panter.reporting.units import kmh
from panter_description.vehicle_file.reader import with_overrides

# A speed is held if its mean over the last so many seconds is within this share of it.
_LAST_SECONDS, _HELD = 2.0, 0.005
_OUT_OF_STRENGTH = (None, Ending.STALLED, Ending.SLID)


@dataclass(frozen=True)
class Finding:
    is_met: bool
    value: float | None
    """How far it got, in the requirement's own measure."""
    text: str


@dataclass(frozen=True)
class Climb:
    grade: float
    speed: float
    seconds: float

    measure = ("Time held", "s")

    @property
    def goal(self) -> float:
        return self.seconds

    def describe(self) -> str:
        return f"hold {kmh(self.speed)} up {self.grade:g} % for {self.seconds:g} s"

    def examine(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        if self.speed > (top := _top_speed(conditions)):
            return Finding(False, 0.0, _too_slow(top, self.speed)), None
        trace = SpeedTrace.steady("climb", self.speed, self.seconds)
        cycle = drive_cycle(conditions, trace, world=f"slope:{self.grade}%")
        if _holds(cycle, self.speed):
            heat = cycle.samples["motor_temperatures"].max()
            return Finding(True, self.seconds, f"holds it, with its motors at {heat:.0f} °C"), cycle
        last = last_sample_on_trace(cycle)
        held = float(cycle.samples["time"][last])
        text = describe_failure(conditions, cycle) if cycle.verdict.ending else ""
        if cycle.verdict.ending in _OUT_OF_STRENGTH:
            cause = failure_cause(conditions, cycle, last + 1, self.grade)
            text = f"holds it for {held:.0f} of {self.seconds:g} s, {cause}"
        return Finding(False, held, text), cycle


@dataclass(frozen=True)
class TopSpeed:
    speed: float
    seconds: float

    measure = ("Speed held", "m/s")

    @property
    def goal(self) -> float:
        return self.speed

    def describe(self) -> str:
        return f"hold {kmh(self.speed)} on the level for {self.seconds:g} s"

    def examine(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        speed = min(self.speed, _top_speed(conditions))
        cycle = drive_cycle(conditions, SpeedTrace.steady("top speed", speed, self.seconds))
        if _holds(cycle, speed):
            text = "holds it" if speed == self.speed else _too_slow(speed, self.speed)
            return Finding(speed == self.speed, speed, text), cycle
        if cycle.verdict.ending:
            return Finding(False, None, describe_failure(conditions, cycle)), cycle
        reached, cause = (
            cycle.final_state.speed,
            failure_cause(conditions, cycle, len(cycle.target_speeds) - 10),
        )
        return Finding(
            False, reached, f"slows to {kmh(reached)} of {kmh(self.speed)}, {cause}"
        ), cycle


@dataclass(frozen=True)
class Sortie:
    trace: SpeedTrace
    reserve: float
    tolerance: float | None = None

    measure = ("Charge left", "%")

    @property
    def goal(self) -> float:
        return 100 * self.reserve

    def describe(self) -> str:
        within = f" within {kmh(self.tolerance)}" if self.tolerance else ""
        return f"drive {self.trace.name}{within}, and end with {self.goal:g} % of its charge"

    def examine(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        cycle = drive_cycle(conditions, self.trace)
        if cycle.ending:
            return Finding(False, None, describe_failure(conditions, cycle)), cycle
        left = cycle.final_state.state_of_charge
        text = f"ends with {100 * left:.1f} % of its charge"
        if left < self.reserve:
            short = (self.reserve - left) * conditions.vehicle.battery.capacity_kwh
            text += f", {short:.2g} kWh short of its reserve of {self.goal:g} %"
        is_close = self.tolerance is None or cycle.peak_speed_error[0] <= self.tolerance
        if not is_close:
            error, time = cycle.peak_speed_error
            text += f", but is {kmh(error)} off the trace at {time:.0f} s"
            text += f", of {kmh(self.tolerance or 0)}"
        elif cycle.speed_error_phrase:
            text += f", but {cycle.speed_error_phrase}"
        return Finding(is_close and left >= self.reserve, 100 * left, text), cycle


@dataclass(frozen=True)
class Requirement:
    """With no `surface` or `payload`, those of the conditions hold."""

    name: str
    task: Climb | TopSpeed | Sortie
    surface: str | None = None
    payload: float | None = None

    def describe(self) -> str:
        ground = f", on {self.surface.replace('_', ' ')}" if self.surface else ""
        load = f", with {self.payload:g} kg" if self.payload else ""
        return f"{self.task.describe()}{ground}{load}"

    def conditions(self, base: Conditions) -> Conditions:
        vehicle = base.vehicle
        if self.payload is not None:
            vehicle = with_overrides(vehicle, {"payload.mass": self.payload})
        return replace(base, vehicle=vehicle, surface=self.surface or base.surface)

    def examine(self, base: Conditions) -> Row:
        finding, cycle = self.task.examine(self.conditions(base))
        return {
            "name": self.name,
            **vars(finding),
            "energy": cycle.final_state.energy if cycle else 0.0,
        }


def _top_speed(conditions: Conditions) -> float:
    """At which the motors reach their limit, on tyres that this load has pressed down."""
    vehicle = conditions.vehicle
    return min(vehicle.motors.top_speed, round(vehicle.max_wheel_speed * vehicle.rolling_radius, 3))


def _too_slow(top: float, asked: float) -> str:
    return f"the motors' speed limit allows {kmh(top)}, and {kmh(asked)} is needed"


def _holds(cycle: Cycle, speed: float) -> bool:
    times, speeds = cycle.samples["time"], cycle.samples["speed"]
    last = np.mean(speeds[times > times[-1] - _LAST_SECONDS])
    return cycle.ending is None and bool(last >= (1 - _HELD) * speed)
