"""A column of dates, or of times of day, as seconds."""

import datetime
import math
import re
from collections.abc import Sequence

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from panter_common.tables.clocks import DAY, unwrapped
from panter_common.tables.numbers import MISSING
from panter_common.tables.records import CellError

_EPOCH = datetime.date(1970, 1, 1)
_LONGEST = 80
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2}
_STAMP = re.compile(
    r"(?:(?P<date>.*?\d.*?)(?:T|[ ,_]+(?:- |at )?))??"
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+|:\d{3})?))?"
    rf"\s?(?:(?P<half>[AP])\.?\s?M\.?)? ?(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<east>[+-]\d\d):?(?P<east_minutes>[0-5]\d)?)?(?P<year> ?\d{4})?",
    re.IGNORECASE,
)
# As 20250304100000 or 20250304T100000.5.
_COMPACT = re.compile(r" *(20\d\d)([01]\d)([0-3]\d)[T_ -]?([0-2]\d)([0-5]\d)(?=[0-5]\d(?!\d))")
# With a fraction it is minutes and seconds: a spreadsheet's default look for such a time.
_TWO_PARTS = re.compile(r"(\d{1,4}):([0-5]\d)([.,]\d+)?")
_SPANISH_MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)


class _Words(parser.parserinfo):
    """English and Spanish dates."""

    JUMP = [*parser.parserinfo.JUMP, "de", "del"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, spanish, spanish[:3])  # type: ignore[misc]
        for english, spanish in zip(parser.parserinfo.MONTHS, _SPANISH_MONTHS, strict=True)
    ]


_WORDS = _Words()


def is_stamps(cells: str) -> bool:
    """Whether a column, given a line a cell, holds dates or times of day and not numbers."""
    return ":" in cells or _COMPACT.match(cells) is not None


def read_times(cells: Sequence[str], form: str = "") -> NDArray[np.float64]:
    """Seconds since 1970 (in UTC, unless a cell gives its zone) or since the first midnight.

    `form` is the column's `clock_form`.
    """
    stamps = [_stamp(row, cell, form) for row, cell in enumerate(cells)]
    dates: dict[str | None, int] = {}
    for row, stamp in enumerate(stamps):
        if stamp is not None:
            dates.setdefault(stamp[0], row)
    if None in dates and len(dates) > 1:
        raise CellError(dates[None], "this time has no date, and others have. Give it one.")
    days = _days({date: row for date, row in dates.items() if date is not None})
    times = np.array(
        [math.nan if each is None else days.get(each[0], 0) * DAY + each[1] for each in stamps]
    )
    if None not in dates:
        return times
    has_no_hours = form != "hhmm" and _TWO_PARTS.fullmatch(cells[dates[None]])
    return unwrapped(times, 3600 if has_no_hours else DAY)


def _stamp(row: int, cell: str, form: str) -> tuple[str | None, float] | None:
    """The date as written, and the seconds since its midnight."""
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
    match = _STAMP.fullmatch(_COMPACT.sub(r"\1-\2-\3T\4:\5:", cell[:_LONGEST]))
    if not match or (int(match["hour"]) > 24 if match["date"] else match["year"]):
        raise CellError(
            row,
            f'"{cell[:40]}" is not a time. Write seconds, or a date like 2025-03-01T10:00:00.5.',
        )
    date, hour, minute, second, half, zone, east, east_minutes, year = match.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "P") if half else int(hour)
    minutes = 60 * hours + int(minute)
    if east:
        minutes -= 60 * int(east) + int(east[0] + (east_minutes or "0"))
    elif zone:
        minutes -= 60 * _ZONES[zone.upper()]
    seconds = float((second or "0").replace(",", ".").replace(":", "."))
    return f"{date} {year.strip()}" if year else date, 60 * minutes + seconds


def _days(dates: dict[str, int]) -> dict[str | None, int]:
    """Days since 1970. Day and month may be either way round if the column can be read just one."""
    readings, failures = [], []
    for day_first in (True, False):
        days = {date: _day(date, day_first) for date in dates}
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


def _day(date: str, day_first: bool) -> int | None:
    leading = re.fullmatch(r"(\d{1,2})[-/.]\d+[-/.]\d+", date)
    try:
        # A date with no year may be 29 February.
        start = datetime.datetime(2000, 1, 1)
        day = parser.parse(date, _WORDS, default=start, dayfirst=day_first and bool(leading)).date()
    except (ValueError, OverflowError):
        return None
    # dateutil swaps a day and a month that are impossible as asked, with no word of it.
    is_swapped = leading and int(leading[1]) != (day.day if day_first else day.month)
    return None if is_swapped else (day - _EPOCH).days
