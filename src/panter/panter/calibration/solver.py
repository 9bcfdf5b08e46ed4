"""Solves the least-squares problem by the Gauss-Newton method, with bounds and reweighting.

`scipy.optimize.least_squares` is not used, because each evaluation takes seconds. It would have to
restart whenever the weights change, and it cannot stop when the remaining step is small compared
with the standard errors.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from panter.calibration.problem import LeastSquaresProblem
from panter_common.arrays import Array

# Derivatives are finite differences over this fraction of each unknown's scale.
_FINITE_DIFFERENCE_STEP = 0.01
_MAX_ITERATIONS = 30
_FORWARD, _BACKWARD = +1, -1
# A step is tried only if it should lower chi-square by more than this. A step of n standard errors
# lowers it by n², so 0.04 is a fifth of a standard error. The backward difference is only a second
# attempt, so its step must be over one standard error.
_MIN_REDUCTIONS = {_FORWARD: 0.04, _BACKWARD: 1.0}
# A step is not taken if it is under this fraction of every unknown's scale.
_MIN_STEP = 1e-4
# One step lowers or raises an unknown by at most these fractions of its scale. The scale is the
# unknown's own magnitude, or its typical size if that is larger.
_MAX_DECREASE, _MAX_INCREASE = 0.6, 1.0
# An unknown's damping is 1, plus its effect on the residuals divided by this. The second term holds
# back unknowns whose large effects cancel each other. It is too small to slow any other step.
_DAMPING_DIVISOR = 2000
# The line search first tries the whole step. If that does not lower the cost, it tries the two
# shorter steps, which are simulated in parallel.
_LINE_SEARCH_FRACTIONS = ((1.0,), (0.4, 0.1))


@dataclass(frozen=True)
class Solution:
    """The point at which the solver stopped: a local minimum, unless it ran out of iterations."""

    point: Array
    residuals: Array
    jacobians: tuple[Array, Array]
    """The Jacobian by forward differences, and by backward differences."""
    remaining_step: Array
    """For each unknown, the size of the next Gauss-Newton step, which was not taken."""
    iterations: int


def solve(problem: LeastSquaresProblem, point: Array) -> Solution:
    """Steps from `point` until no step lowers the cost, or for at most `_MAX_ITERATIONS`."""
    iterations = 0
    while True:
        iterations += 1
        jacobians, steps = [], []
        # A tiny change of an unknown can make a controller switch one control period (10 ms)
        # sooner. Then the residuals jump, and a finite difference across the jump is wrong. So if
        # the forward difference leads to no lower cost, the backward difference is tried too.
        for direction, min_reduction in _MIN_REDUCTIONS.items():
            residuals, jacobian = jacobian_at(problem, point, direction)
            step, better = _iterate(problem, point, residuals, jacobian, min_reduction)
            if better is not None and iterations < _MAX_ITERATIONS:
                point = better
                break
            jacobians.append(jacobian)
            steps.append(np.abs(step))
        else:
            remaining_step = np.min(steps, axis=0)
            return Solution(
                point, residuals, (jacobians[0], jacobians[1]), remaining_step, iterations
            )


def descend(problem: LeastSquaresProblem, point: Array, steps: int) -> Array:
    """Returns the point after at most this many Gauss-Newton steps.

    This is a rough search, so it stops at the first step that is under one standard error.
    """
    for _ in range(steps):
        residuals, jacobian = jacobian_at(problem, point, _FORWARD)
        _, better = _iterate(problem, point, residuals, jacobian, min_reduction=1.0)
        if better is None:
            break
        point = better
    return point


def _iterate(
    problem: LeastSquaresProblem,
    point: Array,
    residuals: Array,
    jacobian: Array,
    min_reduction: float,
) -> tuple[Array, Array | None]:
    """Returns the Gauss-Newton step, and a point of lower cost along it, or None."""
    weights = problem.weights(residuals)
    weighted, weighted_jacobian = weights * residuals, weights[:, None] * jacobian
    step = _gauss_newton_step(problem, point, weighted, weighted_jacobian)
    cost = float(weighted @ weighted)
    reduction = cost - np.sum((weighted + weighted_jacobian @ step) ** 2)
    if reduction <= min_reduction or np.all(np.abs(step) < _MIN_STEP * problem.scales(point)):
        return step, None
    return step, _line_search(problem, point, step, weights, cost)


def jacobian_at(
    problem: LeastSquaresProblem, point: Array, direction: float
) -> tuple[Array, Array]:
    """Returns the residuals and their Jacobian, by finite differences.

    `direction` multiplies the increment: +1 is forward and -1 is backward. If a perturbed vehicle
    cannot be simulated, the opposite direction is used for that unknown.
    """
    increments = np.diag(direction * _FINITE_DIFFERENCE_STEP * problem.scales(point))
    residuals, *perturbed = problem.residuals([point, *(point + increments)])
    if isinstance(residuals, Exception):
        raise residuals
    columns = []
    for index, moved in enumerate(perturbed):
        if isinstance(moved, Exception):
            increments[index] *= -1
            # The problem caches only the replays of its last call. Passing `point` keeps it there.
            _, moved = problem.residuals([point, point + increments[index]])
        if isinstance(moved, Exception):
            raise moved
        columns.append((moved - residuals) / increments[index, index])
    return residuals, np.column_stack(columns)


def _gauss_newton_step(
    problem: LeastSquaresProblem, point: Array, residuals: Array, jacobian: Array
) -> Array:
    """Returns the damped step that minimises the linearised cost within the bounds."""
    scales = problem.scales(point)
    minimum, maximum = problem.bounds
    scaled = jacobian * scales
    # Levenberg-Marquardt damping keeps an unknown still if the logs do not determine it.
    damping = np.diag(1 + np.linalg.norm(scaled, axis=0) / _DAMPING_DIVISOR)
    bounds = (
        np.maximum((minimum - point) / scales, -_MAX_DECREASE),
        np.minimum((maximum - point) / scales, _MAX_INCREASE),
    )
    target = np.r_[-residuals, np.zeros(len(point))]
    solution = lsq_linear(np.vstack([scaled, damping]), target, bounds, method="bvls")
    return np.asarray(np.clip(point + solution.x * scales, minimum, maximum) - point)


def _line_search(
    problem: LeastSquaresProblem, point: Array, step: Array, weights: Array, cost: float
) -> Array | None:
    """Returns the first point along the step whose cost is lower than `cost`, or None."""
    minimum, maximum = problem.bounds
    for fractions in _LINE_SEARCH_FRACTIONS:
        trials = [np.clip(point + fraction * step, minimum, maximum) for fraction in fractions]
        # Passing `point` keeps its replays in the cache. If no trial is better, the next Jacobian
        # needs them again.
        *outcomes, _ = problem.residuals([*trials, point])
        for trial, residuals in zip(trials, outcomes, strict=True):
            if not isinstance(residuals, Exception) and np.sum((weights * residuals) ** 2) < cost:
                return np.asarray(trial)
    return None
