"""Load a vehicle: the packaged parameters, then a user's file, then overrides, each checked."""

import dataclasses
import functools
import os
import re
import warnings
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
from panter_description.vehicle_file.linked_keys import derive_twins
from panter_description.vehicle_file.rules import (
    OverloadError,
    check_auxiliary_load,
    check_consistency,
    warn_of_linkages,
    warn_of_map_edges,
)
from panter_description.vehicle_file.surface_keys import (
    add_surfaces,
    check_whole,
    surface_keys,
    surface_kinds,
    surfaces_of,
)

FORMAT_VERSION = 2
FILE_KEYS = tuple(name for name, key in keys_of(Vehicle).items() if key is FILE)

_DATA = Path(__file__).parents[1] / "data"
_MAP = "motors.efficiency_map"
_CAPACITY = "battery.capacity_kwh"
_SENSOR_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


def load_vehicle(
    path: str | os.PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None
) -> Vehicle:
    """Panter, changed by the keys in the file at `path` and then by `overrides`.

    `path` may also name a packaged file, such as "rescue". `overrides` maps dotted keys to values.
    """
    if not (isinstance(path, str | os.PathLike | None) and isinstance(overrides, Mapping | None)):
        raise InputError('Call it as load_vehicle("my.yaml", overrides={"payload.mass": 150}).')
    entries = _upgraded(read_entries(_locate(path))) if path is not None else []
    return _changed(None, [*entries, *entries_of(overrides or {})])


def with_overrides(vehicle: Vehicle, overrides: Mapping[str, Any]) -> Vehicle:
    """`vehicle` with some keys changed."""
    return _changed(vehicle, list(entries_of(overrides)))


def parse_setting(setting: str) -> tuple[str, str]:
    """Split KEY=VALUE. The value stays text, since only its key says how to read it."""
    key, equals, value = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f'"{setting}" is not KEY=VALUE. Write it like payload.mass=150.')
    return key.strip(), value.strip()


def vehicle_keys(vehicle: Vehicle) -> dict[str, Key]:
    """What each key of this vehicle accepts."""
    sensor_types = {name: sensor.type for name, sensor in vehicle.sensors.items()}
    return _keys(sensor_types, surface_kinds(vehicle.parameters))


def _locate(path: str | os.PathLike[str]) -> Path:
    given = user_path(path)
    packaged = {file.stem: file for file in _DATA.glob("*.yaml")}
    return packaged[str(path)] if str(path) in packaged and not given.is_file() else given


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
        raise InputError(f"{entry.place}: {message}")
    return FORMAT_VERSION


@functools.cache
def _packaged() -> Mapping[str, Parameter]:
    path = _DATA / "vehicle.yaml"
    entries = list(entries_of(parse_tree(path, path.read_text(encoding="utf-8"))))
    keys = _keys({kind: kind for kind in SENSOR_TYPES}, surface_kinds(each.key for each in entries))
    parameters = {
        entry.key: Parameter(key.convert(entry.raw), key.unit, entry.source or "")
        for entry in entries
        if (key := keys.get(entry.key))
    }
    derive_twins(parameters, keys, ())
    return parameters


def _keys(sensor_types: Mapping[str, str], surfaces: Mapping[str, bool]) -> dict[str, Key]:
    keys = keys_of(Vehicle) | surface_keys(surfaces)
    for sensor, kind in sensor_types.items():
        keys |= {f"sensors.{sensor}.{name}": k for name, k in keys_of(SENSOR_TYPES[kind]).items()}
    return keys


def _upgraded(entries: list[Entry]) -> list[Entry]:
    """Returns a file's entries as the present format means them.

    In version 1, a battery that was too heavy to carry weighed only as much as the stock one.
    """
    places = {entry.key: entry.place for entry in entries}
    masses = {"battery.mass_per_kwh", "chassis.mass_without_battery", "chassis.mass"}
    if _format_version(entries) > 1 or _CAPACITY not in places or masses & places.keys():
        return entries
    if not _is_overloaded(entries):
        return entries
    mass = _packaged()["chassis.mass"].value
    warn(
        f"{places[_CAPACITY]}: the vehicle cannot carry this battery. As format_version is 1, "
        f"chassis.mass stays {mass:g} kg, which no real vehicle could. Give battery.mass_per_kwh "
        "or chassis.mass."
    )
    return [*entries, Entry("chassis.mass", mass, places[_CAPACITY], Path())]


def _is_overloaded(entries: list[Entry]) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            _changed(None, entries)
        except InputError as error:
            return isinstance(error, OverloadError)
    return False


def _changed(base: Vehicle | None, entries: list[Entry]) -> Vehicle:
    _format_version(entries)
    entries = [entry for entry in entries if entry.key != "format_version"]
    parameters = dict(base.parameters if base else _packaged())
    tyre, efficiency_map = (base.tyre_file, base.efficiency_map) if base else (None, None)
    sensor_types = _add_sensors(parameters, entries)
    surfaces, entries = add_surfaces(parameters, entries)
    keys = _keys(sensor_types, surfaces)
    places = {}
    for entry in entries:
        if entry.key in keys:
            parameters[entry.key], places[entry.key] = (
                _parameter(entry, keys[entry.key]),
                entry.place,
            )
        else:
            _refuse_unless_empty_section(entry, keys)
    check_whole(surfaces, parameters, places)
    if "tyres.file" in places:
        tyre = _take_tyre_file(parameters, places["tyres.file"])
    if place := places.get(_MAP):
        efficiency_map = _read_map(parameters[_MAP].value, place)
    derive_twins(parameters, keys, entries)
    sensors = {
        name: build(SENSOR_TYPES[kind], parameters, f"sensors.{name}.")
        for name, kind in sensor_types.items()
    }
    vehicle: Vehicle = build(
        Vehicle,
        parameters,
        surfaces=FrozenDict({}),
        sensors=FrozenDict(sensors),
        tyre_file=tyre,
        efficiency_map=efficiency_map,
        parameters=FrozenDict(parameters),
    )
    check_consistency(vehicle, places)
    check_auxiliary_load(vehicle, places)
    warn_of_map_edges(vehicle, places)
    warn_of_linkages(vehicle, places)
    return dataclasses.replace(vehicle, surfaces=FrozenDict(surfaces_of(vehicle, surfaces, places)))


def _parameter(entry: Entry, key: Key) -> Parameter:
    with prefix_errors(f"{entry.place}: {entry.key}"):
        value = key.convert(entry.raw)
        key.check(value)
        source = (entry.source or "given").lower()
        if source not in SOURCES:
            raise ValueError(unknown_choice("source", source, SOURCES))
    if key is FILE and value is not None:
        named = user_path(value.replace("\\", "/"))
        value = str((entry.folder / named).absolute())
    return Parameter(value, key.unit, source if key.is_numeric else "")


def _add_sensors(parameters: dict[str, Parameter], entries: list[Entry]) -> dict[str, str]:
    """Give each newly declared sensor its type's parameters. Returns every sensor's type."""
    pattern = re.compile(r"sensors\.([^.]+)\.type")
    types = {
        m[1]: parameter.value
        for key, parameter in parameters.items()
        if (m := pattern.fullmatch(key))
    }
    for entry in entries:
        if not (match := pattern.fullmatch(entry.key)):
            continue
        name, kind = match[1], _parameter(entry, keys_of(Sensor)["type"]).value
        if types.get(name) == kind:
            continue
        if name in types or not _SENSOR_NAME.fullmatch(name):
            raise InputError(
                f'{entry.place}: "{name}" cannot name this sensor. Choose a name that no other '
                "sensor has, in lower-case letters, digits and underscores, such as rear_camera."
            )
        types[name] = kind
        for field in keys_of(SENSOR_TYPES[kind]):
            parameters[f"sensors.{name}.{field}"] = _packaged()[f"sensors.{kind}.{field}"]
        parameters[f"sensors.{name}.enabled"] = Parameter(True, "", "")
    return types


def _refuse_unless_empty_section(entry: Entry, keys: Mapping[str, Key]) -> None:
    def under(section: str) -> str:
        inside = [key[len(section) :] for key in keys if key.startswith(section)]
        return ", ".join(dict.fromkeys(key.partition(".")[0] for key in inside))

    if children := under(f"{entry.key}."):
        if entry.raw is None:
            return
        raise InputError(
            f'{entry.place}: "{entry.key}" is a section, and takes no value. Under it, write any '
            f'of these as "key: value": {children}.'
        )
    section = entry.key
    while section and not under(f"{section}."):
        section = section.rpartition(".")[0]
    message = f'{entry.place}: unknown key "{entry.key}".'
    message += did_you_mean(entry.key, [*keys, "format_version"])
    message += f" {section or 'The file'} takes: {under(f'{section}.' if section else '')}."
    raise InputError(message + (' A new sensor needs its "type".' if section == "sensors" else ""))


def _read_map(path: str | None, place: str) -> EfficiencyMap | None:
    if path is None:
        return None
    from panter_description.components.efficiency_file import read_efficiency_map  # Slow to import.

    with prefix_errors(f"{place}: {_MAP}", InputError):
        return read_efficiency_map(Path(path))


def _take_tyre_file(parameters: dict[str, Parameter], place: str) -> TyreFile | None:
    """Read the tyre file. Its vertical values replace those that are only the packaged guess."""
    path = parameters["tyres.file"].value
    if path is None:
        return None
    with prefix_errors(f"{place}: tyres.file", InputError):
        tyre = read_tir(path)
    for name in ("vertical_stiffness", "vertical_damping"):
        key, value = f"tyres.{name}", tyre.coefficients.get(name.upper())
        if value and parameters[key] == _packaged()[key]:
            parameters[key] = _parameter(Entry(key, value, path, Path()), keys_of(Vehicle)[key])
    radius, wheel = tyre.coefficients.get("UNLOADED_RADIUS"), parameters["wheels.radius"].value
    if radius and abs(radius - wheel) > 0.01 * wheel:
        warn(
            f"{path}: the tyre's radius is {radius:g} m, but the wheel's {wheel:g} m is used. "
            f"To fit this tyre whole, set wheels.radius to {radius:g}."
        )
    return tyre
