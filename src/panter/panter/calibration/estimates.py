"""What a fit may claim: each parameter's value and error, or why the logs cannot tell."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panter.calibration.advice import manoeuvre_for
from panter.calibration.blocks import Block
from panter.calibration.misfit import failure, misses, sure_misses
from panter.calibration.multistart import starts
from panter.calibration.offsets import clear_offsets
from panter.calibration.parameters import Unknown
from panter.calibration.problem import Problem
from panter.calibration.scatter import batch_errors, slow_variance
from panter.calibration.solver import Solution, slopes_at, solve
from panter_common.arrays import Array

# A standard error above this share of the parameter is no measurement.
_USELESS = 0.25
# Freeing the other unknowns may multiply an error by this much. Beyond it, what tells them apart is
# under half a percent of their effect, and the model is not that true.
_MOST_INFLATION = 200
# The slopes to either side may differ by this share.
_MOST_ROUGHNESS = 0.5
# Another minimum whose chi-square is within this of the best cannot be ruled out.
_AS_GOOD = 4.0
# Errors that are correlated by more than this are worth a word.
_ALIKE = 0.95
# Signals with less than this share of the evidence on every parameter hardly matter.
_LEAST_EVIDENCE = 0.02


@dataclass(frozen=True)
class Estimate:
    """Where the logs cannot tell, the numbers are None and `reason` says why."""

    parameter: Unknown
    value: float | None = None
    std_error: float | None = None
    step_sensitivity: float | None = None
    """What halving the physics step adds to the value."""
    reason: str = ""

    @property
    def is_at_bound(self) -> bool:
        return self.value in (self.parameter.least, self.parameter.most)

    @property
    def depends_on_step(self) -> bool:
        """By more than two standard errors, and more than one percent."""
        if self.value is None or self.std_error is None or self.step_sensitivity is None:
            return False
        return abs(self.step_sensitivity) > max(2 * self.std_error, 0.01 * abs(self.value))


@dataclass(frozen=True)
class Fit:
    estimates: Sequence[Estimate]
    point: Array
    """Every unknown at the best fit, determined or not."""
    evidence: Sequence[Block]
    """The signals that tell most, best first."""
    misfits: Sequence[tuple[Block, float]]
    """Those of them that the replay misses, and by how many times their noise."""
    iterations: int
    failure: str | None = None
    """Why nothing is identified, if the replay does not fit the logs."""
    alike: Sequence[tuple[str, str, float]] = ()
    """Pairs of parameters that the logs can hardly tell apart, with their errors' correlation."""

    @property
    def values(self) -> dict[str, float]:
        return {e.parameter.name: e.value for e in self.estimates if e.value is not None}


def fit(problem: Problem) -> Fit:
    (first, _), *others = starts(problem)
    solution = solve(problem, first)
    if offset := clear_offsets(problem, solution):
        problem.offset |= offset
        solution, others = solve(problem, solution.point), []
    point, residuals = solution.point, solution.residuals
    weights, sizes = problem.weights(residuals), problem.sizes(point)
    # From here on each unknown is counted in its own size.
    slopes, is_erratic = _smooth_slopes(problem, solution, weights[:, None] * sizes)
    effects = np.linalg.norm(slopes, axis=0)
    # An unknown with no effect at all is taken to be known within ten times its size.
    inverse = np.linalg.pinv(np.vstack([slopes, np.eye(len(point)) / 10]))
    covariance = inverse @ inverse.T
    # If the search stopped short, the way that is left is part of the error.
    errors = np.hypot(
        _errors(problem, weights * residuals, slopes, covariance), solution.remaining / sizes
    )
    worst = np.sum((weights * residuals) ** 2) + _AS_GOOD
    as_good = [other for other, missed in others if np.sum((weights * missed) ** 2) < worst]

    (finer,) = problem.residuals([point], finer=True)
    step_errors = None if isinstance(finer, Exception) else residuals - finer

    estimates = []
    for index, parameter in enumerate(problem.parameters):
        effect, error = effects[index], errors[index]
        advice = f"Try {manoeuvre_for(parameter.name)}."
        reason = ""
        if is_erratic:
            reason = f"the replay changes erratically, as a skid or a bounce can make it. {advice}"
        elif error > _USELESS or np.sqrt(covariance[index, index]) * effect > _MOST_INFLATION:
            reason = f"it has too little effect on what was logged. {advice}"
            if effect * _USELESS > 1 and (rivals := _rivals(problem, index, covariance, effects)):
                reason = f"its effect is the same as that of {rivals}. Fix one of them. {advice}"
        elif far := [x[index] for x in as_good if abs(x - point)[index] > 5 * error * sizes[index]]:
            reason = f"{point[index]:.3g} and {far[0]:.3g} fit equally well. {advice}"
        if reason:
            estimates.append(Estimate(parameter, reason=reason))
            continue
        shift = None
        if step_errors is not None:
            shift = float(inverse[index, : len(weights)] @ (weights * step_errors) * sizes[index])
        value, std_error = float(point[index]), float(error * sizes[index])
        estimates.append(Estimate(parameter, value, std_error, shift))

    known = [index for index, estimate in enumerate(estimates) if estimate.value is not None]
    # A replay that misses widely leaves every value vague, and is itself the cause.
    felt = [index for index in range(len(estimates)) if effects[index] > 0 and not is_erratic]
    evidence = _evidence(problem.blocks, slopes[:, known or felt])
    missed = misses(evidence, residuals, step_errors)
    if cause := failure(problem, point, residuals, slopes, missed):
        estimates = [Estimate(each.parameter, reason=cause) for each in estimates]
    alike = [] if cause else _alike(problem, covariance, known)
    misfits = missed if cause else sure_misses(missed)
    return Fit(estimates, point, evidence, misfits, solution.iterations, cause, alike)


def _errors(problem: Problem, errors: Array, slopes: Array, covariance: Array) -> Array:
    """The greater of two estimates, each of which sees a kind of error that the other misses."""
    variances = np.diag(covariance).copy()
    pulls = slopes @ covariance
    for block in problem.blocks:
        has_mean = not (block.has_unknown_zero or block in problem.offset)
        slow = slow_variance(errors[block.rows], slopes[block.rows], covariance, has_mean=has_mean)
        variances += max(0.0, slow - 1) * np.sum(pulls[block.rows] ** 2, axis=0)
    before = np.cumsum([0, *(replay.duration for replay in problem.replays)])
    times = [before[block.replay] + block.times for block in problem.blocks]
    return np.asarray(np.maximum(np.sqrt(variances), batch_errors(times, pulls * errors[:, None])))


def _alike(
    problem: Problem, covariance: Array, known: Sequence[int]
) -> list[tuple[str, str, float]]:
    spreads = np.sqrt(np.diag(covariance))
    correlations = covariance / np.outer(spreads, spreads)
    return [
        (problem.unknowns[a].name, problem.unknowns[b].name, float(correlations[a, b]))
        for a, b in itertools.combinations(known, 2)
        if abs(correlations[a, b]) > _ALIKE
    ]


def _smooth_slopes(problem: Problem, solution: Solution, scale: Array) -> tuple[Array, bool]:
    """For each unknown, the mean of the two slopes that agree best; and whether some never do."""
    candidates = [scale * slope for slope in solution.slopes]
    slopes, is_erratic = _closest(candidates)
    if is_erratic:
        # A single jump spoils the slope to one side, and leaves the shorter ones whole.
        candidates += [scale * slopes_at(problem, solution.point, side)[1] for side in (0.2, -0.2)]
        slopes, is_erratic = _closest(candidates)
    return slopes, is_erratic


def _closest(candidates: Sequence[Array]) -> tuple[Array, bool]:
    columns, is_erratic = [], False
    for slopes in zip(*(each.T for each in candidates), strict=True):
        a, b = min(itertools.combinations(slopes, 2), key=lambda p: np.linalg.norm(p[0] - p[1]))
        columns.append((a + b) / 2)
        # An unknown with next to no effect is refused for that, and does the others no harm.
        effect, roughness = np.linalg.norm(a + b) / 2, np.linalg.norm(a - b) / 2
        is_erratic |= bool(effect * _USELESS > 1 and roughness > _MOST_ROUGHNESS * effect)
    return np.column_stack(columns), is_erratic


def _rivals(problem: Problem, index: int, covariance: Array, effects: Array) -> str:
    """The unknowns that can together stand in for this one."""
    shares = np.abs(covariance[index] / covariance[index, index]) * effects / effects[index]
    rivals = (i for i in np.flatnonzero(shares > 0.2) if i != index)
    return " and ".join(problem.unknowns[i].name for i in rivals)


def _evidence(blocks: Sequence[Block], slopes: Array) -> list[Block]:
    information = np.array([np.sum(slopes[block.rows] ** 2, axis=0) for block in blocks])
    shares = np.max(information / information.sum(axis=0), axis=1, initial=0)
    return [blocks[i] for i in np.argsort(-shares, kind="stable") if shares[i] > _LEAST_EVIDENCE]
