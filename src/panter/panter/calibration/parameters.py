"""The vehicle keys that a fit may change."""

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
    """A number to be found. `typical` is its size even where it starts from zero."""

    name: str
    start: float
    typical: float
    least: float
    most: float
    unit: str = ""
    usual: float = 0.0
    """The stock vehicle's."""


def parameters_of(text: str, vehicle: Vehicle, surfaces: Collection[str]) -> list[Unknown]:
    """From KEY,KEY,…. A point's key stands for its .x, .y and .z.

    A surface's parameter with no surface in its key is that of each of `surfaces`.
    """
    keys, stock = vehicle_keys(vehicle), load_vehicle().parameters
    parameters: dict[str, Unknown] = {}
    for given in filter(None, re.split(r"[\s,;]+", text.lower())):
        parameter = given.removeprefix("surfaces.").removeprefix("surface.")
        on_surfaces = [f"surfaces.{surface}.{parameter}" for surface in surfaces]
        for name in on_surfaces if parameter in _SURFACE_KEYS else [given]:
            key, axis = _split(name)
            if parameter in keys_of(Surface) and key not in keys:
                raise InputError(
                    f"--parameters: {name}: that surface is a soil. Fit its own values, such as "
                    "soil.kphi, soil.cohesion or soil.friction_angle."
                )
            kind = keys[key].kind if key in keys else None
            if kind not in (("vector",) if axis is not None else ("number", "vector")):
                raise InputError(f"--parameters: {_fault(name, vehicle)}")
            least, most = keys[key].bounds
            start, usual = (
                vehicle.parameters[key].value,
                stock.get(key, vehicle.parameters[key]).value,
            )
            parts = {key: (start, usual)}
            if kind == "vector":
                axes = range(3) if axis is None else [axis]
                parts = {f"{key}.{_AXES[i]}": (start[i], usual[i]) for i in axes}
            for part, (value, size) in parts.items():
                typical = _typical(value, size, keys[key], vehicle)
                low = least + 1e-6 * typical * keys[key].excludes_minimum
                parameters[part] = Unknown(part, value, typical, low, most, keys[key].unit, size)
    if not parameters:
        raise InputError("--parameters names no key. Give some, as in --parameters payload.mass.")
    return list(parameters.values())


def _typical(start: float, usual: float, key: Key, vehicle: Vehicle) -> float:
    unladen = vehicle.mass - vehicle.payload.mass
    if usual:
        # A small vehicle's values are all far under the stock ones.
        is_small = unladen < load_vehicle().mass / 2
        return min(abs(usual), abs(start) or math.inf) if is_small else abs(usual)
    least, most = key.bounds
    return {"kg": unladen / 8, "W": unladen / 2}.get(key.unit, (most - least) / 50)


def with_values(vehicle: Vehicle, values: Mapping[str, float]) -> Vehicle:
    return with_overrides(vehicle, _settings(vehicle, values))


def identified_vehicle(vehicle: Vehicle, values: Mapping[str, float]) -> Vehicle:
    """Returns the vehicle with these values, each marked as identified."""
    rounded = {name: float(f"{value:.7g}") for name, value in values.items()}
    settings = _settings(vehicle, rounded)
    marked = {key: {"value": value, "source": "identified"} for key, value in settings.items()}
    return with_overrides(vehicle, marked)


def _settings(vehicle: Vehicle, values: Mapping[str, float]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value in values.items():
        key, axis = _split(name)
        if axis is None:
            settings[key] = float(value)
        else:
            settings.setdefault(key, list(vehicle.parameters[key].value))[axis] = float(value)
    return settings


def _split(name: str) -> tuple[str, int | None]:
    key, _, last = name.rpartition(".")
    return (key, _AXES.index(last)) if last in _AXES else (name, None)


def _fault(name: str, vehicle: Vehicle) -> str:
    keys = vehicle_keys(vehicle)
    if name in keys:
        return f'"{name}" is a setting or a count. Only a value that varies smoothly can be fitted.'
    inside: Sequence[str] = [key for key in keys if f".{name}." in f".{key}."]
    nearest = inside[:12] or similar_names(name, keys)
    guess = " or ".join(f'"{key}"' for key in nearest)
    return f'unknown key "{name}". ' + (
        f"Did you mean {guess}?" if guess else "doc/vehicle-file.md lists the keys."
    )
