"""The kinds of requirement, and the run that tests each.

A task is what the vehicle must do: a `Climb`, a `TopSpeed` or a `DriveCycle`. A `Requirement` is a
task with a name, and with the surface and the payload on which it is tested.

A task's `evaluate` drives the vehicle. The report plots one number for each task:
`plotted_quantity` has its title and its unit, and `goal` is the value that it must reach.
"""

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

# A speed is held if the mean over the last seconds of the run is at most this fraction below it.
_AVERAGING_SECONDS, _SPEED_TOLERANCE = 2.0, 0.005
# The cause of a low top speed is looked for in this many samples at the end, which is one second.
_FINAL_SAMPLES = 10


@dataclass(frozen=True)
class Finding:
    """The outcome of one requirement."""

    is_met: bool
    value: float | None
    """What the vehicle reached, in the unit of the task's `plotted_quantity`."""
    text: str
    """What happened, as a phrase whose subject is the vehicle: "holds it for 12 of 60 s"."""


@dataclass(frozen=True)
class Climb:
    """The task of holding a speed (m/s) up a grade (%) for some seconds."""

    grade: float
    speed: float
    seconds: float

    plotted_quantity = ("Time held", "s")

    @property
    def goal(self) -> float:
        return self.seconds

    def describe(self) -> str:
        return f"hold {kmh(self.speed)} up {self.grade:g} % for {self.seconds:g} s"

    def evaluate(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        if self.speed > (top := _top_speed(conditions)):
            return Finding(False, 0.0, _speed_limit_text(top, self.speed)), None
        trace = SpeedTrace.steady("climb", self.speed, self.seconds)
        cycle = drive_cycle(conditions, trace, world=f"slope:{self.grade}%")
        if _holds_speed(cycle, self.speed):
            temperature = cycle.samples["motor_temperatures"].max()
            text = f"holds it, with its motors at {temperature:.0f} °C"
            return Finding(True, self.seconds, text), cycle
        last = last_sample_on_trace(cycle)
        seconds_held = float(cycle.samples["time"][last])
        # If the run was not stopped, the vehicle drove to the end, but did not hold the speed.
        stopped_by = cycle.verdict.ending
        if stopped_by is None or stopped_by in (Ending.STALLED, Ending.SLID):
            cause = failure_cause(conditions, cycle, last + 1, self.grade)
            text = f"holds it for {seconds_held:.0f} of {self.seconds:g} s, {cause}"
        else:
            text = describe_failure(conditions, cycle)
        return Finding(False, seconds_held, text), cycle


@dataclass(frozen=True)
class TopSpeed:
    """The task of holding a speed (m/s) on level ground for some seconds."""

    speed: float
    seconds: float

    plotted_quantity = ("Speed held", "m/s")

    @property
    def goal(self) -> float:
        return self.speed

    def describe(self) -> str:
        return f"hold {kmh(self.speed)} on the level for {self.seconds:g} s"

    def evaluate(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        speed = min(self.speed, _top_speed(conditions))
        cycle = drive_cycle(conditions, SpeedTrace.steady("top speed", speed, self.seconds))
        if _holds_speed(cycle, speed):
            text = "holds it" if speed == self.speed else _speed_limit_text(speed, self.speed)
            return Finding(speed == self.speed, speed, text), cycle
        if cycle.verdict.ending:  # The run was stopped early, for example by an empty battery.
            return Finding(False, None, describe_failure(conditions, cycle)), cycle
        reached = cycle.final_state.speed
        cause = failure_cause(conditions, cycle, len(cycle.target_speeds) - _FINAL_SAMPLES)
        text = f"slows to {kmh(reached)} of {kmh(self.speed)}, {cause}"
        return Finding(False, reached, text), cycle


@dataclass(frozen=True)
class DriveCycle:
    """The task of driving a speed trace, and ending with a `reserve` (a fraction) of charge.

    With a `tolerance` (m/s), the speed must also stay that close to the trace.
    """

    trace: SpeedTrace
    reserve: float
    tolerance: float | None = None

    plotted_quantity = ("Charge left", "%")

    @property
    def goal(self) -> float:
        return 100 * self.reserve

    def describe(self) -> str:
        within = f" within {kmh(self.tolerance)}" if self.tolerance else ""
        return f"drive {self.trace.name}{within}, and end with {self.goal:g} % of its charge"

    def evaluate(self, conditions: Conditions) -> tuple[Finding, Cycle | None]:
        cycle = drive_cycle(conditions, self.trace)
        if cycle.ending:  # The run was stopped early, or the vehicle could not follow the trace.
            return Finding(False, None, describe_failure(conditions, cycle)), cycle
        charge_left = cycle.final_state.state_of_charge
        text = f"ends with {100 * charge_left:.1f} % of its charge"
        if charge_left < self.reserve:
            missing_kwh = (self.reserve - charge_left) * conditions.vehicle.battery.capacity_kwh
            text += f", {missing_kwh:.2g} kWh short of its reserve of {self.goal:g} %"
        is_close = self.tolerance is None or cycle.peak_speed_error[0] <= self.tolerance
        if not is_close:
            error, time = cycle.peak_speed_error
            text += f", but is {kmh(error)} off the trace at {time:.0f} s"
            text += f", where the tolerance is {kmh(self.tolerance or 0)}"
        elif cycle.speed_error_phrase:
            text += f", but {cycle.speed_error_phrase}"
        return Finding(is_close and charge_left >= self.reserve, 100 * charge_left, text), cycle


@dataclass(frozen=True)
class Requirement:
    """A named task. With no `surface` or `payload` (kg), it uses those of the command."""

    name: str
    task: Climb | TopSpeed | DriveCycle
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

    def evaluate(self, base: Conditions) -> Row:
        finding, cycle = self.task.evaluate(self.conditions(base))
        energy = cycle.final_state.energy if cycle else 0.0
        return {"name": self.name, **vars(finding), "energy": energy}


def _top_speed(conditions: Conditions) -> float:
    """Returns the speed (m/s) at the motors' speed limit, with the rolling radius at this load."""
    vehicle = conditions.vehicle
    return min(vehicle.motors.top_speed, round(vehicle.max_wheel_speed * vehicle.rolling_radius, 3))


def _speed_limit_text(top: float, asked: float) -> str:
    return f"can reach only {kmh(top)} at its motors' speed limit, and {kmh(asked)} is needed"


def _holds_speed(cycle: Cycle, speed: float) -> bool:
    times, speeds = cycle.samples["time"], cycle.samples["speed"]
    final_speed = np.mean(speeds[times > times[-1] - _AVERAGING_SECONDS])
    return cycle.ending is None and bool(final_speed >= (1 - _SPEED_TOLERANCE) * speed)
