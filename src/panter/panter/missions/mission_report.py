"""What `panter mission` says."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median, median_low

import numpy as np

from panter.following.report import describe_failure, describe_position
from panter.following.trip import Trip, surfaces_under
from panter.manoeuvres.conditions import Conditions
from panter.missions.mission import DITCH_SHARE, Mission
from panter.missions.odds import Odds
from panter.missions.plots import mission_plots
from panter.missions.uncertainty import FRICTION, Range
from panter.reporting.result import Column, Result, Row, Table
from panter.terrain.driven_limits import charge_to_try_ground
from panter_planning.mobility.mobility_map import MARGIN
from panter_planning.mobility.traversability import STEP_SHARE, Bar
from panter_planning.planner.route_planner import Blocked

COLUMNS = (
    Column("completed", "Completed"),
    Column("ending", "Ending"),
    Column("time", "Time", "s", ".1f"),
    Column("energy", "Energy", "J", ".0f"),
    Column("state_of_charge", "Charge left", "", ".1%"),
    Column("progress", "Covered", "m", ".1f"),
    Column("x", "End x", "m", ".1f"),
    Column("y", "End y", "m", ".1f"),
)
SUMMARY_KEYS = (
    "length",
    "success",
    "success_low",
    "success_high",
    "time",
    "state_of_charge",
    "most_important",
)

_NOTES = (
    "The chance holds for the uncertain values and their ranges alone, each equally likely "
    "throughout. It does not cover what the map lacks: nothing smaller than its cells is seen, nor "
    "any plant, water or fence that is not in it. The follower knows its true position.",
    "The interval is Clopper and Pearson's. The time and the charge are the medians of the trials "
    "that arrived. The route and its speeds are the same in every trial.",
    "The slopes that are go come from driving this vehicle on ever steeper planes, at twelve "
    f"headings on each surface, less {100 * MARGIN:.0f} % for bumps and turns. The steps come from "
    "statics. Speed made good is the safe speed at the slowest heading that it can take.",
    "Influence is the rank correlation of a value with the outcome, from −1 to 1. It is shown only "
    "where it is significant at the 1 % level, after Bonferroni's correction for the number of "
    "values. More trials can show a weaker influence.",
)
_INFLUENCES = (
    Column("key", "Uncertain value"),
    Column("low", "From", format=".4g"),
    Column("high", "To", format=".4g"),
    Column("unit", "Unit"),
    Column("influence", "Influence", format="+.2f"),
    Column("lower", "Arrivals if low", "%", ".0f"),
    Column("upper", "Arrivals if high", "%", ".0f"),
)
_LIMITS = (
    Column("surface", "Surface"),
    Column("up", "Straight up", "%", ".0f"),
    Column("down", "Straight down", "%", ".0f"),
    Column("least", "At the worst heading", "%", ".0f"),
    Column("step", "Step", "m", ".2f"),
)


def mission_result(
    conditions: Conditions,
    mission: Mission,
    ranges: Sequence[Range],
    rows: Sequence[Row],
    median_trip: Trip | None,
    *,
    is_usual: bool,
) -> Result:
    """`is_usual` says that the user gave no ranges."""
    summary = {"found": mission.trip is not None, **dict.fromkeys(SUMMARY_KEYS)}
    tables, surfaces = [_limits(mission)], [conditions.surface]
    notes = list(_NOTES)
    if mission.trip is None:
        answer, overview = _no_route(conditions, mission), tables.pop()
    else:
        odds, route = Odds.of(rows, ranges), mission.trip.follower.route
        arrived = [row for row in rows if row["completed"]]
        summary |= {
            "length": route.length,
            "success": odds.chance,
            "success_low": odds.low,
            "success_high": odds.high,
        }
        if arrived:
            summary["time"] = median(row["time"] for row in arrived)
            # The lower median is the charge of a real trial, which the plot then shows.
            summary["state_of_charge"] = median_low(row["state_of_charge"] for row in arrived)
        summary["most_important"] = next(
            (i.range.key for i in odds.influences if i.is_significant), None
        )
        answer = " ".join([_odds(summary, len(rows)), *_remarks(conditions, mission, odds, rows)])
        overview, surfaces = _influences(odds), surfaces_under(route, conditions)
        tables.insert(0, _endings(rows))
        if is_usual:
            varied = ", ".join(map(_range_words, ranges))
            answer += f" No uncertainty was given, so the default ranges are assumed: {varied}."
            notes.insert(0, "The default ranges are assumed. Give your own with --uncertain.")
    sections = (
        "steering",
        "motors",
        "battery",
        "suspension",
        *(f"surfaces.{name}" for name in surfaces),
    )
    return Result(
        title=f"Mission across {conditions.world.name}",
        answer=answer,
        columns=[*(Column(each.key, each.key, each.unit, ".4g") for each in ranges), *COLUMNS],
        rows=rows,
        summary=summary,
        overview=overview,
        plots=mission_plots(mission, rows, median_trip),
        tables=tables,
        notes=notes,
        parameters=conditions.parameters(*sections),
        failed=mission.trip is None,
    )


def _range_words(each: Range) -> str:
    if each.key == FRICTION:
        return f"{each.low:g} to {each.high:g} times the friction"
    return str(each)


def _odds(summary: Row, trials: int) -> str:
    length, chance = summary["length"], summary["success"]
    # Rounding must not make a certainty of anything less.
    percent = min(max(round(100 * chance), chance > 0), 100 - (chance < 1))
    low, high = math.floor(100 * summary["success_low"]), math.ceil(100 * summary["success_high"])
    interval = f"95 % interval: {low} to {high} %"
    answer = f"The vehicle arrives in {percent:d} % of {trials} trials ({interval})"
    if (seconds := summary["time"]) is not None:
        time = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        charge = math.floor(1000 * summary["state_of_charge"]) / 10 or "under 0.1"
        answer += f", in {time} and with {charge} % of its charge left"
    way = f"{length:.0f} m" if length < 1000 else f"{length / 1000:.1f} km"
    return f"{answer}, on a route of {way}."


def _remarks(
    conditions: Conditions, mission: Mission, odds: Odds, rows: Sequence[Row]
) -> list[str]:
    remarks = []
    assert mission.trip is not None
    if not mission.trip.arrived:
        remarks.append(f"With the values as given, it {describe_failure(conditions, mission.trip)}")
    elif failed := [row for row in rows if not row["completed"]]:
        (ending, count), *_ = Counter(row["ending"] for row in failed).most_common()
        along = sorted(row["progress"] for row in failed if row["ending"] == ending)
        span = " to ".join(dict.fromkeys(f"{metres:.0f}" for metres in (along[0], along[-1])))
        remarks.append(f'{count} of the {len(failed)} that fail end as "{ending}", {span} m along.')
    if not mission.has_margin:
        remarks.append(
            "Warning: no route keeps a margin, and this one goes near the vehicle's limits."
        )
    for influence in [each for each in odds.influences if each.is_significant][:1]:
        first = ", so measure that first" * (0 < odds.chance < 1)
        remarks.append(f"What matters most for {odds.outcome} is {influence.range.key}{first}.")
    return remarks


def _no_route(conditions: Conditions, mission: Mission) -> str:
    blocked, failed = mission.blocked, mission.failed
    if blocked is None or blocked.bar is Bar.FAILURE:
        tried = (
            "One was tried, and"
            if len(failed) == 1
            else f"{len(failed)} were tried, and on the last"
        )
        return f"No route was found. {tried} the vehicle {describe_failure(conditions, failed[-1])}"
    if charge_to_try_ground(conditions.vehicle) > 1:
        capacity = conditions.vehicle.battery.capacity_kwh
        return f"No route was found: a battery of {capacity:g} kWh is too small for this vehicle."
    names = [
        "the start",
        *(f"via point {n}" for n in range(1, len(mission.points) - 1)),
        "the goal",
    ]
    between = f"between {names[blocked.leg]} and {names[blocked.leg + 1]}"
    reach = 2 * conditions.vehicle.geometry.wheelbase
    at = [
        name
        for name, point in zip(names, mission.points, strict=True)
        if abs(point - blocked.place) < reach
    ]
    where = (
        f"{f'{at[0]}, ' if at else ''}{describe_position((blocked.place.real, blocked.place.imag))}"
    )
    start = "No route was found" + ", though not every way was tried" * (not blocked.is_certain)
    answer = f"{start}: {between} the way is blocked by {_bar(mission, blocked)}, at {where}."
    if blocked.bar is Bar.STEP:
        answer += " The planner keeps a margin. To try a crossing all the same, give it as --route."
    return answer


def _bar(mission: Mission, blocked: Blocked) -> str:
    chart, ability = mission.chart, mission.chart.site.ability
    cell = chart.terrain.nearest_node(blocked.place.real, blocked.place.imag)
    name = ability.names[int(chart.site.surface_at(np.array(blocked.place)))]
    grades, ground = ability.grades[name], name.replace("_", " ")
    return {
        Bar.NONE: "a lack of room to turn",
        Bar.SLOPE: (
            f"a slope of {100 * abs(chart.slopes[cell]):.0f} %, where on {ground} this vehicle "
            f"climbs {100 * grades[0]:.0f} %, descends {100 * grades[len(grades) // 2]:.0f} % "
            "and crosses "
            f"{100 * ability.side_slopes[ability.names.index(name)]:.0f} %"
        ),
        Bar.STEP: (
            "a step, a ditch, a wall or a cliff, where a plan for this vehicle takes steps of "
            f"{STEP_SHARE * ability.steps[name]:.2f} m and ditches of "
            f"{DITCH_SHARE * ability.ditch:.2f} m at most"
        ),
        Bar.SOIL: f"{ground}, on which this vehicle gets stuck",
        Bar.VOID: "a void in the map",
        Bar.CLEARANCE: "a hump or a hollow that would ground the chassis, or lift a wheel",
        Bar.EDGE: "the edge of the ground that was searched",
    }[blocked.bar]


def _influences(odds: Odds) -> Table:
    rows = [dict(vars(each.range)) for each in odds.influences]
    for row, each in zip(rows, odds.influences, strict=True):
        if each.is_significant:
            row["influence"] = each.correlation
            if 0 < odds.chance < 1:
                row |= {"lower": 100 * each.lower, "upper": 100 * each.upper}
    is_ranked = any(each.is_significant for each in odds.influences)
    title = f"What matters for {odds.outcome}" if is_ranked else "The uncertain values"
    return Table(title, _INFLUENCES, rows)


def _endings(rows: Sequence[Row]) -> Table:
    counts = Counter(row["ending"] for row in rows).most_common()
    columns = (Column("ending", "Ending"), Column("trials", "Trials"))
    return Table("How the trials ended", columns, [{"ending": a, "trials": b} for a, b in counts])


def _limits(mission: Mission) -> Table:
    ability = mission.chart.site.ability
    rows = [
        {
            "surface": name,
            "up": 100 * grades[0],
            "down": 100 * grades[6],
            "least": 100 * min(grades),
            "step": ability.steps[name] * (max(grades) > 0),
        }
        for name, grades in ability.grades.items()
    ]
    return Table("The steepest slopes and highest steps that it takes", _LIMITS, rows)
