"""Runs a fit, and gives each parameter's value and error, or why it is not identifiable."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from panter.calibration.advice import suggest_manoeuvre
from panter.calibration.goodness_of_fit import certain_misfits, misfit_ratios, rejection_reason
from panter.calibration.multistart import starting_points
from panter.calibration.parameters import Unknown
from panter.calibration.problem import LeastSquaresProblem
from panter.calibration.residual_blocks import ResidualBlock
from panter.calibration.resimulation import Replay
from panter.calibration.sensor_offsets import significant_offsets
from panter.calibration.solver import Solution, jacobian_at, solve
from panter.calibration.standard_errors import batch_means_errors, long_run_variance
from panter_common.arrays import Array

# A parameter is not identified if its standard error is above this fraction of its scale.
_MAX_RELATIVE_ERROR = 0.25
# This limits the square root of the variance inflation factor (VIF). Above it, under 0.5 % of a
# parameter's effect differs from that of the other unknowns, and the model is not that accurate.
_MAX_ERROR_INFLATION = 200
# The forward and the backward derivative may differ by this fraction.
_MAX_ROUGHNESS = 0.5
# Another minimum cannot be ruled out if its chi-square is within this much of the best.
_EQUIVALENT_CHI_SQUARE = 4.0
# Such a minimum is a different solution if it is more than this many standard errors away.
_DISTINCT_STANDARD_ERRORS = 5
# If the first two Jacobians disagree, two more are taken with this fraction of the increment.
_SHORT_INCREMENT = 0.2
# An unknown is named as collinear with another if it cancels this fraction of the other's effect.
_MIN_COLLINEAR_FRACTION = 0.2
# The answer names two parameters whose errors are more correlated than this.
_HIGH_CORRELATION = 0.95
# A signal is informative if it has this fraction of the Fisher information on some parameter.
_MIN_INFORMATION_FRACTION = 0.02


@dataclass(frozen=True)
class Estimate:
    """One parameter's result. If it is not identified, it has a `reason` and no numbers."""

    parameter: Unknown
    value: float | None = None
    std_error: float | None = None
    step_sensitivity: float | None = None
    """The change in the value if the physics step were halved."""
    reason: str = ""

    @property
    def is_at_bound(self) -> bool:
        return self.value in (self.parameter.minimum, self.parameter.maximum)

    @property
    def depends_on_step(self) -> bool:
        """Whether halving the step would change the value by over two standard errors and 1 %."""
        if self.value is None or self.std_error is None or self.step_sensitivity is None:
            return False
        return abs(self.step_sensitivity) > max(2 * self.std_error, 0.01 * abs(self.value))


@dataclass(frozen=True)
class Fit:
    """The result of a fit."""

    estimates: Sequence[Estimate]
    point: Array
    """The best value of every unknown, whether it is identified or not."""
    informative_blocks: Sequence[ResidualBlock]
    """The signals that have the most information on the parameters, the best first."""
    misfits: Sequence[tuple[ResidualBlock, float]]
    """The informative signals that the replay does not match, each with its error over its noise.
    """
    iterations: int
    failure: str | None = None
    """Why nothing is identified, if the replay does not fit the logs."""
    correlated_pairs: Sequence[tuple[str, str, float]] = ()
    """Pairs of parameters whose errors are highly correlated, each with that correlation."""
    assumed: Mapping[str, float] = field(default_factory=dict)
    """The best values of parameters that are not identified, if the others fit only with them."""

    @property
    def values(self) -> dict[str, float]:
        return {e.parameter.name: e.value for e in self.estimates if e.value is not None}


def fit(problem: LeastSquaresProblem) -> Fit:
    """Solves the problem, and checks which parameters the logs really determine."""
    (first, _), *other_minima = starting_points(problem)
    solution = solve(problem, first)
    if offset_blocks := significant_offsets(problem, solution):
        problem.offset_blocks |= offset_blocks
        solution, other_minima = solve(problem, solution.point), []
    point, residuals = solution.point, solution.residuals
    weights, scales = problem.weights(residuals), problem.scales(point)

    # The Jacobian, the covariance and the errors are relative to each unknown's scale.
    jacobian, is_erratic = _robust_jacobian(problem, solution, weights[:, None] * scales)
    sensitivities = np.linalg.norm(jacobian, axis=0)
    # A weak prior, of ten times each scale, keeps the covariance finite for an unknown with no
    # effect.
    pseudoinverse = np.linalg.pinv(np.vstack([jacobian, np.eye(len(point)) / 10]))
    covariance = pseudoinverse @ pseudoinverse.T
    # A step that the solver did not take, and the bias from smoothing, add to the random error.
    errors = np.sqrt(
        _standard_errors(problem, weights * residuals, jacobian, covariance) ** 2
        + (solution.remaining_step / scales) ** 2
        + (pseudoinverse[:, : len(weights)] @ (weights * _smoothing_errors(problem, solution))) ** 2
    )
    max_chi_square = np.sum((weights * residuals) ** 2) + _EQUIVALENT_CHI_SQUARE
    equivalent_minima = [
        other
        for other, other_residuals in other_minima
        if np.sum((weights * other_residuals) ** 2) < max_chi_square
    ]

    (at_half_step,) = problem.residuals([point], Replay.with_half_step)
    step_errors = None if isinstance(at_half_step, Exception) else residuals - at_half_step

    estimates = []
    for index, parameter in enumerate(problem.parameters):
        value, std_error = float(point[index]), float(errors[index] * scales[index])
        inflation = np.sqrt(covariance[index, index]) * sensitivities[index]
        min_distance = _DISTINCT_STANDARD_ERRORS * std_error
        distant = [x[index] for x in equivalent_minima if abs(x[index] - value) > min_distance]
        reason = ""
        if is_erratic:
            reason = "the replay changes erratically, as a skid or a bounce can make it."
        elif errors[index] > _MAX_RELATIVE_ERROR or inflation > _MAX_ERROR_INFLATION:
            reason = "it has too little effect on what was logged."
            if sensitivities[index] * _MAX_RELATIVE_ERROR > 1 and (
                collinear := _collinear_unknowns(problem, index, covariance, sensitivities)
            ):
                reason = f"its effect is the same as that of {collinear}. Fix one of them."
        elif distant:
            reason = f"{value:.3g} and {distant[0]:.3g} fit equally well."
        if reason:
            advice = f"Try {suggest_manoeuvre(parameter.name)}."
            estimates.append(Estimate(parameter, reason=f"{reason} {advice}"))
            continue
        shift = None
        if step_errors is not None:
            relative_shift = pseudoinverse[index, : len(weights)] @ (weights * step_errors)
            shift = float(relative_shift * scales[index])
        estimates.append(Estimate(parameter, value, std_error, shift))

    determined = [index for index, estimate in enumerate(estimates) if estimate.value is not None]
    # A large misfit can be the reason why no parameter is determined. So it is then looked for in
    # the signals of every parameter that has any effect.
    effective = [i for i in range(len(estimates)) if sensitivities[i] > 0 and not is_erratic]
    blocks = _informative_blocks(problem.blocks, jacobian[:, determined or effective])
    misfits = misfit_ratios(blocks, residuals, step_errors)
    if rejection := rejection_reason(problem, point, residuals, jacobian, misfits):
        estimates = [Estimate(parameter, reason=rejection) for parameter in problem.parameters]
        return Fit(estimates, point, blocks, misfits, solution.iterations, rejection, [])
    pairs = _correlated_pairs(problem, covariance, determined)
    assumed = _needed_values(problem, solution, weights, determined)
    misfits = certain_misfits(misfits)
    return Fit(estimates, point, blocks, misfits, solution.iterations, None, pairs, assumed)


def _needed_values(
    problem: LeastSquaresProblem, solution: Solution, weights: Array, determined: Sequence[int]
) -> dict[str, float]:
    """Returns the best values of the parameters that are not identified, unless their starts fit.

    The logs may rule out a start, and yet allow a wide range of other values.
    """
    others = [index for index in range(len(problem.parameters)) if index not in determined]
    if not (determined and others):
        return {}
    point = solution.point.copy()
    point[others] = problem.start[others]
    (residuals,) = problem.residuals([point])
    limit = np.sum((weights * solution.residuals) ** 2) + _DISTINCT_STANDARD_ERRORS**2
    if not isinstance(residuals, Exception) and np.sum((weights * residuals) ** 2) < limit:
        return {}
    best = {each.name: float(solution.point[i]) for i, each in enumerate(problem.parameters)}
    needed = {problem.parameters[index].name for index in others}
    # A sliding friction above the peak acts as the peak.
    for name in (name for name in needed if name.endswith(".sliding_friction")):
        peak = name.replace(".sliding_friction", ".peak_friction")
        best[name] = min(best[name], best.get(peak, problem.vehicle.parameters[peak].value))
    return {name: value for name, value in best.items() if name in needed}


def _standard_errors(
    problem: LeastSquaresProblem, residuals: Array, jacobian: Array, covariance: Array
) -> Array:
    """Returns each unknown's standard error, from the weighted residuals.

    It is the larger of two estimates. The long-run variance covers slow errors within one signal.
    Batch means cover errors that signals share.
    """
    variances = np.diag(covariance).copy()
    influences = jacobian @ covariance
    for block in problem.blocks:
        has_mean = not (block.has_unknown_offset or block in problem.offset_blocks)
        long_run = long_run_variance(
            residuals[block.rows], jacobian[block.rows], covariance, has_mean=has_mean
        )
        variances += max(0.0, long_run - 1) * np.sum(influences[block.rows] ** 2, axis=0)
    start_times = np.cumsum([0, *(replay.duration for replay in problem.replays)])
    times = [start_times[block.replay] + block.times for block in problem.blocks]
    return np.asarray(
        np.maximum(np.sqrt(variances), batch_means_errors(times, influences * residuals[:, None]))
    )


def _smoothing_errors(problem: LeastSquaresProblem, solution: Solution) -> Array:
    """Returns the part of the residuals that comes from smoothing a speed that is followed.

    Smoothing rounds off sharp changes of speed. A second pass of the filter adds about the same
    error as the first, so its effect is an estimate of that error.
    """
    if any(replay.smoothing_width for replay in problem.replays):
        (smoother,) = problem.residuals([solution.point], Replay.smoothed_again)
        if not isinstance(smoother, Exception):
            return smoother - solution.residuals
    return np.zeros(len(solution.residuals))


def _correlated_pairs(
    problem: LeastSquaresProblem, covariance: Array, determined: Sequence[int]
) -> list[tuple[str, str, float]]:
    deviations = np.sqrt(np.diag(covariance))
    correlations = covariance / np.outer(deviations, deviations)
    return [
        (problem.unknowns[a].name, problem.unknowns[b].name, float(correlations[a, b]))
        for a, b in itertools.combinations(determined, 2)
        if abs(correlations[a, b]) > _HIGH_CORRELATION
    ]


def _robust_jacobian(
    problem: LeastSquaresProblem, solution: Solution, scale: Array
) -> tuple[Array, bool]:
    """Returns the scaled Jacobian, and whether the residuals are too rough to have one."""
    candidates = [scale * candidate for candidate in solution.jacobians]
    jacobian, is_erratic = _average_closest_columns(candidates)
    if is_erratic:
        # One jump in the residuals spoils a finite difference across it, but rarely a shorter one.
        candidates += [
            scale * jacobian_at(problem, solution.point, direction)[1]
            for direction in (_SHORT_INCREMENT, -_SHORT_INCREMENT)
        ]
        jacobian, is_erratic = _average_closest_columns(candidates)
    return jacobian, is_erratic


def _average_closest_columns(candidates: Sequence[Array]) -> tuple[Array, bool]:
    """Returns, for each unknown, the mean of the two candidate columns that agree best.

    It also returns whether even those two disagree for some unknown.
    """
    columns, is_erratic = [], False
    for versions in zip(*(each.T for each in candidates), strict=True):
        a, b = min(itertools.combinations(versions, 2), key=lambda p: np.linalg.norm(p[0] - p[1]))
        columns.append((a + b) / 2)
        # An unknown with almost no effect is refused for that reason, so its roughness is ignored.
        sensitivity, roughness = np.linalg.norm(a + b) / 2, np.linalg.norm(a - b) / 2
        is_erratic |= bool(
            sensitivity * _MAX_RELATIVE_ERROR > 1 and roughness > _MAX_ROUGHNESS * sensitivity
        )
    return np.column_stack(columns), is_erratic


def _collinear_unknowns(
    problem: LeastSquaresProblem, index: int, covariance: Array, sensitivities: Array
) -> str:
    """Returns the names of the unknowns that together have the same effect as this one."""
    fractions = (
        np.abs(covariance[index] / covariance[index, index]) * sensitivities / sensitivities[index]
    )
    collinear = (i for i in np.flatnonzero(fractions > _MIN_COLLINEAR_FRACTION) if i != index)
    return " and ".join(problem.unknowns[i].name for i in collinear)


def _informative_blocks(blocks: Sequence[ResidualBlock], jacobian: Array) -> list[ResidualBlock]:
    """Returns the blocks with the most Fisher information on some parameter, the best first."""
    information = np.array([np.sum(jacobian[block.rows] ** 2, axis=0) for block in blocks])
    fractions = np.max(information / information.sum(axis=0), axis=1, initial=0)
    return [
        blocks[i]
        for i in np.argsort(-fractions, kind="stable")
        if fractions[i] > _MIN_INFORMATION_FRACTION
    ]
