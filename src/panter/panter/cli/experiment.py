"""Turns an experiment into a command: its settings become options."""

import functools
import inspect
import re
import typing
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import rich_click as click

from panter.cli import options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.manoeuvres.conditions import Conditions, Setting
from panter.recording.recorder import check_recording_path
from panter.simulation.key_usage import Feature
from panter.simulation.worlds import resolve_world
from panter_common.errors import InputError


class Experiment:
    def __init__(self, module: ModuleType) -> None:
        self.module, self.name = module, module.__name__.rpartition(".")[2].replace("_", "-")
        # An experiment that does not say what it uses may use anything.
        self.features: Feature = getattr(module, "FEATURES", ~Feature.NONE)
        self._parameters = inspect.signature(module.run).parameters
        self._settings = {
            name: _option(name, note, parameter.default)
            for name, parameter in self._parameters.items()
            for note in typing.get_args(parameter.annotation)
            if isinstance(note, Setting)
        }

    def command(self) -> click.Command:
        record = [options.record] if "record" in self._parameters else []
        return self.command_for(lambda **given: self._run(given), *record)

    def command_for(self, action: Any, *more: options.Decorator) -> click.Command:
        """A command that calls `action` with this experiment's options, and `more`."""
        world = [options.world(self.module.WORLD)] if hasattr(self.module, "WORLD") else []
        running = (options.engine, options.jobs, options.report)
        shared = (options.vehicle, options.surface, *world, *more, *running)
        with_options = options.bundle(*self._settings.values(), *shared)
        return click.command(self.name, help=self.module.__doc__)(with_options(action))

    def inputs(self, given: options.Arguments) -> tuple[Conditions, dict[str, Any]]:
        """The arguments of the experiment's `run`."""
        vehicle, seed = options.chosen_vehicle(given), given.get("seed", 0)
        world = resolve_world(given.get("world", "flat"), seed)
        settings = {name: given[name] for name in self._settings if given[name] is not None}
        engine = options.chosen_engine(given, vehicle, world)
        surface = options.chosen_surface(given, world)
        return Conditions(vehicle, surface, world, seed, engine=engine), settings

    def describe(self, conditions: Conditions, settings: dict[str, Any]) -> list[str]:
        """Returns the values of its own options as text, for an answer that does not give them."""
        texts = [f"in the world {conditions.world.name}"] if hasattr(self.module, "WORLD") else []
        for name in self._settings:
            parameter = self._parameters[name]
            value = settings.get(name, parameter.default)
            numbers = value if isinstance(value, Sequence) else [] if value is None else [value]
            if numbers:
                unit = typing.get_args(parameter.annotation)[-1].unit
                listed = ", ".join(f"{number:g}" for number in numbers)
                texts.append(f"{name.replace('_', ' ')} = {listed} {unit}")
        return texts

    def _run(self, given: options.Arguments) -> None:
        conditions, settings = self.inputs(given)
        runs = [conditions.usage(self.features | options.recording_features(given))]
        check_options(given, runs)
        with Output(
            self.name, given, inputs=(conditions, settings), engine=conditions.engine, runs=runs
        ) as output:
            # Only now, because the recording may go in the folder that has just been made.
            if given.get("record"):
                settings["record"] = check_recording_path(given["record"], output.folder.files())
            result = self.module.run(conditions, output.map_trials, **settings)
            output.publish(result, conditions.vehicle, conditions.surfaces)


def _option(name: str, setting: Setting, default: Any) -> options.Decorator:
    flag, is_list = f"--{name.replace('_', '-')}", isinstance(default, Sequence)
    read = functools.partial(_numbers if is_list else Setting.parse, setting, flag)
    numbers = default if is_list else [] if default is None else [default]
    return options.option(
        flag,
        "A,B,…" if is_list else "NUMBER",
        f"{setting.help} ({setting.unit})",
        show_default=",".join(f"{number:g}" for number in numbers) or False,
        callback=lambda _, __, text: None if text is None else read(text),
    )


def _numbers(setting: Setting, option: str, text: str) -> tuple[float, ...]:
    parts = [part.strip() for part in re.split("[,;]", text) if part.strip()]
    if not parts:
        raise InputError(f"{option} needs at least one number, in {setting.unit}.")
    return tuple(dict.fromkeys(setting.parse(option, part) for part in parts))
