"""Find the lightest motors, gearing and battery that meet a file of requirements.

Every combination of the --vary values is a candidate. Each is saved as it finishes, and the same
command with the same --out resumes. If none passes, the exit status is 1. With no --engine, the
candidates run on the fast engine, and Gazebo confirms the winner.
"""

import functools
from pathlib import Path
from typing import Any

import rich_click as click

from panter.cli import cases, options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.sizing.candidates import (
    Candidate,
    evaluate,
    replaced_keys,
    runs_of,
    with_confirmation,
    with_linked_keys_derived,
)
from panter.sizing.report import size_result
from panter.sizing.requirements_file import read_requirements
from panter.sweeps.plan import make_plan


@click.command(help=__doc__)
@click.argument("path", metavar="REQUIREMENTS", type=Path, help="A YAML file.")
@options.bundle(cases.vary(required=False), cases.scheduler, options.vehicle, options.surface)
@options.bundle(options.engine, options.jobs, options.report)
def command(path: Path, **arguments: Any) -> None:
    base = options.level_conditions(arguments)
    requirements = read_requirements(path, base.vehicle.surfaces)
    plan = make_plan(base, "flat", arguments["vary"])
    runs = runs_of(plan, requirements)
    check_options(arguments, runs, varied=plan.varied, replaced=replaced_keys(requirements))
    plan = with_linked_keys_derived(plan)
    runs = runs_of(plan, requirements)
    inputs = cases.inputs_of(plan, requirements)
    with Output("size", arguments, inputs=inputs, engine=base.engine, runs=runs) as output:
        finished_cases = cases.run(
            functools.partial(evaluate, requirements), plan, arguments, output
        )
        candidates = [Candidate.of(case) for case in finished_cases]
        if arguments["engine"] is None:
            candidates = with_confirmation(candidates, plan, requirements, output.map_trials)
        output.publish(size_result(plan, requirements, candidates, runs, arguments["engine"]))
