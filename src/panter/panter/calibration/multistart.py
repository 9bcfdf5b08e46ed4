"""Finds starting points for a fit by a multistart search, so that a poor minimum is less likely."""

import contextlib
import math

import numpy as np
from scipy.stats import qmc

from panter.calibration.parameters import Unknown
from panter.calibration.problem import LeastSquaresProblem
from panter.calibration.solver import descend
from panter.errors import SimulationError
from panter_common.arrays import Array
from panter_common.errors import InputError

# The search uses only the beginning of long logs: this much in total, and at least this much of
# each log (s).
_EXCERPT_TIME, _MIN_EXCERPT_TIME = 400.0, 30.0
_MAX_SAMPLES = 64
# This many of the samples are refined, each by at most this many Gauss-Newton steps.
_DESCENT_COUNT, _DESCENT_STEPS = 3, 6
# Each later candidate has this much added to its cost. So of two that fit equally well, the one
# from the user's start comes first.
_TIE_BREAK = 1e-3
# A positive starting value is within this factor of the user's value or of the stock value.
_SEARCH_FACTOR = 3.0


def starting_points(problem: LeastSquaresProblem) -> list[tuple[Array, Array]]:
    """Returns the user's start and a few refined points, with their residuals, the best first."""
    excerpt = problem
    if sum(replay.duration for replay in problem.replays) > _EXCERPT_TIME:
        with contextlib.suppress(InputError):
            excerpt = problem.excerpt(max(_EXCERPT_TIME / len(problem.replays), _MIN_EXCERPT_TIME))
    samples = [problem.start, *_sobol_samples(problem)]
    costs = [excerpt.cost(outcome) for outcome in excerpt.residuals(samples)]
    best = [
        index for index in np.argsort(costs)[:_DESCENT_COUNT].tolist() if costs[index] < math.inf
    ]
    points = [problem.start]
    # Index 0 is the user's starting point, which is always refined.
    chosen = best if 0 in best else [0, *best[: _DESCENT_COUNT - 1]]
    for index in sorted(chosen):
        with contextlib.suppress(InputError, SimulationError):
            points.append(descend(excerpt, samples[index], _DESCENT_STEPS))
    outcomes = problem.residuals(points)
    candidates = [
        (p, r) for p, r in zip(points, outcomes, strict=True) if not isinstance(r, Exception)
    ]
    if not candidates:
        raise next(outcome for outcome in outcomes if isinstance(outcome, Exception))
    costs = [problem.cost(residuals) for _, residuals in candidates]
    ranks = np.array(costs) + _TIE_BREAK * np.arange(len(candidates))
    return [candidates[index] for index in np.argsort(ranks)]


def _sobol_samples(problem: LeastSquaresProblem) -> list[Array]:
    """Returns a Sobol sample: half around the user's values, and half around the stock ones."""
    parameters = problem.parameters
    # A Sobol sample is evenly spread only if its size is a power of two.
    count = min(_MAX_SAMPLES, 2 ** math.ceil(math.log2(8 + 8 * len(parameters))))
    points = []
    for row, fractions in enumerate(qmc.Sobol(len(parameters), seed=0).random(count)):
        point = problem.start
        for index, (parameter, fraction) in enumerate(zip(parameters, fractions, strict=True)):
            point[index] = _value_near(
                parameter, parameter.stock_value if row >= count // 2 else parameter.start, fraction
            )
        points.append(point)
    return points


def _value_near(unknown: Unknown, centre: float, fraction: float) -> float:
    """Maps a fraction from 0 to 1 to a value near `centre`, on a log scale if it is positive."""
    if centre > 0 and unknown.minimum >= 0:
        low, high = (
            max(centre / _SEARCH_FACTOR, unknown.minimum),
            min(centre * _SEARCH_FACTOR, unknown.maximum),
        )
        return float(low * (high / low) ** fraction)
    # Otherwise the scale is linear. The range is narrower for an unknown that may be negative.
    half_width = _SEARCH_FACTOR * unknown.typical_size * (0.3 if unknown.minimum < 0 else 1)
    low, high = max(centre - half_width, unknown.minimum), min(centre + half_width, unknown.maximum)
    return low + fraction * (high - low)
