"""Where a fit begins: the best of many starts."""

import contextlib
import math

import numpy as np
from scipy.stats import qmc

from panter.calibration.parameters import Unknown
from panter.calibration.problem import Problem
from panter.calibration.solver import descend
from panter.errors import SimulationError
from panter_common.arrays import Array
from panter_common.errors import InputError

# So many seconds of log are enough to tell a good start from a bad one, and this many of each.
_SCOUTED, _LEAST_SCOUTED = 400.0, 30.0
_MOST_SAMPLES, _DESCENTS, _STEPS = 64, 3, 6
# A start lies within this factor of the user's value or of the stock one.
_REACH = 3.0


def starts(problem: Problem) -> list[tuple[Array, Array]]:
    """Points near minima, each with its residuals. The best is first."""
    scout = problem
    if sum(replay.duration for replay in problem.replays) > _SCOUTED:
        with contextlib.suppress(InputError):
            scout = problem.excerpt(max(_SCOUTED / len(problem.replays), _LEAST_SCOUTED))
    samples = [problem.start, *_samples(problem)]
    costs = [scout.cost(each) for each in scout.residuals(samples)]
    best = [place for place in np.argsort(costs)[:_DESCENTS].tolist() if costs[place] < math.inf]
    points = [problem.start]
    for place in sorted({0, *best[: _DESCENTS - (0 not in best)]}):
        with contextlib.suppress(InputError, SimulationError):
            points.append(descend(scout, samples[place], _STEPS))
    outcomes = problem.residuals(points)
    found = [(p, r) for p, r in zip(points, outcomes, strict=True) if not isinstance(r, Exception)]
    if not found:
        raise next(each for each in outcomes if isinstance(each, Exception))
    costs = [problem.cost(residuals) for _, residuals in found]
    # Of two that fit alike, the one from the user's start is kept.
    ranks = np.array(costs) + 1e-3 * np.arange(len(found))
    return [found[place] for place in np.argsort(ranks)]


def _samples(problem: Problem) -> list[Array]:
    parameters = problem.parameters
    count = min(_MOST_SAMPLES, 2 ** math.ceil(math.log2(8 + 8 * len(parameters))))
    points = []
    for row, shares in enumerate(qmc.Sobol(len(parameters), seed=0).random(count)):
        point = problem.start
        for index, (each, share) in enumerate(zip(parameters, shares, strict=True)):
            point[index] = _around(each, each.usual if row >= count // 2 else each.start, share)
        points.append(point)
    return points


def _around(unknown: Unknown, centre: float, share: float) -> float:
    if centre > 0 and unknown.least >= 0:
        low, high = max(centre / _REACH, unknown.least), min(centre * _REACH, unknown.most)
        return float(low * (high / low) ** share)
    reach = _REACH * unknown.typical * (0.3 if unknown.least < 0 else 1)
    low, high = max(centre - reach, unknown.least), min(centre + reach, unknown.most)
    return low + share * (high - low)
