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
from panter.sweeps.comparison import compare_cases
from panter.sweeps.plan import make_plan


def _sweep_of(module: ModuleType) -> click.Command:
    experiment = Experiment(module)

    def sweep(**given: Any) -> None:
        name, (base, settings) = experiment.name, experiment.inputs(given)
        plan = make_plan(base, given.get("world", "flat"), given["vary"])
        inputs = cases.inputs_of(plan, settings)
        with Output(f"sweep-{name}", given, inputs=inputs, engine=base.engine) as output:
            found = cases.run(functools.partial(module.run, **settings), plan, given, output)
            output.publish(compare_cases(name, module.COLUMNS, module.SUMMARY, plan, found))

    return experiment.command_for(sweep, cases.vary(required=True), cases.scheduler)


command = LazyGroup(help=__doc__)
command.offer(EXPERIMENTS, _sweep_of)
