"""A route: a line through points on the ground, measured along its length."""

import cmath
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.errors import InputError

MAX_POINTS = 100_000
MIN_LENGTH, MAX_LENGTH = 0.5, 100_000.0

Points = NDArray[np.complex128]
"""Places as x + iy, so that a distance is an `abs` and a bearing a `phase`."""

_SAME_POINT = 0.05


class Route:
    """`points` are rows of x, y (m). `name` and `lines` say where they came from, for messages.

    `speed_limits` has one for each point (m/s), or NaN where there is none.
    """

    def __init__(
        self,
        points: ArrayLike,
        name: str = "path",
        lines: Sequence[int] | None = None,
        speed_limits: ArrayLike = math.nan,
    ) -> None:
        self.name, self._lines = name, lines
        given = self._checked(np.array(points, dtype=np.float64).reshape(-1, 2))
        self._kept = _distinct(given)
        self.points: Points = given[self._kept]
        self.stations = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(self.points)))])
        """How far along the route each point is."""
        limits = np.broadcast_to(np.asarray(speed_limits, dtype=np.float64), len(given))
        self.speed_limits = np.where(np.isnan(limits), math.inf, limits)[self._kept]
        self.length = float(self.stations[-1])
        if (given == given[0]).all():
            raise InputError(
                f"{self._source(0)}: the route has only one point. Give at least two, the start "
                "and the goal."
            )
        if self.length < MIN_LENGTH:
            raise InputError(
                f"{self._source(0)}: the route is shorter than {MIN_LENGTH} m. If these are "
                "degrees, head their columns latitude and longitude."
            )
        check_length(self.stations, lambda index: self._source(self._kept[index]))

    def at(self, station: ArrayLike) -> Points:
        """The places so many metres along the route."""
        return np.asarray(np.interp(np.asarray(station), self.stations, self.points))

    def through(self, stations: NDArray[np.float64], speed_limits: ArrayLike) -> "Route":
        """The same line by its places at these stations, to the millimetre."""
        places = self.at(stations)
        nearest = np.rint(np.interp(stations, self.stations, np.arange(len(self.stations))))
        lines = self._lines and [self._lines[self._kept[int(index)]] for index in nearest]
        return Route(
            np.column_stack([places.real, places.imag]).round(3), self.name, lines, speed_limits
        )

    def limits_at(self, stations: NDArray[np.float64]) -> NDArray[np.float64]:
        """Between two points, the lower of their speed limits holds."""
        after = np.clip(np.searchsorted(self.stations, stations), 1, len(self.stations) - 1)
        return np.asarray(np.minimum(self.speed_limits[after - 1], self.speed_limits[after]))

    def source_near(self, station: float) -> str:
        """The file and line, or the number, of the point nearest to a station."""
        return self._source(self._kept[int(np.argmin(np.abs(self.stations - station)))])

    @property
    def start(self) -> tuple[float, float, float]:
        """x, y and yaw of a vehicle that stands at the start, facing along the route."""
        first = complex(self.points[0])
        return first.real, first.imag, _bearing(self.points)

    @property
    def final_bearing(self) -> float:
        return _bearing(self.points[::-1]) + math.pi

    def _source(self, index: int) -> str:
        if self._lines is None:
            return f"{self.name}, point {index + 1}"
        return f"{self.name}:{self._lines[index]}"

    def _checked(self, rows: NDArray[np.float64]) -> Points:
        if len(rows) == 0:
            raise InputError(f"{self.name}: the route has no points. Give at least two.")
        check_count(len(rows), self._source)
        for index in np.flatnonzero(~(np.abs(rows) < 1e9).all(axis=1))[:1]:
            x, y = rows[index]
            raise InputError(
                f"{self._source(index)}: x = {x:g}, y = {y:g} is no place. Give finite metres."
            )
        return rows[:, 0] + 1j * rows[:, 1]


def check_count(count: int, source: Callable[[int], str]) -> None:
    if count > MAX_POINTS:
        raise InputError(
            f"{source(MAX_POINTS)}: more than the limit of {MAX_POINTS} points. Thin the route."
        )


def check_length(stations: NDArray[np.float64], source: Callable[[int], str]) -> None:
    if stations[-1] > MAX_LENGTH:
        raise InputError(
            f"{source(int(np.argmax(stations > MAX_LENGTH)))}: here the route passes the limit of "
            f"{MAX_LENGTH / 1000:g} km. Check this point, or split the route."
        )


def _distinct(points: Points) -> list[int]:
    kept, places = [0], points.tolist()
    for index, place in enumerate(places):
        if abs(place - places[kept[-1]]) >= _SAME_POINT:
            kept.append(index)
    return kept


def _bearing(points: Points) -> float:
    """The way that a line sets out: by its first half metre, unless that is only noise."""
    offsets = points - points[0]
    distances = np.abs(offsets)
    near, far = (offsets[np.argmax(distances >= min(reach, distances.max()))] for reach in (0.5, 4))
    is_noise = abs(near) < 2 and abs(cmath.phase(far / near)) > 0.5
    return cmath.phase(far if is_noise else near)
