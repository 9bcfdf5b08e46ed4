"""Finds the chance of arriving from the trials, and which uncertain value matters most."""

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
    """How one uncertain value affects the outcome of the trials."""

    range: Range
    correlation: float
    """Spearman's rank correlation of the value with the outcome."""
    is_significant: bool
    chance_if_low: float
    chance_if_high: float
    """The fraction of the trials that arrived, in the lower and the upper half of the range."""


@dataclass(frozen=True)
class Odds:
    chance: float
    low: float
    high: float
    """The ends of the chance's 95 % confidence interval, by Clopper and Pearson's method."""
    outcome: str
    """The result that the influences act on, in words."""
    influences: Sequence[Influence]
    """The significant ones come first, from the greatest. The others keep their order."""

    @classmethod
    def of(cls, rows: Sequence[Row], ranges: Sequence[Range]) -> "Odds":
        arrived = np.array([row["completed"] for row in rows])
        interval = stats.binomtest(int(arrived.sum()), len(rows)).proportion_ci()
        # If all trials end alike, another result must show which value matters.
        if arrived.all():
            outcome, key = "the energy used", "energy"
        elif arrived.any():
            outcome, key = "whether it arrives", "completed"
        else:
            outcome, key = "how far it gets", "progress"
        results = np.array([row[key] for row in rows], dtype=float)
        influences = [
            _influence(
                uncertain,
                np.array([row[uncertain.key] for row in rows]),
                results,
                arrived,
                len(ranges),
            )
            for uncertain in ranges
        ]
        influences.sort(
            key=lambda influence: -abs(influence.correlation) * influence.is_significant
        )
        return cls(float(arrived.mean()), interval.low, interval.high, outcome, influences)


def _influence(
    uncertain: Range,
    values: NDArray[Any],
    results: NDArray[Any],
    arrived: NDArray[Any],
    range_count: int,
) -> Influence:
    correlation, p_value = 0.0, 1.0
    if len(values) > 2 and np.ptp(values) > 0 and np.ptp(results) > 0:
        correlation, p_value = stats.spearmanr(values, results)
        if len(values) < _FEW_TRIALS:
            p_value = _permutation_p_value(values, results)
    is_low = values < (uncertain.low + uncertain.high) / 2
    chance_if_low, chance_if_high = (
        arrived[half].mean() if half.any() else math.nan for half in (is_low, ~is_low)
    )
    is_significant = bool(p_value < _SIGNIFICANCE_LEVEL / range_count)
    return Influence(uncertain, float(correlation), is_significant, chance_if_low, chance_if_high)


def _permutation_p_value(values: NDArray[Any], results: NDArray[Any]) -> float:
    """Returns how often a random pairing has at least as strong a rank correlation."""
    x, y = (stats.rankdata(data) - (len(data) + 1) / 2 for data in (values, results))
    shuffled = np.random.default_rng(0).permuted(np.tile(x, (_PERMUTATIONS, 1)), axis=1)
    return (1 + int((np.abs(shuffled @ y) >= abs(x @ y)).sum())) / (1 + _PERMUTATIONS)
