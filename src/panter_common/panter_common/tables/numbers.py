"""Reads a column's cells as numbers. For speed, they come as one text with a cell on each line."""

import contextlib
import math
import re
from collections.abc import Callable, Container

import numpy as np

from panter_common.arrays import Array
from panter_common.tables.records import CellError

MISSING = frozenset(("", "-", "--", "nan", "-nan", "na", "n/a", "#n/a", "#n/d", "null", "none"))

_OTHER_MARK = {".": ",", ",": "."}
_SPACE = "[ \xa0\u202f\u2009']"
_SPACED = re.compile(rf"[+-]?\d{{1,3}}({_SPACE}\d{{3}})+(\.\d*)?")


def _cell_patterns(pattern: str) -> dict[str, re.Pattern[str]]:
    """Returns a cell's pattern for "." and for ",". In it, M is that mark and O is the other."""
    return {
        mark: re.compile(
            rf"^ *[+-]?(?:{pattern.replace('M', f'[{mark}]').replace('O', f'[{other}]')}) *$",
            re.MULTILINE,
        )
        for mark, other in _OTHER_MARK.items()
    }


# With "," as the mark, 1,234 is ambiguous, and 1,5 is decimal. Grouped numbers may have thousands
# separators, as 1,234 may. Surely grouped ones must have them, as 1,234,567 and 1,234.5 do.
_LEADING = r"[1-9]\d{0,2}"
_AMBIGUOUS = _cell_patterns(rf"{_LEADING}M\d{{3}}")
_DECIMAL = _cell_patterns(rf"(?!{_LEADING}M\d{{3}} *$)\d*(?:{_SPACE}\d{{3}})*M\d+(?:[eE][+-]?\d+)?")
_GROUPED = _cell_patterns(rf"{_LEADING}(?:M\d{{3}})+(?:O\d+)?")
_SURELY_GROUPED = _cell_patterns(rf"{_LEADING}(?:(?:M\d{{3}})+O\d+|(?:M\d{{3}}){{2,}})")


def shows_decimal(cells: str, mark: str) -> bool:
    """Returns whether some cell has `mark` where it can only be the decimal mark."""
    return mark in cells and _DECIMAL[mark].search(cells) is not None


def read_numbers(
    cells: str, is_decimal: Callable[[str], bool], missing: Container[str] = MISSING
) -> Array:
    """Returns each cell's number, or NaN for a cell that is in `missing`.

    In 1,234 the mark could separate decimals or thousands. If no other cell shows which,
    `is_decimal(mark)` is asked. If it says no, the cell is refused as ambiguous.
    """
    plain = cells.replace("−", "-")
    marks = [mark for mark in _OTHER_MARK if mark in plain]
    if len(marks) == 2 or (marks and not shows_decimal(plain, marks[0])):
        plain = _remove_thousands(plain, is_decimal)
    words = plain.replace(",", ".").split("\n")
    if "_" not in plain:  # Python would read 1_0 as ten.
        with contextlib.suppress(ValueError):
            values = np.fromiter(map(float, words), np.float64, len(words))
            if not np.isinf(values).any():
                return values
    values = np.empty(len(words))
    for row, word in enumerate(words):
        try:
            values[row] = math.nan if word.strip().lower() in missing else _parse_cell(word.strip())
        except ValueError:
            written = cells.split("\n")[row].strip()[:40]
            raise CellError(
                row, f'"{written}" is not a number. Write it like 12.5, with no unit.'
            ) from None
    return values


def _remove_thousands(cells: str, is_decimal: Callable[[str], bool]) -> str:
    """Returns the cells without thousands separators."""
    for mark in _OTHER_MARK:
        if _SURELY_GROUPED[mark].search(cells) and not shows_decimal(cells, mark):
            return _GROUPED[mark].sub(lambda cell, m=mark: cell[0].replace(m, ""), cells)  # type: ignore[misc]
    for mark, other in _OTHER_MARK.items():
        ambiguous = _AMBIGUOUS[mark].search(cells)
        if not ambiguous or shows_decimal(cells, mark):
            continue
        if shows_decimal(cells, other) or not is_decimal(mark):
            cell = ambiguous[0].strip()
            raise CellError(
                cells.count("\n", 0, ambiguous.start()),
                f'in "{cell}", the "{mark}" could mark decimals or thousands. Write '
                f"{cell}0 or {cell.replace(mark, '')}, and use one decimal mark throughout.",
            )
    return cells


def _parse_cell(word: str) -> float:
    if _SPACED.fullmatch(word):
        word = re.sub(_SPACE, "", word)
    if "_" in word or math.isinf(value := float(word)):
        raise ValueError
    return value
