"""Makes the answer and the tables of `panter mission`."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median, median_low

from panter.following.report import describe_failure
from panter.following.trip import Trip, surfaces_under
from panter.manoeuvres.conditions import Conditions
from panter.missions import risk_report
from panter.missions.mission import Mission
from panter.missions.no_route import explain_no_route
from panter.missions.odds import Odds
from panter.missions.plots import mission_plots
from panter.missions.route_risk import stretches_of
from panter.missions.trials import MapRisk
from panter.missions.uncertainty import FRICTION, Range
from panter.reporting.result import Column, Result, Row, Table
from panter.terrain import go_no_go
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
    Column("failed_at", "Failed at", "m", ".1f"),
)
SUMMARY_KEYS = (
    "length",
    "success",
    "success_low",
    "success_high",
    "time",
    "state_of_charge",
    "most_important",
    "map_risk",
)

_NOTES = (
    "Each uncertain value is equally likely throughout its range. Each trial steers by a position "
    "that has the error of the vehicle's GNSS. The chance does not cover rocks, logs, plants, "
    "water or fences that the ground does not show.",
    "The interval is Clopper and Pearson's, widened for the model's own error. The time and the "
    "charge are the medians of the trials that arrived. The route and its speeds are the same in "
    "every trial.",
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
    map_risk: MapRisk,
    has_default_ranges: bool,
) -> Result:
    """Returns the mission's result. `rows` has one row for each trial."""
    cell, relief = conditions.world.map_cell, mission.mobility_map.traversability.relief
    summary = {"found": mission.trip is not None, **dict.fromkeys(SUMMARY_KEYS), "cell": cell}
    tables, surfaces = [_limits_table(mission)], [conditions.surface]
    gnss_key = f"sensors.{conditions.vehicle.main_sensor('gnss')}.horizontal_noise"
    notes = [*(risk_report.COARSE_MAP_NOTES if relief else ()), *_NOTES]
    if mission.trip is None:
        answer, overview = explain_no_route(conditions, mission), tables.pop()
    else:
        odds = Odds.of(rows, ranges, relief, map_risk.fraction_of_failures)
        route = mission.trip.follower.route
        arrived = [row for row in rows if row["completed"]]
        summary |= {
            "length": route.length,
            "success": odds.chance,
            "success_low": odds.low,
            "success_high": odds.high,
            "map_risk": map_risk.fraction_of_failures * (1 - odds.chance),
        }
        if arrived:
            summary["time"] = median(row["time"] for row in arrived)
            # The lower median is the charge of a real trial, which the plot then shows.
            summary["state_of_charge"] = median_low(row["state_of_charge"] for row in arrived)
        summary["most_important"] = next(
            (influence.range.key for influence in odds.influences if influence.is_significant), None
        )
        stretches = stretches_of(route.length, rows)
        sentences = [
            _describe_odds(summary, len(rows)),
            *_warnings(conditions, mission),
            "" if arrived else _describe_trip_as_given(mission.trip),
            risk_report.describe_failures(rows, stretches),
            risk_report.describe_map(cell, relief, odds.chance, map_risk),
            _describe_influence(odds, map_risk),
        ]
        answer = " ".join(filter(None, sentences))
        overview, surfaces = _influences_table(odds), surfaces_under(route, conditions)
        tables.insert(0, _endings_table(rows))
        if any(stretch.failures for stretch in stretches):
            tables.insert(0, risk_report.places_table(conditions.world, route, stretches))
        answer += f" The {mission.mobility_map.limits.describe_slope_limit(surfaces)}."
        if all(uncertain.key != gnss_key for uncertain in ranges):
            answer += f" The GNSS error is {conditions.vehicle.parameters[gnss_key].value:g} m."
        if has_default_ranges:
            varied = ", ".join(map(_describe_range, ranges))
            answer += f" No uncertainty was given, so the default ranges are assumed: {varied}."
            notes.insert(0, "The default ranges are assumed. Give your own with --uncertain.")
    sections = (
        "steering",
        "motors",
        "battery",
        "suspension",
        gnss_key,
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
    percent = min(max(round(100 * chance), 1), 99) if chance else 0
    low, high = math.floor(100 * summary["success_low"]), math.ceil(100 * summary["success_high"])
    if chance < 1:
        answer = f"{percent} % of {trials} trials (95 % interval: {low} to {min(high, 99)} %)"
    else:
        count = f"all {trials} trials" if trials > 1 else "its one trial"
        answer = f"{count} (95 % interval: a chance of {low} % or more)"
    answer = f"The vehicle arrives in {answer}"
    if summary["time"] is not None:
        answer += f", {_describe_time_and_charge(summary['time'], summary['state_of_charge'])}"
    distance = f"{length:.0f} m" if length < 1000 else f"{length / 1000:.1f} km"
    return f"{answer}, on a route of {distance}."


def _describe_time_and_charge(seconds: float, state_of_charge: float) -> str:
    time = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    charge = math.floor(1000 * state_of_charge) / 10 or "under 0.1"
    return f"in {time} and with {charge} % of its charge left"


def _describe_trip_as_given(trip: Trip) -> str:
    """Returns what the trip would take if nothing were uncertain, or no text if it fails then."""
    if not trip.arrived:
        return ""
    end = trip.samples[-1].state
    outcome = _describe_time_and_charge(end.time, end.state_of_charge)
    return f"If the ground and the values were exactly as given, it would arrive {outcome}."


def _warnings(conditions: Conditions, mission: Mission) -> list[str]:
    """Returns the sentences on a very coarse map, and on a route that fails or keeps no margin."""
    remarks = []
    assert mission.trip is not None
    if (relief := mission.mobility_map.traversability.relief) and not relief.is_checked:
        remarks.append("Warning: the map is so coarse that this chance is only a guess.")
    if not mission.trip.arrived:
        remarks.append(f"With the values as given, it {describe_failure(conditions, mission.trip)}")
    if mission.safety_level is SafetyLevel.OVER_SLOPE_LIMIT:
        remarks.append("Warning: no route keeps within the slope limit, and this one is steeper.")
    elif mission.safety_level in (SafetyLevel.NO_MARGIN, SafetyLevel.RELAXED_LIMITS):
        remarks.append(
            "Warning: no route keeps a margin, and this one goes near the vehicle's limits."
        )
    route = mission.trip.follower.route
    return [*remarks, risk_report.describe_doubtful_ground(mission.mobility_map, route)]


def _describe_influence(odds: Odds, map_risk: MapRisk) -> str:
    if not (odds.influences and odds.influences[0].is_significant):
        return ""
    key = odds.influences[0].range.key
    if risk_report.is_mostly_the_map(odds.chance, map_risk):
        return f"Of the uncertain values, {key} matters most."
    advice = ", so measure that first" if 0 < odds.chance < 1 else ""
    return f"What matters most for {odds.outcome} is {key}{advice}."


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
