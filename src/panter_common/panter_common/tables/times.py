"""Reads a column of dates, or of times of day, as seconds."""

import datetime
import math
import re
from collections.abc import Sequence

import numpy as np
from dateutil import parser

from panter_common.arrays import Array
from panter_common.tables.clocks import DAY, unwrapped
from panter_common.tables.numbers import MISSING
from panter_common.tables.records import CellError

_EPOCH = datetime.date(1970, 1, 1)
_MAX_LENGTH = 80
_UTC_OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2}
_TIMESTAMP = re.compile(
    r"(?:(?P<date>.*?\d.*?)(?:T|[ ,_]+(?:- |at )?))??"
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+|:\d{3})?))?"
    rf"\s?(?:(?P<half>[AP])\.?\s?M\.?)? ?(?P<zone>{'|'.join(_UTC_OFFSETS)})?"
    r"(?:(?P<east>[+-]\d\d):?(?P<east_minutes>[0-5]\d)?)?(?P<year> ?\d{4})?",
    re.IGNORECASE,
)
# This matches 20250304100000 and 20250304T100000.5.
_COMPACT = re.compile(r" *(20\d\d)([01]\d)([0-3]\d)[T_ -]?([0-2]\d)([0-5]\d)(?=[0-5]\d(?!\d))")
# This matches 10:15. With a fraction it is minutes and seconds, as spreadsheets show them.
_TWO_PARTS = re.compile(r"(\d{1,4}):([0-5]\d)([.,]\d+)?")
_SPANISH_MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)


class _EnglishAndSpanish(parser.parserinfo):
    """The words of a date, for dateutil's parser."""

    JUMP = [*parser.parserinfo.JUMP, "de", "del"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, spanish, spanish[:3])  # type: ignore[misc]
        for english, spanish in zip(parser.parserinfo.MONTHS, _SPANISH_MONTHS, strict=True)
    ]


_DATE_WORDS = _EnglishAndSpanish()


def has_timestamps(cells: str) -> bool:
    """Returns whether a column's text holds dates or times of day, and not numbers."""
    return ":" in cells or _COMPACT.match(cells) is not None


def read_times(cells: Sequence[str], form: str = "") -> Array:
    """Returns the seconds since 1970 (in UTC, unless a cell names its zone) or since midnight.

    `form` is the column's `units.clock_form`.
    """
    stamps = [_parse_timestamp(row, cell, form) for row, cell in enumerate(cells)]
    dates: dict[str | None, int] = {}
    for row, stamp in enumerate(stamps):
        if stamp is not None:
            dates.setdefault(stamp[0], row)
    if None in dates and len(dates) > 1:
        raise CellError(dates[None], "this time has no date, and others have. Give it one.")
    days = _days_since_1970({date: row for date, row in dates.items() if date is not None})
    times = np.array(
        [math.nan if stamp is None else days.get(stamp[0], 0) * DAY + stamp[1] for stamp in stamps]
    )
    if None not in dates:
        return times
    has_no_hours = form != "hhmm" and _TWO_PARTS.fullmatch(cells[dates[None]])
    return unwrapped(times, 3600 if has_no_hours else DAY)


def _parse_timestamp(row: int, cell: str, form: str) -> tuple[str | None, float] | None:
    """Returns the date as it is written, and the seconds since its midnight."""
    if cell.lower() in MISSING:
        return None
    if short := _TWO_PARTS.fullmatch(cell):
        count = 60 * int(short[1]) + float(short[2] + (short[3] or "").replace(",", "."))
        if short[3] or form in ("mmss", "s"):
            return None, count
        if form in ("hhmm", "hhmmss", "h"):
            return None, 60 * count
        raise CellError(
            row,
            f'"{cell}" could be minutes and seconds, or hours and minutes. Head the column '
            '"time (mm:ss)" or "time (hh:mm)".',
        )
    match = _TIMESTAMP.fullmatch(_COMPACT.sub(r"\1-\2-\3T\4:\5:", cell[:_MAX_LENGTH]))
    if not match or (int(match["hour"]) > 24 if match["date"] else match["year"]):
        raise CellError(
            row,
            f'"{cell[:40]}" is not a time. Write seconds, or a date like 2025-03-01T10:00:00.5.',
        )
    date, hour, minute, second, am_or_pm, zone, offset_hours, offset_minutes, year = match.groups()
    hours = int(hour)
    if am_or_pm:
        hours = hours % 12 + (12 if am_or_pm.upper() == "P" else 0)
    minutes = 60 * hours + int(minute)
    if offset_hours:
        minutes -= 60 * int(offset_hours) + int(offset_hours[0] + (offset_minutes or "0"))
    elif zone:
        minutes -= 60 * _UTC_OFFSETS[zone.upper()]
    seconds = float((second or "0").replace(",", ".").replace(":", "."))
    return f"{date} {year.strip()}" if year else date, 60 * minutes + seconds


def _days_since_1970(dates: dict[str, int]) -> dict[str | None, int]:
    """Returns each date's day. Day and month may be in either order, if only one order fits."""
    readings, failures = [], []
    for day_first in (True, False):
        days = {date: _parse_date(date, day_first) for date in dates}
        failures += [date for date, day in days.items() if day is None]
        if None not in days.values():
            readings.append({date: day or 0 for date, day in days.items()})
    if not readings:
        raise CellError(dates[failures[0]], f'"{failures[0]}" is not a date. Write it YYYY-MM-DD.')
    # Within one day the order changes no interval.
    if len(dates) > 1 and readings[0] != readings[-1]:
        date = next(date for date in dates if readings[0][date] != readings[-1][date])
        raise CellError(
            dates[date], f'in "{date}", the day or the month could be first. Write it YYYY-MM-DD.'
        )
    return dict(readings[0].items())


def _parse_date(date: str, day_first: bool) -> int | None:
    leading = re.fullmatch(r"(\d{1,2})[-/.]\d+[-/.]\d+", date)
    try:
        # A date with no year may be 29 February.
        start = datetime.datetime(2000, 1, 1)
        is_day_first = day_first and bool(leading)
        day = parser.parse(date, _DATE_WORDS, default=start, dayfirst=is_day_first).date()
    except (ValueError, OverflowError):
        return None
    # dateutil silently swaps a day and a month that are impossible in the order asked for.
    is_swapped = leading and int(leading[1]) != (day.day if day_first else day.month)
    return None if is_swapped else (day - _EPOCH).days
