"""Follows a route by pure pursuit. `panter follow` and the route node both use this."""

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
MIN_SPEED = 0.1
GOAL_RADIUS = 2.0
"""A vehicle that misses the goal by more than this distance (m) turns round and tries again."""

Result = TypeVar("Result")


class Follower:
    """Gives the speed and the yaw rate that keep a vehicle on a route.

    It drives forward only. It takes the points in order, even where the route crosses itself.
    `friction` is the lowest peak friction along the route. By default it is that of dry dirt.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        route: Route,
        speed: float = DEFAULT_SPEED,
        friction: float | None = None,
    ) -> None:
        top_speed = vehicle.motors.top_speed
        if not MIN_SPEED <= speed <= top_speed:
            raise InputError(
                f"The speed is {speed:g} m/s. Give one from {MIN_SPEED} m/s to the vehicle's top "
                f"speed, {top_speed:g} m/s."
            )
        if friction is None:
            friction = vehicle.surfaces[DEFAULT_SURFACE].peak_friction
        self.route, self.speed = route, speed
        self.turning_radius = 1 / SteeringGeometry.of(vehicle).max_curvature
        self.plan = plan_route(route, vehicle, speed, friction)
        self._state: tuple[float, float, bool, tuple[complex, float] | None]
        self.reset()
        self._warn_of_tight_corners(" on a route" * (vehicle.steering.mode != "ackermann"))

    def reset(self) -> None:
        """Starts the route again."""
        self._state = (0.0, 0.0, False, None)

    @property
    def progress(self) -> float:
        """The distance (m) that the vehicle has come along the route. It never decreases."""
        return self._state[0]

    @property
    def error(self) -> float:
        """The cross-track error: the distance (m) from the vehicle to its part of the route."""
        return self._state[1]

    @property
    def finished(self) -> bool:
        return self._state[2]

    def command(self, x: float, y: float, yaw: float, speed: float) -> Velocity:
        """Returns the command for this pose and speed of base_footprint.

        Call it at 20 Hz or more.
        """
        twist, self._state = self._pursuit.command(self._state, x, y, yaw, speed)
        return Velocity(*twist)

    def hand_over(self, follow: Callable[[Pursuit, Any], tuple[Result, Any]]) -> Result:
        """Lets an engine follow the route in C++ for a while, and returns the engine's result.

        `follow` takes the controller and its state. It returns its result and the new state.
        """
        result, self._state = follow(self._pursuit, self._state)
        return result

    def __copy__(self) -> "Follower":
        """Returns a copy that shares the route, so that many vehicles can follow a long one."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self), _pursuit=self._pursuit)
        return duplicate

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_pursuit"}

    @cached_property
    def _pursuit(self) -> Pursuit:
        route, plan = self.route, self.plan
        arrays = (route.points, route.stations, plan.speeds, plan.look_aheads)
        points, stations, speeds, look_aheads = (array.tolist() for array in arrays)
        return Pursuit(
            *(
                points,
                stations,
                speeds,
                look_aheads,
                plan.stations[1],
                plan.lateral_acceleration,
                plan.longitudinal_acceleration,
            ),
            *(self.turning_radius, CORNER_SPEED, GOAL_RADIUS, route.final_bearing),
        )

    def _warn_of_tight_corners(self, qualifier: str) -> None:
        corners = self.plan.tight_corners
        if not corners:
            return
        position = complex(self.route.at(corners[0]))
        radius = math.ceil(10 * self.turning_radius) / 10
        more = f", as are {len(corners) - 1} more" * (len(corners) > 1)
        warn(
            f"{self.route.source_near(corners[0])}: the corner at x = {position.real:.1f} m, "
            f"y = {position.imag:.1f} m is tighter than the vehicle can turn{qualifier}{more}. "
            "It will leave the route there. To avoid that, round it to a radius of "
            f"{radius:.1f} m or more."
        )
