"""What a mission's trials say: the chance of arriving, and which uncertain value matters most."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from panter.missions.uncertainty import Range
from panter.reporting.result import Row

# A value is said to matter if chance would give so strong a link less often than this.
_DOUBT = 0.01


@dataclass(frozen=True)
class Influence:
    range: Range
    correlation: float
    """Spearman's, with the outcome."""
    is_clear: bool
    lower: float
    upper: float
    """The share of trials that arrived, in each half of its range."""


@dataclass(frozen=True)
class Odds:
    chance: float
    low: float
    high: float
    """Clopper and Pearson's 95 % interval."""
    outcome: str
    """What the influences are on."""
    influences: Sequence[Influence]
    """The greatest first."""

    @classmethod
    def of(cls, rows: Sequence[Row], ranges: Sequence[Range]) -> "Odds":
        arrived = np.array([row["completed"] for row in rows])
        interval = stats.binomtest(int(arrived.sum()), len(rows)).proportion_ci()
        outcome, key = "whether it arrives", "completed"
        if arrived.all() or not arrived.any():
            outcome, key = (
                ("the energy used", "energy") if arrived.all() else ("how far it gets", "progress")
            )
        results = np.array([row[key] for row in rows], dtype=float)
        influences = [
            _influence(
                each, np.array([row[each.key] for row in rows]), results, arrived, len(ranges)
            )
            for each in ranges
        ]
        influences.sort(key=lambda each: -abs(each.correlation))
        return cls(float(arrived.mean()), interval.low, interval.high, outcome, influences)


def _influence(
    given: Range, values: NDArray[Any], results: NDArray[Any], arrived: NDArray[Any], count: int
) -> Influence:
    correlation, doubt = 0.0, 1.0
    if len(values) > 2 and np.ptp(values) > 0 and np.ptp(results) > 0:
        correlation, doubt = stats.spearmanr(values, results)
        # SciPy's is for many trials. No order of a few is rarer than one among all their orders.
        ties = np.unique(results, return_counts=True)[1]
        doubt = max(
            doubt, 2 * math.exp(special.gammaln(ties + 1).sum() - math.lgamma(len(results) + 1))
        )
    is_low = values < (given.low + given.high) / 2
    lower, upper = (arrived[half].mean() if half.any() else math.nan for half in (is_low, ~is_low))
    return Influence(given, float(correlation), bool(doubt * count < _DOUBT), lower, upper)
