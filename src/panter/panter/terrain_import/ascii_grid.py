"""ESRI ASCII grids.

GDAL reads these too, but takes any cell that is not a number for a height of zero: a pit.
"""

import bisect
import contextlib
import functools
import itertools
import math
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from panter.terrain_import.grid import Floats, Grid, parse_crs
from panter_common.errors import InputError
from panter_common.text import encoding_of, read_text

MAX_BYTES = 2_000_000_000

_LONGEST_LINE = 50_000_000
_HEADER_KEYS = frozenset(
    {"ncols", "nrows", "cellsize", "dx", "dy", "nodata_value"}
    | {f"{axis}ll{anchor}" for axis in "xy" for anchor in ("corner", "center")}
)

Lines = Iterator[tuple[int, list[str]]]


def ascii_grid(path: Path, *, read_projection: bool = True) -> Grid:
    size = path.stat().st_size
    if size > MAX_BYTES:
        raise InputError(
            f"{path}: larger than the limit of {MAX_BYTES / 1e9:g} GB for an ASCII grid. "
            "Convert it to GeoTIFF, which has no such limit."
        )
    with contextlib.closing(_lines(path)) as lines:
        header, _ = _header(path, lines)

    def entry(*keys: str) -> float:
        for key in keys:
            if math.isfinite(header.get(key, math.nan)):
                return header[key]
        raise InputError(
            f'{path}: the header gives no "{keys[0]}". An ESRI ASCII grid starts with ncols, '
            "nrows, xllcorner, yllcorner and cellsize, one a line."
        )

    rows, columns = entry("nrows"), entry("ncols")
    dx, dy = entry("cellsize", "dx"), entry("cellsize", "dy")
    if min(rows, columns, dx, dy) <= 0 or rows % 1 or columns % 1:
        raise InputError(f"{path}: ncols and nrows must be counts, and cellsize above zero.")
    shape = int(rows), int(columns)
    if size < 2 * rows * columns:
        raise _wrong_count(path, shape, "too few: it is cut short")
    west = entry("xllcorner", "xllcenter") + (dx / 2 if "xllcorner" in header else 0)
    south = entry("yllcorner", "yllcenter") + (dy / 2 if "yllcorner" in header else 0)
    beside = [path.with_suffix(suffix) for suffix in (".prj", ".PRJ")]
    projection = next((file for file in beside if read_projection and file.is_file()), None)
    return Grid(
        path,
        shape,
        first=(west, south + (rows - 1) * dy),
        step=(dx, -dy),
        read=functools.partial(_read, path, shape),
        crs=parse_crs(read_text(projection, limit=100_000), projection) if projection else None,
    )


def _lines(path: Path) -> Generator[tuple[int, list[str]], None, None]:
    """The number and the words of each line that is not blank or a comment."""
    with path.open("rb") as file:
        encoding = encoding_of(file.read(1024))
    with path.open(encoding=encoding, errors="replace") as file:
        for number in itertools.count(1):
            line = file.readline(_LONGEST_LINE)
            if not line:
                return
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{path}:{number}: the line is too long. Write one row a line.")
            words = line.replace(";", " ").replace(",", ".").strip("\x1a\ufeff").split()
            if words and words[0] != "#":
                yield number, words


def _header(path: Path, lines: Lines) -> tuple[dict[str, float], Lines]:
    """The header's entries, and the lines after them."""
    header: dict[str, float] = {}
    for number, words in lines:
        key = words[0].lower()
        if key not in _HEADER_KEYS:
            return header, itertools.chain([(number, words)], lines)
        if len(words) != 2 or key in header:
            raise InputError(f'{path}:{number}: give "{key}" once, with one number after it.')
        header[key] = float(_numbers(path, number, words[1:])[0])
    return header, lines


def _read(path: Path, shape: tuple[int, int], rows: range, columns: range) -> Floats:
    """A row may be spread over several lines, so the values are counted, not the lines."""
    cells = np.empty((len(rows), len(columns)))
    height, width = shape
    count = 0
    with contextlib.closing(_lines(path)) as lines:
        header, body = _header(path, lines)
        for number, words in body:
            end = count + len(words)
            for row in range(count // width, (end - 1) // width + 1):
                if row in rows:
                    shift = row * width - count
                    first, last = (
                        bisect.bisect_left(columns, at - shift) for at in (0, len(words))
                    )
                    if on_line := columns[first:last]:
                        wanted = words[on_line[0] + shift : on_line[-1] + shift + 1 : columns.step]
                        cells[rows.index(row), first:last] = _numbers(path, number, wanted)
            count = end
            if rows[-1] < height - 1 and count >= (rows[-1] + 1) * width and count % width == 0:
                break
        else:
            if count != height * width:
                raise _wrong_count(
                    path,
                    shape,
                    f"{count:,}" + (": it is cut short" if count < height * width else ""),
                )
    # A header often rounds its no-data value otherwise than the cells do.
    cells[np.isclose(cells, header.get("nodata_value", math.nan), rtol=1e-6, atol=0)] = np.nan
    return cells


def _numbers(path: Path, line: int, words: list[str]) -> Floats:
    numbers = []
    for word in words:
        try:
            numbers.append(float(word))
        except ValueError:
            raise InputError(
                f'{path}:{line}: "{word[:40]}" is not a number. Separate the values with spaces, '
                "and write a void as the header's NODATA_value, or as nan."
            ) from None
    return np.array(numbers)


def _wrong_count(path: Path, shape: tuple[int, int], found: str) -> InputError:
    return InputError(
        f"{path}: the header promises {shape[1]:,} by {shape[0]:,} values, but the file has "
        f"{found}. Download or export it again."
    )
