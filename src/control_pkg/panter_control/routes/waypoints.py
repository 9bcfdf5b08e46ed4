"""Reads Nav2's waypoint files: those of its RViz panel, and those of its GPS tutorial."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, prefix_errors
from panter_common.files.text import parse_number
from panter_common.files.yaml_text import line_of, load_documents

MAX_CHARACTERS = 1_000_000

_LIST_KEYS = ("waypoints", "poses", "goals", "points")
_DEGREE_KEYS = (("latitude", "longitude"), ("lat", "lon"))
_FORMAT_HINT = 'Under "waypoints:", give each "pose: [x, y, z]", or "latitude:" and "longitude:".'


@dataclass(frozen=True)
class Waypoints:
    points: list[tuple[int, float, float]]
    """Each is a line number, and then x and y, or a latitude and a longitude."""
    are_degrees: bool


def is_waypoints(path: Path, text: str) -> bool:
    """Returns whether the file is named as YAML, or has a "waypoints:" line near its start."""
    has_list = re.search(r"^waypoints: *(#.*)?$", text[:10_000], re.MULTILINE | re.IGNORECASE)
    return path.suffix.lower() in (".yaml", ".yml") or has_list is not None


def read_waypoints(path: Path, text: str) -> Waypoints:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: larger than the limit of {MAX_CHARACTERS / 1e6:g} MB for waypoints. "
            "Save the route as CSV."
        )
    documents = load_documents(path, text, f"it is nested too deep. {_FORMAT_HINT}")
    if len(documents) > 1:
        raise InputError(f'{path}: it holds several documents. Keep one, with no "---" in it.')
    entries = documents[0] if documents else None
    if isinstance(entries, Mapping):
        entries = next(
            (value for key, value in entries.items() if str(key).lower() in _LIST_KEYS), None
        )
    if not (entries and isinstance(entries, Mapping | list)):
        raise InputError(f"{path}:1: the route has no points. {_FORMAT_HINT}")
    points, in_degrees_seen = [], set()
    for line, entry in _entries(path, entries):
        with prefix_errors(f"{path}:{line}"):
            is_degrees, (first, second) = _position(entry)
            points.append((line, _number(first), _number(second)))
        in_degrees_seen.add(is_degrees)
        if len(in_degrees_seen) > 1:
            raise InputError(f"{path}:{line}: metres and degrees are mixed. Use one throughout.")
    return Waypoints(points, in_degrees_seen.pop())


def _entries(path: Path, entries: Any) -> Iterator[tuple[int, Any]]:
    """Yields each waypoint with its line number."""
    has_names = isinstance(entries, Mapping)
    last_number = -1
    for key in entries if has_names else range(len(entries)):
        line = line_of(entries, key)
        # A program that sorts keys puts waypoint10 before waypoint2.
        if numbered := re.fullmatch(r"waypoint_?(\d{1,9})", str(key).lower()):
            if int(numbered[1]) < last_number:
                raise InputError(
                    f"{path}:{line}: {key} stands after number {last_number}, so the order of "
                    "the lines or of the numbers could be meant. Sort the waypoints, or number "
                    "them anew."
                )
            last_number = int(numbered[1])
        yield line, entries[key]


def _position(entry: Any) -> tuple[bool, tuple[Any, Any]]:
    """Returns whether a waypoint is in degrees, and its two coordinates."""
    # The coordinates may be nested up to three levels deep, as in pose: position: x.
    for _ in range(3):
        if not isinstance(entry, Mapping):
            break
        keys = {str(key).lower(): value for key, value in entry.items()}
        for first, second in (*_DEGREE_KEYS, ("x", "y")):
            if first in keys and second in keys:
                # Every pair of keys except x and y is in degrees.
                return first != "x", (keys[first], keys[second])
        entry = keys.get("pose", keys.get("position"))
    if isinstance(entry, list) and len(entry) in (2, 3):
        return False, (entry[0], entry[1])
    raise ValueError(f"this waypoint has no position. {_FORMAT_HINT} Use decimal points.")


def _number(value: Any) -> float:
    if isinstance(value, Mapping | list):
        raise ValueError(f"a list stands where a number should. {_FORMAT_HINT}")
    return parse_number(str(value))
