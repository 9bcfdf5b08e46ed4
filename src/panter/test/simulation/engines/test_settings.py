"""Tests the boundary between Python and C++: the settings and the state that cross it."""

import ast
import dataclasses
import importlib
import inspect
import typing
from fnmatch import fnmatchcase

import panter_dynamics
import pytest

from panter import InputError, State, load_vehicle
from panter.simulation.engines.fast import fast_engine_settings, fast_model
from panter.simulation.engines.setup import Setup
from panter_common.settings_text import settings_as_text
from panter_description.vehicle_file.reader import vehicle_keys
from panter_worlds.world import load_world

pytestmark = pytest.mark.filterwarnings("ignore::panter.PanterWarning")

FLAT = load_world("flat")
# These keys do not reach C++. The module that is named reads an attribute with the key's last name.
READ_IN_PYTHON = {
    "can.needs_login": "panter_control.can.drive",
    "can.*": "panter_control.can.drives",
    "chassis.fording_depth": "panter_planning.mobility.layer_map",
    "chassis.seat": "panter.experiments.ride",
    "chassis.stretcher": "panter.experiments.ride",
    "surfaces.soft_snow.soil.cone_index": "panter.manoeuvres.pressure_curves",
    "steering.sensor_offset": "panter.cycles.drive",
    "suspension.*.upper_span": "panter_description.bodywork.linkage",
}
# The sensors' own tests cover their keys. The two files are tested with files.
NOT_TRIED = ("sensors.*", "tyres.file", "motors.efficiency_map")
# Some keys act only together with one of these.
BASES = (
    {},
    {"motors.rating": "peak"},
    {"payload.mass": 100},
    {"tyres.model": "contact"},
    {"motors.layout": "rear"},
)


def settings_of(vehicle, world=FLAT):
    return fast_engine_settings(Setup(vehicle, world, "dry_dirt", 0.001))


def as_read_by_cpp(overrides):
    return panter_dynamics.settings_as_read(settings_of(load_vehicle(overrides=overrides)))


def other_values(value, choices):
    if choices:
        return [choice for choice in choices if choice != value]
    if isinstance(value, tuple):
        return [[item + 0.001 for item in value]]
    return [0.99 * value or 0.01, 1.01 * value]


def reaches_cpp(key, values, originals):
    for base, original in zip(BASES, originals, strict=True):
        for value in values:
            try:
                if as_read_by_cpp(base | {key: value}) != original:
                    return True
            except InputError:
                continue
    return False


def attributes_read_in(module):
    tree = ast.parse(inspect.getsource(importlib.import_module(module)))
    return {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}


def test_every_vehicle_key_is_read_by_something():
    stock, originals, unread = load_vehicle(), [as_read_by_cpp(base) for base in BASES], []
    keys = vehicle_keys(stock)
    for key, parameter in stock.parameters.items():
        if any(fnmatchcase(key, pattern) for pattern in NOT_TRIED):
            continue
        readers = [name for pattern, name in READ_IN_PYTHON.items() if fnmatchcase(key, pattern)]
        if readers:
            is_read = key.rpartition(".")[2] in attributes_read_in(readers[0])
        else:
            is_read = reaches_cpp(key, other_values(parameter.value, keys[key].choices), originals)
        if not is_read:
            unread.append(key)
    assert unread == []


def test_cpp_reads_every_value_that_python_derives_for_it():
    def check(given, read):
        if isinstance(given, dict):
            assert given.keys() == read.keys()
            for name in given:
                check(given[name], read[name])
        elif isinstance(given, list):
            for given_item, read_item in zip(given, read, strict=True):
                check(given_item, read_item)

    settings = settings_of(load_vehicle(), load_world("rough"))
    check(settings, panter_dynamics.settings_as_read(settings))


def test_a_missing_or_mistyped_setting_is_named():
    settings = settings_of(load_vehicle())
    settings["vehicle"]["suspension"]["kingpins"][2] = (0, 0)
    with pytest.raises(TypeError, match="kingpin"):
        panter_dynamics.settings_as_read(settings)
    del settings["vehicle"]["suspension"]["preloads"]
    with pytest.raises(KeyError, match="preload"):
        panter_dynamics.settings_as_read(settings)


def test_the_state_has_the_same_fields_in_python_and_in_cpp():
    hints = typing.get_type_hints(State)
    lengths = {
        field.name: len(typing.get_args(hints[field.name]))
        for field in dataclasses.fields(State)
        if not field.name.startswith("_")
    }
    layout = panter_dynamics.STATE
    assert lengths == {name: sum(layout[name].shape) for name in layout.names}


def test_a_script_with_another_layout_is_refused():
    model = fast_model(Setup(load_vehicle(), FLAT, "dry_dirt", 0.005))
    stepper = panter_dynamics.Stepper(model, [0] * 6)
    with pytest.raises(TypeError, match="dtype"):
        stepper.play(stepper.read_record(), 1, False)


def test_settings_as_text_have_a_path_for_each_value():
    settings = {"strut": {"travel": 0.1}, "points": [(1, 2), (3, 4)], "mode": "skid", "soil": None}
    assert settings_as_text(settings | {"driven": True}, "x") == {
        "x.strut.travel": "0.1",
        "x.points.0": "1.0 2.0",
        "x.points.1": "3.0 4.0",
        "x.mode": "skid",
        "x.driven": "1.0",
    }
