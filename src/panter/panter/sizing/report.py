"""Builds the report of `panter size`."""

from collections import Counter
from collections.abc import Sequence

from panter.reporting.circumstances import with_circumstances
from panter.reporting.result import Column, Plot, Result, Row, Series, Table
from panter.simulation.engines.choice import GAZEBO, has_gazebo
from panter.simulation.key_usage import Run
from panter.sizing.candidates import Candidate, winner_index
from panter.sizing.requirements import Requirement
from panter.sweeps.plan import Plan

_MASS, _FAILED = Column("mass", "Mass", "kg", ".1f"), Column("failed", "Fails")
_WHY = Column("why", "By how much, and why")
_FINDING_COLUMNS = (Column("name", "Name"), Column("asks", "It must"), Column("text", "The winner"))
_NOTES = (
    "The mass is the candidate's own, before the requirements' payload. A larger battery weighs "
    "more, but a stronger motor does not: allow for that yourself. Of equal masses, the one that "
    "takes the least energy wins.",
    "Each requirement is a run of its own, from the vehicle's own charge and with cool motors. A "
    "climb and a top speed start at their speed: `panter climb` tests a start from rest.",
)


def size_result(
    plan: Plan,
    requirements: Sequence[Requirement],
    candidates: Sequence[Candidate],
    runs: Sequence[Run] = (),
    engine: str | None = None,
) -> Result:
    """Returns the report. `engine` is the user's choice, if any; then Gazebo confirms nothing."""
    parameters = plan.base.vehicle.parameters
    varied = [
        Column(key, key, parameters[key].unit if key in parameters else "") for key in plan.varied
    ]
    rows = [_row(candidate, requirements) for candidate in candidates]
    index = winner_index(candidates)
    winner = None if index is None else candidates[index]
    texts = [row["text"] for row in winner.findings] if winner else [None] * len(requirements)
    requirement_rows = [
        {"name": requirement.name, "asks": requirement.describe(), "text": text}
        for requirement, text in zip(requirements, texts, strict=True)
    ]
    sections = ("chassis.drag_area", "motors", "driveline", "battery")
    used_parameters = plan.base.parameters(
        *sections, *(f"surfaces.{requirement.surface}" for requirement in requirements)
    )
    if winner:
        used_parameters |= plan.conditions(winner.values).parameters(*sections)
    columns = [*varied, _MASS, _FAILED, _WHY]
    order = sorted(range(len(rows)), key=lambda i: (len(rows[i]["failed"]), candidates[i].rank))
    result = Result(
        title="Sizing",
        answer=_answer(plan, varied, candidates, rows, winner, engine),
        columns=columns,
        rows=rows,
        overview=Table("Candidates, best first", columns, [rows[i] for i in order]),
        summary={
            "winner": winner and {**winner.values, "mass": winner.mass},
            "confirmed": winner and winner.confirmed,
            "passing": sum(candidate.passes for candidate in candidates),
            "findings": [candidate.findings for candidate in candidates],
        },
        tables=[Table("Requirements", _FINDING_COLUMNS, requirement_rows)],
        plots=[_plot(i, requirement, candidates) for i, requirement in enumerate(requirements)],
        notes=_NOTES,
        parameters={key: value for key, value in used_parameters.items() if key != "payload.mass"},
        failed=winner is None,
    )
    return _with_circumstances(result, plan, requirements, winner, runs)


def _with_circumstances(
    result: Result,
    plan: Plan,
    requirements: Sequence[Requirement],
    winner: Candidate | None,
    runs: Sequence[Run],
) -> Result:
    """Adds the loads and surfaces that were tested to the answer.

    A requirement may have its own. If the load or the surface is varied, the winner's is named.
    """
    base = {"payload.mass": plan.base.vehicle.payload.mass, "surface": plan.base.surface}
    defaults: Row = {**base, **dict.fromkeys(plan.varied), **(winner.values if winner else {})}
    loads = [
        defaults["payload.mass"] if requirement.payload is None else requirement.payload
        for requirement in requirements
    ]
    surfaces = dict.fromkeys(
        requirement.surface or defaults["surface"] for requirement in requirements
    )
    return with_circumstances(
        result,
        plan.base.vehicle,
        [name for name in surfaces if name],
        runs=runs,
        varied=plan.varied,
        loads=[load for load in loads if load is not None],
    )


def _row(candidate: Candidate, requirements: Sequence[Requirement]) -> Row:
    missed = [row for row in candidate.findings if not row["is_met"]]
    why = "; ".join(f"{row['name']}: {row['text']}" for row in missed)
    failed = [row["name"] for row in missed]
    if candidate.reason is not None:
        why = f"cannot be run: {candidate.reason}"
        failed = [requirement.name for requirement in requirements]
    why = f"in Gazebo, {why}" if candidate.confirmed is False else why
    return {**candidate.values, "mass": candidate.mass, "failed": failed, "why": why or None}


def _answer(
    plan: Plan,
    varied: Sequence[Column],
    candidates: Sequence[Candidate],
    rows: Sequence[Row],
    winner: Candidate | None,
    engine: str | None,
) -> str:
    def label(values: Row) -> str:
        return ", ".join(f"{column.key} = {column.text(values)}" for column in varied)

    count, not_run = len(candidates), sum(candidate.reason is not None for candidate in candidates)
    remark = f" {not_run} could not be run." if not_run and count > 1 else ""
    if winner is None and count == 1:
        return f"The vehicle does not meet the requirements. {rows[0]['why']}."
    if winner is None:
        misses = Counter(name for row in rows for name in row["failed"])
        nearest = min(rows, key=lambda row: (len(row["failed"]), row["mass"] is None))
        return (
            f"None of the {count} candidates meets every requirement: "
            + ", ".join(
                f"{number} {'fails' if number == 1 else 'fail'} {name}"
                for name, number in misses.most_common()
            )
            + f". One of the nearest is {label(nearest)}. {nearest['why']}.{remark}"
        )
    if winner.confirmed:
        remark = f" Gazebo confirms it.{remark}"
    elif engine is None and plan.base.engine != GAZEBO:
        cause = "which failed the better ones" if has_gazebo() else "which is not installed"
        remark = f" It was not confirmed in Gazebo, {cause}.{remark}"
    if count == 1:
        return f"The vehicle, of {winner.mass:.0f} kg, meets every requirement.{remark}"
    passing = sum(candidate.passes for candidate in candidates)
    return (
        f"The lightest that meets every requirement is {label(winner.values)}, at "
        f"{winner.mass:.0f} kg. Candidates that pass: {passing} of {count}.{remark}"
    )


def _plot(index: int, requirement: Requirement, candidates: Sequence[Candidate]) -> Plot:
    """Plots what each candidate reached in one requirement against its mass."""
    title, unit = requirement.task.plotted_quantity
    evaluated = [candidate for candidate in candidates if candidate.findings]
    series = [
        Series(
            label,
            [candidate.mass for candidate in group],
            [candidate.findings[index]["value"] for candidate in group],
            "points",
        )
        for label, group in (
            ("passes all", [candidate for candidate in evaluated if candidate.passes]),
            ("fails one or more", [candidate for candidate in evaluated if not candidate.passes]),
        )
    ]
    masses = sorted(candidate.mass or 0 for candidate in evaluated)
    series.append(Series("asked", masses, [requirement.task.goal] * len(masses), "dashed"))
    return Plot(requirement.name, "Mass (kg)", f"{title} ({unit})", series, small=True)
