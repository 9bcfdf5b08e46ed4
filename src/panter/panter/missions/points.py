"""Parses the start, the via points and the goal of a mission, as users type them."""

import re

from panter_common.errors import InputError
from panter_common.files.text import parse_number
from panter_common.geodesy.geography import distance_between
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

_FORMAT_HINT = "Give x,y in metres, as in 120,-40, or latitude and longitude, as in 36.715N,4.490W."
_DEGREES = re.compile(r"([NSEWO]?)\s*([\d.,]+)\s*[°º]?\s*([NSEWO]?)")
_MAX_DISTANCE = 50_000.0  # m


def read_point(option: str, text: str, world: World) -> complex:
    """Returns the position x + iy (m) that the text of an option gives.

    With decimal commas, a semicolon or a space separates the two numbers.
    """
    argument = f"{option} {text}"
    bare = text.strip().strip("()[]").strip().upper()
    words = re.split(r"\s*;\s*", bare)
    for separator in (r"(?<=[\d\s°º][NSEWO])[\s,]+", r",\s+", r"\s+", ","):
        if len(words) != 2:
            words = re.split(separator, bare)
    if len(words) != 2:
        raise InputError(f"{argument} is not two numbers. {_FORMAT_HINT}")
    # A letter means degrees, unless it is the E of an exponent, as in 1E3.
    if re.search(r"(?<![\d.])[NSEWO]|[NSWO]|E(?![-+\d])", bare):
        latitude, longitude = _degrees(argument, words)
        distance = distance_between(
            (world.geo.latitude, world.geo.longitude), (latitude, longitude)
        )
        if distance > _MAX_DISTANCE + max(getattr(world.ground, "size", (0,))):
            raise InputError(
                f"{argument} is off the map: it is {distance / 1000:.0f} km from {world.name}, "
                f"which lies at {_with_letters(world.geo.latitude, world.geo.longitude)}."
            )
        x, y = world.to_xy(latitude, longitude)
    else:
        x, y = (_number(argument, word) for word in words)
        # Numbers that are close to the world's own latitude and longitude may be meant as those.
        if max(abs(x - world.geo.latitude), abs(y - world.geo.longitude)) < 0.3 and x % 0.5:
            raise InputError(
                f"{argument} could be metres or degrees. For degrees write {_with_letters(x, y)}; "
                "for metres, round them to whole ones."
            )
    _check_on_ground(argument, complex(x, y), world)
    if option == "--from" and world.sdf_file and len(floors := world.floors(x, y)) > 1:
        raise InputError(
            f"{argument} is under a roof, {floors[-1] - floors[0]:.1f} m up, and the planner sees "
            "only the top of everything. Start in the open, or give the way as --route."
        )
    return complex(x, y)


def _check_on_ground(argument: str, point: complex, world: World) -> None:
    ground, x, y = world.ground, point.real, point.imag
    if isinstance(ground, Terrain):
        west, south, east, north = ground.bounds
        if not ground.contains(x, y):
            raise InputError(
                f"{argument} is off the map: it is at x = {x:.1f} m, y = {y:.1f} m, and "
                f"{world.name} has x from {west:.1f} to {east:.1f} m and y from {south:.1f} to "
                f"{north:.1f} m."
            )
        if ground.is_void(x, y):
            raise InputError(
                f"{argument} is in a void of {world.name}, where no height was measured. Move the "
                "point, or use a map that covers it."
            )
    elif abs(point) > _MAX_DISTANCE or not (world.unknown_ground or world.floors(x, y)):
        raise InputError(f"{argument} is off the map: {world.name} has no ground there.")


def _degrees(argument: str, words: list[str]) -> tuple[float, float]:
    """Returns the latitude and the longitude from two words such as 36.7N and 4.5W."""
    angles: dict[str, float] = {}
    for word in words:
        match = _DEGREES.fullmatch(word.strip())
        if match and len(letter := match[1] + match[3]) == 1:
            name = "latitude" if letter in "NS" else "longitude"
            angles[name] = _number(argument, match[2]) * (1 if letter in "NE" else -1)
    if len(angles) != 2 or abs(angles["latitude"]) > 90 or abs(angles["longitude"]) > 180:
        raise InputError(
            f"{argument} needs one of N and S, and one of E and W, with no signs. {_FORMAT_HINT}"
        )
    return angles["latitude"], angles["longitude"]


def _number(argument: str, word: str) -> float:
    try:
        return parse_number(word)
    except ValueError as error:
        raise InputError(f"{argument}: {error} {_FORMAT_HINT}") from None


def _with_letters(latitude: float, longitude: float) -> str:
    return f"{abs(latitude):.6g}{'SN'[latitude >= 0]},{abs(longitude):.6g}{'WE'[longitude >= 0]}"
