"""Formats a result as JSON, as CSV and as a table for the terminal."""

import csv
import io
import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from panter.reporting.result import Column, Result, Row, to_json_types

FORMAT_VERSION = 1

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MAX_PRINTED_ROWS = 200
_MIN_HEADING_WIDTH = 9


@dataclass(frozen=True)
class Origin:
    """The command and release that produced a result, so that it can be reproduced."""

    command: str
    version: str
    warnings: Sequence[str] = ()
    engine: str | None = None
    """None if nothing was simulated."""


def as_json(result: Result, origin: Origin) -> str:
    """Returns the text of results.json."""
    columns = (*result.columns, *result.summary_columns)
    document = {
        "format_version": FORMAT_VERSION,
        "version": origin.version,
        "command": origin.command,
        "engine": origin.engine,
        "answer": result.answer,
        "summary": result.summary,
        "rows": result.rows,
        "units": {column.key: column.unit for column in columns if column.unit},
        "warnings": origin.warnings,
    }
    return json.dumps(to_json_types(document), indent=1) + "\n"


def as_csv(result: Result) -> str:
    """Returns the text of results.csv. It has every key of the rows, also those with no column."""
    keys = dict.fromkeys(column.key for column in result.columns)
    for row in result.rows:
        keys.update(dict.fromkeys(row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_csv_cell(key) for key in keys)
    writer.writerows(
        [_csv_cell(to_json_types(row.get(key))) for key in keys] for row in result.rows
    )
    return text.getvalue()


def _csv_cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value)
    is_formula = value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def visible_columns(columns: Sequence[Column], rows: Sequence[Row]) -> list[Column]:
    """Returns the columns to display: those with a title, and a value in at least one row."""
    titled = [column for column in columns if column.title]
    return [column for column in titled if any(row.get(column.key) is not None for row in rows)]


def print_result(result: Result, console: Console, engine: str | None = None) -> None:
    """Prints the main table, the engine and the answer."""
    main_table = result.main_table
    rows = main_table.rows[:_MAX_PRINTED_ROWS]
    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    columns = visible_columns(main_table.columns, rows)
    for column in columns:
        table.add_column(
            Text(_wrapped_heading(column, rows)),
            justify="right" if column.is_numeric(rows) else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(column.text(row)) for column in columns))
    if not console.is_terminal:
        # In a pipe or a file, cells are not wrapped, so that tools such as grep find them.
        console.width = 1000
    console.print(table)
    if len(rows) < len(main_table.rows):
        console.print(f"These are the first {len(rows)} rows. All are in results.csv.")
    if engine:
        console.print(f"Engine: {engine}", style="dim")
    console.print(Text(result.answer, style="bold"))


def _wrapped_heading(column: Column, rows: Sequence[Row]) -> str:
    """Returns the heading wrapped to the width of its cells, so that the table fits a terminal."""
    width = max(_MIN_HEADING_WIDTH, *(len(column.text(row)) for row in rows))
    lines = textwrap.wrap(column.title, width, break_long_words=False)
    return "\n".join([*lines, f"({column.display_unit})" if column.display_unit else ""])
