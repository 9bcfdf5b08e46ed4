"""Whether a fit fits. No model meets a real log to within its noise, so that cannot be the test."""

from collections.abc import Sequence

import numpy as np

from panter.calibration.blocks import Block
from panter.calibration.parameters import Unknown, parameters_of, with_values
from panter.calibration.problem import Problem
from panter.calibration.resimulation import RELATIVE
from panter.calibration.scatter import correlation_length
from panter.calibration.solver import slopes_at
from panter.errors import SimulationError
from panter_common.arrays import Array
from panter_common.errors import InputError

# A replay that misses by this many times the noise may have errors that are not the sensor's, and
# by this many it surely has.
_SUSPICIOUS, _MOST_MISFIT = 1.25, 3
# It fails if it misses by this share of how much the signal varies, and this share of its size.
_MOST_OF_SPREAD, _MOST_OF_SIZE = 0.5, 0.05
# Or if it misses by this many times the noise and this share of the size, in so few swings.
_GROSS, _GROSS_SHARE, _FEW_SWINGS = 20, 0.02, 8
# Or if one of these values, which were not fitted, would take away the first share of the miss; or
# the second, and so much chi-square that it cannot be chance.
_SUSPECTS = "payload.mass rolling_resistance chassis.drag_area peak_friction motors.efficiency"
_EXPLAINED, _HALF_EXPLAINED, _NO_CHANCE = 0.85, 0.3, 36.0
# By moving no further than this many times its usual size.
_FURTHEST = 10


def misses(
    evidence: Sequence[Block], residuals: Array, step_errors: Array | None
) -> list[tuple[Block, float]]:
    """The signals that the replay misses, and by how many times their noise."""
    ratios = [(block, _ratio(block, residuals, step_errors)) for block in evidence]
    return [(block, ratio) for block, ratio in ratios if ratio > _SUSPICIOUS]


def sure_misses(missed: Sequence[tuple[Block, float]]) -> list[tuple[Block, float]]:
    """A running sum gathers its sensor's noise, so it always misses by more than that."""
    return [(b, ratio) for b, ratio in missed if ratio > _MOST_MISFIT and b.name not in RELATIVE]


def failure(
    problem: Problem,
    point: Array,
    residuals: Array,
    slopes: Array,
    missed: Sequence[tuple[Block, float]],
) -> str | None:
    """Why the fit is no fit. `slopes` are weighted, and `missed` has the best evidence first."""
    if not missed:
        return None
    block, ratio = missed[0]
    errors, values = residuals[block.rows], block.compared(block.signal.values)
    miss, size = _rms(errors), _rms(values)
    text = (
        f"the best replay misses {block.name} in {problem.replays[block.replay].name} by "
        + f"{miss:.2g} {block.signal.unit}".rstrip()
    )
    if culprit := _culprit(problem, point, residuals, slopes, [each for each, _ in missed]):
        return f"{text}, as it would if {culprit} were wrong. Set that, or fit it too."
    is_unlike = ratio > _MOST_MISFIT and miss > max(
        _MOST_OF_SPREAD * values.std(), _MOST_OF_SIZE * size
    )
    swings = len(errors) / correlation_length(errors)
    if is_unlike or (ratio > _GROSS and miss > _GROSS_SHARE * size and swings < _FEW_SWINGS):
        return f"{text}. Check the surface, the log's units and the values that were not fitted."
    return None


def _culprit(
    problem: Problem, point: Array, residuals: Array, slopes: Array, missed: Sequence[Block]
) -> str | None:
    fitted = {each.name: x for each, x in zip(problem.parameters, point, strict=False)}
    known = problem.vehicle.surfaces
    surfaces = [
        name for name in {each.surface: 0 for each in problem.replays} if not known[name].soil
    ]
    usual = parameters_of(_SUSPECTS, with_values(problem.vehicle, fitted), surfaces)
    if not (suspects := [each for each in usual if each.name not in fitted]):
        return None
    wider = problem.about(point, suspects)
    try:
        _, others = slopes_at(wider, wider.start, +1)
    except (InputError, SimulationError):
        return None
    weights, names = problem.weights(residuals), []
    for suspect, slope in zip(suspects, others.T, strict=False):
        both = np.column_stack([slopes, weights * slope * suspect.typical])
        # All the signals together, and the most telling one alone.
        shifts = (_explains(blocks, both, residuals, weights) for blocks in (missed, missed[:1]))
        if any(_is_possible(suspect, shift) for shift in shifts if shift is not None):
            names.append(suspect.name)
    return " or ".join(names) or None


def _explains(
    blocks: Sequence[Block], slopes: Array, residuals: Array, weights: Array
) -> float | None:
    """How far the last unknown would have to move, if that would take the miss away."""
    rows = np.r_[tuple(block.rows for block in blocks)]
    errors = (weights * residuals)[rows]
    known = slopes[rows, :-1]
    # What the fitted values could do for these signals alone is no credit to the suspect.
    rest = errors - known @ np.linalg.lstsq(known, errors, 1e-4)[0]
    step = np.linalg.lstsq(slopes[rows], -errors, 1e-4)[0]
    gain = float(rest @ rest - np.sum((errors + slopes[rows] @ step) ** 2))
    miss = float(errors @ errors - sum(np.sum(weights[b.rows] ** 2) * b.noise**2 for b in blocks))
    # The weights come from the miss itself, so chance is judged by what would be left of it.
    chance = _NO_CHANCE * (1 - gain / float(errors @ errors))
    is_sure = gain > _EXPLAINED * miss or gain > max(_HALF_EXPLAINED * miss, chance)
    return float(step[-1]) if is_sure else None


def _is_possible(suspect: Unknown, shift: float) -> bool:
    """A vehicle may be lighter than its file says, though a payload cannot be negative."""
    value = suspect.start + shift * suspect.typical
    is_in_range = suspect.least <= value <= suspect.most or suspect.name == "payload.mass"
    return is_in_range and abs(shift) < _FURTHEST


def _ratio(block: Block, residuals: Array, step_errors: Array | None) -> float:
    """What the step explains is reported as such, and is no misfit."""
    explained = [block.noise, block.resolution]
    if step_errors is not None:
        explained.append(_rms(step_errors[block.rows]))
    return _rms(residuals[block.rows]) / max(explained)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
