"""Finds the commands, and imports only the one that was asked for."""

import importlib
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from panter.cli.catalogue import Entry, commands, experiments


def build_app(arguments: Sequence[str]) -> typer.Typer:
    app = new_app()
    app.callback()(_panter)
    wanted = next((word for word in arguments if not word.startswith("-")), None)
    for panel, entries in (("Experiments", experiments()), ("Commands", commands())):
        for entry in entries:
            command = _load(entry) if entry.name == wanted else _listed_only
            texts: dict[str, Any] = {"short_help": entry.summary, "rich_help_panel": panel}
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=entry.name, help=entry.help, **texts)
            else:
                app.command(entry.name, help=entry.help, **texts)(command)
    return app


def new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _load(entry: Entry) -> Any:
    if entry in experiments():
        from panter.cli.experiment import experiment_command

        return experiment_command(entry)
    return importlib.import_module(entry.module).command


def _listed_only() -> None:
    """Stands in the list of commands for one that was not asked for, and so is never called."""


def _show_version(asked: bool) -> None:
    if asked:
        from panter.version import version

        print(f"panter {version()}")
        raise typer.Exit


def _panter(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Panter, a 4x4 electric rescue vehicle, simulated in Gazebo Fortress."""
