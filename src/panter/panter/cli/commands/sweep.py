"""Run an experiment over every combination of some keys' values, and compare.

Each finished case is saved at once. The same command with the same --out resumes.
"""

import functools
from types import ModuleType
from typing import Any

import rich_click as click

from panter.cli import cases
from panter.cli.catalogue import EXPERIMENTS, LazyGroup
from panter.cli.experiment import Experiment
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.reporting.circumstances import with_circumstances
from panter.sweeps.comparison import compare_cases
from panter.sweeps.plan import make_plan


def _sweep_command(module: ModuleType) -> click.Command:
    """Returns the `panter sweep` subcommand for the experiment in this module."""
    experiment = Experiment(module)

    def sweep(**arguments: Any) -> None:
        name, (base, settings) = experiment.name, experiment.inputs(arguments)
        plan = make_plan(base, arguments.get("world", "flat"), arguments["vary"])
        runs = [conditions.usage(experiment.features) for conditions in plan.extremes()]
        check_options(arguments, runs, varied=plan.varied)
        inputs = cases.inputs_of(plan, settings)
        with Output(
            f"sweep-{name}", arguments, inputs=inputs, engine=base.engine, runs=runs
        ) as output:
            results = cases.run(functools.partial(module.run, **settings), plan, arguments, output)
            result = compare_cases(name, module.COLUMNS, module.SUMMARY, plan, results)
            output.publish(
                with_circumstances(
                    result,
                    base.vehicle,
                    [] if "surface" in plan.varied else base.surfaces,
                    runs=runs,
                    settings=experiment.describe(base, settings),
                    varied=plan.varied,
                )
            )

    return experiment.command_for(sweep, cases.vary(required=True), cases.scheduler)


command = LazyGroup(help=__doc__)
command.add_commands_from(EXPERIMENTS, _sweep_command)
