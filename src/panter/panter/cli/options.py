"""Defines the options that several commands have, and reads their values."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import rich_click as click
from click import get_current_context
from click.core import ParameterSource

from panter.manoeuvres.conditions import Conditions
from panter.simulation.engines.choice import ENGINES, choose_engine, gazebo_only_feature
from panter.simulation.key_usage import Feature
from panter_common.errors import InputError
from panter_common.names import DEFAULT_SURFACE, SURFACES
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle, parse_setting
from panter_worlds.world import World, load_world

Arguments = Mapping[str, Any]
"""The values of a command's options, by name, as Click has parsed them."""
Decorator = Callable[[Any], Any]


def option(names: str, metavar: str | None, text: str, **details: Any) -> Decorator:
    """Returns the decorator of one Click option. With no `metavar`, the option is a flag."""
    details = {"show_default": True, **details} if metavar else {"is_flag": True, **details}
    return click.option(*names.split(), metavar=metavar, help=text, **details)


def bundle(*options: Decorator) -> Decorator:
    """Returns one decorator that adds all of these options to a command, in this order."""

    def add_options(command: Any) -> Any:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return add_options


_vehicle_option = functools.partial(option, panel="Vehicle and ground")
_output_option = functools.partial(option, panel="Running and output")

changes = _vehicle_option(
    "--set", "KEY=VALUE", "Change a key: payload.mass=150. May be repeated.", multiple=True
)
vehicle = bundle(
    _vehicle_option("--vehicle", "FILE", "A file with the keys that differ from the stock Panter."),
    changes,
)
surface = _vehicle_option(
    "--surface",
    "NAME",
    f"{', '.join(SURFACES)}. By default a world folder's own, or else {DEFAULT_SURFACE}.",
    default=DEFAULT_SURFACE,
    show_default=False,
)
seed = _vehicle_option(
    "--seed", "N", "Seeds generated ground and noise.", type=click.IntRange(0), default=0
)
record = _output_option("--record", "FILE", "Record at 100 Hz, as .csv or .mcap.", type=Path)
jobs = _output_option(
    "--jobs", "N", "The most cores to use. By default, all.", type=click.IntRange(1)
)
engine = _output_option(
    "--engine",
    "|".join(ENGINES),
    "By default the fast engine, unless the run needs Gazebo.",
    type=click.Choice(ENGINES, case_sensitive=False),
)
report = bundle(
    _output_option("--out", "DIR", "Where the results go. By default, under results/.", type=Path),
    _output_option("--json", None, "Print one JSON object, not a table."),
)


def world(default: str) -> Decorator:
    """Returns the --world and --seed options."""
    text = "A world's name, such as flat, slope:30 or rough, or a terrain or SDF file."
    return bundle(_vehicle_option("--world", "WORLD", text, default=default), seed)


def was_typed(name: str) -> bool:
    """Returns whether the user typed this option. A typed value may equal the default."""
    return get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def chosen_changes(arguments: Arguments) -> dict[str, str]:
    """Returns the value of each key that --set gives."""
    changes: dict[str, str] = {}
    for key, value in map(parse_setting, arguments["set"]):
        if changes.setdefault(key, value) != value:
            raise InputError(
                f"--set {key} is given twice, so its first value would do nothing. Give one, or "
                "compare them with `panter sweep`."
            )
    return changes


def chosen_vehicle(arguments: Arguments) -> Vehicle:
    """Returns the vehicle that --vehicle and --set describe."""
    return load_vehicle(arguments["vehicle"], chosen_changes(arguments))


def chosen_surface(arguments: Arguments, world: World) -> str:
    """Returns the surface that the user typed, or else the world's default."""
    return str(arguments["surface"]) if was_typed("surface") else world.default_surface


def chosen_engine(arguments: Arguments, vehicle: Vehicle, world: World) -> str:
    """Returns the engine that the user typed, or else the default for this vehicle and world."""
    return choose_engine(arguments["engine"], gazebo_only_feature(vehicle, world))


def recording_features(arguments: Arguments) -> Feature:
    """Returns the feature that --record adds to a run, if it was typed."""
    return Feature.RECORDING if arguments.get("record") else Feature.NONE


def level_conditions(arguments: Arguments) -> Conditions:
    """Returns conditions on flat ground, for a command that applies slopes itself."""
    vehicle, world = chosen_vehicle(arguments), load_world("flat")
    engine = chosen_engine(arguments, vehicle, world)
    return Conditions(vehicle, arguments["surface"], world, arguments.get("seed", 0), engine=engine)
