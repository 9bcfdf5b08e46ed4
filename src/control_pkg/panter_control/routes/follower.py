"""Follow a route by pure pursuit. `panter follow` and the route node both use this."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from panter_driver import Pursuit

from panter_common.errors import InputError, warn
from panter_common.names import DEFAULT_SURFACE
from panter_control.control.commands import Velocity
from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_control.routes.route_plan import CORNER_SPEED, plan_route
from panter_description.vehicle import Vehicle

DEFAULT_SPEED = 3.0
LEAST_SPEED = 0.1
GOAL_RADIUS = 2.0
"""A vehicle that passes the goal farther off (m) than this comes round again."""

Found = TypeVar("Found")


class Follower:
    """Drives forward only, and never skips to where the route crosses itself later.

    `friction` is the least peak friction on the way; by default, that of dry dirt.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        route: Route,
        speed: float = DEFAULT_SPEED,
        friction: float | None = None,
    ) -> None:
        top_speed = vehicle.motors.top_speed
        if not LEAST_SPEED <= speed <= top_speed:
            raise InputError(
                f"The speed is {speed:g} m/s. Give one from {LEAST_SPEED} m/s to the vehicle's top "
                f"speed, {top_speed:g} m/s."
            )
        if friction is None:
            friction = vehicle.surfaces[DEFAULT_SURFACE].peak_friction
        self.route, self.speed = route, speed
        self.turning_radius = 1 / SteeringGeometry.of(vehicle).max_curvature
        self.plan = plan_route(route, vehicle, speed, friction)
        self._memory: tuple[float, float, bool, tuple[complex, float] | None]
        self.reset()
        self._warn_of_tight_corners(" on a route" * (vehicle.steering.mode != "ackermann"))

    def reset(self) -> None:
        """Start the route again."""
        self._memory = (0.0, 0.0, False, None)

    @property
    def progress(self) -> float:
        """How far along the route (m) the vehicle has come. It never falls."""
        return self._memory[0]

    @property
    def error(self) -> float:
        """The vehicle's distance (m) from the stretch of the route that it is on."""
        return self._memory[1]

    @property
    def finished(self) -> bool:
        return self._memory[2]

    def command(self, x: float, y: float, yaw: float, speed: float) -> Velocity:
        """What to ask for, given the pose and speed of base_footprint. Call at 20 Hz or more."""
        twist, self._memory = self._pursuit.command(self._memory, x, y, yaw, speed)
        return Velocity(*twist)

    def hand_over(self, follow: Callable[[Pursuit, Any], tuple[Found, Any]]) -> Found:
        """Let an engine follow the route for a while. It takes and returns the memory."""
        found, self._memory = follow(self._pursuit, self._memory)
        return found

    def __copy__(self) -> "Follower":
        """It shares the route, so that a thousand vehicles can follow a long one."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _pursuit=self._pursuit)
        return twin

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_pursuit"}

    @cached_property
    def _pursuit(self) -> Pursuit:
        route, plan = self.route, self.plan
        lists = (route.points, route.stations, plan.speeds, plan.look_aheads)
        points, stations, speeds, look_aheads = (each.tolist() for each in lists)
        return Pursuit(
            *(points, stations, speeds, look_aheads, plan.stations[1], plan.sideways, plan.along),
            *(self.turning_radius, CORNER_SPEED, GOAL_RADIUS, route.final_bearing),
        )

    def _warn_of_tight_corners(self, how: str) -> None:
        corners = self.plan.tight_corners
        if not corners:
            return
        place = complex(self.route.at(corners[0]))
        radius = math.ceil(10 * self.turning_radius) / 10
        more = f", as are {len(corners) - 1} more" * (len(corners) > 1)
        warn(
            f"{self.route.source_near(corners[0])}: the corner at x = {place.real:.1f} m, "
            f"y = {place.imag:.1f} m is tighter than the vehicle can turn{how}{more}. It will "
            f"leave the route there. To avoid that, round it to a radius of {radius:.1f} m or more."
        )
