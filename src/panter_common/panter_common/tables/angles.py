"""Columns of latitudes and longitudes, as degrees."""

import math
import re
from dataclasses import replace

import numpy as np

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.tables import units
from panter_common.tables.columns import Column
from panter_common.tables.numbers import MISSING
from panter_common.tables.table import Table

_PART = r"(\d{1,3}(?:[.,]\d+)?) ?"
# As 4°29'24"W, 4° 29.4' O or 4.49 W.
_SEXAGESIMAL = re.compile(
    rf"([-−NSEWO]?) ?{_PART}(?:[°º] ?(?:{_PART}['′’´] ?(?:{_PART}(?:[\"″”]|'') ?)?)?)?([NSEWO]?)"  # noqa: RUF001
)
# A receiver's 3643.2000, for 36° 43.2'.
_NMEA = re.compile(r"([-−]?)(\d{0,3})([0-5]\d[.,]\d+) ?([NSEWO]?)")
_NMEA_LATITUDE = re.compile(r"[-−]?(\d{4}|[1-9]\d\d)[.,]\d+ ?[NS]?")
_NORTH_SOUTH = {"N": 1, "NORTH": 1, "NORTE": 1, "S": -1, "SOUTH": -1, "SUR": -1}
_EAST_WEST = {"E": 1, "EAST": 1, "ESTE": 1, "W": -1, "WEST": -1, "O": -1, "OESTE": -1}
_HEMISPHERE_NAME = re.compile(r"^(n_?s|e_?[wo]|north_?south|east_?west|lat|lon|lng|$)|hemi")
_OTHER_NAME = re.compile(r"heading|course|bearing|rumbo|name|nombre|wind|viento")


def read_positions(table: Table, latitude: Column, longitude: Column) -> tuple[Array, Array]:
    """NaN where a cell is empty. The hemisphere may be in the cell, the header or a column."""
    is_nmea = all(map(_NMEA_LATITUDE.fullmatch, _filled(table, latitude, but_for="0.,")))
    pairs = (latitude, _NORTH_SOUTH), (longitude, _EAST_WEST)
    found = [_hemisphere_columns(table, signs) for _, signs in pairs]
    are_paired = all(
        any(each.index == column.index + 1 for each in candidates)
        for (column, _), candidates in zip(pairs, found, strict=True)
    )
    north, east = (
        _signed(table, column, signs, candidates, is_nmea=is_nmea, are_paired=are_paired)
        for (column, signs), candidates in zip(pairs, found, strict=True)
    )
    return north, east


def _filled(table: Table, column: Column, but_for: str = "") -> list[str]:
    cells = table.texts(column)
    return [cell.upper() for cell in cells if cell.lower() not in MISSING and cell.strip(but_for)]


def _hemisphere_columns(table: Table, signs: dict[str, int]) -> list[Column]:
    letters = {each: set(_filled(table, each)) for each in table.columns}
    return [
        column
        for column, cells in letters.items()
        if cells and cells <= signs.keys() and not _OTHER_NAME.search(column.name)
    ]


def _signed(
    table: Table,
    column: Column,
    signs: dict[str, int],
    candidates: list[Column],
    *,
    is_nmea: bool,
    are_paired: bool,
) -> Array:
    in_header = signs.get(re.sub(r"^(DEG\w*|[°º])?[ _]*", "", column.unit.upper()))
    degrees = _degrees(table, replace(column, unit="") if in_header else column, is_nmea)
    if in_header:
        return degrees * in_header
    named = [each for each in candidates if _HEMISPHERE_NAME.search(each.name)]
    side = next(iter(named or [c for c in candidates if abs(c.index - column.index) == 1]), None)
    if side is None:
        return degrees
    sides = np.array([signs.get(cell.upper(), 0) for cell in table.texts(side)])
    if not (named or are_paired):
        for row in np.flatnonzero((sides < 0) & (degrees > 0))[:1]:
            raise InputError(
                f"{table.location(row)}: {side.label} may or may not give the hemisphere of "
                f'{column.label}. If it does, head it "hemisphere"; if not, remove it.'
            )
        return degrees
    is_unsure = ((sides > 0) & (degrees < 0)) | ((sides == 0) & (degrees > 0) & (sides < 0).any())
    for row in np.flatnonzero(is_unsure)[:1]:
        raise InputError(
            f"{table.location(row)}: {column.label} is {degrees[row]:g}, but {side.label} is "
            f'"{table.texts(side)[row]}". Give every row its hemisphere, and no minus sign.'
        )
    return np.where(sides < 0, -np.abs(degrees), degrees)


def _degrees(table: Table, column: Column, is_nmea: bool) -> Array:
    """No angle has thousands, so this reads a 36,715 that the table alone would doubt."""
    angles = [_angle(cell.upper(), is_nmea) for cell in table.texts(column)]
    if None not in angles and (is_nmea or units.factor(column.unit, "deg") == 1):
        return np.array(angles)
    return table.numbers(column, "deg", gaps=True)


def _angle(cell: str, is_nmea: bool) -> float | None:
    if cell.lower() in MISSING:
        return math.nan
    match = (is_nmea and _NMEA.fullmatch(cell)) or _SEXAGESIMAL.fullmatch(cell)
    if not match:
        return None
    before, *parts, after = match.groups()
    size = sum(float((part or "0").replace(",", ".")) / 60**n for n, part in enumerate(parts))
    return -size if set(before + after) & set("-−SWO") else size
