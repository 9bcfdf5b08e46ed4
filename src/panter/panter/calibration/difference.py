"""Measures the RMS and the peak difference between two signals that have different times."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from panter.logs.log import TIME_TOLERANCE, Signal, is_command
from panter_common.arrays import Array


@dataclass(frozen=True)
class Difference:
    """The difference between two signals, in their own unit."""

    l2: float
    """The root mean square (RMS) over time."""
    peak: float
    peak_time: float


def differences(first: Mapping[str, Signal], second: Mapping[str, Signal]) -> dict[str, Difference]:
    """Returns the difference of each signal that both have, over the time that both cover."""
    shared = (name for name in first if name in second)
    by_name = {name: _difference(name, first[name], second[name]) for name in shared}
    return {name: difference for name, difference in by_name.items() if difference is not None}


def _difference(name: str, first: Signal, second: Signal) -> Difference | None:
    # The signal with more samples is the one to interpolate, because it loses less detail.
    dense, sparse = sorted((first, second), key=lambda signal: signal.interval)
    sparse = sparse.part(_is_covered(dense, sparse.times))
    if not len(sparse.times):
        return None
    # A command holds its value until the next.
    other = (
        dense.values[dense.latest_index(sparse.times)]
        if is_command(name)
        else dense.at(sparse.times)
    )
    errors = sparse.values - other
    if name == "yaw":
        errors -= math.tau * round(errors[0] / math.tau)
    peak_index = np.argmax(np.abs(errors))
    l2 = math.sqrt(np.average(errors**2, weights=_sample_weights(sparse)))
    return Difference(l2, float(abs(errors[peak_index])), float(sparse.times[peak_index]))


def _is_covered(signal: Signal, times: Array) -> np.typing.NDArray[np.bool_]:
    """Returns whether each time is at a sample, or between two samples with no gap."""
    latest_index = signal.latest_index(times)
    is_on = np.abs(signal.times[latest_index] - times) <= TIME_TOLERANCE
    is_between = np.diff(signal.times, append=math.inf)[latest_index] < signal.gap_threshold
    return np.asarray((latest_index >= 0) & (is_on | is_between))


def _sample_weights(signal: Signal) -> Array:
    """Returns the trapezoidal rule's weights, so that dense samples do not count for more."""
    if len(signal.times) == 1:
        return np.ones(1)
    steps = np.diff(signal.times)
    steps[steps > signal.gap_threshold] = signal.interval
    return np.asarray(np.r_[steps[0], steps] + np.r_[steps, steps[-1]])
