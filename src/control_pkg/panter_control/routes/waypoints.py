"""Nav2's waypoint files: the poses that its RViz panel saves, and its GPS tutorial's list."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, prefix_errors
from panter_common.files.text import parse_number
from panter_common.files.yaml_text import line_of, load_documents

MAX_CHARACTERS = 1_000_000

_LISTS = ("waypoints", "poses", "goals", "points")
_DEGREES = (("latitude", "longitude"), ("lat", "lon"))
_FORMS = 'Under "waypoints:", give each "pose: [x, y, z]", or "latitude:" and "longitude:".'


@dataclass(frozen=True)
class Waypoints:
    points: list[tuple[int, float, float]]
    """A line, with x and y or with a latitude and a longitude."""
    are_degrees: bool


def is_waypoints(path: Path, text: str) -> bool:
    has_list = re.search(r"^waypoints: *(#.*)?$", text[:10_000], re.MULTILINE | re.IGNORECASE)
    return path.suffix.lower() in (".yaml", ".yml") or has_list is not None


def read_waypoints(path: Path, text: str) -> Waypoints:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: larger than the limit of {MAX_CHARACTERS / 1e6:g} MB for waypoints. "
            "Save the route as CSV."
        )
    trees = load_documents(path, text, f"it is nested too deep. {_FORMS}")
    if len(trees) > 1:
        raise InputError(f'{path}: it holds several documents. Keep one, with no "---" in it.')
    listed = trees[0] if trees else None
    if isinstance(listed, Mapping):
        listed = next((value for key, value in listed.items() if str(key).lower() in _LISTS), None)
    if not (listed and isinstance(listed, Mapping | list)):
        raise InputError(f"{path}:1: the route has no points. {_FORMS}")
    points, kinds = [], set()
    for line, entry in _entries(path, listed):
        with prefix_errors(f"{path}:{line}"):
            is_degrees, (first, second) = _place(entry)
            points.append((line, _number(first), _number(second)))
        kinds.add(is_degrees)
        if len(kinds) > 1:
            raise InputError(f"{path}:{line}: metres and degrees are mixed. Use one throughout.")
    return Waypoints(points, kinds.pop())


def _entries(path: Path, listed: Any) -> Iterator[tuple[int, Any]]:
    is_named = isinstance(listed, Mapping)
    last = -1
    for key in listed if is_named else range(len(listed)):
        line = line_of(listed, key)
        # A program that sorts keys puts waypoint10 before waypoint2.
        if numbered := re.fullmatch(r"waypoint_?(\d{1,9})", str(key).lower()):
            if int(numbered[1]) < last:
                raise InputError(
                    f"{path}:{line}: {key} stands after number {last}, so the order of the lines "
                    "or of the numbers could be meant. Sort the waypoints, or number them anew."
                )
            last = int(numbered[1])
        yield line, listed[key]


def _place(entry: Any) -> tuple[bool, tuple[Any, Any]]:
    """Whether it is in degrees, and its two values."""
    for _ in range(3):
        if not isinstance(entry, Mapping):
            break
        keys = {str(key).lower(): value for key, value in entry.items()}
        for first, second in (*_DEGREES, ("x", "y")):
            if first in keys and second in keys:
                return first != "x", (keys[first], keys[second])
        entry = keys.get("pose", keys.get("position"))
    if isinstance(entry, list) and len(entry) in (2, 3):
        return False, (entry[0], entry[1])
    raise ValueError(f"this waypoint has no place. {_FORMS} Use decimal points.")


def _number(value: Any) -> float:
    if isinstance(value, Mapping | list):
        raise ValueError(f"a list stands where a number should. {_FORMS}")
    return parse_number(str(value))
