"""A column of latitudes or longitudes, as degrees."""

import re

from panter_common.tables import units
from panter_common.tables.columns import Column
from panter_common.tables.table import Table

_PART = r"(\d{1,3}(?:[.,]\d+)?) ?"
# As 4°29'24"W, 4° 29.4' O or 4.49 W.
_SEXAGESIMAL = re.compile(
    rf"([-−NSEWO]?) ?{_PART}(?:[°º] ?(?:{_PART}['′’´] ?(?:{_PART}(?:[\"″”]|'') ?)?)?)?([NSEWO]?)"  # noqa: RUF001
)


def read_degrees(table: Table, column: Column) -> list[float]:
    """No angle has thousands, so this reads a 36,715 that the table alone would doubt."""
    angles = [_SEXAGESIMAL.fullmatch(cell.upper()) for cell in table.texts(column)]
    if all(angles) and units.factor(column.unit, "deg") == 1:
        return [_angle(*angle.groups()) for angle in angles if angle]
    return [float(value) for value in table.numbers(column, "deg")]


def _angle(
    before: str, degrees: str, minutes: str | None, seconds: str | None, after: str
) -> float:
    parts = (float((part or "0").replace(",", ".")) for part in (degrees, minutes, seconds))
    size = sum(part / 60**power for power, part in enumerate(parts))
    # "O" is for oeste.
    return -size if set(before + after) & set("-−SWO") else size
