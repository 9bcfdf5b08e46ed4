"""The points of a GPX file, each with its line."""

import warnings
from pathlib import Path
from xml.parsers import expat

from panter_control.route import check_count
from panter_description.errors import InputError, PanterWarning
from panter_description.text import parse_number

MAX_DEPTH = 32

Fix = tuple[int, float, float]
"""A line, a latitude and a longitude."""


def read_gpx(path: Path, text: str) -> list[Fix]:
    """Its tracks; with none, its routes; with neither, its waypoints."""
    reader = _Reader(path, text)
    for point, group in (("trkpt", "trk"), ("rtept", "rte"), ("wpt", "")):
        if reader.points[point]:
            if reader.groups.get(group, 0) > 1:
                warnings.warn(
                    f"{path}: its {reader.groups[group]} <{group}> elements are joined into one "
                    "route, in order. To drive only one, save it by itself.",
                    PanterWarning,
                    stacklevel=2,
                )
            return reader.points[point]
    raise InputError(
        f"{path}:{reader.root_line}: the route has no points. Give a track (<trkpt>), a route "
        "(<rtept>) or waypoints (<wpt>), with at least two."
    )


class _Reader:
    """On expat itself, because ElementTree keeps no line numbers."""

    def __init__(self, path: Path, text: str) -> None:
        self.points: dict[str, list[Fix]] = {"trkpt": [], "rtept": [], "wpt": []}
        self.groups = {"trk": 0, "rte": 0}
        self.root_line = self._depth = 0
        # XML allows nothing before its declaration, not even a blank line.
        start = text.index("<")
        self._path, self._lines_above = path, text.count("\n", 0, start)
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._open
        self._parser.EndElementHandler = self._close
        self._parser.EntityDeclHandler = self._refuse_entity
        try:
            self._parser.Parse(text[start:], True)
        except expat.ExpatError as error:
            raise self._error(
                f"the XML is cut short or damaged ({expat.ErrorString(error.code)}). "
                "Export the file again."
            ) from None

    @property
    def _line(self) -> int:
        return self._lines_above + self._parser.CurrentLineNumber

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._path}:{self._line}: {problem}")

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2].lower()
        self._depth += 1
        if self._depth == 1:
            self.root_line = self._line
            if name != "gpx":
                raise self._error(
                    f"this is <{name[:40]}>, not GPX. Export the route as GPX or CSV."
                )
        elif self._depth > MAX_DEPTH:
            raise self._error(f"nested more than {MAX_DEPTH} deep. Export the file again.")
        elif name in self.groups:
            self.groups[name] += 1
        elif name in self.points:
            check_count(len(self.points[name]) + 1, lambda _: f"{self._path}:{self._line}")
            fix = self._line, self._degrees(attributes, "lat"), self._degrees(attributes, "lon")
            self.points[name].append(fix)

    def _close(self, _: str) -> None:
        self._depth -= 1

    def _refuse_entity(self, *_: object) -> None:
        # Entities let a small file stand for an endless one.
        raise self._error("GPX has no use for <!ENTITY>. Remove it, or export the file again.")

    def _degrees(self, attributes: dict[str, str], name: str) -> float:
        if name not in attributes:
            raise self._error(f'this point has no {name}. Write it like lat="36.715" lon="-4.49".')
        try:
            # No angle has thousands, so a comma marks decimals.
            return parse_number(attributes[name].replace(",", "."))
        except ValueError as error:
            raise self._error(f"{name}: {error}") from None
