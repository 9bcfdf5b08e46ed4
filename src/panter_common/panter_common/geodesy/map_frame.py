"""Converts between a world's x and y and the coordinates of the map that it came from."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from panter_common.errors import InputError

if TYPE_CHECKING:
    import pyproj


@dataclass(frozen=True)
class MapFrame:
    """A map's coordinate system. The world's x and y are measured from `centre`, in metres."""

    crs: str
    """The map's coordinate reference system, as well-known text (WKT)."""
    centre: tuple[float, float]
    """The world's origin, in the map's coordinates."""
    metres: tuple[float, float]
    """The metres in one unit of the map's x, and in one unit of its y."""

    def to_geographic(self, x: float, y: float) -> tuple[float, float]:
        """Returns the latitude and longitude (degrees) of the world's x and y."""
        longitude, latitude = to_degrees(_parse_crs(self.crs)).transform(
            self.centre[0] + x / self.metres[0], self.centre[1] + y / self.metres[1]
        )
        return latitude, (longitude + 180) % 360 - 180

    def to_xy(self, latitude: float, longitude: float) -> tuple[float, float]:
        """Returns the world's x and y of a latitude and longitude (degrees)."""
        x, y = to_degrees(_parse_crs(self.crs)).transform(longitude, latitude, direction="INVERSE")
        east = x - self.centre[0]
        if _parse_crs(self.crs).is_geographic:
            # A map in degrees may run across the date line, or from 0 to 360.
            east = (east + 180) % 360 - 180
        return east * self.metres[0], (y - self.centre[1]) * self.metres[1]

    @property
    def has_ellipsoidal_heights(self) -> bool:
        """Whether heights are above the ellipsoid. Most maps give them above sea level."""
        return any("ellipsoidal" in axis.name.lower() for axis in _parse_crs(self.crs).axis_info)


@functools.lru_cache(maxsize=8)
def _parse_crs(wkt: str) -> "pyproj.CRS":
    import pyproj  # It is slow to import, and a generated world does not need it.

    try:
        return pyproj.CRS.from_wkt(wkt)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f'The coordinate system of this world, "{wkt[:40]}", cannot be read. Make its folder '
            "again with `panter terrain`."
        ) from None


@functools.lru_cache(maxsize=8)
def to_degrees(crs: object) -> "pyproj.Transformer":
    """Returns a transformer from a map's x and y to WGS 84 longitude and latitude."""
    import pyproj

    # conda's PROJ downloads datum grids by default. That would tell a server where the site is, and
    # would fail with no network.
    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    # EPSG:4326 is WGS 84. `always_xy` puts the longitude before the latitude.
    return pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
