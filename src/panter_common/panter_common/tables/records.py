"""Splits a table's text into rows of cells, and leaves out blank rows and comments."""

import csv
import re
from collections.abc import Iterator

SPACES = " "
"""As a separator, this means any run of spaces."""

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

# A spreadsheet's errors, such as #N/A, #¡DIV/0! and ####, are cells and not comments.
_ERROR_CELL = r"#(N/[AD]|[¡¿]?[A-ZÚ/0]+[!?]|##+)\"?\s*[,;\t]"
COMMENT = re.compile(rf"[ \t]*\"?(?!{_ERROR_CELL})(#+|//|%|```)")
# This matches a comment that may instead be a row named "#2". `rows.py` decides.
_ROW_WITH_HASH = re.compile(r'(#[^\s#"][^"]*|"#[^\s#"][^"]*"[^"]*)("[^"]*"[^"]*)*')
_END_COMMENT = re.compile(r"[ \t](#|//) ")
_SPACED_CELL = re.compile(r'"[^"]*"|\S+(?: [(\[][^()\[\]]{0,20}[)\]])?')


class CellError(ValueError):
    """A fault in a table. `position` is a line while the text is split, and a row after that."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def starts_with_hash(cell: str) -> bool:
    return cell.startswith("#") and COMMENT.match(f"{cell},") is not None


def lines_of(text: str) -> Iterator[str]:
    """Yields the lines one at a time, because a list of them would double the memory."""
    start = 0
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        yield text[start:end]
        start = end + 1


def split_rows(text: str, separator: str) -> Iterator[Record]:
    """Yields each row that is neither blank nor a comment, with the line on which it starts."""
    last_line, ended = 0, False

    def source() -> Iterator[str]:
        nonlocal ended
        for number, line in enumerate(lines_of(text), start=1):
            # Inside a quoted cell, nothing is a comment.
            yield (_remove_comment(line, separator) if number == last_line + 1 else line) + " "
        ended = True

    delimiter = "\t" if separator == SPACES else separator
    reader = csv.reader(source(), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if ended:
                raise csv.Error
            if cells[0].strip() or "".join(cells).strip():
                yield last_line + 1, cells
            last_line = reader.line_num
    except csv.Error:
        raise CellError(
            last_line + 1, 'a quotation mark (") is never closed. Close it, or remove it.'
        ) from None


def _remove_comment(line: str, separator: str) -> str:
    if COMMENT.match(line):
        named = line.lstrip("\t") if separator == "\t" else line
        is_row = _ROW_WITH_HASH.fullmatch(named) and _has_number(line.replace(separator, ";"))
        if not is_row:
            return ""
    if ("#" in line or "//" in line) and '"' not in line:
        match = _END_COMMENT.search(line)
        # Before the first separator, a "#" is a part of a name, as in "Gate # 2".
        if match and separator in line[: match.start()] and not _has_number(line[match.end() :]):
            line = line[: match.start()]
    return "\t".join(_SPACED_CELL.findall(line)) if separator == SPACES else line


def _has_number(comment: str) -> bool:
    """Returns whether cells with numbers follow, so that the text is not a comment after all."""
    return re.search(r"[,;\t] ?\"?[-+]?\d[\d.,]*\"? ?([,;\t]|$)", comment) is not None
