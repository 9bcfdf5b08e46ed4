"""Find a table's separator and header among titles, export details and rows of units."""

import contextlib
import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from panter_common.tables import units
from panter_common.tables.columns import Column
from panter_common.tables.records import (
    COMMENT,
    SPACES,
    CellError,
    Record,
    is_hashed,
    lines_of,
    records,
)

MAX_COLUMNS = 1000
HEADER_WITHIN = 200
"""Rows, not counting comments and blank ones."""

# On a tie the first wins: a comma may be a decimal mark, and the others cannot.
_SEPARATORS = ("\t", ";", ",", "|")
_DECLARED = re.compile(r'"?sep=([\t;,|])"?[\t;, ]*\n', re.IGNORECASE)
# A number, a date, a time of day or an angle.
_VALUE = re.compile(r"[-+−]?[.,]?\d[-+\d.,:/ \xa0\u202f°º'\"′″eETZNSWO%]{0,40}")  # noqa: RUF001
_SPACED_ROW = re.compile(r"-?\d+(,\d+)?( +-?\d+(,\d+)?){2,}")
_SAMPLE = 1_000_000


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: tuple[Column, ...]
    header_line: int
    """0 where there is no header."""
    data_from: int
    """No line before this one holds data."""
    room: int
    """The header's cells, with any empty ones at its end."""
    merit: tuple[int, int, int]
    """Names that were expected, values that stand under a name, and names."""


def is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell.strip()) is not None


def find_layout(text: str, expected: Collection[str]) -> Layout | None:
    """The reading under which most values have a name above them. None if there is no row."""
    declared = _DECLARED.match(text)
    sample, names = text[:_SAMPLE], {_squashed(Column.parse(0, name).name) for name in expected}
    tried = (_layout(sample, mark, names) for mark in ([declared[1]] if declared else _SEPARATORS))
    best = max(filter(None, tried), key=lambda layout: layout.merit, default=None)
    if best is not None and (len(best.columns) < 2 or _is_spaced(sample, best)):
        spaced = _layout(sample, SPACES, names)
        if spaced is not None and spaced.merit[1] > 1:
            return spaced
    return best


def _is_spaced(text: str, layout: Layout) -> bool:
    """Whether the commas of a table with no header are decimal, as in "1,5 2,5"."""
    first = next(itertools.islice(lines_of(text), layout.data_from - 1, None), "")
    return not layout.header_line and _SPACED_ROW.fullmatch(first.strip()) is not None


def _layout(text: str, separator: str, expected: set[str]) -> Layout | None:
    rows: list[Record] = []
    # Under the wrong separator anything may go amiss. Under the right one it is reported later.
    with contextlib.suppress(CellError):
        for line, cells in itertools.islice(records(text, separator), HEADER_WITHIN):
            if not is_hashed(cells[0]) or (rows and len(cells) == len(rows[-1][1])):
                rows.append((line, [cell.strip() for cell in cells[: MAX_COLUMNS + 1]]))
    if not rows:
        return None
    values = [{index for index, cell in enumerate(cells) if is_value(cell)} for _, cells in rows]
    best, best_rank, data_seen = None, None, False
    for index, (_, cells) in enumerate(rows):
        named = {place for place, cell in enumerate(cells) if cell}
        data_seen = data_seen or (len(named) > 1 and named == values[index])
        hits = _hits(cells, expected) if 2 * len(values[index]) < len(named) else 0
        if hits < (2 if values[index] else data_seen):
            continue
        first = next((row for row in range(index + 1, len(rows)) if values[row]), len(rows))
        below = values[first] if first < len(rows) else set()
        if not hits and below and 2 * len(named & below) <= len(below):
            continue
        merit = (hits, len(named & below), len(named))
        # Of two rows above the same data, the lower one names the columns, and the upper groups.
        rank = (*merit[:2], not _is_units(cells), len(named), -first, index)
        if best_rank is None or rank > best_rank:
            best, best_rank = _headed(separator, rows[index : index + 2], merit), rank
    return best or _headless(text, separator, rows, values, expected)


def _headed(separator: str, rows: Sequence[Record], merit: tuple[int, int, int]) -> Layout:
    line, titles = rows[0]
    last, given = rows[1] if len(rows) > 1 and _is_units(rows[1][1]) else (line, [])
    pairs = list(itertools.zip_longest(titles, given, fillvalue=""))[: _width(titles)]
    columns = [Column.parse(index, *pair) for index, pair in enumerate(pairs)]
    return Layout(separator, tuple(columns), line, last + 1, len(titles), merit)


def _headless(
    text: str, separator: str, rows: Sequence[Record], values: Sequence[set[int]], names: set[str]
) -> Layout:
    """NumPy and `rostopic echo` write the header as a comment. Else the columns have no names."""
    data = [(row, found) for row, found in zip(rows, values, strict=True) if found]
    (line, cells), found = next((each for each in data if _width(each[0][1]) > 1), (rows[0], set()))
    for number, above in reversed(list(enumerate(itertools.islice(lines_of(text), line - 1), 1))):
        if not (mark := COMMENT.match(above)):
            continue
        with contextlib.suppress(CellError, StopIteration):
            titles = [cell.strip() for cell in next(records(above[mark.end() :], separator))[1]]
            hits = _hits(titles, names)
            if _width(titles) >= _width(cells) and (hits or not names):
                return _headed(separator, [(number, titles)], (hits, len(found), len(titles)))
        break
    columns = tuple(Column.parse(index, "") for index in range(_width(cells)))
    return Layout(separator, columns, 0, line, len(columns), (0, len(found), 0))


def _width(cells: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _hits(cells: Sequence[str], expected: set[str]) -> int:
    """How many of the cells are an expected name, alone or before a unit."""
    found = set()
    for cell in cells[:50] if expected else ():
        name = Column.parse(0, cell).name
        stem, _, end = name.rpartition("_")
        found |= {_squashed(name), _squashed(stem) if units.is_unit(end) else ""}
    return len(found & expected)


def _squashed(name: str) -> str:
    return name.replace("_", "")


def _is_units(cells: Sequence[str]) -> bool:
    # Among units, "-" and "1" stand for none.
    filled = [cell for cell in cells if cell not in ("", "-", "1")]
    if not filled or any(map(is_value, filled)):
        return "-" in cells and set(cells) <= {"", "-"}
    return 2 * sum(units.is_unit(cell) or cell[0] in "([" for cell in filled) >= len(filled)
