"""The options that commands share, so that each is spelt and explained once."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import rich_click as click
from click import get_current_context
from click.core import ParameterSource

from panter.manoeuvres.conditions import Conditions
from panter.simulation.engines.choice import ENGINES, FAST, beyond_fast, choose_engine
from panter.simulation.key_usage import Feature
from panter_common.errors import InputError
from panter_common.names import DEFAULT_SURFACE, SURFACES
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle, parse_setting
from panter_worlds.world import World, load_world

Arguments = Mapping[str, Any]
"""A command's options, by name."""
Decorator = Callable[[Any], Any]


def option(names: str, metavar: str | None, text: str, **details: Any) -> Decorator:
    """With no `metavar` it is a flag."""
    details = {"show_default": True, **details} if metavar else {"is_flag": True, **details}
    return click.option(*names.split(), metavar=metavar, help=text, **details)


def bundle(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda made, add: add(made), options[::-1], command)


_ground = functools.partial(option, panel="Vehicle and ground")
_output = functools.partial(option, panel="Running and output")

changes = _ground(
    "--set", "KEY=VALUE", "Change a key: payload.mass=150. May be repeated.", multiple=True
)
vehicle = bundle(
    _ground("--vehicle", "FILE", "A file with the keys that differ from the stock Panter."), changes
)
surface = _ground(
    "--surface",
    "NAME",
    f"{', '.join(SURFACES)}. By default a world folder's own, or else {DEFAULT_SURFACE}.",
    default=DEFAULT_SURFACE,
    show_default=False,
)
seed = _ground(
    "--seed", "N", "Seeds generated ground and noise.", type=click.IntRange(0), default=0
)
record = _output("--record", "FILE", "Record at 100 Hz, as .csv or .mcap.", type=Path)
jobs = _output("--jobs", "N", "The most cores to use. By default, all.", type=click.IntRange(1))
engine = _output(
    "--engine",
    "|".join(ENGINES),
    "The same vehicle in Gazebo, or on the fast engine.",
    type=click.Choice(ENGINES, case_sensitive=False),
)
report = bundle(
    _output("--out", "DIR", "Where the results go. By default, under results/.", type=Path),
    _output("--json", None, "Print one JSON object, not a table."),
)


def world(default: str) -> Decorator:
    text = "A world's name, such as flat, slope:30 or rough, or a terrain or SDF file."
    return bundle(_ground("--world", "WORLD", text, default=default), seed)


def was_typed(name: str) -> bool:
    """Returns whether the user typed this option. A typed value may equal the default."""
    return get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def chosen_changes(given: Arguments) -> dict[str, str]:
    """Returns the value of each key that --set gives."""
    changes: dict[str, str] = {}
    for key, value in map(parse_setting, given["set"]):
        if changes.setdefault(key, value) != value:
            raise InputError(
                f"--set {key} is given twice, so its first value would do nothing. Give one, or "
                "compare them with `panter sweep`."
            )
    return changes


def chosen_vehicle(given: Arguments) -> Vehicle:
    """The vehicle that --vehicle and --set describe."""
    return load_vehicle(given["vehicle"], chosen_changes(given))


def chosen_surface(given: Arguments, world: World) -> str:
    """Returns the surface that the user typed, or else the world's default."""
    return str(given["surface"]) if was_typed("surface") else world.default_surface


def chosen_engine(given: Arguments, vehicle: Vehicle, world: World) -> str:
    return choose_engine(given["engine"], beyond_fast(vehicle, world))


def recording_features(given: Arguments) -> Feature:
    return Feature.RECORDING if given.get("record") else Feature.NONE


def level_conditions(given: Arguments) -> Conditions:
    """For a command that makes its own hills. It prefers the fast engine."""
    vehicle, world = chosen_vehicle(given), load_world("flat")
    engine = choose_engine(given["engine"], beyond_fast(vehicle, world), prefer=FAST)
    return Conditions(vehicle, given["surface"], world, given.get("seed", 0), engine=engine)
