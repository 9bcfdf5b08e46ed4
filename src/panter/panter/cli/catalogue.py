"""Each file in panter/experiments/ or panter/cli/commands/ is a command of that name."""

import importlib
import pydoc
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import rich_click as click

EXPERIMENTS, COMMANDS = "panter.experiments", "panter.cli.commands"

QUESTIONS = {
    "What is it like to drive?": "drive replay",
    "What can it climb and cross?": "climb run-up tilt obstacles drawbar",
    "How does it handle?": "accelerate brake circle ride",
    "Will the mission succeed?": "terrain mission follow",
    "Which motors and battery?": "range cycle size sweep new-vehicle",
    "Can I trust the answers?": "verify compare fit doctor",
}
"""The groups of `panter --help`."""
_MORE = "Other commands"


def command_files(package: str) -> dict[str, Path]:
    """By the names of their commands."""
    folder = Path(__file__).parents[2].joinpath(*package.split("."))
    return {path.stem.replace("_", "-"): path for path in sorted(folder.glob("[a-z]*.py"))}


class LazyGroup(click.RichGroup):
    """Lists its commands, and imports only the one that is run."""

    def add_commands_from(self, package: str, make: Callable[[ModuleType], click.Command]) -> None:
        for name, path in command_files(package).items():

            def load(module: str = f"{package}.{path.stem}") -> click.Command:
                return make(importlib.import_module(module))

            summary = pydoc.synopsis(str(path))
            panel = next(
                (each for each, names in QUESTIONS.items() if name in names.split()), _MORE
            )
            self.add_command(click.RichCommand(name=name, callback=load, help=summary, panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, listed, rest = super().resolve_command(ctx, args)
        return name, listed and listed.callback and listed.callback(), rest
