"""Finds the commands. Each file in experiments/ or cli/commands/ is a command of that name."""

import importlib
import pydoc
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import rich_click as click

EXPERIMENTS, COMMANDS = "panter.experiments", "panter.cli.commands"

QUESTIONS = {
    "What is it like to drive?": "drive can replay",
    "What can it climb and cross?": "climb run-up tilt obstacles drawbar",
    "How does it handle?": "accelerate brake circle ride",
    "Will the mission succeed?": "terrain reach mission follow",
    "Which motors and battery?": "range cycle size sweep new-vehicle",
    "Can I trust the answers?": "verify compare fit doctor",
}
"""The heading of each panel of `panter --help`, and the names of the commands in it."""
_OTHER_COMMANDS = "Other commands"


def command_files(package: str) -> dict[str, Path]:
    """Returns the files of a package, by the names of their commands.

    Files that start with an underscore, such as `__init__.py`, are left out.
    """
    folder = Path(__file__).parents[2].joinpath(*package.split("."))
    return {path.stem.replace("_", "-"): path for path in sorted(folder.glob("[a-z]*.py"))}


class LazyGroup(click.RichGroup):
    """Lists its commands, and imports only the one that is run."""

    def add_commands_from(
        self, package: str, make_command: Callable[[ModuleType], click.Command]
    ) -> None:
        """Adds a placeholder for each file of the package, without importing the file.

        The placeholder has the help text. Its callback imports the module and returns the real
        command.
        """
        for name, path in command_files(package).items():
            # The default argument binds this file's module now, before the loop moves on.
            def load(module: str = f"{package}.{path.stem}") -> click.Command:
                return make_command(importlib.import_module(module))

            summary = pydoc.synopsis(str(path))
            panel = next(
                (question for question, names in QUESTIONS.items() if name in names.split()),
                _OTHER_COMMANDS,
            )
            self.add_command(click.RichCommand(name=name, callback=load, help=summary, panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Returns the real command in place of its placeholder."""
        name, placeholder, remaining = super().resolve_command(ctx, args)
        if placeholder is None or placeholder.callback is None:
            return name, None, remaining
        return name, placeholder.callback(), remaining
