"""What it can pull at each wheel slip, the torque that takes, and how deep it sinks.

--record keeps the greatest slip.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.dynamometer import pull_at
from panter.manoeuvres.failure_detection import drive_limit
from panter.manoeuvres.pressure_curves import pressure_curves, pressure_plot, pressure_table
from panter.manoeuvres.verdict import ENDING, Ending
from panter.reporting.result import Column, Plot, Result, Row, Series
from panter.reporting.units import kmh
from panter.simulation.key_usage import Feature
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_description.mechanics.soil import soil_contacts

FEATURES = Feature.NONE

COLUMNS = (
    Column("slip", "Slip", format=".1%"),
    Column("pull", "Pull", "N", ".0f"),
    Column("theory_pull", "Pull in theory", "N", ".0f"),
    Column("torque", "Torque per wheel", "Nm", ".0f"),
    Column("sinkage", "Sinkage, front", "m", ".4f"),
    Column("theory_sinkage", "Sinkage in theory", "m", ".4f"),
    Column("rear_sinkage", "Sinkage, rear", "m", ".4f"),
    Column("efficiency", "Tractive efficiency", "%", ".0f"),
    Column("limit", "Limited by"),
    ENDING,
)
SUMMARY = (
    Column("greatest_pull", "Greatest pull", "N", ".0f"),
    Column("slip", "At a slip of", format=".1%"),
    Column("coulomb_bound", "Bound on the thrust", "N", ".0f"),
)

_SLIPS = (0.0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
_RIM_SPEED = 2.0  # m/s
_SLIP_LABEL = "Slip (%)"
_NOTES = (
    "Slip is 1 − the vehicle's speed over that of its driven wheels' rims. The motors hold every "
    f"driven rim at {kmh(_RIM_SPEED)}, or half the top speed if that is less, and a level drawbar "
    "at the rear axle holds the vehicle back. Pull is the drawbar's force on the whole vehicle; "
    "below zero, it has to push. Torque is the mean of the driven wheels'.",
    "Where a motor cannot keep its wheel at that slip, the row says what limits it, and gives "
    "the pull with that wheel slipping less.",
    "On a soil, the theory is the soil law's own steady state at the static loads. The bound is "
    "the soil's shear strength under the driven wheels before they dig. On hard ground it is the "
    "peak friction times the weight.",
)
_PRESSURE_NOTE = (
    "The curves for several pressures are of one front tyre on fresh soil, at its static load. "
    "Brixius's relation was fitted to farm tyres, and knows only the soil's cone index."
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    slips: Annotated[Sequence[float], Setting("The slips to try", "shares of 1", 0, 0.95)] = _SLIPS,
    record: Path | None = None,
) -> Result:
    jobs = [(slip, record if slip == max(slips) else None) for slip in sorted(slips)]
    rows = list(map_trials(functools.partial(_row, conditions), jobs))
    pulling = [row for row in rows if row["pull"] is not None]
    best = max(pulling, key=lambda row: round(row["pull"]), default=None)
    plots = [
        Plot("Drawbar pull", _SLIP_LABEL, "Pull (N)", _curves(rows, "pull")),
        Plot("Torque", _SLIP_LABEL, "Torque per wheel (Nm)", _curves(rows, "torque"), small=True),
    ]
    curves: list[Row] = []
    if conditions.soil:
        tried = [row["slip"] for row in rows]
        curves = pressure_curves(conditions.vehicle, conditions.surface, conditions.soil, tried)
        sinkage_curves = [*_curves(rows, "sinkage"), _curve("rear wheels", rows, "rear_sinkage")]
        plots.append(Plot("Sinkage", _SLIP_LABEL, "Sinkage (m)", sinkage_curves, small=True))
        plots.append(pressure_plot(curves))
    return Result(
        title=f"Drawbar pull on {conditions.ground}",
        answer=_answer(conditions, rows, best),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={
            "greatest_pull": best and best["pull"],
            "slip": best and best["slip"],
            "coulomb_bound": _coulomb_bound(conditions),
            "pressure_curves": curves,
        },
        plots=plots,
        tables=[pressure_table(curves)] if curves else [],
        notes=(*_NOTES, _PRESSURE_NOTE) if curves else _NOTES,
        parameters=conditions.parameters("wheels", "motors", "driveline"),
    )


def _row(conditions: Conditions, job: tuple[float, Path | None]) -> Row:
    """Measures the pull at one slip. `job` is the slip ratio, and the file to record to, if any."""
    slip, record = job
    vehicle, soil = conditions.vehicle, conditions.soil
    measurement = pull_at(conditions, min(_RIM_SPEED, vehicle.motors.top_speed / 2), slip, record)
    states, ending = measurement.states, measurement.verdict.ending
    front = soil_contacts(vehicle, soil)[0] if soil else None
    row = dict.fromkeys(column.key for column in COLUMNS) | {
        "slip": slip,
        "theory_pull": PointMass.of(vehicle, conditions.surface).pull(slip),
        "sinkage": fmean(depth for state in states for depth in state.sinkage[:2]),
        "theory_sinkage": front and front.sinkage + front.dug_depth(slip),
        "rear_sinkage": fmean(depth for state in states for depth in state.sinkage[2:]),
    }
    if ending:
        return row | {"ending": ending.value}
    input_power = fmean(np.dot(state.wheel_torques, state.wheel_speeds) for state in states)
    drawbar_power = measurement.pull * fmean(state.speed for state in states)
    return row | {
        "pull": measurement.pull,
        "torque": fmean(sum(state.wheel_torques) for state in states) / sum(vehicle.driven),
        "efficiency": 100 * drawbar_power / input_power
        if 0 < drawbar_power < input_power
        else None,
        "limit": None if measurement.keeps_slip else drive_limit(vehicle, states[-1]) or "torque",
    }


def _coulomb_bound(conditions: Conditions) -> float:
    """Returns the greatest thrust (N): a soil's shear strength, or μ W on hard ground."""
    vehicle, soil = conditions.vehicle, conditions.soil
    if soil is None:
        return vehicle.surfaces[conditions.surface].peak_friction * sum(vehicle.static_loads)
    axles = zip(soil_contacts(vehicle, soil), vehicle.driven[::2], strict=True)
    return 2 * sum(contact.max_thrust for contact, driven in axles if driven)


def _curve(label: str, rows: Sequence[Row], key: str) -> Series:
    return Series(label, [100 * row["slip"] for row in rows], [row[key] for row in rows], "marked")


def _curves(rows: Sequence[Row], key: str) -> list[Series]:
    """Returns the simulated curve of `key` against slip, and the theory's if there is one."""
    curves = [_curve("simulated", rows, key)]
    if rows[0].get(f"theory_{key}") is not None:
        curves.append(replace(_curve("theory", rows, f"theory_{key}"), style="dashed"))
    return curves


def _answer(conditions: Conditions, rows: Sequence[Row], best: Row | None) -> str:
    start = f"On {conditions.ground} the vehicle"
    if best is None:
        return f"{start} pulls nothing: it {Ending(rows[0]['ending']).phrase}."
    sinkage_text = f", its front wheels {best['sinkage']:.3f} m deep" if conditions.soil else ""
    if best["pull"] <= 0:
        return (
            f"{start} is stuck at every slip tried: the ground resists more than it lets the "
            f"wheels push. At best it needs a push of {-best['pull']:.0f} N{sinkage_text}."
        )
    percent_of_weight = 100 * best["pull"] / sum(conditions.vehicle.static_loads)
    answer = (
        f"{start} pulls up to {best['pull']:.0f} N, {percent_of_weight:.0f} % of its weight, at "
        f"{'less than ' if best['limit'] else ''}"
        f"{100 * best['slip']:g} % slip and {best['torque']:.0f} Nm per wheel{sinkage_text}"
    )
    answer += f"; its motors are then limited by {best['limit']}" if best["limit"] else ""
    if row := next((row for row in rows if row["ending"]), None):
        answer += f". At {100 * row['slip']:g} % slip it {Ending(row['ending']).phrase}"
    return answer + "."
