"""A route: a polyline on the ground, with distances measured along it."""

import cmath
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_planning.array_types import Positions

MAX_POINTS = 100_000
MIN_LENGTH, MAX_LENGTH = 0.5, 100_000.0  # m

_MIN_POINT_SPACING = 0.05  # m


@dataclass(frozen=True)
class Driving:
    """The speed limit (m/s) and the direction of the points of a file, by their line numbers."""

    speed_limits: Mapping[int, float] = field(default_factory=dict)
    directions: Mapping[int, float] = field(default_factory=dict)


class Route:
    """Straight lines between points, with an optional speed limit at each point.

    `points` are rows of x and y (m). `speed_limits` are in m/s, and NaN means no limit. `name` and
    `lines` give the file and the line of each point, for error messages.

    `directions` are 1 for each point that is driven to forward, and -1 for each that is driven to
    in reverse. A point at which the direction changes is a cusp.

    A position is stored as the complex number x + iy.
    """

    def __init__(
        self,
        points: ArrayLike,
        name: str = "path",
        lines: Sequence[int] | None = None,
        speed_limits: ArrayLike = math.nan,
        directions: ArrayLike = 1,
    ) -> None:
        self.name, self._lines = name, lines
        all_points = self._checked_positions(np.array(points, dtype=np.float64).reshape(-1, 2))
        self._kept_indices = _distinct_indices(all_points)
        self.points: Positions = all_points[self._kept_indices]
        self.stations = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(self.points)))])
        """The station of each point: its distance (m) from the start, along the route."""
        limits = np.broadcast_to(np.asarray(speed_limits, dtype=np.float64), len(all_points))
        self.speed_limits = np.where(np.isnan(limits), math.inf, limits)[self._kept_indices]
        self.length = float(self.stations[-1])
        if (all_points == all_points[0]).all():
            raise InputError(
                f"{self._source(0)}: the route has only one point. Give at least two, the start "
                "and the goal."
            )
        if self.length < MIN_LENGTH:
            raise InputError(
                f"{self._source(0)}: the route is shorter than {MIN_LENGTH} m. If these are "
                "degrees, head their columns latitude and longitude."
            )
        check_length(self.stations, lambda index: self._source(self._kept_indices[index]))
        self.directions = self._checked_directions(
            np.broadcast_to(directions, len(all_points))[self._kept_indices].astype(np.int8)
        )
        self.cusps = np.flatnonzero(np.diff(self.directions))
        """The indices of the points at which the vehicle stops, and changes its direction."""

    @classmethod
    def joined(cls, routes: Sequence["Route"]) -> "Route":
        """Returns one route from several, of which each begins where the one before it ends."""
        if len(routes) == 1:
            return routes[0]
        points = np.concatenate([route.points for route in routes])
        has_lines = all(route.lines for route in routes)
        return cls(
            np.column_stack([points.real, points.imag]),
            routes[0].name,
            [line for route in routes for line in route.lines or ()] if has_lines else None,
            np.concatenate([route.speed_limits for route in routes]),
            np.concatenate([route.directions for route in routes]),
        )

    @property
    def columns(self) -> tuple[Positions, Array, NDArray[np.int8]]:
        """The points, the speed limits and the directions. They decide how the route is driven."""
        return self.points, self.speed_limits, self.directions

    @property
    def lines(self) -> list[int] | None:
        """The file's line for each of `points`, or None if the route did not come from a file."""
        return [self._lines[index] for index in self._kept_indices] if self._lines else None

    def sections(self) -> list["Route"]:
        """Returns the parts between the cusps. Each is driven in one direction."""
        if not len(self.cusps):
            return [self]
        ends, lines = [0, *self.cusps.tolist(), len(self.points) - 1], self.lines
        rows = np.column_stack([self.points.real, self.points.imag])
        return [
            Route(
                rows[first : last + 1],
                self.name,
                lines and lines[first : last + 1],
                self.speed_limits[first : last + 1],
                self.directions[last],
            )
            for first, last in itertools.pairwise(ends)
        ]

    def at(self, station: ArrayLike) -> Positions:
        """Returns the positions at these distances (m) along the route."""
        return np.asarray(np.interp(np.asarray(station), self.stations, self.points))

    def resampled(self, stations: Array, speed_limits: ArrayLike) -> "Route":
        """Returns the same line with its points at these stations, rounded to 1 mm.

        The stations must include those of the cusps.
        """
        positions = self.at(stations)
        nearest = np.rint(np.interp(stations, self.stations, np.arange(len(self.stations))))
        lines = self._lines and [self._lines[self._kept_indices[int(index)]] for index in nearest]
        return Route(
            np.column_stack([positions.real, positions.imag]).round(3),
            self.name,
            lines,
            speed_limits,
            self.directions_at(stations),
        )

    def directions_at(self, stations: ArrayLike) -> NDArray[np.int8]:
        """Returns the direction in which the vehicle comes to each station."""
        return self.directions[self.stations[:-1].searchsorted(stations)]

    def limits_at(self, stations: Array) -> Array:
        """Returns the speed limits (m/s). Between two points, the lower of their limits holds."""
        after = np.clip(np.searchsorted(self.stations, stations), 1, len(self.stations) - 1)
        return np.asarray(np.minimum(self.speed_limits[after - 1], self.speed_limits[after]))

    def source_near(self, station: float) -> str:
        """Returns the file and line, or the number, of the point nearest to a station."""
        return self._source(self._kept_indices[int(np.argmin(np.abs(self.stations - station)))])

    @property
    def start(self) -> tuple[float, float, float]:
        """The x, y and yaw of a vehicle that stands at the start, ready to drive the route."""
        first, last = complex(self.points[0]), min(self.cusps, default=len(self.points))
        # A vehicle that starts in reverse points away from the route.
        return first.real, first.imag, _bearing(self.directions[0] * self.points[: last + 1])

    @property
    def end(self) -> tuple[float, float, float]:
        """The x, y and yaw of a vehicle that has driven the route exactly."""
        before, last = self.points[-2:].tolist()
        return last.real, last.imag, cmath.phase(int(self.directions[-1]) * (last - before))

    @property
    def final_bearing(self) -> float:
        """The direction (rad) in which the route arrives at the goal."""
        return _bearing(self.points[::-1]) + math.pi

    def _source(self, index: int) -> str:
        if self._lines is None:
            return f"{self.name}, point {index + 1}"
        return f"{self.name}:{self._lines[index]}"

    def _checked_directions(self, directions: NDArray[np.int8]) -> NDArray[np.int8]:
        """Returns the direction in which each point is reached. The first has that of the second.

        Some programs give a cusp the direction in which it is left. So where two points differ,
        the cusp is the one at which the line turns back more sharply.
        """
        steps = np.diff(self.points)
        turn_angles = np.r_[0, np.abs(np.angle(steps[1:] / steps[:-1])), 0]
        for index in np.flatnonzero(np.diff(directions)).tolist():
            if turn_angles[index + 1] > max(turn_angles[index], math.pi / 2):
                directions[index + 1] = directions[index]
        directions[0] = directions[1]
        cusps = np.flatnonzero(np.diff(directions))
        for index in cusps[turn_angles[cusps] <= math.pi / 2][:1]:
            raise InputError(
                f"{self._source(self._kept_indices[index + 1])}: the direction changes here, but "
                "the route does not turn back. A vehicle that changes between forward and reverse "
                "leaves the way that it came. Correct the direction, or the points."
            )
        ends = np.r_[0, cusps, len(directions) - 1]
        for index in ends[1:][np.diff(self.stations[ends]) < MIN_LENGTH][:1]:
            raise InputError(
                f"{self._source(self._kept_indices[index])}: the vehicle would come here after "
                f"less than {MIN_LENGTH} m in one direction. Lengthen that part, or remove it."
            )
        return directions

    def _checked_positions(self, rows: Array) -> Positions:
        if len(rows) == 0:
            raise InputError(f"{self.name}: the route has no points. Give at least two.")
        check_count(len(rows), self._source)
        for index in np.flatnonzero(~(np.abs(rows) < 1e9).all(axis=1))[:1]:
            x, y = rows[index]
            raise InputError(
                f"{self._source(index)}: x = {x:g}, y = {y:g} is not a position. "
                "Give finite metres."
            )
        return rows[:, 0] + 1j * rows[:, 1]


def check_count(count: int, source: Callable[[int], str]) -> None:
    """Refuses too many points. `source` gives a point's file and line from its index."""
    if count > MAX_POINTS:
        raise InputError(
            f"{source(MAX_POINTS)}: more than the limit of {MAX_POINTS} points. Thin the route."
        )


def check_length(stations: Array, source: Callable[[int], str]) -> None:
    """Refuses a route that is too long. `source` is as in `check_count`."""
    if stations[-1] > MAX_LENGTH:
        raise InputError(
            f"{source(int(np.argmax(stations > MAX_LENGTH)))}: here the route passes the limit of "
            f"{MAX_LENGTH / 1000:g} km. Check this point, or split the route."
        )


def _distinct_indices(points: Positions) -> list[int]:
    """Returns the indices of the points that do not repeat the point before them."""
    kept, positions = [0], points.tolist()
    for index, position in enumerate(positions):
        if abs(position - positions[kept[-1]]) >= _MIN_POINT_SPACING:
            kept.append(index)
    return kept


def _bearing(points: Positions) -> float:
    """Returns the direction (rad) in which a line starts.

    That is the direction of its first 0.5 m. If that is far from the direction of its first 4 m, it
    is taken for GNSS noise, and the first 4 m are used.
    """
    offsets = points - points[0]
    distances = np.abs(offsets)
    near, far = (
        offsets[np.argmax(distances >= min(distance, distances.max()))] for distance in (0.5, 4)
    )
    # Noise is a first step of under 2 m, whose direction is more than 0.5 rad from the longer one.
    is_noise = abs(near) < 2 and abs(cmath.phase(far / near)) > 0.5
    return cmath.phase(far if is_noise else near)
