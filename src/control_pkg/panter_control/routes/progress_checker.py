"""Detects when a vehicle that follows a route makes no progress."""

import enum
import math

from panter_control.routes.follower import Follower
from panter_control.routes.route_plan import CORNER_SPEED

STUCK_TIMEOUT = 10.0
"""A vehicle is stuck if it does not move as commanded by `_MIN_MOVEMENT` in this time (s)."""

_MIN_MOVEMENT = 0.5  # m
# A vehicle has slid back if it is this far (m) from where it last moved as commanded.
_MAX_SLIDE = 5.0


class Problem(enum.Enum):
    STUCK = "stuck"
    SLID_BACK = "slid back"
    LOST = "lost"


class ProgressChecker:
    """Remembers when the vehicle last moved as commanded, and when it last neared the goal."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        slowest = min(follower.speed, CORNER_SPEED, float(follower.plan.speeds.min()))
        # A vehicle that turns round to rejoin the route may drive two circles with no progress.
        self._lost_timeout = STUCK_TIMEOUT + 2 * math.tau * follower.turning_radius / slowest
        self._last_move_time = 0.0
        self._last_move_position: complex | None = None
        self._last_progress_time = 0.0
        self._remaining_distance = math.inf

    def problem(self, time: float, x: float, y: float, speed: float) -> Problem | None:
        """Returns the problem, if there is one. Call it after each `Follower.command`."""
        follower = self._follower
        problem = self.problem_at(time, complex(x, y), speed, follower.progress - follower.error)
        return None if follower.finished else problem

    def problem_at(
        self, time: float, position: complex, speed: float, net_progress: float
    ) -> Problem | None:
        """Returns the problem at a time that the follower may already have passed.

        `net_progress` is the follower's progress at that time, minus its error (m).
        """
        direction = self._follower.route.directions_at(net_progress)
        if self._last_move_position is None or (
            direction * speed > 0 and abs(position - self._last_move_position) > _MIN_MOVEMENT
        ):
            self._last_move_time, self._last_move_position = time, position
        remaining = self._follower.route.length - net_progress
        if remaining < self._remaining_distance - _MIN_MOVEMENT:
            self._last_progress_time, self._remaining_distance = time, remaining

        if abs(position - self._last_move_position) > _MAX_SLIDE:
            return Problem.SLID_BACK
        if time - self._last_move_time > STUCK_TIMEOUT:
            return Problem.STUCK
        if time - self._last_progress_time > self._lost_timeout:
            return Problem.LOST
        return None
