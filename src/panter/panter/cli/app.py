"""Builds the `panter` group of commands from the files in experiments/ and cli/commands/."""

from types import ModuleType

import rich_click as click

from panter.cli.catalogue import COMMANDS, EXPERIMENTS, QUESTIONS, LazyGroup


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="panter-simulator", message="panter %(version)s")
def app() -> None:
    """Panter, a 4x4 electric rescue vehicle, simulated in Gazebo or on a fast engine."""


def _experiment(module: ModuleType) -> click.Command:
    # This import loads the simulator, which is slow and which `panter --help` does not need.
    from panter.cli.experiment import Experiment

    return Experiment(module).command()


app.add_commands_from(EXPERIMENTS, _experiment)
app.add_commands_from(COMMANDS, lambda module: module.command)
for question in QUESTIONS:
    app.add_panel(click.RichCommandPanel(question))
