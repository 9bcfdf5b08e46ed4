"""Turns an experiment into a command: its settings become options."""

import importlib
import inspect
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Annotated, Any

from typer import Option

from panter.cli import options
from panter.cli.catalogue import Entry
from panter.cli.output import Output
from panter.manoeuvres.conditions import Conditions, Setting
from panter.recording import check_recording_path
from panter.worlds import resolve_world
from panter_common.errors import InputError
from panter_common.names import DEFAULT_SURFACE


@dataclass(frozen=True)
class Experiment:
    name: str
    module: ModuleType

    @classmethod
    def load(cls, entry: Entry) -> "Experiment":
        return cls(entry.name, importlib.import_module(entry.module))

    @property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.module.run).parameters

    @property
    def _settings(self) -> dict[str, Setting]:
        return {
            name: note
            for name, parameter in self._parameters.items()
            for note in typing.get_args(parameter.annotation)
            if isinstance(note, Setting)
        }

    def give_options(self, command: Callable[..., None], *, record: bool) -> None:
        """Have Typer fill the `**chosen` of `command` with the options of this experiment."""
        added: dict[str, tuple[Any, Any]] = {
            name: _option(setting, self._parameters[name].default)
            for name, setting in self._settings.items()
        }
        added["vehicle_file"] = (options.VehicleFile, None)
        added["settings"] = (options.Settings, None)
        added["surface"] = (options.Surface, DEFAULT_SURFACE)
        if hasattr(self.module, "WORLD"):
            added["world"] = (options.WorldName, self.module.WORLD)
            added["seed"] = (options.Seed, 0)
        if record and "record" in self._parameters:
            added["record"] = (options.Record, None)
        keyword = inspect.Parameter.KEYWORD_ONLY
        own = inspect.signature(command).parameters.values()
        parameters = [
            *(
                inspect.Parameter(name, keyword, annotation=annotation, default=default)
                for name, (annotation, default) in added.items()
            ),
            *(each for each in own if each.kind is keyword),
        ]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}

    def conditions(self, chosen: Mapping[str, Any]) -> Conditions:
        seed = chosen.get("seed", 0)
        return Conditions(
            options.chosen_vehicle(chosen["vehicle_file"], chosen["settings"]),
            chosen["surface"],
            resolve_world(chosen.get("world", "flat"), seed),
            seed,
        )

    def settings(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of the experiment's `run`, checked."""
        settings: dict[str, Any] = {}
        for name, setting in self._settings.items():
            option, text = f"--{name.replace('_', '-')}", chosen[name]
            if text is None:
                continue
            if isinstance(self._parameters[name].default, Sequence):
                settings[name] = _numbers(setting, option, text)
            else:
                settings[name] = setting.parse(option, text)
        return settings


def experiment_command(entry: Entry) -> Callable[..., None]:
    experiment = Experiment.load(entry)

    def command(
        *,
        jobs: options.Jobs = None,
        out: options.Out = None,
        as_json: options.Json = False,
        **chosen: Any,
    ) -> None:
        conditions, settings = experiment.conditions(chosen), experiment.settings(chosen)
        with Output(experiment.name, out, as_json, inputs=(conditions, settings)) as output:
            # Only now, because the recording may go in the folder that has just been made.
            if chosen.get("record"):
                settings["record"] = check_recording_path(chosen["record"], output.folder.files())
            output.publish(experiment.module.run(conditions, output.workers(jobs).map, **settings))

    experiment.give_options(command, record=True)
    return command


def _option(setting: Setting, default: float | Sequence[float] | None) -> tuple[Any, None]:
    """The option is text until `Setting` has checked it, and None unless it was given."""
    is_list = isinstance(default, Sequence)
    numbers = default if isinstance(default, Sequence) else [] if default is None else [default]
    option = Option(
        metavar="A,B,…" if is_list else "NUMBER",
        help=f"{setting.help} ({setting.unit})",
        show_default=",".join(f"{number:g}" for number in numbers) or False,
    )
    return Annotated[str | None, option], None


def _numbers(setting: Setting, option: str, text: str) -> tuple[float, ...]:
    parts = [part.strip() for part in re.split("[,;]", text) if part.strip()]
    if not parts:
        raise InputError(f"{option} needs at least one number, in {setting.unit}.")
    return tuple(dict.fromkeys(setting.parse(option, part) for part in parts))
