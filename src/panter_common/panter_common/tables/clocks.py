"""Reads a time of day that is one number, such as a GNSS logger's 101559.5 for 10:15:59.5."""

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array
from panter_common.tables.records import CellError

DAY = 86_400  # s
# As hhmmss, these numbers are the times 00:01:00, 01:00:00 and 24:00:00.
_ONE_MINUTE, _ONE_HOUR, _MIDNIGHT = 100, 10_000, 240_000


def read_clock(values: Array, form: str) -> Array:
    """Returns the seconds since the first midnight. `form` is hhmmss, mmss or hhmm."""
    for row in np.flatnonzero(_is_impossible(values))[:1]:
        raise CellError(int(row), f"{values[row]:.10g} is no time as {form}. Check the unit.")
    seconds = values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100
    if form == "hhmm":
        seconds *= 60
    return unwrapped(seconds, 3600 if form == "mmss" else DAY)


def is_clock(values: Array) -> bool:
    """Returns whether numbers with no unit are times of day, written as hhmmss.

    Such numbers jump at each minute, as from 101559 to 101600. So they are more evenly spaced when
    they are read as a clock than when they are read as seconds.
    """
    rows = np.flatnonzero(~np.isnan(values))
    known = values[rows]
    if len(known) < 3 or known.max() >= _MIDNIGHT or _is_impossible(known).any():
        return False
    steps, clock_steps = np.diff(known), np.diff(read_clock(known, "hhmmss"))
    if clock_steps.min() < 0 or _unevenness(clock_steps) >= _unevenness(steps) - 1e-3:
        return False
    # Round numbers that were typed, such as 0, 20, 100, 120, fit a clock by chance.
    if known[0] < _ONE_HOUR and np.median(clock_steps) > 5:
        return False
    # A skip is a step into a new minute. A gap is a skip that is long even when read as a clock.
    skips = np.abs(steps - clock_steps) > 1
    gaps = skips & (clock_steps > 2 * clock_steps[~skips].max(initial=np.median(clock_steps)))
    # Seconds that start near zero and have a gap are not a time of day.
    if gaps.any() and known[0] >= _ONE_MINUTE:
        gap = int(gaps.argmax())
        raise CellError(
            int(rows[gap + 1]),
            f"from {known[gap]:.10g} to {known[gap + 1]:.10g} is {steps[gap]:.4g} s, or "
            f'{clock_steps[gap]:.4g} s on a clock. Head the column "time (s)" or "time (hhmmss)".',
        )
    return not gaps.any()


def unwrapped(times: Array, period: float) -> Array:
    """Returns the times of a clock that restarts every `period` seconds, as a rising series."""
    known = np.flatnonzero(~np.isnan(times))
    times[known[1:]] += period * np.cumsum(np.diff(times[known]) < -0.9 * period)
    return times


def _is_impossible(values: Array) -> NDArray[np.bool_]:
    return np.asarray((values < 0) | (values % 100 >= 60) | (values // 100 % 100 >= 60))


def _unevenness(steps: Array) -> float:
    return float(np.abs(steps - np.median(steps)).sum())
