"""Check this installation's physics against theory.

Runs the stock vehicle through tests whose answers are known in closed form, and prints each error
beside its limit. The exit status is 1 if any is over.
"""

from typing import Annotated

from typer import Option

from panter.cli import options
from panter.cli.output import Output
from panter.reporting.result import Column, Result
from panter.verification.suite import GROUPS, run_group
from panter_common.errors import InputError, unknown_choice

COLUMNS = (
    Column("check", "Check"),
    Column("value", "Error", format=".3g"),
    Column("limit", "Limit"),
    Column("unit", "Unit"),
    Column("passed", "Passed"),
    Column("note", "Simulated against expected"),
)


def command(
    only: Annotated[
        list[str] | None,
        Option(metavar="GROUP", help=f"Run just this group; may be repeated. {', '.join(GROUPS)}"),
    ] = None,
    jobs: options.Jobs = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    groups = only or list(GROUPS)
    for name in groups:
        if name not in GROUPS:
            raise InputError(f"--only: {unknown_choice('group', name, GROUPS)}")
    with Output("verify", out, as_json, inputs=groups) as output:
        found = dict(zip(groups, output.workers(jobs).map(run_group, groups), strict=True))
        checks = [check for group in found.values() for check in group]
        failed = [check.name for check in checks if not check.passed]
        answer = f"{len(checks) - len(failed)} of {len(checks)} checks pass."
        notes = ["These compare the model with theory. None compares it with the real vehicle."]
        if found.get("tyre_reference") == []:
            notes.append("No reference tyre was checked: PANTER_REFERENCE_DATA names none.")
        output.publish(
            Result(
                "Verification",
                f"{answer} Over the limit: {', '.join(failed)}." if failed else answer,
                COLUMNS,
                [
                    {
                        "check": check.name,
                        "value": check.value,
                        "limit": check.limit,
                        "unit": check.unit,
                        "passed": check.passed,
                        "note": check.note,
                    }
                    for check in checks
                ],
                notes=notes,
                failed=bool(failed),
            )
        )
