"""Reads the points of a KML file."""

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, prefix_errors, warn
from panter_common.files.text import parse_number
from panter_control.routes.gnss_track import Fix
from panter_control.routes.route import MAX_POINTS, check_count


def read_kml(path: Path, root: Any) -> list[Fix]:
    """Returns the points of the first kind that the file has: paths, tracks, outlines, marks."""
    for kind in ("LineString", "Track", "LinearRing", "Point"):
        shapes = root.findall(f".//{{*}}{kind}")
        points = (point for shape in shapes for point in _points(shape))
        if coordinates := list(itertools.islice(points, MAX_POINTS + 1)):
            check_count(len(coordinates), lambda index: f"{path}:{coordinates[index][0]}")
            if len(shapes) > 1 and kind != "Point":
                warn(
                    f"{path}: its {len(shapes)} <{kind}> elements are joined into one route, in "
                    "order. To drive only one, save it by itself."
                )
            return [_fix(path, line, parts) for line, parts in coordinates]
    raise InputError(
        f"{path}:{root.sourceline}: the route has no points. Draw a path, or at least two "
        "placemarks, and save them in this file."
    )


def _points(shape: Any) -> Iterator[tuple[int, list[str]]]:
    """Yields each point's line number, and the texts of its longitude, latitude and height."""
    for element in shape.iterfind("{*}coord"):
        yield element.sourceline, (element.text or "").split()
    for element in shape.iterfind("{*}coordinates"):
        lines = "".join(element.itertext()).split("\n")
        for number, line in enumerate(lines, element.sourceline):
            for point in re.sub(" ?, ?", ",", " ".join(line.split())).split():
                yield number, point.rstrip(",").split(",")


def _fix(path: Path, line: int, parts: list[str]) -> Fix:
    if not parts:  # A track leaves a point empty where it had no fix.
        return line, math.nan, math.nan
    if len(parts) not in (2, 3):
        raise InputError(
            f'{path}:{line}: "{",".join(parts)[:60]}" is not a point. Write longitude,latitude '
            "with decimal points, and a space before the next."
        )
    with prefix_errors(f"{path}:{line}"):
        return line, parse_number(parts[1]), parse_number(parts[0])
