"""Picks out a table's rows of data from among its comments, totals and notes."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from panter_common.errors import warn
from panter_common.tables.layout import HEADER_WITHIN, Layout, is_value
from panter_common.tables.records import CellError, Record, split_rows, starts_with_hash

MAX_LINE = 100_000

_TOTAL = re.compile(r"(grand )?(total(s|es)?|suma?|average|mean|media|promedio):?", re.IGNORECASE)


def check_line_lengths(text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = text.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            raise CellError(
                text.count("\n", 0, start) + 1,
                f"longer than the limit of {MAX_LINE} characters. Write one row a line.",
            )
        start = end + 1


def check_last_row(text: str, layout: Layout, line_count: int) -> None:
    """Refuses a file that stops within a row, because its last number may be cut short."""
    if text.endswith("\n") or line_count <= layout.first_data_line:
        return
    ending = "\n".join(text[-2 * MAX_LINE - 2 :].split("\n")[-2:])
    try:
        (_, before), (_, last) = split_rows(ending, layout.separator)
    except ValueError:
        return  # Those two lines are not two rows.
    is_note = _is_footer(last) or starts_with_hash(last[0])
    if any(map(is_value, before[len(last) :])) and not is_note:
        raise CellError(
            line_count,
            f"the file stops after {len(last)} of this row's {len(layout.columns)} cells, so it "
            "was cut short. Save it again, or remove this line.",
        )


def data_rows(path: Path, text: str, layout: Layout) -> Iterator[Record]:
    """Yields the rows, all as wide as the header, without the totals and notes at the end."""
    width = len(layout.columns)
    footer: list[Record] = []
    has_names = "#" in text and _starts_with_names(text, layout)
    for line, row in split_rows(text, layout.separator):
        if line < layout.first_data_line:
            continue
        if starts_with_hash(row[0]) and not (has_names and _is_hashed_name(path, line, row, width)):
            continue
        cells = row if len(row) == width else _fit_to_header(line, row, layout)
        if _is_footer(cells):
            footer.append((line, cells))
            continue
        yield from footer
        footer.clear()
        yield line, cells


def _starts_with_names(text: str, layout: Layout) -> bool:
    """Returns whether the first column holds names. Only a name may start with "#"."""
    rows = itertools.islice(split_rows(text, layout.separator), 2 * HEADER_WITHIN)
    cells = (row[0] for line, row in rows if line >= layout.first_data_line)
    first_cells = itertools.filterfalse(starts_with_hash, cells)
    return layout.header_line > 0 and not is_value(next(first_cells, ""))


def _is_hashed_name(path: Path, line: int, row: list[str], width: int) -> bool:
    """Returns whether a row that starts with "#" is data with a name like "#2", not a comment."""
    name = row[0].strip()
    if len(row) < width:
        return False
    if not name[1].isdigit():
        warn(
            f'{path}:{line}: this row is left out as a comment. If "{name[:40]}" is its name, '
            'remove the "#".'
        )
    return name[1].isdigit()


def _fit_to_header(line: int, cells: list[str], layout: Layout) -> list[str]:
    width = len(layout.columns)
    by_commas = layout.separator == ","
    # A spreadsheet adds empty cells to the header above notes that stand beside the table.
    is_too_wide = "".join(cells[layout.header_width :]).strip()
    if is_too_wide or (by_commas and any(map(is_value, cells[width:]))):
        cause = (
            "If its numbers have decimal commas, separate the columns with semicolons."
            if by_commas
            else "Name every column, or remove the extra cells."
        )
        above = f"line {layout.header_line or layout.first_data_line}"
        raise CellError(line, f"this row has more cells than the {width} of {above}. {cause}")
    return cells[:width] + [""] * (width - len(cells))


def _is_footer(cells: list[str]) -> bool:
    """Returns whether the row looks like a total, or like a note in the first column alone."""
    first = next((cell for cell in map(str.strip, cells) if cell), "")
    if first and not first[0].isalpha():
        return False
    return _TOTAL.fullmatch(first) is not None or not "".join(cells[1:]).strip() or not first
