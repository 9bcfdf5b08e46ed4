"""Tell when a vehicle that follows a route is getting nowhere."""

import math

from panter_control.routes.follower import Follower
from panter_control.routes.route_plan import CORNER_SPEED

PATIENCE = 10.0
"""Seconds in which the vehicle must gain half a metre."""

_GAIN = 0.5
_SLIDE = 5.0


class ProgressWatch:
    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        slowest = min(follower.speed, CORNER_SPEED, float(follower.plan.speeds.min()))
        # Turning round to rejoin the route gains nothing for up to two circles.
        self._longest_detour = PATIENCE + 2 * math.tau * follower.turning_radius / slowest
        self._moved: tuple[float, complex] | None = None
        self._gained = (0.0, math.inf)

    def problem(self, time: float, x: float, y: float, speed: float) -> str | None:
        """None, "stuck", "slid back" or "lost". Call it after each `Follower.command`."""
        follower = self._follower
        problem = self.problem_at(time, complex(x, y), speed, follower.progress - follower.error)
        return None if follower.finished else problem

    def problem_at(self, time: float, place: complex, speed: float, gained: float) -> str | None:
        """`gained` is the follower's progress then, less its error."""
        if self._moved is None or (speed > 0 and abs(place - self._moved[1]) > _GAIN):
            self._moved = time, place
        left = self._follower.route.length - gained
        if left < self._gained[1] - _GAIN:
            self._gained = time, left
        if abs(place - self._moved[1]) > _SLIDE:
            return "slid back"
        if time - self._moved[0] > PATIENCE:
            return "stuck"
        return "lost" if time - self._gained[0] > self._longest_detour else None
