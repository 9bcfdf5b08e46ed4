"""What a command found, as plain data. Every table, file and report is made from this."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from panter.reporting.units import shown, three_digits

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from panter_description.schema import Parameter
    from panter_description.vehicle import Vehicle

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    """One key of the rows. `format` rounds it for people; the files keep every digit."""

    key: str
    title: str
    unit: str = ""
    format: str = "g"

    @property
    def shown_unit(self) -> str:
        """That of `text`. A share is shown in percent if its `format` says so."""
        return "%" if self.format.endswith("%") else shown(self.title, self.unit)[0]

    @property
    def heading(self) -> str:
        """With the rows' own unit, as a plot's label has it."""
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, row: Row) -> str:
        value = to_json_types(row.get(self.key))
        if value is None:
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            unit, factor = shown(self.title, self.unit)
            if factor != 1:
                return f"{factor * value:.1f}" if unit == "km/h" else three_digits(factor * value)
            return format(value, self.format).removesuffix("%")
        return ", ".join(value) or "–" if _is_names(value) else str(value)

    def quantity(self, row: Row) -> str:
        """The value with its unit."""
        return f"{self.text(row)} {self.shown_unit}".strip().replace(" °", "°")

    def is_numeric(self, rows: Sequence[Row]) -> bool:
        return not any(isinstance(row.get(self.key), str | list) for row in rows)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Series:
    """One curve. None or NaN leaves a gap. Theory is drawn dashed, by convention."""

    label: str
    x: ArrayLike | Sequence[float | None]
    y: ArrayLike | Sequence[float | None]
    style: Literal["line", "marked", "dashed", "points"] = "line"


@dataclass(frozen=True)
class Plot:
    """A chart whose labels give its data's units. `draw` adds what curves cannot, like a map."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series] = ()
    draw: Callable[[Axes], None] | None = None
    small: bool = False


@dataclass(frozen=True)
class Result:
    """The answer in a sentence, the rows behind it, and what a report shows around them.

    `summary` holds the values that belong to no one row. Where the rows are too many to take
    in, an `overview` is shown in their place, and they follow the plots. `parameters` are the
    vehicle's parameters that it rests on. `failed` makes the exit status 1.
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
    def first_table(self) -> Table:
        return self.overview or Table(self.title, self.columns, self.rows)


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def curve(
    label: str,
    rows: Sequence[Row],
    x: str,
    y: str,
    style: Literal["line", "marked", "dashed", "points"] = "marked",
) -> Series:
    """One key of the rows against another."""
    return Series(label, [row[x] for row in rows], [row[y] for row in rows], style)


def parameters_under(vehicle: Vehicle, surface: str, *sections: str) -> dict[str, Parameter]:
    """The values that a result rests on: the surface's, and those under the given keys."""
    prefixes = tuple(f"{name}." for name in (*sections, f"surfaces.{surface}"))
    return {key: each for key, each in vehicle.parameters.items() if f"{key}.".startswith(prefixes)}


def to_json_types(value: Any) -> Any:
    """`value` in JSON's own types. JSON has no NaN or infinity, so those become None."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_json_types(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_types(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
