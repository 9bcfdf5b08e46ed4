"""Turns an Excel workbook's table into text, so that it can be read as a CSV file is."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, importing
from panter_common.tables.layout import find_layout

MAX_UNPACKED = 200_000_000
MAX_CELLS = 5_000_000

_THREE_DECIMALS = re.compile(r".*\.\d{3}")


def workbook_text(path: Path, files: Mapping[str, bytes], expected: Collection[str]) -> str:
    """Returns the sheet that has the `expected` names. `files` is the unzipped workbook."""
    if "[Content_Types].xml" not in files:
        if "mimetype" in files:
            raise InputError(f"{path}: this is an OpenDocument file. Save it as .xlsx or CSV.")
        members = ", ".join(name[:60] for name in list(files)[:5]) or "nothing"
        raise InputError(
            f"{path}: this is a zip archive that holds {members}, and not a workbook. Unzip it, "
            "and give the file that is inside."
        )
    if "xl/workbook.bin" in files or any(name.startswith(("word/", "ppt/")) for name in files):
        raise InputError(
            f"{path}: this is a Word, PowerPoint or .xlsb file. Save the table as .xlsx or CSV."
        )
    sheets, scores = _sheet_texts(path, files), {}
    for name, text in sheets.items():
        if layout := find_layout(text, expected):
            names, values, _ = layout.score
            scores[name] = min(names, 2), min(values, 2)
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(
            f'{path}: the sheets "{best[0]}" and "{best[1]}" could each be the table. Hide all '
            "but one, or save that one by itself."
        )
    return sheets[best[0]] if best else ""


def _sheet_texts(path: Path, files: Mapping[str, bytes]) -> dict[str, str]:
    with importing("openpyxl"):
        import openpyxl  # It is slow to import, and most tables are CSV.

    # The files are zipped again, so that openpyxl cannot unpack more than the limit allowed.
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as stored:
        for name, data in files.items():
            stored.writestr(name, data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles, which are not read.
            book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _sheet_text(path, sheet) for sheet in visible}
    except (InputError, ImportError):
        raise
    except Exception as error:  # openpyxl raises many kinds of error for a bad file.
        raise InputError(
            f"{path}: damaged, or not a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _sheet_text(path: Path, sheet: Any) -> str:
    sheet.reset_dimensions()  # Many programs store the wrong size for a sheet.
    text, count = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in sheet.iter_rows():
        count += len(row) or 1
        if count > MAX_CELLS:
            raise InputError(
                f'{path}: the sheet "{sheet.title}" has more than the limit of {MAX_CELLS} cells. '
                "Save it as CSV."
            )
        # A tab in every row leaves no doubt about the separator.
        writer.writerow([*map(_cell_text, row), *[""] * (2 - len(row))])
    return text.getvalue()


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if type(value) not in (int, float):
        return "" if value is None else " ".join(str(value).split())
    is_percent = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")
    number = f"{100 * value:.15g}" if is_percent else repr(value)
    # In 1.234 the point could be taken for a thousands separator, so a zero is added.
    if _THREE_DECIMALS.fullmatch(number):
        number += "0"
    return f"{number}%" if is_percent else number
