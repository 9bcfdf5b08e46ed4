"""Run an experiment over every combination of some keys' values, and compare.

Each finished case is saved at once. The same command with the same --out resumes.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from panter.cli import options
from panter.cli.app import new_app
from panter.cli.catalogue import experiments
from panter.cli.experiment import Experiment
from panter.cli.messages import say
from panter.cli.output import Output
from panter.sweeps.comparison import compare_cases
from panter.sweeps.plan import Plan, make_plan
from panter.sweeps.runner import Pool, run_cases
from panter.version import version
from panter.workers import Workers
from panter_common.errors import InputError

Vary = Annotated[
    list[str],
    Option(
        "--vary",
        metavar="KEY=A,B,…",
        help="A vehicle key, surface or seed, and its values. May be repeated.",
    ),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster."),
]


def _sweep_command(experiment: Experiment) -> Callable[..., None]:
    def sweep(
        *,
        vary: Vary,
        scheduler: Scheduler = None,
        jobs: options.Jobs = None,
        out: options.Out = None,
        as_json: options.Json = False,
        **chosen: Any,
    ) -> None:
        name, module = experiment.name, experiment.module
        settings = experiment.settings(chosen)
        plan = make_plan(experiment.conditions(chosen), chosen.get("world", "flat"), vary)
        # Cases are saved by their place, so the order of the keys matters.
        inputs = (plan.base, list(plan.varied.items()), plan.files_read(), settings, version())
        with Output(f"sweep-{name}", out, as_json, inputs=inputs) as output:
            run = functools.partial(module.run, **settings)
            try:
                with _pool(scheduler, jobs, plan) as pool:
                    cases = run_cases(run, plan, pool, output.folder, output.progress)
            except KeyboardInterrupt:
                if output.folder.has_results():
                    say(f"Stopped. To resume, run the same with --out {output.folder.path}")
                raise
            output.publish(compare_cases(name, module.COLUMNS, module.SUMMARY, plan, cases))

    experiment.give_options(sweep, record=False)
    return sweep


def _pool(
    scheduler: str | None, jobs: int | None, plan: Plan
) -> contextlib.AbstractContextManager[Pool]:
    if scheduler is None:
        return Workers(jobs)
    if plan.base.world.sdf_file:
        raise InputError(
            f"--world {plan.world}: an SDF world cannot be sent to a cluster, because it refers "
            "to other files. Use a terrain, or leave out --scheduler."
        )
    from panter.sweeps.cluster import Cluster

    return Cluster(scheduler, say)


command = new_app()
for _entry in experiments():
    command.command(_entry.name, help=_entry.summary)(_sweep_command(Experiment.load(_entry)))
