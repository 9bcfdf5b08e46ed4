"""A column of dates, or of times of day, as seconds."""

import datetime
import math
import re
from collections.abc import Sequence

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from panter_common.tables.numbers import MISSING
from panter_common.tables.records import CellError

_DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1)
_STAMP = re.compile(
    r"(?:(?P<date>\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4})(?:T|,? +))?"
    r"(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?:(?P<east>[+-]\d\d):?(?P<east_minutes>[0-5]\d)?)?",
    re.IGNORECASE,
)
# A spreadsheet's default look for a time with fractions of a second.
_MINUTES_AND_SECONDS = re.compile(r"\d{1,2}:\d\d[.,]\d+")


def read_times(cells: Sequence[str]) -> NDArray[np.float64]:
    """Seconds since 1970 (in UTC, unless a cell gives its zone) or since the first midnight."""
    stamps = [_stamp(row, cell) for row, cell in enumerate(cells)]
    dates: dict[str | None, int] = {}
    for row, stamp in enumerate(stamps):
        if stamp is not None:
            dates.setdefault(stamp[0], row)
    if None in dates and len(dates) > 1:
        raise CellError(dates[None], "this time has no date, and others have. Give it one.")
    days = _days({date: row for date, row in dates.items() if date is not None})
    times = np.array(
        [math.nan if each is None else days.get(each[0], 0) * _DAY + each[1] for each in stamps]
    )
    if None in dates:
        known = np.flatnonzero(~np.isnan(times))
        times[known[1:]] += _DAY * np.cumsum(np.diff(times[known]) < -0.9 * _DAY)
    return times


def _stamp(row: int, cell: str) -> tuple[str | None, float] | None:
    """The date as written, and the seconds since its midnight."""
    if cell.lower() in MISSING:
        return None
    match = _STAMP.fullmatch(f"0:{cell:0>5}" if _MINUTES_AND_SECONDS.fullmatch(cell) else cell)
    if not match or (match["date"] and int(match["hour"]) > 24):
        raise CellError(
            row,
            f'"{cell[:40]}" is not a time. Write seconds, or a date like 2025-03-01T10:00:00.5.',
        )
    date, hour, minute, second, half, east, east_minutes = match.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    minutes = 60 * hours + int(minute)
    if east:
        minutes -= 60 * int(east) + int(east[0] + (east_minutes or "0"))
    return date, 60 * minutes + float((second or "0").replace(",", "."))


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
        day = parser.parse(date, dayfirst=day_first and bool(leading)).date()
    except (ValueError, OverflowError):
        return None
    # dateutil swaps a day and a month that are impossible as asked, with no word of it.
    is_swapped = leading and int(leading[1]) != (day.day if day_first else day.month)
    return None if is_swapped else (day - _EPOCH).days
