"""Keeps a loop in step with the wall clock."""

import time
from collections.abc import Iterator

# The simulation catches up with real time by at most this much (s). To catch up after a long pause,
# it would run faster than the driver can react.
_MAX_LAG = 0.25


def real_time_ticks(period: float) -> Iterator[int]:
    """Yields 0, 1, 2 and so on for ever, one number in each `period` (s) of wall time."""
    deadline, tick = time.monotonic(), 0
    while True:
        yield tick
        deadline, tick = max(deadline + period, time.monotonic() - _MAX_LAG), tick + 1
        time.sleep(max(0.0, deadline - time.monotonic()))
