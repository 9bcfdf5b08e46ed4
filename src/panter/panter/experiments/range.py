"""The energy for each kilometre, and how far a full battery goes, at several speeds.

--record keeps the fastest run.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.crossing import Crossing, cross, line_across
from panter.manoeuvres.line_report import line_plots, line_words
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, Verdict
from panter.reporting.result import Column, Plot, Result, Row, curve
from panter.reporting.units import KMH
from panter.theory.electric import cell_power
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_description.vehicle_file import with_overrides
from panter_worlds.terrain import Plane

WORLD = "flat"

COLUMNS = (
    Column("speed", "Speed asked", "m/s"),
    Column("mean_speed", "Speed kept", "m/s", ".2f"),
    Column("power", "Power", "W", ".0f"),
    Column("consumption", "Consumption", "Wh/km", ".1f"),
    Column("theory_consumption", "Consumption in theory", "Wh/km", ".1f"),
    Column("range", "Range", "km", ".1f"),
    Column("theory_range", "Range in theory", "km", ".1f"),
    *MARGINS,
    ENDING,
    Column("problem", "Problem"),
)
SUMMARY = (
    Column("greatest_range", "Greatest range", "km", ".1f"),
    Column("least_range", "Least range", "km", ".1f"),
)

_SPEEDS = (2.0, 4.0, 6.0, 8.0, 10.0, 12.0)
_JOULES_A_METRE_IN_WH_A_KM = 3.6
_NOTES = (
    "Energy is what leaves the battery's cells, less what they take back, on a straight line from "
    "the world's start. A terrain is crossed there and back, so that no net climb counts; a slope "
    "is driven one way. Range is the whole battery over that, with no reserve, and with only "
    "battery.auxiliary_power for lights, computers and cooling. The run is too short to heat the "
    "motors: `panter cycle` shows that.",
    "The theory is for a steady state: the grade, rolling resistance, driveline friction and "
    "drag, with the losses of the motors and the battery. It leaves out the dampers and a "
    "terrain's hills, and the tyres' slip but on a soil.",
    MARGINS_NOTE,
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    speeds: Annotated[Sequence[float], Setting("By default, up to top speed", "m/s", 0.5)] = (),
    record: Path | None = None,
) -> Result:
    top_speed = conditions.vehicle.motors.top_speed
    speeds = speeds or [*(speed for speed in _SPEEDS if speed < top_speed), top_speed]
    conditions.check_speed("--speeds", max(speeds))
    jobs = [(speed, record if speed == max(speeds) else None) for speed in sorted(speeds)]
    # A battery that is empty gives nothing, and one that is full takes nothing back.
    half_full = with_overrides(conditions.vehicle, {"battery.state_of_charge": 0.5})
    cruise = functools.partial(_cruise, replace(conditions, vehicle=half_full))
    rows, verdicts = zip(*map_trials(cruise, jobs), strict=True)
    ranges = [row["range"] for row in rows if row["range"] is not None]
    return Result(
        title=f"Range on a straight line in {conditions.world.name}, on {conditions.ground}",
        answer=_answer(conditions, rows, verdicts),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={
            "greatest_range": max(ranges, default=None),
            "least_range": min(ranges, default=None),
        },
        plots=[
            _plot(rows, "range", "Range", "km"),
            _plot(rows, "consumption", "Consumption", "Wh/km"),
            *line_plots(conditions.world, line_across(conditions.world, top_speed)),
        ],
        notes=_NOTES,
        figures=conditions.figures("chassis.drag_area", "motors", "driveline", "battery"),
    )


def _cruise(conditions: Conditions, job: tuple[float, Path | None]) -> tuple[Row, Verdict]:
    speed, record = job
    vehicle, ground = conditions.vehicle, conditions.world.ground
    line = line_across(conditions.world, speed)
    legs = [cross(conditions, line, speed, record)]
    if not conditions.world.is_plane and not legs[0].problem:
        legs.append(cross(conditions, line.reversed(), speed))
    theory = PointMass.of(vehicle, conditions.surface)
    row = dict.fromkeys(column.key for column in COLUMNS)
    problem = legs[-1].problem
    verdict = legs[-1].verdict if problem else Verdict.nearest(leg.verdict for leg in legs)
    row |= {"speed": speed, "problem": problem, **verdict.row}
    if problem:
        return row, verdict

    def total(field: str) -> float:
        ends = ((leg.states[0], leg.states[-1]) for leg in legs)
        return float(sum(getattr(last, field) - getattr(first, field) for first, last in ends))

    metres, seconds = total("distance"), total("time")
    is_plane = conditions.world.is_plane
    stored = sum(_stored(theory, leg, with_height=not is_plane) for leg in legs)
    joules = (
        -total("state_of_charge") * vehicle.battery.capacity - stored / vehicle.motors.efficiency
    )
    force = theory.resistance(metres / seconds, ground.grade if isinstance(ground, Plane) else 0.0)
    slip = theory.slip(force - theory.soil_drag * theory.weight)
    rims = None if slip is None else metres / seconds / (1 - slip)
    drawn = cell_power(vehicle, force, rims) * seconds / metres if rims else math.nan
    for prefix, newtons in (("", joules / metres), ("theory_", drawn)):
        row[f"{prefix}consumption"] = newtons / _JOULES_A_METRE_IN_WH_A_KM
        row[f"{prefix}range"] = vehicle.battery.capacity / newtons / 1000 if newtons > 0 else None
    return row | {"mean_speed": metres / seconds, "power": joules / seconds}, verdict


def _stored(theory: PointMass, leg: Crossing, *, with_height: bool) -> float:
    """What the vehicle has more at the end of a leg than at its start (J): not spent, but lent."""
    first, last = leg.states[0], leg.states[-1]
    motion = theory.effective_mass * (last.speed**2 - first.speed**2) / 2
    return motion + with_height * theory.weight * (last.position[2] - first.position[2])


def _plot(rows: Sequence[Row], key: str, title: str, unit: str) -> Plot:
    curves = [
        curve("simulated", rows, "mean_speed", key),
        curve("steady state", rows, "mean_speed", f"theory_{key}", "dashed"),
    ]
    return Plot(title, "Speed (m/s)", f"{title} ({unit})", curves, small=True)


def _answer(conditions: Conditions, rows: Sequence[Row], verdicts: Sequence[Verdict]) -> str:
    world, is_plane = conditions.world, conditions.world.is_plane
    where = f"On {line_words(world, line_across(world, 1.0))}, on {conditions.ground},"
    known = [row for row in rows if row["range"] is not None]
    if not known:
        return f"{where} the vehicle {rows[0]['problem'] or 'charges its battery as it goes'}."
    parts = [
        f"{row['range']:.0f} km at {row['mean_speed'] * KMH:.0f} km/h "
        f"({row['consumption']:.0f} Wh/km)"
        for row in [known[0], *known[1:][-1:]]
    ]
    answer = f"{where} a full battery gives a range of {' and '.join(parts)}"
    if not is_plane:
        answer += (
            ", there and back. Other ground, or a net climb, can take many times that energy: "
            "drive your own route with panter follow"
        )
    answer += f". At worst it {Verdict.nearest(v for v in verdicts if not v.ending).margins}."
    problems = [row for row in rows if row["problem"]][:1]
    return answer + "".join(f" At {r['speed'] * KMH:.0f} km/h it {r['problem']}." for r in problems)
