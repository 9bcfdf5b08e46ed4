"""Check this installation's physics against theory.

Runs the vehicle through tests whose answers are known in closed form, and prints each error
beside its limit. Without --engine it checks both engines. The exit status is 1 if any is over.
"""

from dataclasses import replace
from typing import Any

import rich_click as click

from panter.cli import options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.manoeuvres.conditions import Conditions
from panter.reporting.result import Column, Result, Row
from panter.simulation.engines.choice import ENGINES, FAST, GAZEBO, choose_engine, has_gazebo
from panter.verification.bench import ASSUMED_VALUES, Bench
from panter.verification.suite import GROUPS, groups_on, keys_replaced_by, run_group, runs_of
from panter_common.errors import InputError, unknown_choice

COLUMNS = (
    Column("check", "Check"),
    Column("engine", "Engine"),
    Column("value", "Error", format=".3g"),
    Column("limit", "Limit"),
    Column("unit", "Unit"),
    Column("passed", "Passed"),
    Column("note", "Simulated against expected"),
)


@click.command(help=__doc__)
@options.option("--only", "GROUP", f"May be repeated. {', '.join(GROUPS)}", multiple=True)
@options.bundle(options.vehicle, options.engine, options.jobs, options.report)
def command(only: list[str], **arguments: Any) -> None:
    has_both = arguments["engine"] is None and has_gazebo()
    engines = ENGINES if has_both else (choose_engine(arguments["engine"]),)
    available = groups_on(GAZEBO if GAZEBO in engines else FAST)
    for name in only:
        if name not in GROUPS:
            raise InputError(f"--only: {unknown_choice('group', name, GROUPS)}")
        if name not in available:
            raise InputError(f"--only {name} checks Gazebo itself. Use --engine gazebo.")
    groups = list(only or available)
    vehicle = options.chosen_vehicle(arguments)
    bench = Bench.of(Conditions(vehicle, engine=engines[0]))
    runs = [run for name in groups for run in runs_of(name, bench)]
    if not runs and (arguments["vehicle"] or arguments["set"]):
        raise InputError(
            f"--vehicle and --set would do nothing: --only {groups[0]} uses no vehicle. Add "
            "another group, or leave them out."
        )
    replaced = {
        key: f"the closed forms hold only for {_assumption_text(key)}. Give it to an "
        "experiment, such as `panter accelerate`, which shows the theory beside the simulation"
        for key, assumed in ASSUMED_VALUES.items()
        if vehicle.parameters[key].value != assumed
    }
    check_options(arguments, runs, replaced=keys_replaced_by(groups) | replaced)
    jobs = [
        (name, replace(bench, engine=engine))
        for name in groups
        for engine in engines
        if name in groups_on(engine)
    ]
    with Output(
        "verify", arguments, inputs=(jobs, list(replaced)), engine=" and ".join(engines)
    ) as output:
        rows = [row for job_rows in output.map_trials(_run_job, jobs) for row in job_rows]
        failed = [f"{row['check']} ({row['engine']})" for row in rows if not row["passed"]]
        answer = f"{len(rows) - len(failed)} of {len(rows)} checks pass."
        if replaced:
            answer = (
                f"{answer[:-1]}, but not on your vehicle as it is. The closed forms need "
                f"{', '.join(map(_assumption_text, replaced))}, so it was checked that way."
            )
        notes = ["These compare the model with theory. None compares it with the real vehicle."]
        if "tyre_reference" in groups and not any("tyre_reference" in row["check"] for row in rows):
            notes.append("No reference tyre was checked: PANTER_REFERENCE_DATA names none.")
        if GAZEBO not in engines and not only:
            notes.append("The pendulum and `contact` tyres are left out: only Gazebo has them.")
        if failed:
            answer += f" Over the limit: {', '.join(failed)}."
        output.publish(
            Result("Verification", answer, COLUMNS, rows, notes=notes, failed=bool(failed))
        )


def _run_job(job: tuple[str, Bench]) -> list[Row]:
    """Runs one group on one engine, and returns a row for each check."""
    group, bench = job
    keys = [column.key for column in COLUMNS[2:]]
    return [
        {"check": check.name, "engine": bench.engine} | {key: getattr(check, key) for key in keys}
        for check in run_group(group, bench)
    ]


def _assumption_text(key: str) -> str:
    """Returns the value that the closed forms need, as text."""
    value = ASSUMED_VALUES[key]
    if value is None:
        return f"no {key}"
    return f"{key} = {value:g}" if isinstance(value, float) else f"{key} = {value}"
