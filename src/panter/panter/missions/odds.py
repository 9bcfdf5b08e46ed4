"""Finds the chance of arriving from the trials, and which uncertain value matters most."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from panter.missions.uncertainty import Range
from panter.reporting.result import Row
from panter_planning.hidden_relief.estimate import HiddenRelief

# The chance of calling any value significant when none matters. Bonferroni's correction divides
# it among the values that are tested.
_SIGNIFICANCE_LEVEL = 0.01
# With fewer trials, the usual t approximation of the p-value is too small.
_FEW_TRIALS = 30
_PERMUTATIONS = 19_999


class ModelError(NamedTuple):
    """How far the model's chance may be from the true one, however many trials there are."""

    rate_increase: float
    """The real rate of failures along a route may be this many times higher."""
    rate_decrease: float
    """The rate of those failures that hidden relief causes may be this many times lower."""
    unmodelled: float
    """Things that the trials leave out, such as rocks, may stop this fraction of the trips."""


# The error on coarse maps was chosen to cover the results of benchmarks/odds/calibration.py. It is
# not symmetric, because smooth, steep hills look like rugged ground on such a map. The other two
# errors are assumed.
ERROR_ON_COARSE_MAPS = ModelError(2, 20, 0.08)
_ERROR_ON_UNCHECKED_MAPS, _ERROR_ON_KNOWN_GROUND = ModelError(5, 50, 0.15), ModelError(1, 1, 0.01)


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
    """The ends of the chance's 95 % interval: see `chance_interval`."""
    outcome: str
    """The result that the influences act on, in words."""
    influences: Sequence[Influence]
    """The significant ones come first, from the greatest. The others keep their order."""

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        ranges: Sequence[Range],
        relief: HiddenRelief | None = None,
        map_fraction: float = 0.0,
    ) -> "Odds":
        """`map_fraction` is the fraction of the failures that the hidden `relief` causes."""
        arrived = np.array([row["completed"] for row in rows])
        low, high = chance_interval(
            int(arrived.sum()), len(rows), model_error(relief), map_fraction
        )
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
        return cls(float(arrived.mean()), low, high, outcome, influences)


def model_error(relief: HiddenRelief | None) -> ModelError:
    """Returns the model's error on ground with this hidden relief. None means that it has none."""
    if relief is None:
        return _ERROR_ON_KNOWN_GROUND
    return ERROR_ON_COARSE_MAPS if relief.is_checked else _ERROR_ON_UNCHECKED_MAPS


def chance_interval(
    arrivals: int, trials: int, error: ModelError, map_fraction: float
) -> tuple[float, float]:
    """Returns Clopper and Pearson's 95 % interval, widened for the model's own error."""
    low, high = stats.binomtest(arrivals, trials).proportion_ci()
    # A chance p is exp(−rate × length), so a rate that is k times higher gives p to the power k.
    high_without_relief = high + map_fraction * (1 - high)
    return (
        (1 - error.unmodelled) * low**error.rate_increase,
        high_without_relief * (high / high_without_relief) ** (1 / error.rate_decrease),
    )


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
