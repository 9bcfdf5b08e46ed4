"""Sensors whose zero is off."""

import numpy as np

from panter.calibration.blocks import Block
from panter.calibration.problem import Problem
from panter.calibration.scatter import correlation_length
from panter.calibration.solver import Solution

# The most that a sensor's zero may be off, by the start of its signal's name.
_MOST_OFFSETS = {"speed": 0.5, "yaw_rate": 0.05, "roll": 0.1, "pitch": 0.1, "steering": 0.05}
_MOST_OFFSETS |= {"wheel_speed": 1.5, "wheel_torque": 15.0}
# An offset is believed when it is this many times its standard error.
_SURE = 4.0
_STANDSTILL = 0.1  # m/s


def clear_offsets(problem: Problem, solution: Solution) -> set[Block]:
    """The signals that stand off their replay by more than the unknowns or chance can explain."""
    weights = problem.weights(solution.residuals)
    slopes = weights[:, None] * solution.slopes[0] * problem.sizes(solution.point)
    basis = np.linalg.qr(np.vstack([slopes, np.eye(slopes.shape[1])]))[0][: len(weights)]
    errors, found = weights * solution.residuals, set()
    for block in problem.blocks:
        most = next(
            (most for stem, most in _MOST_OFFSETS.items() if block.name.startswith(stem)), 0
        )
        if not most or block in problem.offset or _is_like_steering(problem, block):
            continue
        # What a constant does that the unknowns cannot.
        shape = -basis @ (basis[block.rows].T @ weights[block.rows])
        shape[block.rows] += weights[block.rows]
        offset = shape @ errors / max(shape @ shape, 1e-12)
        left = (errors - offset * shape)[block.rows]
        floor = weights[block.rows][0] * block.resolution
        scatter = np.sqrt(np.mean(left**2) * correlation_length(left) + floor**2)
        is_sure = abs(offset) * np.linalg.norm(shape) > _SURE * scatter
        if is_sure and block.resolution < abs(offset) < most:
            found.add(block)
    return found


def _is_like_steering(problem: Problem, block: Block) -> bool:
    """Only a standstill tells a gyro's offset from a steering sensor's."""
    replay = problem.replays[block.replay]
    never_stops = replay.follows_speed and np.abs(replay.script["speed"]).min() > _STANDSTILL
    return bool(block.name == "yaw_rate" and never_stops)
