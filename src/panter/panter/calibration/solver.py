"""Bounded Gauss-Newton, with SciPy's bounded linear least squares for each step.

scipy.optimize.least_squares would need a new start each time that the weights change, and could
not stop once the rest of the way is small against the standard errors. A replay takes seconds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from panter.calibration.problem import Problem
from panter_common.arrays import Array

# Slopes are taken over this share of each unknown's size.
_NUDGE = 0.01
_MOST_ITERATIONS = 30
# Each side, and the fall in chi-square that is worth a step: 0.04 is a fifth of a standard error.
_SIDES = ((+1, 0.04), (-1, 1.0))
# Nor is a step under this share of every unknown's size.
_LEAST_STEP = 1e-4
_SHORTER_STEPS = ((1.0,), (0.4, 0.1))


@dataclass(frozen=True)
class Solution:
    """`slopes` are those ahead and behind. `remaining` is the step that was not taken."""

    point: Array
    residuals: Array
    slopes: tuple[Array, Array]
    remaining: Array
    iterations: int


def solve(problem: Problem, point: Array) -> Solution:
    iterations = 0
    while True:
        iterations += 1
        slopes, steps = [], []
        # A controller that switches a period sooner makes a small jump, which spoils a slope taken
        # across it. So the search ends only when the slopes to neither side lead any lower.
        for side, least_gain in _SIDES:
            residuals, slope = slopes_at(problem, point, side)
            step, better = _improve(problem, point, residuals, slope, least_gain)
            if better is not None and iterations < _MOST_ITERATIONS:
                point = better
                break
            slopes.append(slope)
            steps.append(np.abs(step))
        else:
            remaining = np.min(steps, axis=0)
            return Solution(point, residuals, (slopes[0], slopes[1]), remaining, iterations)


def descend(problem: Problem, point: Array, steps: int) -> Array:
    """Some way towards the nearest minimum."""
    for _ in range(steps):
        _, better = _improve(problem, point, *slopes_at(problem, point, +1), least_gain=1.0)
        if better is None:
            break
        point = better
    return point


def _improve(
    problem: Problem, point: Array, residuals: Array, slope: Array, least_gain: float
) -> tuple[Array, Array | None]:
    """The step that the slopes suggest, and a better point if that leads to one."""
    weights = problem.weights(residuals)
    weighted, weighted_slope = weights * residuals, weights[:, None] * slope
    step = _step(problem, point, weighted, weighted_slope)
    cost = float(weighted @ weighted)
    gain = cost - np.sum((weighted + weighted_slope @ step) ** 2)
    if gain <= least_gain or np.all(np.abs(step) < _LEAST_STEP * problem.sizes(point)):
        return step, None
    return step, _downhill(problem, point, step, weights, cost)


def slopes_at(problem: Problem, point: Array, side: float) -> tuple[Array, Array]:
    """The residuals, and their slopes over `side` nudges, or back where that way cannot run."""
    nudges = np.diag(side * _NUDGE * problem.sizes(point))
    here, *nudged = problem.residuals([point, *(point + nudges)])
    if isinstance(here, Exception):
        raise here
    columns = []
    for index, there in enumerate(nudged):
        if isinstance(there, Exception):
            nudges[index] *= -1
            _, there = problem.residuals([point, point + nudges[index]])
        if isinstance(there, Exception):
            raise there
        columns.append((there - here) / nudges[index, index])
    return here, np.column_stack(columns)


def _step(problem: Problem, point: Array, residuals: Array, slopes: Array) -> Array:
    sizes = problem.sizes(point)
    least, most = np.array([(each.least, each.most) for each in problem.unknowns]).T
    scaled = slopes * sizes
    # A little damping keeps still what the log cannot tell, alone or from another unknown.
    damping = np.diag(1 + np.linalg.norm(scaled, axis=0) / 2000)
    # No step may more than double an unknown, or take away more than 60 % of it.
    bounds = np.maximum((least - point) / sizes, -0.6), np.minimum((most - point) / sizes, 1.0)
    target = np.r_[-residuals, np.zeros(len(point))]
    found = lsq_linear(np.vstack([scaled, damping]), target, bounds, method="bvls")
    return np.asarray(np.clip(point + found.x * sizes, least, most) - point)


def _downhill(
    problem: Problem, point: Array, step: Array, weights: Array, cost: float
) -> Array | None:
    least, most = np.array([(each.least, each.most) for each in problem.unknowns]).T
    for shares in _SHORTER_STEPS:
        trials = [np.clip(point + share * step, least, most) for share in shares]
        for trial, residuals in zip(trials, problem.residuals([*trials, point]), strict=False):
            if not isinstance(residuals, Exception) and np.sum((weights * residuals) ** 2) < cost:
                return np.asarray(trial)
    return None
