"""Finds where along a route the trials fail, so that a team knows where to walk ahead and look."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panter.reporting.result import Row

# A route is cut into at most this many stretches. Their length is a multiple of this (m).
_MAX_STRETCHES, _LENGTH_STEP = 40, 20.0


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    """The distances (m) along the route."""
    trials: int
    """How many trials came as far as its start."""
    endings: Counter[str]
    """How the trials that failed in it ended."""

    @property
    def failures(self) -> int:
        return self.endings.total()

    @property
    def risk(self) -> float:
        """The chance that a vehicle that comes here fails here. It is NaN if no trial came."""
        return self.failures / self.trials if self.trials else math.nan


def stretches_of(length: float, rows: Sequence[Row]) -> list[Stretch]:
    """Returns the stretches of a route of this length (m), in order. `rows` are its trials."""
    step = _LENGTH_STEP * math.ceil(length / _MAX_STRETCHES / _LENGTH_STEP)
    edges = np.r_[np.arange(max(round(length / step), 1)) * step, length]
    endings = [Counter[str]() for _ in edges[1:]]
    for row in rows:
        if not row["completed"]:
            index = np.searchsorted(edges[1:-1], row["failed_at"], side="right")
            endings[index][row["ending"]] += 1
    stretches, trials = [], len(rows)
    for start, end, counts in zip(edges.tolist(), edges[1:].tolist(), endings, strict=False):
        stretches.append(Stretch(start, end, trials, counts))
        trials -= counts.total()
    return stretches
