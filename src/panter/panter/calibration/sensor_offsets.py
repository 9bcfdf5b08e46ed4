"""Detects sensors that have a constant offset, so that the offset does not bias a fit."""

import numpy as np

from panter.calibration.problem import LeastSquaresProblem
from panter.calibration.residual_blocks import ResidualBlock
from panter.calibration.solver import Solution
from panter.calibration.standard_errors import autocorrelation_time

# This is the largest plausible offset (SI units), by the start of the signal's name.
_MAX_OFFSETS = {"speed": 0.5, "yaw_rate": 0.05, "roll": 0.1, "pitch": 0.1, "steering": 0.05}
_MAX_OFFSETS |= {"wheel_speed": 1.5, "wheel_torque": 15.0}
# An offset is significant when it is this many times its standard error.
_MIN_T_STATISTIC = 4.0
_STANDSTILL = 0.1  # m/s


def significant_offsets(problem: LeastSquaresProblem, solution: Solution) -> set[ResidualBlock]:
    """Returns the blocks whose constant error neither the unknowns nor chance can explain."""
    weights = problem.weights(solution.residuals)
    jacobian = weights[:, None] * solution.jacobians[0] * problem.scales(solution.point)
    basis = np.linalg.qr(np.vstack([jacobian, np.eye(jacobian.shape[1])]))[0][: len(weights)]
    residuals, found = weights * solution.residuals, set()
    for block in problem.blocks:
        limits = (limit for prefix, limit in _MAX_OFFSETS.items() if block.name.startswith(prefix))
        max_offset = next(limits, 0)
        is_known = block in problem.offset_blocks
        if not max_offset or is_known or _is_confounded_with_steering(problem, block):
            continue
        # The regressor is a constant in this block, minus its projection on the Jacobian's columns.
        # So it holds only what the unknowns cannot imitate.
        regressor = -basis @ (basis[block.rows].T @ weights[block.rows])
        regressor[block.rows] += weights[block.rows]
        offset = regressor @ residuals / max(regressor @ regressor, 1e-12)
        remainder = (residuals - offset * regressor)[block.rows]
        weighted_resolution = weights[block.rows][0] * block.resolution
        deviation = np.sqrt(
            np.mean(remainder**2) * autocorrelation_time(remainder) + weighted_resolution**2
        )
        is_significant = abs(offset) * np.linalg.norm(regressor) > _MIN_T_STATISTIC * deviation
        if is_significant and block.resolution < abs(offset) < max_offset:
            found.add(block)
    return found


def _is_confounded_with_steering(problem: LeastSquaresProblem, block: ResidualBlock) -> bool:
    """Returns whether this is a yaw rate in a log that never stops.

    Only at a standstill can a gyroscope's offset be told apart from a steering sensor's.
    """
    replay = problem.replays[block.replay]
    never_stops = replay.follows_speed and np.abs(replay.script["speed"]).min() > _STANDSTILL
    return bool(block.name == "yaw_rate" and never_stops)
