"""How far apart two signals are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from panter.logs.log import SAME_TIME, Signal, is_command
from panter_common.arrays import Array


@dataclass(frozen=True)
class Difference:
    l2: float
    """The root of the mean square over time."""
    peak: float
    peak_time: float


def differences(first: Mapping[str, Signal], second: Mapping[str, Signal]) -> dict[str, Difference]:
    """For each signal that both have, over the time that both cover."""
    shared = (name for name in first if name in second)
    found = {name: _difference(name, first[name], second[name]) for name in shared}
    return {name: difference for name, difference in found.items() if difference is not None}


def _difference(name: str, first: Signal, second: Signal) -> Difference | None:
    # The denser signal loses less by being interpolated.
    dense, sparse = sorted((first, second), key=lambda signal: signal.interval)
    sparse = sparse.part(_covers(dense, sparse.times))
    if not len(sparse.times):
        return None
    # A command holds its value until the next.
    other = dense.values[dense.latest(sparse.times)] if is_command(name) else dense.at(sparse.times)
    errors = sparse.values - other
    if name == "yaw":
        errors -= math.tau * round(errors[0] / math.tau)
    worst = np.argmax(np.abs(errors))
    l2 = math.sqrt(np.average(errors**2, weights=_durations(sparse)))
    return Difference(l2, float(abs(errors[worst])), float(sparse.times[worst]))


def _covers(signal: Signal, times: Array) -> np.typing.NDArray[np.bool_]:
    """Whether each time is on one of the signal's samples, or between two with no gap."""
    latest = signal.latest(times)
    is_on = np.abs(signal.times[latest] - times) <= SAME_TIME
    is_between = np.diff(signal.times, append=math.inf)[latest] < signal.longest_interval
    return np.asarray((latest >= 0) & (is_on | is_between))


def _durations(signal: Signal) -> Array:
    """Twice the time that each sample stands for, so that a burst does not count for more."""
    if len(signal.times) == 1:
        return np.ones(1)
    steps = np.diff(signal.times)
    steps[steps > signal.longest_interval] = signal.interval
    return np.asarray(np.r_[steps[0], steps] + np.r_[steps, steps[-1]])
