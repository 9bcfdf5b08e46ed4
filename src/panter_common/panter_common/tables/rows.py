"""A table's rows of data, apart from its comments, totals and notes."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from panter_common.errors import warn
from panter_common.tables.layout import HEADER_WITHIN, Layout, is_value
from panter_common.tables.records import CellError, Record, is_hashed, records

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


def check_last_row(text: str, layout: Layout, count: int) -> None:
    """A file that stops within a row may stop within a number, which would still be read."""
    if text.endswith("\n") or count <= layout.data_from:
        return
    ending = "\n".join(text[-2 * MAX_LINE - 2 :].split("\n")[-2:])
    try:
        (_, before), (_, last) = records(ending, layout.separator)
    except ValueError:
        return  # Those two lines are not two rows.
    if any(map(is_value, before[len(last) :])) and not (_is_footer(last) or is_hashed(last[0])):
        raise CellError(
            count,
            f"the file stops after {len(last)} of this row's {len(layout.columns)} cells, so it "
            "was cut short. Save it again, or remove this line.",
        )


def data_rows(path: Path, text: str, layout: Layout) -> Iterator[Record]:
    """The rows, all as wide as the header, without the totals and notes under the last."""
    width = len(layout.columns)
    footer: list[Record] = []
    is_named = "#" in text and _starts_with_names(text, layout)
    for line, row in records(text, layout.separator):
        if line < layout.data_from:
            continue
        if is_hashed(row[0]) and not (is_named and _is_hashed_name(path, line, row, width)):
            continue
        cells = row if len(row) == width else _fitted(line, row, layout)
        if _is_footer(cells):
            footer.append((line, cells))
            continue
        yield from footer
        footer.clear()
        yield line, cells


def _starts_with_names(text: str, layout: Layout) -> bool:
    """Whether the first column holds names. Only then can a "#" begin one, and not a comment."""
    rows = itertools.islice(records(text, layout.separator), 2 * HEADER_WITHIN)
    firsts = (row[0] for line, row in rows if line >= layout.data_from and not is_hashed(row[0]))
    return layout.header_line > 0 and not is_value(next(firsts, ""))


def _is_hashed_name(path: Path, line: int, row: list[str], width: int) -> bool:
    name = row[0].strip()
    if len(row) < width:
        return False
    if not name[1].isdigit():
        warn(
            f'{path}:{line}: this row is left out as a comment. If "{name[:40]}" is its name, '
            'remove the "#".'
        )
    return name[1].isdigit()


def _fitted(line: int, cells: list[str], layout: Layout) -> list[str]:
    width = len(layout.columns)
    by_commas = layout.separator == ","
    # A spreadsheet leaves room in the header for notes that are written beside the table.
    if "".join(cells[layout.room :]).strip() or (by_commas and any(map(is_value, cells[width:]))):
        cause = (
            "If its numbers have decimal commas, separate the columns with semicolons."
            if by_commas
            else "Name every column, or remove the extra cells."
        )
        above = f"line {layout.header_line or layout.data_from}"
        raise CellError(line, f"this row has more cells than the {width} of {above}. {cause}")
    return cells[:width] + [""] * (width - len(cells))


def _is_footer(cells: list[str]) -> bool:
    first = next((cell for cell in map(str.strip, cells) if cell), "")
    if first and not first[0].isalpha():
        return False
    return _TOTAL.fullmatch(first) is not None or not "".join(cells[1:]).strip() or not first
