"""Makes the answer and the tables of `panter mission`."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median, median_low

import numpy as np

from panter.following.report import describe_failure, describe_position
from panter.following.trip import Trip, surfaces_under
from panter.manoeuvres.conditions import Conditions
from panter.missions.mission import Mission
from panter.missions.odds import Odds
from panter.missions.plots import mission_plots
from panter.missions.uncertainty import FRICTION, Range
from panter.reporting.result import Column, Result, Row, Table
from panter.terrain import go_no_go
from panter.terrain.driven_limits import charge_for_a_trial
from panter_planning.mobility.traversability import DITCH_FRACTION, STEP_FRACTION, NoGoReason
from panter_planning.planner.route_planner import Obstruction
from panter_planning.planner.safety_margins import SafetyLevel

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
    go_no_go.SLOPE_LIMIT_NOTE,
    "Speed made good is the safe speed at the slowest heading that the vehicle can take.",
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
    *go_no_go.SLOPE_LIMIT_COLUMNS,
    Column("step", "Step", "m", ".2f"),
)


def mission_result(
    conditions: Conditions,
    mission: Mission,
    ranges: Sequence[Range],
    rows: Sequence[Row],
    median_trip: Trip | None,
    *,
    has_default_ranges: bool,
) -> Result:
    """Returns the mission's result. `rows` has one row for each trial."""
    summary = {"found": mission.trip is not None, **dict.fromkeys(SUMMARY_KEYS)}
    tables, surfaces = [_limits_table(mission)], [conditions.surface]
    notes = list(_NOTES)
    if mission.trip is None:
        answer, overview = _explain_no_route(conditions, mission), tables.pop()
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
            (influence.range.key for influence in odds.influences if influence.is_significant), None
        )
        answer = " ".join(
            [_describe_odds(summary, len(rows)), *_remarks(conditions, mission, odds, rows)]
        )
        overview, surfaces = _influences_table(odds), surfaces_under(route, conditions)
        tables.insert(0, _endings_table(rows))
        answer += f" The {mission.mobility_map.limits.describe_slope_limit(surfaces)}."
        if has_default_ranges:
            varied = ", ".join(map(_describe_range, ranges))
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
        columns=[*(Column(value.key, value.key, value.unit, ".4g") for value in ranges), *COLUMNS],
        rows=rows,
        summary=summary,
        overview=overview,
        plots=mission_plots(mission, rows, median_trip),
        tables=tables,
        notes=notes,
        parameters=conditions.parameters(*sections),
        failed=mission.trip is None,
    )


def _describe_range(uncertain: Range) -> str:
    if uncertain.key == FRICTION:
        return f"{uncertain.low:g} to {uncertain.high:g} times the friction"
    return str(uncertain)


def _describe_odds(summary: Row, trials: int) -> str:
    length, chance = summary["length"], summary["success"]
    # Rounding must not turn an uncertain result into 0 % or 100 %.
    percent = min(max(round(100 * chance), 1), 99) if 0 < chance < 1 else round(100 * chance)
    low, high = math.floor(100 * summary["success_low"]), math.ceil(100 * summary["success_high"])
    interval = f"95 % interval: {low} to {high} %"
    answer = f"The vehicle arrives in {percent:d} % of {trials} trials ({interval})"
    if (seconds := summary["time"]) is not None:
        time = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        charge = math.floor(1000 * summary["state_of_charge"]) / 10 or "under 0.1"
        answer += f", in {time} and with {charge} % of its charge left"
    distance = f"{length:.0f} m" if length < 1000 else f"{length / 1000:.1f} km"
    return f"{answer}, on a route of {distance}."


def _remarks(
    conditions: Conditions, mission: Mission, odds: Odds, rows: Sequence[Row]
) -> list[str]:
    """Returns the sentences that follow the odds: failures, warnings, and what matters most."""
    remarks = []
    assert mission.trip is not None
    if not mission.trip.arrived:
        remarks.append(f"With the values as given, it {describe_failure(conditions, mission.trip)}")
    elif failed := [row for row in rows if not row["completed"]]:
        (ending, count), *_ = Counter(row["ending"] for row in failed).most_common()
        stations = sorted(row["progress"] for row in failed if row["ending"] == ending)
        span = " to ".join(dict.fromkeys(f"{metres:.0f}" for metres in (stations[0], stations[-1])))
        remarks.append(f'{count} of the {len(failed)} that fail end as "{ending}", {span} m along.')
    if mission.safety_level is SafetyLevel.OVER_SLOPE_LIMIT:
        remarks.append("Warning: no route keeps within the slope limit, and this one is steeper.")
    elif mission.safety_level in (SafetyLevel.NO_MARGIN, SafetyLevel.RELAXED_LIMITS):
        remarks.append(
            "Warning: no route keeps a margin, and this one goes near the vehicle's limits."
        )
    if odds.influences and (influence := odds.influences[0]).is_significant:
        advice = ", so measure that first" if 0 < odds.chance < 1 else ""
        remarks.append(f"What matters most for {odds.outcome} is {influence.range.key}{advice}.")
    return remarks


def _explain_no_route(conditions: Conditions, mission: Mission) -> str:
    obstruction, failed = mission.obstruction, mission.failed_trips
    if obstruction is None or obstruction.reason is NoGoReason.FAILED_TRIP:
        tried = (
            "One was tried, and"
            if len(failed) == 1
            else f"{len(failed)} were tried, and on the last"
        )
        return f"No route was found. {tried} the vehicle {describe_failure(conditions, failed[-1])}"
    if charge_for_a_trial(conditions.vehicle) > 1:
        capacity = conditions.vehicle.battery.capacity_kwh
        return f"No route was found: a battery of {capacity:g} kWh is too small for this vehicle."
    names = [
        "the start",
        *(f"via point {n}" for n in range(1, len(mission.points) - 1)),
        "the goal",
    ]
    between = f"between {names[obstruction.leg]} and {names[obstruction.leg + 1]}"
    reach = 2 * conditions.vehicle.geometry.wheelbase
    where = describe_position((obstruction.position.real, obstruction.position.imag))
    for name, point in zip(names, mission.points, strict=True):
        if abs(point - obstruction.position) < reach:
            where = f"{name}, {where}"
            break
    caveat = "" if obstruction.is_certain else ", though not every way was tried"
    cause = _describe_obstruction(mission, obstruction)
    answer = f"No route was found{caveat}: {between} the way is blocked by {cause}, at {where}."
    if obstruction.reason is NoGoReason.STEP:
        answer += " The planner keeps a margin. To try a crossing all the same, give it as --route."
    return answer


def _describe_obstruction(mission: Mission, obstruction: Obstruction) -> str:
    mobility_map, limits = mission.mobility_map, mission.mobility_map.limits
    cell = mobility_map.terrain.nearest_node(obstruction.position.real, obstruction.position.imag)
    index = int(mobility_map.traversability.surface_at(np.array(obstruction.position)))
    ground = limits.surfaces[index].replace("_", " ")
    return {
        NoGoReason.NONE: "a lack of room to turn",
        NoGoReason.SLOPE: (
            f"a slope of {100 * abs(mobility_map.gradients[cell]):.0f} %, where this vehicle's "
            + limits.describe_slope_limit([limits.surfaces[index]])
        ),
        NoGoReason.STEP: (
            "a step, a ditch, a wall or a cliff, where a plan for this vehicle takes steps of "
            f"{STEP_FRACTION * limits.step_heights[index]:.2f} m and ditches of "
            f"{DITCH_FRACTION * limits.ditch_width:.2f} m at most"
        ),
        NoGoReason.SOIL: f"{ground}, on which this vehicle gets stuck",
        NoGoReason.VOID: "a void in the map",
        NoGoReason.GROUND_CLEARANCE: (
            "a hump or a hollow that would ground the chassis, or lift a wheel"
        ),
        NoGoReason.MAP_EDGE: "the edge of the ground that was searched",
    }[obstruction.reason]


def _influences_table(odds: Odds) -> Table:
    rows = [dict(vars(influence.range)) for influence in odds.influences]
    for row, influence in zip(rows, odds.influences, strict=True):
        if influence.is_significant:
            row["influence"] = influence.correlation
            if 0 < odds.chance < 1:
                row |= {
                    "lower": 100 * influence.chance_if_low,
                    "upper": 100 * influence.chance_if_high,
                }
    is_ranked = any(influence.is_significant for influence in odds.influences)
    title = f"What matters for {odds.outcome}" if is_ranked else "The uncertain values"
    return Table(title, _INFLUENCES, rows)


def _endings_table(rows: Sequence[Row]) -> Table:
    counts = Counter(row["ending"] for row in rows).most_common()
    columns = (Column("ending", "Ending"), Column("trials", "Trials"))
    return Table(
        "How the trials ended",
        columns,
        [{"ending": ending, "trials": count} for ending, count in counts],
    )


def _limits_table(mission: Mission) -> Table:
    limits = mission.mobility_map.limits
    steps = limits.step_heights * limits.can_drive
    rows = [
        {"surface": surface, **go_no_go.slope_limit_row(limits, surface), "step": step}
        for surface, step in zip(limits.surfaces, steps.tolist(), strict=True)
    ]
    return Table("The steepest slopes and highest steps that it takes", _LIMITS, rows)
