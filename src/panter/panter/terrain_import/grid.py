"""What every kind of elevation file has in common, before any of its cells is read."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyproj

from panter_common.arrays import Array
from panter_common.errors import InputError, warn
from panter_common.files.text import read_text


@dataclass(frozen=True)
class Grid:
    """Cells in the file's own order, coordinates and units."""

    path: Path
    shape: tuple[int, int]
    """Rows and columns."""
    first: tuple[float, float]
    """x and y of the centre of cell [0, 0]."""
    step: tuple[float, float]
    """How x changes with the column, and y with the row. The second is usually negative."""
    read: Callable[[range, range], Array]
    """Only these rows and columns, with NaN where the file declares a void."""
    crs: pyproj.CRS | None = None
    is_placed: bool = True
    """False for a bare picture, whose `first` and `step` only count pixels."""
    cells_are_areas: bool = True
    """False if they are points, the outermost of which lie on the edge."""
    scale: float = 1.0
    offset: float = 0.0
    height_unit: str = ""
    full_scale: int | None = None
    """White, if the cells could be shades of grey."""

    def coordinate(self, axis: int, index: float) -> float:
        """x of a column (axis 0), or y of a row (axis 1)."""
        return self.first[axis] + self.step[axis] * index

    def limits(self, axis: int) -> tuple[float, float]:
        rim = 0.5 if self.cells_are_areas else 0.0
        ends = [self.coordinate(axis, at) for at in (-rim, self.shape[1 - axis] - 1 + rim)]
        return min(ends), max(ends)


def parse_crs(text: str, place: object) -> pyproj.CRS:
    try:
        crs = pyproj.CRS.from_user_input(text.strip())
    except pyproj.exceptions.CRSError:
        crs = None
    if crs is None or not (crs.is_geographic or crs.is_projected):
        raise InputError(
            f'{place}: "{text[:60]}" is not a known system of map coordinates. '
            "Name one by its code, as in --crs EPSG:25830."
        )
    return crs


def crs_beside(path: Path) -> pyproj.CRS | None:
    """That of the .prj file of the same name."""
    for file in map(path.with_suffix, (".prj", ".PRJ")):
        if file.is_file():
            return parse_crs(read_text(file, limit=100_000), file)
    return None


def check_last_value(place: str, before: str, last: str) -> None:
    """For a text with no line end after its last value, which may have lost some digits."""
    if len(last) < len(before):
        warn(
            f'{place}: the file ends in "{last}" with no line end, so it may be cut short. '
            "Check that height, or download the file again."
        )
