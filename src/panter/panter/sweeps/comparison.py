"""Makes the report that compares a sweep's cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from panter.manoeuvres.verdict import Ending
from panter.reporting.result import Column, Plot, Result, Row, Series, Table
from panter.sweeps.plan import Plan
from panter.sweeps.runner import Case
from panter_description.schema import Parameter

_REASON = Column("reason", "Why the case failed")
_MAX_CURVES = 8


def compare_cases(
    name: str,
    columns: Sequence[Column],
    headlines: Sequence[Column],
    plan: Plan,
    cases: Sequence[Case],
) -> Result:
    """Returns the sweep's result.

    `columns` describe the experiment's rows, and `headlines` describe the values of its summary.
    """
    parameters = plan.base.vehicle.parameters
    varied = [
        Column(key, key, parameters[key].unit if key in parameters else "") for key in plan.varied
    ]
    failures = sum(case.reason is not None for case in cases)
    reason = [_REASON] if failures else []
    blank = dict.fromkeys(column.key for column in columns)
    summaries = [{**case.values, **case.summary, "reason": case.reason} for case in cases]
    sections = {key.partition(".")[0] for key in parameters} - {"surfaces", "sensors"}
    used_parameters: dict[str, Parameter] = {}
    for surface in plan.varied.get("surface", [plan.base.surface]):
        used_parameters |= replace(plan.base, surface=surface).parameters(*sections)
    return Result(
        title=f"Sweep of {name} over {', '.join(plan.varied)}",
        answer=_answer(headlines[0], varied, summaries, failures) + _warnings(varied, cases),
        columns=[*varied, *columns, *reason],
        rows=[
            {**case.values, **row}
            for case in cases
            for row in case.rows or [{**blank, "reason": case.reason}]
        ],
        summary={"cases": summaries},
        overview=Table("Cases", [*varied, *headlines, *reason], summaries),
        plots=[
            plot
            for headline in headlines
            if (plot := _plot(headline, varied, plan, summaries)).series
        ],
        notes=[f"Each case is one run of `panter {name}`, whose own report explains its columns."],
        parameters={
            key: parameter for key, parameter in used_parameters.items() if key not in plan.varied
        },
        failed=failures > 0,
    )


def _answer(headline: Column, varied: Sequence[Column], rows: Sequence[Row], failures: int) -> str:
    """Returns a sentence with the lowest and the highest value of the main result."""

    def describe(row: Row) -> str:
        return f"{headline.quantity(row)} ({_label(varied, row)})"

    known = [row for row in rows if row.get(headline.key) is not None]
    known.sort(key=lambda row: row[headline.key])
    count = f"{len(rows)} case{'s' if len(rows) > 1 else ''}"
    failed = f" {failures} failed." if failures else ""
    if not known:
        return f"{headline.title} has no value in {count}.{failed}"
    if known[0][headline.key] == known[-1][headline.key]:
        value = headline.quantity(known[0])
        return f"{headline.title} is {value} in {len(known)} of {count}.{failed}"
    lowest, highest = describe(known[0]), describe(known[-1])
    return f"{headline.title} goes from {lowest} to {highest}, over {count}.{failed}"


def _warnings(varied: Sequence[Column], cases: Sequence[Case]) -> str:
    """Returns a warning for runs that overturned or emptied the battery.

    A case's summary comes from its successful runs, so it would hide those.
    """
    text = ""
    for ending in (Ending.OVERTURNED, Ending.BATTERY_EMPTY):
        affected = [
            case for case in cases if any(row.get("ending") == ending.value for row in case.rows)
        ]
        if affected:
            others = f", and in {len(affected) - 1} more of the cases" if affected[1:] else ""
            where = f"with {_label(varied, affected[0].values)}{others}"
            text += f" Warning: the vehicle {ending.phrase} in at least one run {where}."
    return text


def _label(columns: Sequence[Column], row: Row) -> str:
    return ", ".join(f"{column.key} = {column.text(row)}" for column in columns)


def _plot(headline: Column, varied: Sequence[Column], plan: Plan, rows: Sequence[Row]) -> Plot:
    """Plots one result against the key that has the most values.

    Each combination of the other keys has its own curve.
    """

    def is_number(column: Column) -> bool:
        return all(type(value) in (int, float) for value in plan.varied[column.key])

    x_column = max(varied, key=lambda column: (len(plan.varied[column.key]), is_number(column)))
    others = [column for column in varied if column is not x_column]
    groups = defaultdict(list)
    for row in rows:
        # A result that is text, such as what limits a turn, cannot be plotted.
        if isinstance(row.get(headline.key), int | float):
            groups[_label(others, row)].append(row)
    is_crowded = len(groups) > _MAX_CURVES
    if is_crowded:
        groups = defaultdict(list, {"": [row for group in groups.values() for row in group]})
    series = []
    for label, group in groups.items():
        if is_number(x_column):
            group.sort(key=lambda row: row[x_column.key])
        x = [row[x_column.key] if is_number(x_column) else x_column.text(row) for row in group]
        y = [row[headline.key] for row in group]
        is_curve = is_number(x_column) and not is_crowded
        series.append(Series(label, x, y, "marked" if is_curve else "points"))
    return Plot(headline.title, x_column.heading, headline.heading, series)
