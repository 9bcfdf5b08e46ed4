"""The points of a GPX file. gpxpy would not say which line a point is on."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from panter_common.errors import InputError, warn
from panter_common.text import parse_number
from panter_control.routes.route import check_count

Fix = tuple[int, float, float]
"""A line, a latitude and a longitude."""


def read_gpx(path: Path, text: str) -> list[Fix]:
    """Its tracks; with none, its routes; with neither, its waypoints."""
    root = _parsed(path, text)
    if (kind := etree.QName(root).localname) != "gpx":
        raise InputError(f"{path}: this is <{kind[:40]}>, not GPX. Export the route as GPX or CSV.")
    for point, group in (("trkpt", "trk"), ("rtept", "rte"), ("wpt", "gpx")):
        if points := root.findall(f".//{{*}}{point}"):
            check_count(len(points), lambda index: f"{path}:{points[index].sourceline}")
            if (count := len(root.findall(f"{{*}}{group}"))) > 1:
                warn(
                    f"{path}: its {count} <{group}> elements are joined into one route, in order. "
                    "To drive only one, save it by itself."
                )
            return [
                (p.sourceline, _degrees(path, p, "lat"), _degrees(path, p, "lon")) for p in points
            ]
    raise InputError(
        f"{path}:{root.sourceline}: the route has no points. Give a track (<trkpt>), a route "
        "(<rtept>) or waypoints (<wpt>), with at least two."
    )


def _parsed(path: Path, text: str) -> Any:
    if "<!ENTITY" in text:  # Entities let a small file stand for an endless one.
        raise InputError(
            f"{path}: a route has no use for <!ENTITY>. Remove it, or export it again."
        )
    try:
        # Without its declaration, which may name an old encoding or follow a blank line.
        return etree.fromstring(re.sub(r"<\?xml\s[^>]*>", "", text, count=1))
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path}:{error.lineno}: the XML is cut short or damaged ({error.msg}). Save it again."
        ) from None


def _degrees(path: Path, point: Any, name: str) -> float:
    place = f"{path}:{point.sourceline}"
    if name not in point.attrib:
        raise InputError(f'{place}: this point has no {name}. Write it like lat="36.7" lon="-4.4".')
    try:
        # No angle has thousands, so a comma marks decimals.
        return parse_number(point.get(name).replace(",", "."))
    except ValueError as error:
        raise InputError(f"{place}: {name}: {error}") from None
