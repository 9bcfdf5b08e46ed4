"""Run an experiment over every combination of some keys' values, and compare.

Each finished case is saved at once. The same command with the same --out resumes.
"""

import functools
from types import ModuleType
from typing import Any

import rich_click as click

from panter.cli.catalogue import EXPERIMENTS, LazyGroup
from panter.cli.experiment import Experiment
from panter.cli.messages import say
from panter.cli.options import option
from panter.cli.output import Output
from panter.sweeps.comparison import compare_cases
from panter.sweeps.plan import Plan, make_plan
from panter.sweeps.runner import run_cases
from panter.version import version
from panter.workers import Workers
from panter_common.errors import InputError

_VARY = option(
    "--vary",
    "KEY=A,B,…",
    "A vehicle key, surface or seed, and its values. May be repeated.",
    multiple=True,
    required=True,
)
_SCHEDULER = option("--scheduler", "ADDRESS", "Run on this dask.distributed cluster.")


def _sweep_of(module: ModuleType) -> click.Command:
    experiment = Experiment(module)

    def sweep(**given: Any) -> None:
        name, (base, settings) = experiment.name, experiment.inputs(given)
        plan = make_plan(base, given.get("world", "flat"), given["vary"])
        # Cases are saved by their place, so the order of the keys matters.
        inputs = (base, list(plan.varied.items()), plan.files_read(), settings, version())
        with Output(f"sweep-{name}", given, inputs=inputs, engine=base.engine) as output:
            run = functools.partial(module.run, **settings)
            try:
                with _pool(given["scheduler"], given["jobs"], plan) as pool:
                    cases = run_cases(run, plan, pool, output.folder, output.progress)
            except SystemExit:
                if output.folder.has_results():
                    say(f"Stopped. To resume, run the same with --out {output.folder.path}")
                raise
            output.publish(compare_cases(name, module.COLUMNS, module.SUMMARY, plan, cases))

    return experiment.command_for(sweep, _VARY, _SCHEDULER)


def _pool(scheduler: str | None, jobs: int | None, plan: Plan) -> Any:
    if scheduler is None:
        return Workers(jobs)
    if plan.base.world.sdf_file:
        raise InputError(
            f"--world {plan.world}: an SDF world cannot be sent to a cluster, because it refers "
            "to other files. Use a terrain, or leave out --scheduler."
        )
    from panter.workers.cluster import Cluster

    return Cluster(scheduler, say)


command = LazyGroup(help=__doc__)
command.offer(EXPERIMENTS, "Experiments", _sweep_of)
