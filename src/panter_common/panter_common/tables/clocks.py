"""A clock's reading written as one number, as a GNSS logger's 101559.5 for 10:15:59.5."""

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array
from panter_common.tables.records import CellError

DAY = 86_400


def read_clock(values: Array, form: str) -> Array:
    """Seconds since the first midnight. `form` is hhmmss, mmss or hhmm."""
    for row in np.flatnonzero(_is_impossible(values))[:1]:
        raise CellError(int(row), f"{values[row]:.10g} is no time as {form}. Check the unit.")
    seconds = values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100
    if form == "hhmm":
        seconds *= 60
    return unwrapped(seconds, 3600 if form == "mmss" else DAY)


def is_clock(values: Array) -> bool:
    """Whether numbers with no unit are hhmmss: they skip from 59 to 100, and else run evenly."""
    rows = np.flatnonzero(~np.isnan(values))
    known = values[rows]
    if len(known) < 3 or known.max() >= 240_000 or _is_impossible(known).any():
        return False
    as_seconds, as_clock = np.diff(known), np.diff(read_clock(known, "hhmmss"))
    if as_clock.min() < 0 or _unevenness(as_clock) >= _unevenness(as_seconds) - 1e-3:
        return False
    # Round numbers that were typed, such as 0, 20, 100, 120, fit a clock by chance.
    if known[0] < 10_000 and np.median(as_clock) > 5:
        return False
    skips = np.abs(as_seconds - as_clock) > 1
    gaps = skips & (as_clock > 2 * as_clock[~skips].max(initial=np.median(as_clock)))
    # A count from zero with a gap in it is no clock.
    if gaps.any() and known[0] >= 100:
        at = int(gaps.argmax())
        raise CellError(
            int(rows[at + 1]),
            f"from {known[at]:.10g} to {known[at + 1]:.10g} is {as_seconds[at]:.4g} s, or "
            f'{as_clock[at]:.4g} s on a clock. Head the column "time (s)" or "time (hhmmss)".',
        )
    return not gaps.any()


def unwrapped(times: Array, period: float) -> Array:
    """A clock that starts again each `period` seconds, counted on."""
    known = np.flatnonzero(~np.isnan(times))
    times[known[1:]] += period * np.cumsum(np.diff(times[known]) < -0.9 * period)
    return times


def _is_impossible(values: Array) -> NDArray[np.bool_]:
    return np.asarray((values < 0) | (values % 100 >= 60) | (values // 100 % 100 >= 60))


def _unevenness(steps: Array) -> float:
    return float(np.abs(steps - np.median(steps)).sum())
