"""What a fit may claim: each parameter's value and error, or why the logs cannot tell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panter.calibration.manoeuvres import manoeuvre_for
from panter.calibration.parameters import Unknown
from panter.calibration.problem import Block, Problem
from panter.calibration.solver import slopes_at, solve
from panter.logs.log import Array

# A standard error above this share of the figure is no measurement.
_USELESS = 0.25
# Freeing the other unknowns may multiply an error by this much. Beyond it, what tells them apart is
# under half a percent of their effect, and the model is not that true.
_MOST_INFLATION = 200
# The slopes to either side may differ by this share.
_MOST_ROUGHNESS = 0.5
# A replay that misses by this many times the noise has a fault that no standard error covers.
_MOST_MISFIT = 3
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

    @property
    def values(self) -> dict[str, float]:
        return {e.parameter.name: e.value for e in self.estimates if e.value is not None}


def fit(problem: Problem) -> Fit:
    solution = solve(problem)
    point, weights, sizes = solution.point, solution.weights, problem.sizes(solution.point)
    # From here on each unknown is counted in its own size.
    ahead = solution.slopes * sizes
    behind = weights[:, None] * slopes_at(problem, point, -1)[1] * sizes
    slopes = (ahead + behind) / 2
    effects = np.linalg.norm(slopes, axis=0)
    roughness = np.linalg.norm(ahead - behind, axis=0) / 2
    # An unknown with no effect at all is taken to be known within ten times its size.
    prior = np.eye(len(point)) / 10
    inverse = np.linalg.pinv(np.vstack([slopes, prior]))
    covariance = inverse @ inverse.T
    # If the search stopped short, the way that is left is part of the error.
    errors = np.hypot(np.sqrt(np.diag(covariance)), solution.remaining / sizes)

    (finer,) = problem.residuals([point], finer=True)
    shifts = None
    if not isinstance(finer, Exception):
        shifts = inverse[:, : len(weights)] @ (solution.residuals - weights * finer) * sizes

    estimates = []
    for index, parameter in enumerate(problem.parameters):
        effect, error = effects[index], errors[index]
        advice = f"Try {manoeuvre_for(parameter.name)}."
        reason = ""
        if effect * _USELESS > 1 and roughness[index] > _MOST_ROUGHNESS * effect:
            reason = f"the replay changes erratically with it, not smoothly. {advice}"
        elif error > _USELESS or error * effect > _MOST_INFLATION:
            reason = f"it has too little effect on what was logged. {advice}"
            if effect * _USELESS > 1 and (others := _rivals(problem, index, covariance, effects)):
                reason = f"its effect is the same as that of {others}. Fix one of them. {advice}"
        if reason:
            estimates.append(Estimate(parameter, reason=reason))
        else:
            shift = None if shifts is None else float(shifts[index])
            value, std_error = float(point[index]), float(error * sizes[index])
            estimates.append(Estimate(parameter, value, std_error, shift))

    known = [index for index, estimate in enumerate(estimates) if estimate.value is not None]
    evidence = _evidence(problem.blocks, slopes[:, known])
    misses = [(block, _misfit(block, solution.residuals / weights)) for block in evidence]
    misfits = [(block, ratio) for block, ratio in misses if ratio > _MOST_MISFIT]
    return Fit(estimates, point, evidence, misfits, solution.iterations)


def _rivals(problem: Problem, index: int, covariance: Array, effects: Array) -> str:
    """The unknowns that can together stand in for this one."""
    shares = np.abs(covariance[index] / covariance[index, index]) * effects / effects[index]
    rivals = (i for i in np.flatnonzero(shares > 0.2) if i != index)
    return " and ".join(problem.unknowns[i].name for i in rivals)


def _evidence(blocks: Sequence[Block], slopes: Array) -> list[Block]:
    information = np.array([np.sum(slopes[block.rows] ** 2, axis=0) for block in blocks])
    shares = np.max(information / information.sum(axis=0), axis=1, initial=0)
    return [blocks[i] for i in np.argsort(-shares, kind="stable") if shares[i] > _LEAST_EVIDENCE]


def _misfit(block: Block, residuals: Array) -> float:
    noise = max(block.signal.noise, block.resolution)
    return float(np.sqrt(np.mean(residuals[block.rows] ** 2)) / noise)
