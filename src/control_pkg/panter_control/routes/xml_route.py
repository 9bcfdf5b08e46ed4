"""Reads a route in GPX or KML.

It uses lxml, because gpxpy and fastkml do not give the line of a point for error messages.
"""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from panter_common.errors import InputError
from panter_control.routes.gnss_track import Fix
from panter_control.routes.gpx import read_gpx
from panter_control.routes.kml import read_kml

_READERS = {"gpx": read_gpx, "kml": read_kml}


def read_xml_route(path: Path, text: str) -> list[Fix]:
    root = _parsed(path, text)
    if (kind := etree.QName(root).localname) not in _READERS:
        raise InputError(
            f"{path}: this is <{kind[:40]}>, not GPX or KML. Export the route as one of those."
        )
    return _READERS[kind](path, root)


def _parsed(path: Path, text: str) -> Any:
    if "<!ENTITY" in text:  # Entities can expand a small file until memory runs out.
        raise InputError(
            f"{path}: a route has no use for <!ENTITY>. Remove it, or export it again."
        )
    try:
        # The XML declaration is removed: it may name the wrong encoding, or follow a blank line.
        return etree.fromstring(re.sub(r"<\?xml\s[^>]*>", "", text, count=1))
    except etree.XMLSyntaxError as error:
        if not re.search(r"<(\w+:)?(gpx|kml)\b|^\s*<\?xml", text[:10_000]):
            raise InputError(
                f"{path}: this is not GPX or KML. Export the route as one of those."
            ) from None
        raise InputError(
            f"{path}:{error.lineno}: the XML is cut short or damaged ({error.msg}). Save it again."
        ) from None
