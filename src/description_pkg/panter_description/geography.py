"""Where a world lies on the Earth, and the conversion between x, y and latitude, longitude."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_description.map_frame import MapFrame

# WGS 84
_EQUATORIAL_RADIUS = 6378137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)
_MEAN_RADIUS = 6_371_000.0


@dataclass(frozen=True)
class GeoOrigin:
    """The place of the world's (0, 0, 0).

    A world with a `map` has that map's coordinates. Any other is the plane tangent to WGS 84 here,
    as Gazebo's GNSS sensor takes every world to be. `heading` is the angle (rad, anticlockwise)
    from true east to +x: zero, or a projected map's grid convergence.
    """

    latitude: float
    longitude: float
    elevation: float = 0.0
    heading: float = 0.0
    map: MapFrame | None = None

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "GeoOrigin":
        """The inverse of `dataclasses.asdict`."""
        frame = stored.get("map")
        if frame is not None:
            frame = MapFrame(frame["crs"], tuple(frame["centre"]), tuple(frame["metres"]))
        return cls(**{**stored, "map": frame})

    def to_xy(self, latitude: float, longitude: float, z: float = 0.0) -> tuple[float, float]:
        """World x, y of a latitude and longitude (degrees), at the world's height `z`."""
        if self.map is not None:
            return self.map.to_xy(latitude, longitude)
        x, y, _ = self.on_tangent_plane(latitude, longitude, self.elevation + z)
        return x, y

    def on_tangent_plane(
        self, latitude: float, longitude: float, altitude: float
    ) -> tuple[float, float, float]:
        """The point of the world at which Gazebo's GNSS sensor gives this fix."""
        x, y, z = self._axes() @ (_earth_centred(latitude, longitude, altitude) - self._centre())
        return float(x), float(y), float(z)

    def to_geographic(self, x: float, y: float, z: float = 0.0) -> tuple[float, float]:
        """Latitude and longitude (degrees) of a point of the world."""
        if self.map is not None:
            return self.map.to_geographic(x, y)
        px, py, pz = self._centre() + self._axes().T @ np.array([x, y, z])
        from_axis = math.hypot(px, py)
        latitude = math.atan2(pz, from_axis)
        for _ in range(6):  # each pass gains two digits
            lift = _ECCENTRICITY_SQUARED * _normal_radius(latitude) * math.sin(latitude)
            latitude = math.atan2(pz + lift, from_axis)
        return math.degrees(latitude), math.degrees(math.atan2(py, px))

    def _centre(self) -> NDArray[np.float64]:
        return _earth_centred(self.latitude, self.longitude, self.elevation)

    def _axes(self) -> NDArray[np.float64]:
        """The world's x, y and z as rows, in Earth-centred coordinates."""
        latitude, longitude = math.radians(self.latitude), math.radians(self.longitude)
        east = np.array([-math.sin(longitude), math.cos(longitude), 0.0])
        outward = np.array([math.cos(longitude), math.sin(longitude), 0.0])
        up = math.cos(latitude) * outward + np.array([0.0, 0.0, math.sin(latitude)])
        north = np.cross(up, east)
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return np.array([cos * east + sin * north, cos * north - sin * east, up])


MALAGA = GeoOrigin(latitude=36.715, longitude=-4.490)
"""The University of Málaga, where every world without coordinates of its own lies."""


def distance_between(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Metres round the Earth between two latitudes and longitudes (degrees).

    On the tangent plane, the antipodes would lie at the origin.
    """
    first, second, east = map(math.radians, (one[0], other[0], other[1] - one[1]))
    haversine = math.sin((second - first) / 2) ** 2
    haversine += math.cos(first) * math.cos(second) * math.sin(east / 2) ** 2
    return 2 * _MEAN_RADIUS * math.asin(math.sqrt(min(1.0, abs(haversine))))


def _normal_radius(latitude: float) -> float:
    return _EQUATORIAL_RADIUS / math.sqrt(1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2)


def _earth_centred(latitude: float, longitude: float, height: float) -> NDArray[np.float64]:
    latitude, longitude = math.radians(latitude), math.radians(longitude)
    radius = _normal_radius(latitude)
    from_axis = (radius + height) * math.cos(latitude)
    along_axis = (radius * (1 - _ECCENTRICITY_SQUARED) + height) * math.sin(latitude)
    return np.array([from_axis * math.cos(longitude), from_axis * math.sin(longitude), along_axis])
