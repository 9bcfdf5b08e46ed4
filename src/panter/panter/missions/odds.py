"""What a mission's trials say: the chance of arriving, and which uncertain value matters most."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from panter.missions.uncertainty import Range
from panter.reporting.result import Row

# The chance of calling any value significant when none matters. Bonferroni's correction divides
# it among the values that are tested.
_SIGNIFICANCE_LEVEL = 0.01
# With fewer trials, the usual t approximation of the p-value is too small.
_FEW_TRIALS = 30
_PERMUTATIONS = 19_999


@dataclass(frozen=True)
class Influence:
    range: Range
    correlation: float
    """Spearman's, with the outcome."""
    is_significant: bool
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
    """The significant ones first, from the greatest. The others keep their order."""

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
        influences.sort(key=lambda each: -abs(each.correlation) * each.is_significant)
        return cls(float(arrived.mean()), interval.low, interval.high, outcome, influences)


def _influence(
    given: Range, values: NDArray[Any], results: NDArray[Any], arrived: NDArray[Any], count: int
) -> Influence:
    correlation, p_value = 0.0, 1.0
    if len(values) > 2 and np.ptp(values) > 0 and np.ptp(results) > 0:
        correlation, p_value = stats.spearmanr(values, results)
        if len(values) < _FEW_TRIALS:
            p_value = _permutation_p_value(values, results)
    is_low = values < (given.low + given.high) / 2
    lower, upper = (arrived[half].mean() if half.any() else math.nan for half in (is_low, ~is_low))
    is_significant = bool(p_value < _SIGNIFICANCE_LEVEL / count)
    return Influence(given, float(correlation), is_significant, lower, upper)


def _permutation_p_value(values: NDArray[Any], results: NDArray[Any]) -> float:
    """Returns how often a random pairing has at least as strong a rank correlation."""
    x, y = (stats.rankdata(each) - (len(each) + 1) / 2 for each in (values, results))
    shuffled = np.random.default_rng(0).permuted(np.tile(x, (_PERMUTATIONS, 1)), axis=1)
    return (1 + int((np.abs(shuffled @ y) >= abs(x @ y)).sum())) / (1 + _PERMUTATIONS)
