"""The parts of a report, as plain data: a `Result` with its columns, tables and plots."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from panter.reporting.units import in_display_unit, three_digits

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from panter_description.schema import Parameter
    from panter_description.vehicle import Vehicle

Row = Mapping[str, Any]
"""One row of results: its values, by the keys of the columns."""
LineStyle = Literal["line", "marked", "dashed", "points"]


@dataclass(frozen=True)
class Column:
    """Describes one key of the rows. `format` rounds the displayed value, but not the files.

    A column with an empty title is written to the files, and is not displayed.
    """

    key: str
    title: str
    unit: str = ""
    format: str = "g"

    @property
    def display_unit(self) -> str:
        """The unit of `text`. A fraction is displayed in percent if `format` ends with "%"."""
        return "%" if self.format.endswith("%") else in_display_unit(self.title, self.unit)[0]

    @property
    def heading(self) -> str:
        """The title with the unit of the stored values, in the form of a plot's axis label."""
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, row: Row) -> str:
        """Returns this column's value in the row as text, rounded and in the display unit."""
        value = to_json_types(row.get(self.key))
        if value is None:
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            unit, factor = in_display_unit(self.title, self.unit)
            if factor != 1:
                return f"{factor * value:.1f}" if unit == "km/h" else three_digits(factor * value)
            return format(value, self.format).removesuffix("%")
        return ", ".join(value) or "–" if _is_list_of_text(value) else str(value)

    def quantity(self, row: Row) -> str:
        """Returns `text` followed by its unit."""
        return f"{self.text(row)} {self.display_unit}".strip().replace(" °", "°")

    def is_numeric(self, rows: Sequence[Row]) -> bool:
        return not any(isinstance(row.get(self.key), str | list) for row in rows)


@dataclass(frozen=True)
class Table:
    """A table with a title. In a `Result`'s `tables`, it becomes a section of the report."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Series:
    """One curve of a plot. None or NaN leaves a gap. Theory is drawn dashed, by convention."""

    label: str
    x: ArrayLike | Sequence[float | None]
    y: ArrayLike | Sequence[float | None]
    style: LineStyle = "line"
    same_colour: bool = False
    """Whether it has the colour of the curve before it."""


@dataclass(frozen=True)
class Plot:
    """One plot of a report. Each label ends with the unit of its data, as in "Speed (m/s)".

    `draw` can add what is not a curve, such as a map. A `small` plot takes half of the page's
    width.
    """

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series] = ()
    draw: Callable[[Axes], None] | None = None
    small: bool = False


@dataclass(frozen=True)
class Result:
    """Everything that a command reports. The table, the files and the report are made from it.

    answer           The conclusion, in one or a few sentences.
    columns, rows    The main table, and the content of results.csv.
    summary          The values that belong to no single row. `summary_columns` describes them.
    overview         A shorter table to show first, if there are too many rows to read.
    plots, tables    The plots and the further tables of the report, in order.
    notes            The points under "How to read this".
    parameters       The vehicle's parameters that the result depends on.
    failed           If true, the command exits with status 1.
    """

    title: str
    answer: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    summary_columns: Sequence[Column] = ()
    summary: Row = field(default_factory=dict)
    overview: Table | None = None
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    failed: bool = False

    @property
    def main_table(self) -> Table:
        """The table that is printed, and that comes first in the report."""
        return self.overview or Table(self.title, self.columns, self.rows)


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def curve(
    label: str,
    rows: Sequence[Row],
    x: str,
    y: str,
    style: LineStyle = "marked",
) -> Series:
    """Returns the series of the rows' key `y` against their key `x`."""
    return Series(label, [row[x] for row in rows], [row[y] for row in rows], style)


def parameters_under(vehicle: Vehicle, surface: str, *sections: str) -> dict[str, Parameter]:
    """Returns the vehicle's parameters in the named sections, and those of the surface."""
    prefixes = tuple(f"{name}." for name in (*sections, f"surfaces.{surface}"))
    return {
        key: parameter
        for key, parameter in vehicle.parameters.items()
        if f"{key}.".startswith(prefixes)
    }


def to_json_types(value: Any) -> Any:
    """Returns `value` in JSON's types. JSON has no NaN or infinity, so those become None."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_json_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_types(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
