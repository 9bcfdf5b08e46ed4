"""Turns the option --parameters into a fit's unknowns, and their values into a vehicle."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from panter_common.errors import InputError
from panter_common.suggestions import similar_names
from panter_description.schema import Key, keys_of
from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import (
    load_vehicle,
    vehicle_keys,
    with_overrides,
)

_AXES = ("x", "y", "z")
_SURFACE_KEYS = [*keys_of(Surface), *(f"soil.{name}" for name in keys_of(Soil))]


@dataclass(frozen=True)
class Unknown:
    """A number that the fit estimates: a vehicle's parameter, or a log's initial value."""

    name: str
    start: float
    typical_size: float
    """Its order of magnitude. This scales the solver's steps, even if it starts from zero."""
    minimum: float
    maximum: float
    unit: str = ""
    stock_value: float = 0.0
    """Its value in the stock vehicle."""


def parse_parameters(text: str, vehicle: Vehicle, surfaces: Collection[str]) -> list[Unknown]:
    """Returns the unknowns that the text KEY,KEY,… names.

    A point's key gives three unknowns: .x, .y and .z. A surface's parameter that names no surface,
    such as `rolling_resistance`, gives one unknown for each of `surfaces`.
    """
    keys, stock = vehicle_keys(vehicle), load_vehicle().parameters
    parameters: dict[str, Unknown] = {}
    for word in filter(None, re.split(r"[\s,;]+", text.lower())):
        parameter = word.removeprefix("surfaces.").removeprefix("surface.")
        on_surfaces = [f"surfaces.{surface}.{parameter}" for surface in surfaces]
        for name in on_surfaces if parameter in _SURFACE_KEYS else [word]:
            key, axis = _split_axis(name)
            if parameter in keys_of(Surface) and key not in keys:
                raise InputError(
                    f"--parameters: {name}: that surface is a soil. Fit its own values, such as "
                    "soil.cone_index or soil.friction_angle."
                )
            kind = keys[key].kind if key in keys else None
            if kind not in (("vector",) if axis is not None else ("number", "vector")):
                raise InputError(f"--parameters: {_why_not_fittable(name, vehicle)}")
            minimum, maximum = keys[key].bounds
            start, stock_value = (
                vehicle.parameters[key].value,
                stock.get(key, vehicle.parameters[key]).value,
            )
            parts = {key: (start, stock_value)}
            if kind == "vector":
                axes = range(3) if axis is None else [axis]
                parts = {f"{key}.{_AXES[i]}": (start[i], stock_value[i]) for i in axes}
            for part, (value, stock_part) in parts.items():
                typical_size = _typical_size(value, stock_part, keys[key], vehicle)
                low = minimum + 1e-6 * typical_size * keys[key].excludes_minimum
                parameters[part] = Unknown(
                    part, value, typical_size, low, maximum, keys[key].unit, stock_part
                )
    if not parameters:
        raise InputError("--parameters names no key. Give some, as in --parameters payload.mass.")
    return list(parameters.values())


def _typical_size(start: float, stock_value: float, key: Key, vehicle: Vehicle) -> float:
    unladen = vehicle.mass - vehicle.payload.mass
    if stock_value:
        # The values of a small vehicle are all far below the stock ones.
        is_small = unladen < load_vehicle().mass / 2
        return min(abs(stock_value), abs(start) or math.inf) if is_small else abs(stock_value)
    minimum, maximum = key.bounds
    return {"kg": unladen / 8, "W": unladen / 2}.get(key.unit, (maximum - minimum) / 50)


def with_values(vehicle: Vehicle, values: Mapping[str, float]) -> Vehicle:
    """Returns the vehicle with these values of the unknowns."""
    return with_overrides(vehicle, _settings(vehicle, values))


def with_source(vehicle: Vehicle, values: Mapping[str, float], source: str) -> Vehicle:
    """Returns the vehicle with these values, each marked with `source`."""
    rounded = {name: float(f"{value:.7g}") for name, value in values.items()}
    settings = _settings(vehicle, rounded)
    marked = {key: {"value": value, "source": source} for key, value in settings.items()}
    return with_overrides(vehicle, marked)


def _settings(vehicle: Vehicle, values: Mapping[str, float]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value in values.items():
        key, axis = _split_axis(name)
        if axis is None:
            settings[key] = float(value)
        else:
            settings.setdefault(key, list(vehicle.parameters[key].value))[axis] = float(value)
    return settings


def _split_axis(name: str) -> tuple[str, int | None]:
    """Returns the vehicle key, and the index of the axis if the name ends in .x, .y or .z."""
    key, _, last = name.rpartition(".")
    return (key, _AXES.index(last)) if last in _AXES else (name, None)


def _why_not_fittable(name: str, vehicle: Vehicle) -> str:
    keys = vehicle_keys(vehicle)
    if name in keys:
        return f'"{name}" is a setting or a count. Only a value that varies smoothly can be fitted.'
    containing: Sequence[str] = [key for key in keys if f".{name}." in f".{key}."]
    nearest = containing[:12] or similar_names(name, keys)
    guess = " or ".join(f'"{key}"' for key in nearest)
    return f'unknown key "{name}". ' + (
        f"Did you mean {guess}?" if guess else "doc/vehicle-file.md lists the keys."
    )
