"""Decides whether a fitted replay matches its logs well enough to report its values.

No model matches a real log to within the sensor's noise, so a chi-square test would reject every
fit. Instead, a fit is rejected if its error is large, or if a parameter that was not fitted
explains the error.
"""

from collections.abc import Sequence

import numpy as np

from panter.calibration.parameters import Unknown, parse_parameters, with_values
from panter.calibration.problem import LeastSquaresProblem
from panter.calibration.residual_blocks import ResidualBlock
from panter.calibration.resimulation import CUMULATIVE_SIGNALS
from panter.calibration.solver import jacobian_at
from panter.calibration.standard_errors import autocorrelation_time
from panter.errors import SimulationError
from panter_common.arrays import Array
from panter_common.errors import InputError

# The misfit ratio is the RMS residual divided by the sensor's noise. Above the first ratio there
# may be a model error, and above the second there certainly is one.
_POSSIBLE_MISFIT, _CERTAIN_MISFIT = 1.25, 3

# A fit is rejected if the RMS residual exceeds both of these fractions: of the signal's standard
# deviation, and of its RMS value.
_MAX_FRACTION_OF_DEVIATION, _MAX_FRACTION_OF_RMS = 0.5, 0.05

# It is also rejected for a slow, systematic error: one above this misfit ratio and this fraction
# of the signal's RMS value, with fewer than this many independent samples.
_GROSS_MISFIT, _GROSS_FRACTION_OF_RMS, _MIN_INDEPENDENT_SAMPLES = 20, 0.02, 8

# It is also rejected if one of these parameters was not fitted, and would explain the error.
_CANDIDATE_KEYS = (
    "payload.mass rolling_resistance chassis.drag_area peak_friction motors.efficiency"
)
# The parameter must remove the first fraction of the excess chi-square. The second fraction is
# enough if the reduction is also significant. A chi-square of 36 is six standard deviations.
_EXPLAINED_FRACTION, _PARTLY_EXPLAINED_FRACTION, _SIGNIFICANT_CHI_SQUARE = 0.85, 0.3, 36.0
# To do so, it may change by at most this many times its typical size.
_MAX_SHIFT = 10


def misfit_ratios(
    blocks: Sequence[ResidualBlock], residuals: Array, step_errors: Array | None
) -> list[tuple[ResidualBlock, float]]:
    """Returns the blocks whose residuals exceed their noise, each with its misfit ratio."""
    ratios = [(block, _misfit_ratio(block, residuals, step_errors)) for block in blocks]
    return [(block, ratio) for block, ratio in ratios if ratio > _POSSIBLE_MISFIT]


def certain_misfits(
    misfits: Sequence[tuple[ResidualBlock, float]],
) -> list[tuple[ResidualBlock, float]]:
    """Returns the misfits that are certainly model errors.

    Cumulative signals are left out. They integrate their sensor's noise, so their ratio is always
    high.
    """
    return [
        (block, ratio)
        for block, ratio in misfits
        if ratio > _CERTAIN_MISFIT and block.name not in CUMULATIVE_SIGNALS
    ]


def rejection_reason(
    problem: LeastSquaresProblem,
    point: Array,
    residuals: Array,
    jacobian: Array,
    misfits: Sequence[tuple[ResidualBlock, float]],
) -> str | None:
    """Returns why the fit is rejected, or None.

    `jacobian` is weighted. `misfits` has the most informative signal first.
    """
    if not misfits:
        return None
    block, ratio = misfits[0]
    errors, values = residuals[block.rows], block.compared(block.signal.values)
    rms_error, rms_value = _rms(errors), _rms(values)
    text = (
        f"the best replay misses {block.name} in {problem.replays[block.replay].name} by "
        + f"{rms_error:.2g} {block.signal.unit}".rstrip()
    )
    blocks = [each for each, _ in misfits]
    if omitted := _omitted_parameters(problem, point, residuals, jacobian, blocks):
        return f"{text}, as it would if {omitted} were wrong. Set that, or fit it too."
    max_error = max(_MAX_FRACTION_OF_DEVIATION * values.std(), _MAX_FRACTION_OF_RMS * rms_value)
    is_large = ratio > _CERTAIN_MISFIT and rms_error > max_error
    is_systematic = (
        ratio > _GROSS_MISFIT
        and rms_error > _GROSS_FRACTION_OF_RMS * rms_value
        and len(errors) / autocorrelation_time(errors) < _MIN_INDEPENDENT_SAMPLES
    )
    if is_large or is_systematic:
        return f"{text}. Check the surface, the log's units and the values that were not fitted."
    return None


def _omitted_parameters(
    problem: LeastSquaresProblem,
    point: Array,
    residuals: Array,
    jacobian: Array,
    misfits: Sequence[ResidualBlock],
) -> str | None:
    """Returns the names of unfitted parameters that would explain the misfit, or None."""
    fitted = {each.name: x for each, x in zip(problem.parameters, point, strict=False)}
    surfaces = dict.fromkeys(replay.surface for replay in problem.replays)
    firm_surfaces = [name for name in surfaces if not problem.vehicle.surfaces[name].soil]
    all_candidates = parse_parameters(
        _CANDIDATE_KEYS, with_values(problem.vehicle, fitted), firm_surfaces
    )
    if not (candidates := [each for each in all_candidates if each.name not in fitted]):
        return None
    extended = problem.with_other_parameters(point, candidates)
    try:
        _, candidate_jacobian = jacobian_at(extended, extended.start, +1)
    except (InputError, SimulationError):
        return None
    weights, names = problem.weights(residuals), []
    for candidate, column in zip(candidates, candidate_jacobian.T, strict=False):
        augmented = np.column_stack([jacobian, weights * column * candidate.typical_size])
        # The test is made on all the signals together, and on the most informative one alone.
        shifts = (
            _explaining_shift(blocks, augmented, residuals, weights)
            for blocks in (misfits, misfits[:1])
        )
        if any(_is_plausible(candidate, shift) for shift in shifts if shift is not None):
            names.append(candidate.name)
    return " or ".join(names) or None


def _explaining_shift(
    blocks: Sequence[ResidualBlock], jacobian: Array, residuals: Array, weights: Array
) -> float | None:
    """Returns the change of the last column's parameter that explains the misfit, or None.

    This is a score test: it compares the linearised fits with and without that column.
    """
    rows = np.r_[tuple(block.rows for block in blocks)]
    errors = (weights * residuals)[rows]
    fitted_columns = jacobian[rows, :-1]
    # The part that the fitted parameters could remove from these blocks is subtracted first.
    unexplained = errors - fitted_columns @ np.linalg.lstsq(fitted_columns, errors, 1e-4)[0]
    step = np.linalg.lstsq(jacobian[rows], -errors, 1e-4)[0]
    reduction = float(unexplained @ unexplained - np.sum((errors + jacobian[rows] @ step) ** 2))
    chi_square = float(errors @ errors)
    noise_chi_square = sum(np.sum(weights[block.rows] ** 2) * block.noise**2 for block in blocks)
    excess = chi_square - noise_chi_square
    # The weights were estimated from these residuals, so the threshold is relative to what remains.
    is_significant = reduction > _SIGNIFICANT_CHI_SQUARE * (1 - reduction / chi_square)
    is_explained = reduction > _EXPLAINED_FRACTION * excess or (
        is_significant and reduction > _PARTLY_EXPLAINED_FRACTION * excess
    )
    return float(step[-1]) if is_explained else None


def _is_plausible(candidate: Unknown, shift: float) -> bool:
    """Returns whether the shifted value is realistic.

    A negative payload is allowed, because the vehicle may be lighter than its file says.
    """
    value = candidate.start + shift * candidate.typical_size
    is_in_range = (
        candidate.minimum <= value <= candidate.maximum or candidate.name == "payload.mass"
    )
    return is_in_range and abs(shift) < _MAX_SHIFT


def _misfit_ratio(block: ResidualBlock, residuals: Array, step_errors: Array | None) -> float:
    """Returns the RMS residual over the largest of noise, resolution and the step's error."""
    explained = [block.noise, block.resolution]
    if step_errors is not None:
        explained.append(_rms(step_errors[block.rows]))
    return _rms(residuals[block.rows]) / max(explained)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
