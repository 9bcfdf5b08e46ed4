"""The surfaces of a vehicle file: hard ground or soil, under the usual names or the user's own."""

import dataclasses
from collections.abc import Iterable, Mapping

from panter_common.errors import InputError, prefix_errors, warn
from panter_common.names import check_surface_name
from panter_common.suggestions import similar_names
from panter_description.mechanics.soil import soil_surface
from panter_description.schema import Key, Parameter, build, keys_of
from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.entries import Entry

_HARD = keys_of(Surface)
_SOIL = {f"soil.{name}": key for name, key in keys_of(Soil).items()}
_MOST_SURFACES = 100


def surface_kinds(keys: Iterable[str]) -> dict[str, bool]:
    """Each surface that these keys name, and whether it is a soil."""
    kinds: dict[str, bool] = {}
    for key in keys:
        if key.startswith("surfaces."):
            name, _, rest = key.removeprefix("surfaces.").partition(".")
            if rest:
                kinds[name] = kinds.get(name, False) or rest.partition(".")[0] == "soil"
    return kinds


def surface_keys(kinds: Mapping[str, bool]) -> dict[str, Key]:
    return {
        f"surfaces.{name}.{field}": key
        for name, is_soil in kinds.items()
        for field, key in (_SOIL if is_soil else _HARD).items()
    }


def add_surfaces(
    parameters: dict[str, Parameter], entries: list[Entry]
) -> tuple[dict[str, bool], list[Entry]]:
    """Every surface's kind, and the entries that count. A soil ignores hard ground's keys."""
    known = surface_kinds(parameters)
    kinds = known | {
        name: is_soil or known.get(name, False)
        for name, is_soil in surface_kinds(entry.key for entry in entries).items()
    }
    if len(kinds) > _MOST_SURFACES:
        raise InputError(f"{entries[-1].place}: a vehicle has room for {_MOST_SURFACES} surfaces.")
    unused = surface_keys({name: False for name, is_soil in kinds.items() if is_soil})
    for key in unused:
        parameters.pop(key, None)
    for entry in entries:
        if entry.key in unused:
            section = entry.key.rpartition(".")[0]
            warn(
                f"{entry.place}: {entry.key} is not used. On a soil it follows from {section}.soil."
            )
    return kinds, [entry for entry in entries if entry.key not in unused]


def check_whole(
    kinds: Mapping[str, bool], parameters: Mapping[str, Parameter], places: Mapping[str, str]
) -> None:
    """A new surface has no stock values to fall back on."""
    for name, is_soil in kinds.items():
        keys = surface_keys({name: is_soil})
        given = [key for key in keys if key in places]
        if not given:
            continue
        place = places[given[0]]
        with prefix_errors(place):
            check_surface_name(name)
        if missing := [key.split(".", 2)[2] for key in keys if key not in parameters]:
            like = similar_names(name, [other for other in kinds if other != name])
            guess = f' Did you mean "{given[0].replace(name, like[0], 1)}"?' if like else ""
            raise InputError(
                f"{place}: surfaces.{name} is a new {'soil' if is_soil else 'surface'}, so it "
                f"needs {', '.join(missing)} too.{guess}"
            )


def surfaces_of(
    vehicle: Vehicle, kinds: Mapping[str, bool], places: Mapping[str, str]
) -> dict[str, Surface]:
    return {
        name: (_soil if is_soil else _hard)(vehicle, f"surfaces.{name}.", places)
        for name, is_soil in kinds.items()
    }


def _soil(vehicle: Vehicle, prefix: str, places: Mapping[str, str]) -> Surface:
    soil: Soil = build(Soil, vehicle.parameters, f"{prefix}soil.")
    place = next((at for key, at in places.items() if key.startswith(prefix)), "wheels")
    narrowest = min(vehicle.wheels.front.width, vehicle.wheels.rear.width)
    if soil.kc + narrowest * soil.kphi < 1:
        raise InputError(
            f"{place}: {prefix}soil bears nothing under a tyre {narrowest:g} m wide. "
            "kc / width + kphi must be above zero."
        )
    if not (soil.cohesion or soil.friction_angle):
        raise InputError(f"{place}: {prefix}soil has no strength. Give cohesion or friction_angle.")
    return soil_surface(vehicle, soil)


def _hard(vehicle: Vehicle, prefix: str, places: Mapping[str, str]) -> Surface:
    """Its sliding friction is at most its peak, so that the peak can be lowered on its own."""
    surface: Surface = build(Surface, vehicle.parameters, prefix, soil=None)
    if surface.sliding_friction <= surface.peak_friction:
        return surface
    if place := places.get(f"{prefix}sliding_friction"):
        warn(
            f"{place}: {prefix}sliding_friction is above peak_friction, so the peak is used for "
            "both. Raise peak_friction too."
        )
    return dataclasses.replace(surface, sliding_friction=surface.peak_friction)
