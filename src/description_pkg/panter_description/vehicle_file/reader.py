"""Loads a vehicle: the stock values, then a user's file, then overrides, and checks each key."""

import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, newer_format, prefix_errors, unknown_choice, warn
from panter_common.files.text import user_path
from panter_common.frozen import FrozenDict
from panter_common.suggestions import did_you_mean
from panter_description.components.efficiency_map import EfficiencyMap
from panter_description.components.sensors import SENSOR_TYPES, Sensor
from panter_description.components.tir import TyreFile, read_tir
from panter_description.schema import FILE, SOURCES, Key, Parameter, build, keys_of
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.entries import Entry, entries_of, parse_tree, read_entries
from panter_description.vehicle_file.linked_keys import derive_linked_keys
from panter_description.vehicle_file.pressure_keys import (
    derive_pressure_keys,
    warn_if_pressure_is_ignored,
)
from panter_description.vehicle_file.rules import (
    check_auxiliary_load,
    check_consistency,
    check_efficiency_map,
    check_linkages,
)
from panter_description.vehicle_file.surface_keys import (
    add_surfaces,
    complete_surfaces,
    surface_keys,
    surface_kinds,
    surfaces_of,
)
from panter_description.vehicle_file.upgrade import upgrade_from_version_1

FORMAT_VERSION = 2
FILE_KEYS = tuple(name for name, key in keys_of(Vehicle).items() if key is FILE)

_DATA = Path(__file__).parents[1] / "data"
_EFFICIENCY_MAP = "motors.efficiency_map"
_SENSOR_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


def load_vehicle(
    path: str | os.PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None
) -> Vehicle:
    """Returns Panter, changed by the keys in the file at `path` and then by `overrides`.

    `path` may also name a packaged file, such as "rescue". `overrides` maps dotted keys to values.
    """
    if not (isinstance(path, str | os.PathLike | None) and isinstance(overrides, Mapping | None)):
        raise InputError('Call it as load_vehicle("my.yaml", overrides={"payload.mass": 150}).')
    entries = read_entries(_locate(path)) if path is not None else []
    if _format_version(entries) == 1:
        load = functools.partial(with_entries, None)
        entries = upgrade_from_version_1(entries, _stock_parameters(), load)
    return with_entries(None, [*entries, *entries_of(overrides or {})])


def with_overrides(vehicle: Vehicle, overrides: Mapping[str, Any]) -> Vehicle:
    """Returns a copy of `vehicle` with some keys changed."""
    return with_entries(vehicle, list(entries_of(overrides)))


def parse_setting(setting: str) -> tuple[str, str]:
    """Splits KEY=VALUE. The value stays text, because only its key says how to read it."""
    key, equals, value = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f'"{setting}" is not KEY=VALUE. Write it like payload.mass=150.')
    return key.strip(), value.strip()


def vehicle_keys(vehicle: Vehicle) -> dict[str, Key]:
    """Returns what each key of this vehicle accepts, by its dotted name."""
    sensor_types = {name: sensor.type for name, sensor in vehicle.sensors.items()}
    return _all_keys(sensor_types, surface_kinds(vehicle.parameters))


def _locate(path: str | os.PathLike[str]) -> Path:
    """Returns the path of a user's file, or of a packaged one such as "rescue"."""
    file_path = user_path(path)
    packaged = {file.stem: file for file in _DATA.glob("*.yaml")}
    return packaged[str(path)] if str(path) in packaged and not file_path.is_file() else file_path


def _format_version(entries: Iterable[Entry]) -> int:
    """Returns the version that the entries state. If they state none, it is the present one."""
    for entry in entries:
        if entry.key != "format_version":
            continue
        text = str(entry.raw).removesuffix(".0")
        if text in map(str, range(1, FORMAT_VERSION + 1)):
            return int(text)
        is_newer = re.fullmatch(r"[1-9][\d.]*", text)
        other = f'format_version is "{entry.raw}". Write {FORMAT_VERSION}, or leave it out.'
        message = newer_format(entry.raw, FORMAT_VERSION) if is_newer else other
        raise InputError(f"{entry.location}: {message}")
    return FORMAT_VERSION


@functools.cache
def _stock_parameters() -> Mapping[str, Parameter]:
    path = _DATA / "vehicle.yaml"
    entries = list(entries_of(parse_tree(path, path.read_text(encoding="utf-8"))))
    surfaces = surface_kinds(entry.key for entry in entries)
    keys = _all_keys({kind: kind for kind in SENSOR_TYPES}, surfaces)
    parameters = {
        entry.key: Parameter(key.convert(entry.raw), key.unit, entry.source or "")
        for entry in entries
        if (key := keys.get(entry.key))
    }
    complete_surfaces(surfaces, parameters, ())
    derive_pressure_keys(parameters, dict(parameters), None)
    derive_linked_keys(parameters, keys, ())
    return parameters


def _all_keys(sensor_types: Mapping[str, str], surfaces: Mapping[str, bool]) -> dict[str, Key]:
    """Returns the keys of a vehicle that has these sensors and these surfaces."""
    keys = keys_of(Vehicle) | surface_keys(surfaces)
    for sensor, kind in sensor_types.items():
        keys |= {f"sensors.{sensor}.{name}": k for name, k in keys_of(SENSOR_TYPES[kind]).items()}
    return keys


def with_entries(base: Vehicle | None, entries: list[Entry]) -> Vehicle:
    """Returns `base`, or else the stock vehicle, with these entries applied and checked."""
    _format_version(entries)
    entries = [entry for entry in entries if entry.key != "format_version"]
    parameters = dict(base.parameters if base else _stock_parameters())
    tyre, efficiency_map = (base.tyre_file, base.efficiency_map) if base else (None, None)
    sensor_types = _add_sensors(parameters, entries)
    surfaces, entries = add_surfaces(parameters, entries)
    keys = _all_keys(sensor_types, surfaces)
    locations = {}
    for entry in entries:
        if entry.key in keys:
            parameters[entry.key] = _to_parameter(entry, keys[entry.key])
            locations[entry.key] = entry.location
        else:
            _refuse_unless_empty_section(entry, keys)
    complete_surfaces(surfaces, parameters, entries)
    if "tyres.file" in locations:
        tyre = _load_tyre_file(parameters, locations["tyres.file"])
    if location := locations.get(_EFFICIENCY_MAP):
        efficiency_map = _load_efficiency_map(parameters[_EFFICIENCY_MAP].value, location)
    derive_pressure_keys(parameters, _stock_parameters(), tyre)
    warn_if_pressure_is_ignored(parameters, locations, tyre)
    derive_linked_keys(parameters, keys, entries)
    sensors = {
        name: build(SENSOR_TYPES[kind], parameters, f"sensors.{name}.")
        for name, kind in sensor_types.items()
    }
    # A soil's friction depends on the vehicle's loads, so the surfaces are added last.
    vehicle: Vehicle = build(
        Vehicle,
        parameters,
        surfaces=FrozenDict({}),
        sensors=FrozenDict(sensors),
        tyre_file=tyre,
        efficiency_map=efficiency_map,
        parameters=FrozenDict(parameters),
    )
    check_consistency(vehicle, locations)
    check_auxiliary_load(vehicle, locations)
    check_efficiency_map(vehicle, locations)
    check_linkages(vehicle, locations)
    return dataclasses.replace(
        vehicle, surfaces=FrozenDict(surfaces_of(vehicle, surfaces, locations))
    )


def _to_parameter(entry: Entry, key: Key) -> Parameter:
    """Returns an entry's checked value. A file's path is made absolute."""
    with prefix_errors(f"{entry.location}: {entry.key}"):
        value = key.convert(entry.raw)
        key.check(value)
        source = (entry.source or "given").lower()
        if source not in SOURCES:
            raise ValueError(unknown_choice("source", source, SOURCES))
    if key is FILE and value is not None:
        named = user_path(value.replace("\\", "/"))
        value = str((entry.folder / named).absolute())
    return Parameter(value, key.unit, source if key.is_numeric or entry.source else "")


def _add_sensors(parameters: dict[str, Parameter], entries: list[Entry]) -> dict[str, str]:
    """Gives each new sensor the stock values of its type, and returns every sensor's type."""
    pattern = re.compile(r"sensors\.([^.]+)\.type")
    types = {
        m[1]: parameter.value
        for key, parameter in parameters.items()
        if (m := pattern.fullmatch(key))
    }
    for entry in entries:
        if not (match := pattern.fullmatch(entry.key)):
            continue
        name, kind = match[1], _to_parameter(entry, keys_of(Sensor)["type"]).value
        if types.get(name) == kind:
            continue
        if name in types or not _SENSOR_NAME.fullmatch(name):
            raise InputError(
                f'{entry.location}: "{name}" cannot name this sensor. Choose a name that no other '
                "sensor has, in lower-case letters, digits and underscores, such as rear_camera."
            )
        types[name] = kind
        for field in keys_of(SENSOR_TYPES[kind]):
            parameters[f"sensors.{name}.{field}"] = _stock_parameters()[f"sensors.{kind}.{field}"]
        parameters[f"sensors.{name}.enabled"] = Parameter(True, "", "")
    return types


def _refuse_unless_empty_section(entry: Entry, keys: Mapping[str, Key]) -> None:
    """Raises InputError for an entry that is not a key, unless it is a section with no value."""

    def names_under(section: str) -> str:
        inside = [key[len(section) :] for key in keys if key.startswith(section)]
        return ", ".join(dict.fromkeys(key.partition(".")[0] for key in inside))

    if children := names_under(f"{entry.key}."):
        if entry.raw is None:
            return
        raise InputError(
            f'{entry.location}: "{entry.key}" is a section, and takes no value. Under it, write '
            f'any of these as "key: value": {children}.'
        )
    section = entry.key
    while section and not names_under(f"{section}."):
        section = section.rpartition(".")[0]
    message = f'{entry.location}: unknown key "{entry.key}".'
    message += did_you_mean(entry.key, [*keys, "format_version"])
    allowed = names_under(f"{section}." if section else "")
    message += f" {section or 'The file'} takes: {allowed}."
    raise InputError(message + (' A new sensor needs its "type".' if section == "sensors" else ""))


def _load_efficiency_map(path: str | None, location: str) -> EfficiencyMap | None:
    if path is None:
        return None
    # It needs SciPy, which is slow to import.
    from panter_description.components.efficiency_file import read_efficiency_map

    with prefix_errors(f"{location}: {_EFFICIENCY_MAP}", InputError):
        return read_efficiency_map(Path(path))


def _load_tyre_file(parameters: dict[str, Parameter], location: str) -> TyreFile | None:
    """Reads the tyre file. Its vertical damping replaces only the stock value."""
    path = parameters["tyres.file"].value
    if path is None:
        return None
    with prefix_errors(f"{location}: tyres.file", InputError):
        tyre = read_tir(path)
    key, damping = "tyres.vertical_damping", tyre.coefficients.get("VERTICAL_DAMPING")
    if damping and parameters[key] == _stock_parameters()[key]:
        parameters[key] = _to_parameter(Entry(key, damping, path, Path()), keys_of(Vehicle)[key])
    radius, wheel = tyre.coefficients.get("UNLOADED_RADIUS"), parameters["wheels.radius"].value
    if radius and abs(radius - wheel) > 0.01 * wheel:
        warn(
            f"{path}: the tyre's radius is {radius:g} m, but the wheel's {wheel:g} m is used. "
            f"To use the tyre's, set wheels.radius to {radius:g}."
        )
    return tyre
