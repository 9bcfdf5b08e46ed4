"""Smooths a path by shortcutting: a stretch is replaced by a Dubins curve if that costs less."""

import numpy as np

from panter_planning.planner import curves
from panter_planning.planner.curves import Path, PathPose
from panter_planning.planner.hybrid_a_star import HybridAStar

# The shortest stretch that is tried has this many steps.
_MIN_SPAN = 6


def smoothed(path: Path, planner: HybridAStar, *, is_start_heading_free: bool) -> Path:
    """Returns the smoothed path. It tries the whole path first, and then ever shorter stretches."""
    span, costs = len(path) - 1, planner.cumulative_costs(path)
    while span >= _MIN_SPAN:
        first = 0
        while first < len(path) - 2:
            last = min(first + span, len(path) - 1)
            shortcut = _shortcut(path, first, last, planner, is_start_heading_free)
            if len(shortcut) > 1:
                shortcut_costs = planner.cumulative_costs(shortcut)
                if shortcut_costs[-1] < costs[last] - costs[first] - 1e-6:
                    later = costs[last + 1 :] - costs[last] + costs[first] + shortcut_costs[-1]
                    costs = np.r_[costs[:first], costs[first] + shortcut_costs, later]
                    before = [path[: first + 1]] if first > 0 else []
                    path = Path.joined(*before, shortcut, path[last:])
            first += span // 2
        span = span * 2 // 3
    return path


def _shortcut(
    path: Path, first: int, last: int, planner: HybridAStar, is_start_heading_free: bool
) -> Path:
    """Returns the curve between two poses of a path. The heading at the goal is always free."""
    start, end = path.pose(first), path.pose(last)
    radius, spacing = planner.radius, planner.spacing
    is_start_free, is_end_free = is_start_heading_free and first == 0, last == len(path) - 1
    if is_start_free and is_end_free:
        return curves.straight(start.position, end.position, spacing)
    if is_start_free:
        backwards = PathPose(end.position, -end.heading)
        return curves.to_point(backwards, start.position, radius, spacing).reversed()
    if is_end_free:
        return curves.to_point(start, end.position, radius, spacing)
    return curves.to_pose(start, end, radius, spacing)
