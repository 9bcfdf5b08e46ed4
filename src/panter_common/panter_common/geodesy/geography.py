"""Where a world lies on the Earth, and the conversion between x, y and latitude, longitude."""

import cmath
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from panter_common.geodesy.map_frame import MapFrame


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
        east, north, up = self._plane().transform(longitude, latitude, altitude)
        place = complex(east, north) * cmath.rect(1, -self.heading)
        return place.real, place.imag, up

    def to_geographic(self, x: float, y: float, z: float = 0.0) -> tuple[float, float]:
        """Latitude and longitude (degrees) of a point of the world."""
        if self.map is not None:
            return self.map.to_geographic(x, y)
        place = complex(x, y) * cmath.rect(1, self.heading)
        longitude, latitude, _ = self._plane().transform(
            place.real, place.imag, z, direction="INVERSE"
        )
        return latitude, longitude

    def _plane(self) -> Any:
        return _tangent_plane(self.latitude, self.longitude, self.elevation)


MALAGA = GeoOrigin(latitude=36.715, longitude=-4.490)
"""The University of Málaga, where every world without coordinates of its own lies."""


def distance_between(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Metres round the Earth between two latitudes and longitudes (degrees).

    On the tangent plane, the antipodes would lie at the origin.
    """
    return float(wgs84().inv(*one[::-1], *other[::-1])[2])


@functools.cache
def wgs84() -> Any:
    import pyproj  # Slow to import, and most runs need none.

    return pyproj.Geod(ellps="WGS84")


@functools.lru_cache(maxsize=8)
def _tangent_plane(latitude: float, longitude: float, elevation: float) -> Any:
    import pyproj

    origin = f"+ellps=WGS84 +lat_0={latitude} +lon_0={longitude} +h_0={elevation}"
    steps = f"+proj=pipeline +step +proj=cart +ellps=WGS84 +step +proj=topocentric {origin}"
    return pyproj.Transformer.from_pipeline(steps)
