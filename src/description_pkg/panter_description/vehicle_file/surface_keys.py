"""Reads the surfaces of a vehicle file, which are hard grounds or soils.

A user's file can add a surface under a new name. The stock ones are in `data/vehicle.yaml`.
"""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from panter_common.errors import InputError, prefix_errors, warn
from panter_common.names import check_surface_name
from panter_common.suggestions import similar_names
from panter_description.components.inflation import resistance_ratio
from panter_description.mechanics.soil import soil_surface
from panter_description.schema import Key, Parameter, build, keys_of
from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.entries import Entry
from panter_description.vehicle_file.soil_keys import derive_soil

_HARD_KEYS = keys_of(Surface)
_SOIL_KEYS = {f"soil.{name}": key for name, key in keys_of(Soil).items()}
_MAX_SURFACES = 100


def surface_kinds(keys: Iterable[str]) -> dict[str, bool]:
    """Returns the name of each surface in these keys, and whether it is a soil."""
    kinds: dict[str, bool] = {}
    for key in keys:
        if key.startswith("surfaces."):
            name, _, rest = key.removeprefix("surfaces.").partition(".")
            if rest:
                kinds[name] = kinds.get(name, False) or rest.partition(".")[0] == "soil"
    return kinds


def surface_keys(kinds: Mapping[str, bool]) -> dict[str, Key]:
    """Returns the keys of these surfaces. `kinds` says whether each is a soil."""
    return {
        f"surfaces.{name}.{field}": key
        for name, is_soil in kinds.items()
        for field, key in (_SOIL_KEYS if is_soil else _HARD_KEYS).items()
    }


def add_surfaces(
    parameters: dict[str, Parameter], entries: list[Entry]
) -> tuple[dict[str, bool], list[Entry]]:
    """Returns whether each surface is a soil, and the entries to use.

    A soil does not use the keys of a hard ground, so those are removed with a warning.
    """
    known = surface_kinds(parameters)
    kinds = known | {
        name: is_soil or known.get(name, False)
        for name, is_soil in surface_kinds(entry.key for entry in entries).items()
    }
    if len(kinds) > _MAX_SURFACES:
        raise InputError(f"{entries[-1].location}: a vehicle has at most {_MAX_SURFACES} surfaces.")
    unused = surface_keys({name: False for name, is_soil in kinds.items() if is_soil})
    for key in unused:
        parameters.pop(key, None)
    for entry in entries:
        if entry.key in unused:
            section = entry.key.rpartition(".")[0]
            warn(
                f"{entry.location}: {entry.key} is not used. On a soil it follows from "
                f"{section}.soil."
            )
    return kinds, [entry for entry in entries if entry.key not in unused]


def complete_surfaces(
    kinds: Mapping[str, bool], parameters: dict[str, Parameter], entries: Sequence[Entry]
) -> None:
    """Derives the soils' values, and refuses a new surface that lacks a key."""
    for name, is_soil in kinds.items():
        given = next((e for e in entries if e.key.startswith(f"surfaces.{name}.")), None)
        if given:
            with prefix_errors(given.location):
                check_surface_name(name)
        try:
            if is_soil:
                derive_soil(parameters, name, entries)
            elif missing := [
                key for key in _HARD_KEYS if f"surfaces.{name}.{key}" not in parameters
            ]:
                raise InputError(
                    f"surfaces.{name} is a new surface, so it needs {', '.join(missing)} too."
                )
        except InputError as error:
            if given is None:
                raise
            similar = similar_names(name, [other for other in kinds if other != name])
            guess = f' Did you mean "{given.key.replace(name, similar[0], 1)}"?' if similar else ""
            raise InputError(f"{given.location}: {error}{guess}") from None


def surfaces_of(
    vehicle: Vehicle, kinds: Mapping[str, bool], locations: Mapping[str, str]
) -> dict[str, Surface]:
    """Returns each surface by its name, after checking its values."""
    return {
        name: (_soil_surface if is_soil else _hard_surface)(vehicle, f"surfaces.{name}.", locations)
        for name, is_soil in kinds.items()
    }


def _soil_surface(vehicle: Vehicle, prefix: str, locations: Mapping[str, str]) -> Surface:
    kind = vehicle.parameters.get(f"{prefix}soil.kind")
    soil: Soil = build(Soil, vehicle.parameters, f"{prefix}soil.", kind=kind and kind.value)
    location = next(
        (location for key, location in locations.items() if key.startswith(prefix)), "wheels"
    )
    narrowest = min(vehicle.wheels.front.width, vehicle.wheels.rear.width)
    if soil.kc + narrowest * soil.kphi < 1:
        raise InputError(
            f"{location}: {prefix}soil bears nothing under a tyre {narrowest:g} m wide. "
            "kc / width + kphi must be above zero."
        )
    if not (soil.cohesion or soil.friction_angle):
        raise InputError(
            f"{location}: {prefix}soil has no strength. Give cohesion or friction_angle."
        )
    return soil_surface(vehicle, soil)


def _hard_surface(vehicle: Vehicle, prefix: str, locations: Mapping[str, str]) -> Surface:
    """Returns the surface for the tyres' pressure. Its sliding friction is at most its peak."""
    surface: Surface = build(Surface, vehicle.parameters, prefix, soil=None)
    # The pressure changes only the part of the resistance that comes from the tyre's flexing.
    tyres = vehicle.tyres
    flexing = min(surface.rolling_resistance, tyres.rolling_resistance)
    change = flexing * (resistance_ratio(tyres.pressure, tyres.nominal_pressure) - 1)
    surface = dataclasses.replace(surface, rolling_resistance=surface.rolling_resistance + change)
    if surface.sliding_friction <= surface.peak_friction:
        return surface
    if location := locations.get(f"{prefix}sliding_friction"):
        warn(
            f"{location}: {prefix}sliding_friction is above peak_friction, so the peak is used for "
            "both. Raise peak_friction too."
        )
    return dataclasses.replace(surface, sliding_friction=surface.peak_friction)
