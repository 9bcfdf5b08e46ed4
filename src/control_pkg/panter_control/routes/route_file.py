"""Read a route from a CSV or GPX file, and place it in a world."""

import dataclasses
import itertools
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from panter_common.errors import InputError, warn
from panter_common.geography import GeoOrigin, distance_between
from panter_common.tables.angles import read_degrees
from panter_common.tables.columns import Column
from panter_common.tables.table import Table, parse_table
from panter_common.text import read_text, user_path
from panter_control.routes.gpx import Fix, read_gpx
from panter_control.routes.route import MAX_POINTS, Route, check_count, check_length
from panter_worlds.landscapes.rescue import ROUTE_FILE
from panter_worlds.terrain import Plane, Terrain
from panter_worlds.world import World

MAX_BYTES = 20_000_000
_PACKAGED_ROUTES = {"rescue": ROUTE_FILE}
"""Each is named after its world."""

_X = ("x", "position x", "pos x", "east", "easting", "este")
_Y = ("y", "position y", "pos y", "north", "northing", "norte")
_LATITUDE = ("latitude", "lat", "latitud")
_LONGITUDE = ("longitude", "lon", "long", "lng", "longitud")
_HEADERS = "Head two columns x and y (m), or latitude and longitude (degrees)."

# A world is a tangent plane, which shortens the ground by 0.05 % this far (m) from its origin.
_FARTHEST = 200_000.0
_NEARBY = 20_000.0


def read_route(path: str | os.PathLike[str], world: World) -> Route:
    """`path` may also name a packaged route, such as "rescue"."""
    file = _PACKAGED_ROUTES[str(path)] if is_packaged(path) else user_path(path)
    text = read_text(file, limit=MAX_BYTES)
    if re.match(r"\s*<", text):
        return _placed(file, read_gpx(file, text), world)
    table = parse_table(file, text, (*_X, *_Y, *_LATITUDE, *_LONGITUDE), max_lines=2 * MAX_POINTS)
    if len(table) == 0:
        raise InputError(
            f"{file}:{table.header_line}: the route has no points. Under this header, give at "
            "least two, one a line."
        )
    check_count(len(table), table.place)
    lines = table.lines.tolist()
    # Beside degrees, x and y may be some map's own, so the degrees are the safer of the two.
    latitude, longitude = table.find(*_LATITUDE, unit="deg"), table.find(*_LONGITUDE, unit="deg")
    if latitude and longitude:
        angles = read_degrees(table, latitude), read_degrees(table, longitude)
        return _placed(file, list(zip(lines, *angles, strict=True)), world)
    x, y = (table.numbers(column, "m").tolist() for column in _metre_columns(table))
    points = list(zip(x, y, strict=True))
    for line, point in zip(lines, points, strict=True):
        if not _is_on(world, *point):
            is_utm = abs(point[1]) > _FARTHEST
            raise InputError(
                f"{file}:{line}: x = {point[0]:g} m, y = {point[1]:g} m is off {_extent(world)}. "
                "Move the point, or choose another world."
                + (" Give UTM coordinates as latitude and longitude." if is_utm else "")
            )
    return Route(points, str(file), lines)


def is_packaged(path: str | os.PathLike[str]) -> bool:
    return str(path) in _PACKAGED_ROUTES and not Path(path).is_file()


def _metre_columns(table: Table) -> Sequence[Column]:
    if not table.header_line:
        if len(table.columns) == 2:
            return table.columns
        raise InputError(f"{table.place(0)}: the table has no header above this row. {_HEADERS}")
    x, y = table.find(*_X, unit="m"), table.find(*_Y, unit="m")
    if x and y:
        return x, y
    titles = ", ".join(f'"{column.title[:30]}"' for column in table.columns[:12])
    raise InputError(f"{table.path}:{table.header_line}: the columns are {titles}. {_HEADERS}")


def _placed(file: Path, fixes: list[Fix], world: World) -> Route:
    for line, latitude, longitude in fixes:
        if abs(latitude) > 90 or abs(longitude) > 180:
            raise InputError(
                f"{file}:{line}: latitude {latitude:g}, longitude {longitude:g} is not on the "
                "Earth. Give degrees, within ±90 and ±180, with one decimal mark."
            )
    away = distance_between((world.geo.latitude, world.geo.longitude), fixes[0][1:])
    if isinstance(world.ground, Plane) and away > _NEARBY:
        warn(
            f"{file}: the route starts {away / 1000:.0f} km from the origin of {world.name}, and "
            "is moved there. For its real ground, give a terrain as the world."
        )
        world = dataclasses.replace(world, geo=GeoOrigin(*fixes[0][1:]))
    # Placing the points is slow, so a route that is too long is refused first.
    steps = (distance_between(one[1:], other[1:]) for one, other in itertools.pairwise(fixes))
    check_length(np.cumsum([0.0, *steps]), lambda index: f"{file}:{fixes[index][0]}")
    origin, points = (world.geo.latitude, world.geo.longitude), []
    for line, latitude, longitude in fixes:
        points.append(world.to_xy(latitude, longitude))
        distance = distance_between(origin, (latitude, longitude))
        if distance > _FARTHEST or not _is_on(world, *points[-1]):
            is_swapped = distance_between(origin, (longitude, latitude)) < min(distance, _NEARBY)
            raise InputError(
                f"{file}:{line}: latitude {latitude:.6f}, longitude {longitude:.6f} is off "
                f"{_extent(world)}: it is {distance:.0f} m from the origin at "
                f"{world.geo.latitude:.6f}, {world.geo.longitude:.6f}. "
                + ("Swap the two." if is_swapped else "Move the point, or choose another world.")
            )
    return Route(points, str(file), [line for line, _, _ in fixes])


def _is_on(world: World, x: float, y: float) -> bool:
    if isinstance(world.ground, Terrain):
        return world.ground.contains(x, y)
    return math.hypot(x, y) <= _FARTHEST


def _extent(world: World) -> str:
    if not isinstance(world.ground, Terrain):
        return f"{world.name}, where routes keep within {_FARTHEST / 1000:g} km of the origin"
    west, south, east, north = world.ground.bounds
    return (
        f"the terrain of {world.name} (x from {west:.1f} to {east:.1f} m, y from {south:.1f} to "
        f"{north:.1f} m)"
    )
