"""Read a maker's efficiency map: a row for each point, or a grid of torques and speeds."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import griddata

from panter_common.arrays import Array
from panter_common.errors import InputError, prefix_errors, warn
from panter_common.files.text import parse_number
from panter_common.tables.columns import Column
from panter_common.tables.table import Table, read_table
from panter_description.components.efficiency_map import EfficiencyMap

_SPEED = ("speed", "rpm", "motor_speed", "shaft_speed", "omega", "n", "velocidad")
_TORQUE = ("torque", "motor_torque", "shaft_torque", "nm", "par")
_EFFICIENCY = ("efficiency", "eta", "η", "eff", "rendimiento", "eficiencia")
_FORMS = (
    'Give the columns "speed (rpm)", "torque (Nm)" and "efficiency"; or a grid, with '
    '"torque (Nm)" and then the speeds in rpm as its header.'
)
_ALONG_AXIS = re.compile(r"([-+]?[\d.,]+(?:e[-+]?\d+)?) ?\(?(rpm|n.?m)?\)?", re.IGNORECASE)
_RPM = math.tau / 60
# No motor turns faster than this in rad/s. The same number in rpm is slow.
_FASTEST = 1500
_LEAST_EFFICIENCY = 0.01
_MOST_POINTS, _MOST_NODES = 100_000, 48


@dataclass(frozen=True)
class _Points:
    """`rows` are the table's, for the lines of messages."""

    speeds: Array
    torques: Array
    efficiencies: Array
    rows: NDArray[np.intp]

    def part(self, chosen: NDArray[np.bool_]) -> "_Points":
        return _Points(*(each[chosen] for each in vars(self).values()))


def read_efficiency_map(path: Path) -> EfficiencyMap:
    table = read_table(path, (*_SPEED, *_TORQUE, *_EFFICIENCY))
    listed = table.find(*_EFFICIENCY, unit="1")
    points = _list(table, listed) if listed else _grid(table)
    if len(points.rows) > _MOST_POINTS:
        raise InputError(f"{path}: more than {_MOST_POINTS} points. Thin the map.")
    # A cell beyond the motor's reach is empty, and one with no power often holds a zero.
    is_idle = (points.speeds * points.torques == 0) & (points.efficiencies == 0)
    points = points.part(np.isfinite(points.efficiencies) & ~is_idle)
    points = replace(points, efficiencies=_fractions(table, points))
    _check_repeats(table, points)
    return _gridded(table, points)


def _list(table: Table, efficiency: Column) -> _Points:
    speed, torque = table.find(*_SPEED, unit="rad/s"), table.find(*_TORQUE, unit="Nm")
    if speed is None or torque is None:
        missing = "speed" if speed is None else "torque"
        raise InputError(f"{table.path}:{table.header_line}: there is no {missing}. {_FORMS}")
    if speed.name == "rpm" and not speed.unit:
        speed = replace(speed, unit="rpm")
    speeds = table.numbers(speed, "rad/s")
    if not speed.unit:
        unit = "rpm" if np.abs(speeds).max(initial=0) > _FASTEST else "rad/s"
        warn(
            f"{table.path}:{table.header_line}: {speed.label} has no unit, and is taken to be in "
            f'{unit}. Head it "speed (rpm)" or "speed (rad/s)".'
        )
        speeds *= _RPM if unit == "rpm" else 1
    efficiencies = table.numbers(efficiency, "1", gaps=True)
    return _Points(speeds, table.numbers(torque, "Nm"), efficiencies, np.arange(len(table)))


def _grid(table: Table) -> _Points:
    """The corner says which way round it is: its first word names what runs down the side."""
    # Numbers alone do not look like a header, so the table may have taken it for its first row.
    first = 0 if table.header_line else 1
    corner, *titles = (table.texts(c)[0] if first else c.title for c in table.columns)
    side = Column.parse(0, corner).name.partition("_")[0]
    if side not in (*_TORQUE, *_SPEED) or not (titles and all(map(_ALONG_AXIS.fullmatch, titles))):
        raise InputError(f"{table.path}:{table.header_line or 1}: this is no map. {_FORMS}")
    top = [
        _on_axis(title, f"{table.path}:{table.header_line or table.lines[0]}") for title in titles
    ]
    sides = enumerate(table.texts(table.columns[0])[first:], first)
    down = np.array(
        [math.nan] * first + [_on_axis(text, table.location(row)) for row, text in sides]
    )
    columns = (replace(each, unit="") for each in table.columns[1:])
    cells = np.column_stack([table.numbers(each, "1", gaps=True) for each in columns])[first:]
    across, rows = (each.ravel() for each in np.meshgrid(top, np.arange(first, len(table))))
    speeds, torques = (across, down[rows]) if side in _TORQUE else (down[rows], across)
    return _Points(speeds * (1 if "rad" in corner else _RPM), torques, cells.ravel(), rows)


def _on_axis(text: str, place: str) -> float:
    with prefix_errors(place):
        return parse_number(match[1] if (match := _ALONG_AXIS.fullmatch(text)) else text)


def _fractions(table: Table, points: _Points) -> Array:
    values = points.efficiencies
    full = 100 if len(values) and np.median(values) > 2 else 1
    for at in np.flatnonzero(~((values > _LEAST_EFFICIENCY * full) & (values <= full)))[:1]:
        raise InputError(
            f"{table.location(points.rows[at])}: no motor has an efficiency of "
            f"{100 * values[at] / full:g} %, as at {points.speeds[at] / _RPM:.6g} rpm and "
            f"{points.torques[at]:g} Nm. Give over 1 % and at most 100 %, all as fractions or all "
            "in percent. Leave a point empty if the motor cannot reach it."
        )
    return values / full


def _check_repeats(table: Table, points: _Points) -> None:
    first: dict[tuple[float, float], int] = {}
    for at, point in enumerate(zip(points.speeds, points.torques, strict=True)):
        other = first.setdefault(point, at)
        if points.efficiencies[other] != points.efficiencies[at]:
            raise InputError(
                f"{table.location(points.rows[at])}: {point[0] / _RPM:.6g} rpm and {point[1]:g} Nm "
                f"has another efficiency on line {table.lines[points.rows[other]]}. Keep one."
            )


def _gridded(table: Table, points: _Points) -> EfficiencyMap:
    """A motor is the same in reverse. With no braking points it brakes as well as it drives."""
    speeds, values = np.abs(points.speeds), points.efficiencies
    torques = np.where(points.speeds < 0, -points.torques, points.torques)
    drives = torques >= 0
    if min(len(set(speeds[drives])), len(set(torques[drives]))) < 2:
        raise InputError(
            f"{table.path}:{table.header_line}: a map needs efficiencies at two speeds and two "
            "driving torques at least. For one value, set motors.efficiency."
        )
    power, is_loaded = speeds * np.abs(torques), speeds * torques != 0
    losses = power * np.where(drives, 1 / values - 1, 1 - values)
    copper = min(losses[is_loaded] / torques[is_loaded] ** 2, default=0.0)
    if drives.all():
        speeds, torques, values = (
            np.r_[speeds, speeds],
            np.r_[torques, -torques],
            np.tile(values, 2),
        )

    axes = _axis(speeds), _axis(torques)
    known, nodes = np.column_stack([speeds, torques]), tuple(np.meshgrid(*axes))
    nearest = griddata(known, values, nodes, "nearest", rescale=True)
    between = nearest
    if np.linalg.matrix_rank(known - known[0]) == 2:
        between = griddata(known, values, nodes, "linear", rescale=True)
    grid = np.where(np.isnan(between), nearest, between).tolist()
    return EfficiencyMap(*axes, tuple(map(tuple, grid)), float(copper))


def _axis(values: Array) -> tuple[float, ...]:
    """The map's own values, unless a test bench has made each point's differ."""
    unique = np.unique(values + 0.0)
    if len(unique) > 2 * _MOST_NODES:
        return tuple(np.quantile(unique, np.linspace(0, 1, _MOST_NODES)).tolist())
    return tuple(unique.tolist())
