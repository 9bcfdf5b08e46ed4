"""What a test driver is given: speed against time, and perhaps the road's slope and steering."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.ndimage import median_filter

from panter.cycles.road import is_typed, slope_of, smoothed
from panter.logs import read_logs
from panter.logs.log import SAME_TIME, Log, Signal
from panter.recording.signals import per_side
from panter.simulation.key_usage import Feature
from panter.simulation.script import TRACE, Script, blank_script
from panter_common.arrays import Array
from panter_common.errors import InputError, warn
from panter_common.names import CONTROL_PERIOD

SIGNALS = ("speed", "elevation", "grade", "z", "steering", *per_side("steering"))
_LONGEST = 24 * 3600.0
_FASTEST, _MOST_STEERING = 150.0, 1.3
# A speed is smoothed until its noise asks for no more acceleration than this (m/s²), but over no
# longer than this (s). A driver who chased the noise would waste energy that the real one did not.
_QUIET, _MOST_SMOOTHING = 0.05, 1.5
_MUCH_SMOOTHING = 0.25  # m/s
# The steering servo is this far behind its command (s).
_STEERING_LAG = 0.015
_LEAST_GAP = 3.0


@dataclass(frozen=True)
class SpeedTrace:
    """It starts at time zero. `steering` is empty, the centre angle, or the left and right."""

    name: str
    speed: Signal
    slope: Signal | None = None
    steering: tuple[Signal, ...] = ()

    @classmethod
    def steady(cls, name: str, speed: float, seconds: float) -> "SpeedTrace":
        return cls(name, Signal(np.array([0, seconds]), np.array([speed, speed]), "m/s"))

    @property
    def duration(self) -> float:
        return float(self.speed.times[-1])

    @property
    def features(self) -> Feature:
        """What a run does when it follows this trace."""
        has_one_angle = len(self.steering) == 1
        return Feature.SPEED_TRACE | (Feature.LOGGED_STEERING if has_one_angle else Feature.NONE)

    @property
    def periods(self) -> int:
        return math.ceil((self.duration - SAME_TIME) / CONTROL_PERIOD)

    def slopes(self, times: Array) -> Array:
        return self.slope.at(times) if self.slope else np.zeros(len(times))

    def script(self, first: int, end: int) -> Script:
        """For these control periods."""
        script = blank_script(end - first, TRACE)
        times = np.arange(first, end + 1) * CONTROL_PERIOD
        speeds = self.speed.at(times)
        script["speed"], script["acceleration"] = speeds[:-1], np.diff(speeds) / CONTROL_PERIOD
        script["slope"] = self.slopes(times[:-1] + CONTROL_PERIOD / 2)
        for side, angle in enumerate(self.steering):
            script["steering"][:, side] = angle.at(times[:-1] + _STEERING_LAG)
        return script

    def scripts(self, periods: int) -> Iterator[Script]:
        """The whole, in parts of this length."""
        batch = 100 * periods
        for first in range(0, self.periods, batch):
            script = self.script(first, min(first + batch, self.periods))
            yield from (script[at : at + periods] for at in range(0, len(script), periods))


def with_true_steering(script: Script, sensor_offset: float) -> Script:
    """The offset is that of the one sensor that gives a centre angle."""
    if not sensor_offset or not np.isnan(script["steering"][0, 1]):
        return script
    script = script.copy()
    script["steering"] -= sensor_offset
    return script


def read_trace(path: Path, maps: Sequence[str] = ()) -> SpeedTrace:
    return trace_of(read_logs([path], maps, SIGNALS)[0])


def signals_used(log: Log) -> list[str]:
    """Returns the names of the log's signals that its trace is made from."""
    hills = [name for name in ("elevation", "grade", "z") if name in log.signals]
    return ["speed", *hills[:1], *_steering_signals(log)]


def _steering_signals(log: Log) -> list[str]:
    sides = per_side("steering") if log.signals.keys() >= {*per_side("steering")} else ("steering",)
    return [name for name in sides if name in log.signals]


def trace_of(log: Log) -> SpeedTrace:
    if "speed" not in log.signals or len(log.signals["speed"].times) < 2:
        raise InputError(
            f"{log.path} has no speed at two times or more. Give a column "
            '"speed", or name one with --map speed=COLUMN.'
        )
    log = log.shifted(-log.signals["speed"].times[0])
    speed, signals = log.signals["speed"], log.signals
    steering = tuple(signals[name] for name in _steering_signals(log))
    _check(log, speed, steering)
    given, speed, steering = speed, _quietened(speed), tuple(map(_without_spikes, steering))
    if (change := np.std(speed.at(given.times) - given.values)) > _MUCH_SMOOTHING:
        warn(
            f"{log.path}: its speed looks noisy, and is smoothed by {change:.2g} m/s (RMS), which "
            "saves energy. If those swings are real, give more rows for each."
        )
    return SpeedTrace(str(log.path), speed, slope_of(log, speed), steering)


def _check(log: Log, speed: Signal, steering: Sequence[Signal]) -> None:
    if not CONTROL_PERIOD <= speed.times[-1] <= _LONGEST:
        raise InputError(
            f"{log.path} lasts {speed.times[-1]:g} s. Give {CONTROL_PERIOD:g} s to a day, or give "
            'the time its unit, as in "time (ms)".'
        )
    for name, signal, most, fix in (
        ("speed", speed, _FASTEST, 'Check it, or give its unit, as in "speed (km/h)".'),
        *(
            ("steering", each, _MOST_STEERING, "Give the road wheels' angle, and its unit.")
            for each in steering
        ),
    ):
        for at in np.flatnonzero(np.abs(signal.values) > most)[:1]:
            raise InputError(
                f"{log.path}: {signal.times[at]:g} s after the start, its {name} is "
                f"{signal.values[at]:g} {signal.unit}. {fix}"
            )
    gaps = np.diff(speed.times)
    if not is_typed(speed) and gaps.max() > max(speed.longest_interval, _LEAST_GAP):
        warn(
            f"{log.path} has no speed for {gaps.max():.0f} s from {speed.times[gaps.argmax()]:.0f} "
            "s on. It is taken to change evenly through each gap."
        )


def _without_spikes(angle: Signal) -> Signal:
    """No hand turns a wheel there and back within a few hundredths of a second."""
    if is_typed(angle) or angle.interval > 0.025:
        return angle
    return replace(angle, values=np.asarray(median_filter(angle.values, 5, mode="nearest")))


def _quietened(speed: Signal) -> Signal:
    interval = speed.interval
    if is_typed(speed) or speed.noise < 1e-9:
        return speed
    # A bell curve of width w leaves white noise n a slope of n √(Δt / (4 √π w³)).
    width = ((speed.noise / _QUIET) ** 2 * interval / (4 * math.sqrt(math.pi))) ** (1 / 3)
    count = round(speed.times[-1] / max(interval, CONTROL_PERIOD / 4))
    times, spacing = np.linspace(0, speed.times[-1], count + 1, retstep=True)
    values = smoothed(speed.at(times), min(width, _MOST_SMOOTHING) / spacing)
    return replace(speed, times=times, values=values)
