"""A log: named signals in SI units, each with times of its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panter.recording.run_setup import RunSetup
from panter_common.arrays import Array
from panter_common.errors import InputError, warn

# Times closer than this (s) are the same time: a date as a float is good to a microsecond.
SAME_TIME = 1e-5
# An interval this many times the usual one is a gap, in which nothing is known.
_GAP = 10
# A gauge may read a little over full.
_FULL = 1.1


@dataclass(frozen=True, eq=False)
class Signal:
    """Finite values at rising times."""

    times: Array
    values: Array
    unit: str

    @classmethod
    def of(cls, times: Array, values: Array, unit: str) -> "Signal":
        """Missing values are dropped, and of several at one time the last is kept."""
        known = np.isfinite(times) & np.isfinite(values)
        times, values = times[known], values[known]
        # A bag's messages may overtake each other on the way to the recorder.
        order = np.argsort(times, kind="stable")
        times, values = times[order], values[order]
        last = np.diff(times, append=math.inf) > 0
        return cls(times[last], values[last], unit)

    def part(self, chosen: NDArray[np.bool_]) -> "Signal":
        return Signal(self.times[chosen], self.values[chosen], self.unit)

    def at(self, times: Array) -> Array:
        return np.asarray(np.interp(times, self.times, self.values))

    def latest(self, times: Array) -> NDArray[np.intp]:
        """The index of the last sample at each time, or -1 before the first."""
        return np.searchsorted(self.times, times + SAME_TIME) - 1

    @cached_property
    def interval(self) -> float:
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else math.inf

    @property
    def longest_interval(self) -> float:
        """The longest that is not a gap."""
        return _GAP * self.interval

    @cached_property
    def noise(self) -> float:
        """The white noise's standard deviation, from second differences: motion has few."""
        if len(self.values) < 10:
            return 0.0
        return float(1.4826 * np.median(np.abs(np.diff(self.values, 2))) / math.sqrt(6))


@dataclass(frozen=True, eq=False)
class Log:
    """Time is zero at the first sample."""

    path: Path
    signals: Mapping[str, Signal]
    setup: RunSetup = field(default_factory=RunSetup)
    command_timeout: float = math.inf
    mapped: frozenset[str] = frozenset()
    """The names that --map gave it."""

    @classmethod
    def of(cls, path: Path, signals: Mapping[str, Signal], setup: RunSetup) -> "Log":
        """From signals on any clock."""
        signals = {name: signal for name, signal in signals.items() if len(signal.times)}
        if not any(len(signal.times) > 1 for signal in signals.values()):
            raise InputError(f"{path}: no signal has values at two times. Log for longer.")
        if yaw := signals.get("yaw"):
            signals["yaw"] = replace(yaw, values=np.asarray(np.unwrap(yaw.values), float))
        first = min(signal.times[0] for signal in signals.values())
        return cls(path, signals, setup).shifted(-first)

    @property
    def duration(self) -> float:
        return float(max(signal.times[-1] for signal in self.signals.values()))

    def shifted(self, seconds: float) -> "Log":
        moved = {name: replace(s, times=s.times + seconds) for name, s in self.signals.items()}
        return replace(self, signals=moved)

    def between(self, start: float, end: float) -> "Log":
        """That part, with zero at `start`. A command given before it still holds."""
        if not start < min(end, self.duration):
            raise InputError(
                f"{self.path}: nothing lies between --from {start:g} and --to {end:g}. "
                f"The log runs from 0 to {self.duration:g} s."
            )
        kept = {}
        for name, signal in self.signals.items():
            inside = (signal.times > start - SAME_TIME) & (signal.times < end + SAME_TIME)
            if is_command(name) and (held := signal.latest(np.array([start]))[0]) >= 0:
                inside[held] = True
            if inside.any():
                kept[name] = signal.part(inside)
        if not any(len(signal.times) > 1 for signal in kept.values()):
            raise InputError(f"{self.path}: no samples from {start:g} to {end:g} s. Take more.")
        return replace(self, signals=kept).shifted(-start)


def is_command(name: str) -> bool:
    return name.startswith("command_")


def as_fraction(values: Array, place: str) -> Array:
    """A share that names no unit, from 0 to 1. One that goes well past 1 can only be in percent."""
    most = np.nanmax(values, initial=0.0)
    if most <= _FULL:
        return values
    if most > 100 * _FULL:
        raise InputError(f"{place} reaches {most:g}. Give it from 0 to 1, or in percent.")
    warn(f"{place} reaches {most:g}, so it is taken to be in percent.")
    return values / 100
