"""Follow a route by pure pursuit. `panter follow` and the route node both use this."""

import cmath
import math

import numpy as np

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

_LEAST_LOOK_AHEAD = 2.5
_LOOK_AHEAD_TIME = 0.9
_CREEP_SPEED = 0.3
_ARRIVED = 0.05
# Where the route runs over itself, a stretch that lies further on, or runs the other way, has to
# be nearer by so much (m) to be taken for the one that the vehicle is on.
_LATER, _OPPOSED = 0.3, 0.5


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
        self.progress = 0.0
        """How far along the route (m) the vehicle has come. It never falls."""
        self.error = 0.0
        """The vehicle's distance (m) from the stretch of the route that it is on."""
        self.finished = False
        self._goal = complex(route.points[-1])
        self._way_out = cmath.rect(1.0, route.final_bearing)
        self._steps = np.diff(route.points)
        self._last: tuple[complex, float] | None = None
        self._warn_of_tight_corners()

    def command(self, x: float, y: float, yaw: float, speed: float) -> Velocity:
        """What to ask for, given the pose and speed of base_footprint. Call at 20 Hz or more."""
        if not math.isfinite(x + y + yaw + speed):
            return Velocity(0.0)
        place, facing = complex(x, y), cmath.rect(1.0, yaw)
        self._locate(place, facing)
        left = self.route.length - self.progress
        goal = (self._goal - place) / facing
        self.finished |= max(left, abs(goal)) < GOAL_RADIUS and goal.real < _ARRIVED
        if self.finished:
            return Velocity(0.0)

        index = self.plan.index(self.progress)
        # From afar it aims further on, so as to join at a slant.
        reach = max(_LEAST_LOOK_AHEAD, _LOOK_AHEAD_TIME * speed)
        reach = max(reach + min(self.error, self.turning_radius), self.plan.look_aheads[index])
        curvature = self._curvature((self._aim(reach) - place) / facing, reach, left)
        was_at, asked = self._last or (place, max(speed, 0.0))
        wanted = min(
            float(self.plan.speeds[index]),
            self._turning_speed(abs(curvature)),
            max(_CREEP_SPEED, self._speed_after(max(left, abs(goal)), 0.0)),
            # The speed builds with the distance driven, so the follower needs no clock.
            max(_CREEP_SPEED, self._speed_after(abs(place - was_at), asked)),
        )
        self._last = place, wanted
        return Velocity(wanted, wanted * curvature)

    def _turning_speed(self, curvature: float) -> float:
        speed = math.sqrt(self.plan.sideways / max(curvature, 1e-9))
        return min(speed, CORNER_SPEED) if curvature * self.turning_radius > 0.999 else speed

    def _speed_after(self, distance: float, speed: float) -> float:
        return math.sqrt(speed**2 + 2 * self.plan.along * distance)

    def _locate(self, place: complex, facing: complex) -> None:
        route, window = self.route, 1.5 * self.turning_radius
        ends = (self.progress - 2 * window, self.progress, route.leaves(self.progress, window))
        first, current, last = np.clip(
            np.searchsorted(route.stations, ends, side="right") - 1, 0, len(self._steps) - 1
        )
        span = slice(first, last + 1)
        steps, offsets = self._steps[span], place - route.points[span]
        shares = np.clip((offsets / steps).real, 0, 1)
        distances = np.abs(offsets - shares * steps)
        stations = route.stations[span] + shares * np.abs(steps)
        costs = distances + _OPPOSED * ((steps / facing).real < 0)
        costs += _LATER * (stations > self.progress + 0.5 * window)
        nearest = current - first + costs[current - first :].argmin()
        self.progress = max(self.progress, float(stations[nearest]))
        self.error = float(distances.min())

    def _aim(self, reach: float) -> complex:
        station = self.route.leaves(self.progress, reach)
        if station < self.route.length or self.error > GOAL_RADIUS:
            return complex(self.route.at(station))
        # The bearing of the goal itself would swing wildly in the last few centimetres.
        beyond = _LEAST_LOOK_AHEAD - (self.route.length - self.progress)
        return self._goal + self._way_out * max(0.0, beyond)

    def _curvature(self, aim: complex, reach: float, left: float) -> float:
        """That of the arc to `aim`, which is in the vehicle's frame, up to full lock."""
        radius, side = self.turning_radius, math.copysign(1.0, aim.imag)
        if left < GOAL_RADIUS and abs(aim - 1j * side * radius) < radius - GOAL_RADIUS / 2:
            return 0.0  # It would circle the goal for ever, so it first makes room.
        if aim.real <= 0:
            return side / radius
        chord = min(abs(aim), reach)
        return side * min(1 / radius, 2 * abs(aim.imag) / abs(aim) / chord)

    def _warn_of_tight_corners(self) -> None:
        corners = self.plan.tight_corners
        if not corners:
            return
        place = complex(self.route.at(corners[0]))
        radius = math.ceil(10 * self.turning_radius) / 10
        more = f", as are {len(corners) - 1} more" * (len(corners) > 1)
        warn(
            f"{self.route.source_near(corners[0])}: the corner at x = {place.real:.1f} m, "
            f"y = {place.imag:.1f} m is tighter than the vehicle can turn{more}. It will leave the "
            f"route there. To avoid that, round it to a radius of {radius:.1f} m or more."
        )
