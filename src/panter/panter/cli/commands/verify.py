"""Check this installation's physics against theory.

Runs the vehicle through tests whose answers are known in closed form, and prints each error
beside its limit. The exit status is 1 if any is over.
"""

import functools
from typing import Any

import rich_click as click

from panter.cli import options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.manoeuvres.conditions import Conditions
from panter.reporting.result import Column, Result, Row
from panter.simulation.engines.choice import FAST, choose_engine
from panter.verification.bench import ASSUMED_VALUES, Bench
from panter.verification.check import Check
from panter.verification.suite import GROUPS, groups_on, keys_replaced_by, run_group, runs_of
from panter_common.errors import InputError, unknown_choice

COLUMNS = (
    Column("check", "Check"),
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
    engine = choose_engine(arguments["engine"])
    for name in only:
        if name not in GROUPS:
            raise InputError(f"--only: {unknown_choice('group', name, GROUPS)}")
        if name not in groups_on(engine):
            raise InputError(f"--only {name} checks Gazebo itself. Use --engine gazebo.")
    groups = list(only or groups_on(engine))
    vehicle = options.chosen_vehicle(arguments)
    bench = Bench.of(Conditions(vehicle, engine=engine))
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
    with Output(
        "verify", arguments, inputs=(groups, bench, list(replaced)), engine=engine
    ) as output:
        run = functools.partial(run_group, bench=bench)
        checks_by_group = dict(zip(groups, output.map_trials(run, groups), strict=True))
        checks = [check for group in checks_by_group.values() for check in group]
        failed = [check.name for check in checks if not check.passed]
        answer = f"{len(checks) - len(failed)} of {len(checks)} checks pass."
        if replaced:
            answer = (
                f"{answer[:-1]}, but not on your vehicle as it is. The closed forms need "
                f"{', '.join(map(_assumption_text, replaced))}, so it was checked that way."
            )
        notes = ["These compare the model with theory. None compares it with the real vehicle."]
        if checks_by_group.get("tyre_reference") == []:
            notes.append("No reference tyre was checked: PANTER_REFERENCE_DATA names none.")
        if engine == FAST and not only:
            notes.append("The pendulum and `contact` tyres are left out: only Gazebo has them.")
        if failed:
            answer += f" Over the limit: {', '.join(failed)}."
        rows = [_row(check) for check in checks]
        output.publish(
            Result("Verification", answer, COLUMNS, rows, notes=notes, failed=bool(failed))
        )


def _row(check: Check) -> Row:
    values = {column.key: getattr(check, column.key) for column in COLUMNS[1:]}
    return {"check": check.name, **values}


def _assumption_text(key: str) -> str:
    """Returns the value that the closed forms need, as text."""
    value = ASSUMED_VALUES[key]
    if value is None:
        return f"no {key}"
    return f"{key} = {value:g}" if isinstance(value, float) else f"{key} = {value}"
