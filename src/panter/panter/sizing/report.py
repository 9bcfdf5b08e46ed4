"""The result of `panter size`."""

from collections import Counter
from collections.abc import Sequence

from panter.reporting.circumstances import with_circumstances
from panter.reporting.result import Column, Plot, Result, Row, Series, Table
from panter.simulation.engines.choice import GAZEBO, has_gazebo
from panter.simulation.key_usage import Run
from panter.sizing.candidates import Candidate, winner_of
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
    """`engine` is the one that the user chose, if any. Then no other engine confirms the winner."""
    parameters = plan.base.vehicle.parameters
    varied = [
        Column(key, key, parameters[key].unit if key in parameters else "") for key in plan.varied
    ]
    rows = [_row(each, requirements) for each in candidates]
    place = winner_of(candidates)
    winner = None if place is None else candidates[place]
    texts = [row["text"] for row in winner.findings] if winner else [None] * len(requirements)
    asked = [
        {"name": each.name, "asks": each.describe(), "text": text}
        for each, text in zip(requirements, texts, strict=True)
    ]
    sections = ("chassis.drag_area", "motors", "driveline", "battery")
    rested_on = plan.base.parameters(*sections, *(f"surfaces.{r.surface}" for r in requirements))
    if winner:
        rested_on |= plan.conditions(winner.values).parameters(*sections)
    columns = [*varied, _MASS, _FAILED, _WHY]
    order = sorted(range(len(rows)), key=lambda i: (len(rows[i]["failed"]), candidates[i].rank))
    result = Result(
        title="Sizing",
        answer=_answer(plan, varied, candidates, rows, winner, engine),
        columns=columns,
        rows=rows,
        overview=Table("Candidates, best first", columns, [rows[each] for each in order]),
        summary={
            "winner": winner and {**winner.values, "mass": winner.mass},
            "confirmed": winner and winner.confirmed,
            "passing": sum(each.passes for each in candidates),
            "findings": [each.findings for each in candidates],
        },
        tables=[Table("Requirements", _FINDING_COLUMNS, asked)],
        plots=[_plot(index, each, candidates) for index, each in enumerate(requirements)],
        notes=_NOTES,
        parameters={key: each for key, each in rested_on.items() if key != "payload.mass"},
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
    """A requirement may have its own load and surface. Of a varied one, the winner's counts."""
    base = {"payload.mass": plan.base.vehicle.payload.mass, "surface": plan.base.surface}
    usual: Row = {**base, **dict.fromkeys(plan.varied), **(winner.values if winner else {})}
    loads = [usual["payload.mass"] if r.payload is None else r.payload for r in requirements]
    surfaces = dict.fromkeys(r.surface or usual["surface"] for r in requirements)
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
        why, failed = f"cannot be run: {candidate.reason}", [each.name for each in requirements]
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

    count, unrun = len(candidates), sum(each.reason is not None for each in candidates)
    tail = f" {unrun} could not be run." if unrun and count > 1 else ""
    if winner is None and count == 1:
        return f"The vehicle does not meet the requirements. {rows[0]['why']}."
    if winner is None:
        misses = Counter(name for row in rows for name in row["failed"])
        nearest = min(rows, key=lambda row: (len(row["failed"]), row["mass"] is None))
        return (
            f"None of the {count} candidates meets every requirement: "
            + ", ".join(
                f"{number} fail{'s' * (number == 1)} {name}"
                for name, number in misses.most_common()
            )
            + f". One of the nearest is {label(nearest)}. {nearest['why']}.{tail}"
        )
    if winner.confirmed:
        tail = f" Gazebo confirms it.{tail}"
    elif engine is None and plan.base.engine != GAZEBO:
        cause = "which failed the better ones" if has_gazebo() else "which is not installed"
        tail = f" It was not confirmed in Gazebo, {cause}.{tail}"
    if count == 1:
        return f"The vehicle, of {winner.mass:.0f} kg, meets every requirement.{tail}"
    passing = sum(each.passes for each in candidates)
    return (
        f"The lightest that meets every requirement is {label(winner.values)}, at "
        f"{winner.mass:.0f} kg. Candidates that pass: {passing} of {count}.{tail}"
    )


def _plot(index: int, requirement: Requirement, candidates: Sequence[Candidate]) -> Plot:
    (title, unit), ran = requirement.task.measure, [each for each in candidates if each.findings]
    series = [
        Series(
            label, [c.mass for c in group], [c.findings[index]["value"] for c in group], "points"
        )
        for label, group in (
            ("passes all", [each for each in ran if each.passes]),
            ("fails one or more", [each for each in ran if not each.passes]),
        )
    ]
    masses = sorted(each.mass or 0 for each in ran)
    series.append(Series("asked", masses, [requirement.task.goal] * len(masses), "dashed"))
    return Plot(requirement.name, "Mass (kg)", f"{title} ({unit})", series, small=True)
