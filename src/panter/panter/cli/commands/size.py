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
    examine,
    replaced_by,
    runs_of,
    with_confirmation,
    with_following_keys,
)
from panter.sizing.report import size_result
from panter.sizing.requirements_file import read_requirements
from panter.sweeps.plan import make_plan


@click.command(help=__doc__)
@click.argument("path", metavar="REQUIREMENTS", type=Path, help="A YAML file.")
@options.bundle(cases.vary(required=False), cases.scheduler, options.vehicle, options.surface)
@options.bundle(options.engine, options.jobs, options.report)
def command(path: Path, **given: Any) -> None:
    base = options.level_conditions(given)
    requirements = read_requirements(path, base.vehicle.surfaces)
    plan = make_plan(base, "flat", given["vary"])
    runs = runs_of(plan, requirements)
    check_options(given, runs, varied=plan.varied, replaced=replaced_by(requirements))
    plan = with_following_keys(plan)
    runs = runs_of(plan, requirements)
    inputs = cases.inputs_of(plan, requirements)
    with Output("size", given, inputs=inputs, engine=base.engine, runs=runs) as output:
        found = cases.run(functools.partial(examine, requirements), plan, given, output)
        candidates = [Candidate.of(case) for case in found]
        if given["engine"] is None:
            candidates = with_confirmation(candidates, plan, requirements, output.map_trials)
        output.publish(size_result(plan, requirements, candidates, runs, given["engine"]))
