"""The points of a mission, as users type them."""

import re

from panter_common.errors import InputError
from panter_common.files.text import parse_number
from panter_common.geodesy.geography import distance_between
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

_FORMS = "Give x,y in metres, as in 120,-40, or latitude and longitude, as in 36.715N,4.490W."
_DEGREES = re.compile(r"([NSEWO]?)\s*([\d.,]+)\s*[°º]?\s*([NSEWO]?)")
_FARTHEST = 50_000.0


def read_point(option: str, text: str, world: World) -> complex:
    """With decimal commas, a semicolon or a space parts the two numbers."""
    given = f"{option} {text}"
    inner = text.strip().strip("()[]").strip().upper()
    words = re.split(r"\s*;\s*", inner)
    for parting in (r"(?<=[\d\s°º][NSEWO])[\s,]+", r",\s+", r"\s+", ","):
        if len(words) != 2:
            words = re.split(parting, inner)
    if len(words) != 2:
        raise InputError(f"{given} is not two numbers. {_FORMS}")
    if re.search(r"(?<![\d.])[NSEWO]|[NSWO]|E(?![-+\d])", inner):
        latitude, longitude = _degrees(given, words)
        away = distance_between((world.geo.latitude, world.geo.longitude), (latitude, longitude))
        if away > _FARTHEST + max(getattr(world.ground, "size", (0,))):
            raise InputError(
                f"{given} is off the map: it is {away / 1000:.0f} km from {world.name}, which lies "
                f"at {_lettered(world.geo.latitude, world.geo.longitude)}."
            )
        x, y = world.to_xy(latitude, longitude)
    else:
        x, y = (_number(given, word) for word in words)
        if max(abs(x - world.geo.latitude), abs(y - world.geo.longitude)) < 0.3 and x % 0.5:
            raise InputError(
                f"{given} could be metres or degrees. For degrees write {_lettered(x, y)}; for "
                "metres, round them to whole ones."
            )
    check_point(given, complex(x, y), world)
    if option == "--from" and world.sdf_file and len(floors := world.floors(x, y)) > 1:
        raise InputError(
            f"{given} is under a roof, {floors[-1] - floors[0]:.1f} m up, and the planner sees "
            "only the top of everything. Start in the open, or give the way as --route."
        )
    return complex(x, y)


def check_point(given: str, point: complex, world: World) -> None:
    ground, x, y = world.ground, point.real, point.imag
    if isinstance(ground, Terrain):
        west, south, east, north = ground.bounds
        if not ground.contains(x, y):
            raise InputError(
                f"{given} is off the map: it is at x = {x:.1f} m, y = {y:.1f} m, and {world.name} "
                f"has x from {west:.1f} to {east:.1f} m and y from {south:.1f} to {north:.1f} m."
            )
        if ground.is_void(x, y):
            raise InputError(
                f"{given} is in a void of {world.name}, where no height was measured. Move the "
                "point, or use a map that covers it."
            )
    elif abs(point) > _FARTHEST or not (world.unknown_ground or world.floors(x, y)):
        raise InputError(f"{given} is off the map: {world.name} has no ground there.")


def _degrees(given: str, words: list[str]) -> tuple[float, float]:
    found: dict[bool, float] = {}
    for word in words:
        match = _DEGREES.fullmatch(word.strip())
        if match and len(letter := match[1] + match[3]) == 1:
            found[letter in "NS"] = _number(given, match[2]) * (1 if letter in "NE" else -1)
    if len(found) != 2 or abs(found[True]) > 90 or abs(found[False]) > 180:
        raise InputError(
            f"{given} needs one of N and S, and one of E and W, with no signs. {_FORMS}"
        )
    return found[True], found[False]


def _number(given: str, word: str) -> float:
    try:
        return parse_number(word)
    except ValueError as error:
        raise InputError(f"{given}: {error} {_FORMS}") from None


def _lettered(latitude: float, longitude: float) -> str:
    return f"{abs(latitude):.6g}{'SN'[latitude >= 0]},{abs(longitude):.6g}{'WE'[longitude >= 0]}"
