"""Reads the points of a GPX file."""

import math
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, prefix_errors, warn
from panter_common.files.text import parse_number
from panter_control.routes.gnss_track import Fix
from panter_control.routes.route import check_count


def read_gpx(path: Path, root: Any) -> list[Fix]:
    """Returns the points of the file's tracks, or else of its routes, or else its waypoints."""
    for point, group in (("trkpt", "trk"), ("rtept", "rte"), ("wpt", "gpx")):
        if points := root.findall(f".//{{*}}{point}"):
            check_count(len(points), lambda index: f"{path}:{points[index].sourceline}")
            if (count := len(root.findall(f"{{*}}{group}"))) > 1:
                warn(
                    f"{path}: its {count} <{group}> elements are joined into one route, in order. "
                    "To drive only one, save it by itself."
                )
            return [_fix(path, element) for element in points]
    raise InputError(
        f"{path}:{root.sourceline}: the route has no points. Give a track (<trkpt>), a route "
        "(<rtept>) or waypoints (<wpt>), with at least two."
    )


def _fix(path: Path, point: Any) -> Fix:
    is_blank = {point.get("lat", "?").lower(), point.get("lon", "?").lower()} <= {"", "nan"}
    if is_blank or point.findtext("{*}fix", "").strip().lower() == "none":
        return point.sourceline, math.nan, math.nan
    return point.sourceline, _degrees(path, point, "lat"), _degrees(path, point, "lon")


def _degrees(path: Path, point: Any, name: str) -> float:
    location = f"{path}:{point.sourceline}"
    if name not in point.attrib:
        raise InputError(
            f'{location}: this point has no {name}. Write it like lat="36.7" lon="-4.4".'
        )
    with prefix_errors(f"{location}: {name}"):
        # An angle has no thousands separator, so a comma is a decimal mark.
        return parse_number(point.get(name).replace(",", "."))
