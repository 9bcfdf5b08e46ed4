"""Comfort, wheel loads, travel and torque across rough ground at several speeds.

--record keeps the fastest crossing.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import numpy as np

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.crossing import cross, line_across
from panter.manoeuvres.line_report import describe_line, line_plots
from panter.manoeuvres.trace import wheel_curves
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, Ending, Verdict
from panter.reporting.result import Column, Plot, Result, Row, Table, curve
from panter.reporting.units import KMH, kmh
from panter.simulation.key_usage import Feature
from panter.state.vehicle_state import State
from panter.theory.comfort import comfort_reaction, weighted_acceleration
from panter.workers import Mapper
from panter_common.names import CONTROL_PERIOD, WHEELS
from panter_description.vehicle import Vehicle

WORLD = "rough"
FEATURES = Feature.VELOCITY_MODE | Feature.COMFORT

_SPEED = Column("speed", "Speed", "m/s")
COLUMNS = (
    _SPEED,
    Column("seat_acceleration", "Seat", "m/s²", ".2f"),
    Column("stretcher_acceleration", "Stretcher", "m/s²", ".2f"),
    Column("load_variation", "Load variation", "%", ".0f"),
    Column("travel_used", "Travel used", "%", ".0f"),
    Column("torque_rms", "Torque RMS", "Nm", ".0f"),
    Column("torque_peak", "Torque peak", "Nm", ".0f"),
    Column("comfort", "On the stretcher"),
    *MARGINS,
    ENDING,
    Column("problem", "Problem"),
)
SUMMARY = (
    Column("stretcher_acceleration", "Worst on the stretcher", "m/s²", ".2f"),
    Column("seat_acceleration", "Worst on the seat", "m/s²", ".2f"),
    Column("torque_rms", "Greatest RMS torque", "Nm", ".0f"),
)

# A crossing below this fraction of its commanded speed fails, since it would understate vibration.
_MIN_SPEED_FRACTION = 0.9
_WHEEL_COLUMNS = [
    Column(f"{key}_{wheel}", f"{title}, {wheel.replace('_', ' ')}", "Nm", ".0f")
    for key, title in (("torque_rms", "RMS"), ("torque_peak", "Peak"))
    for wheel in WHEELS
]
_NOTES = (
    "The vehicle drives straight ahead from the world's start, for up to 100 m, and every speed "
    "meets the same ground.",
    "Seat and stretcher are vibration total values after ISO 2631-1: the RMS of the acceleration, "
    "weighted by Wk upward and by Wd along and across. They are taken on the chassis, with no "
    "cushion, from samples at 100 Hz. The words are the standard's, for healthy passengers.",
    "The other columns give the worst wheel. Load variation is the standard deviation of its load "
    "over the mean. Travel used is its greatest stroke from ride height, over the travel.",
    MARGINS_NOTE,
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    speeds: Annotated[Sequence[float], Setting("The speeds", "m/s", 0.5)] = (1, 2, 4, 6, 8),
    record: Path | None = None,
) -> Result:
    conditions.check_speed("--speeds", max(speeds))
    jobs = [(float(speed), record if speed == max(speeds) else None) for speed in sorted(speeds)]
    rows, verdicts, plots = zip(
        *map_trials(functools.partial(_ride, conditions), jobs), strict=True
    )
    crossed = [row for row in rows if row["problem"] is None]
    comfort = [
        curve("seat", rows, "speed", "seat_acceleration"),
        curve("stretcher", rows, "speed", "stretcher_acceleration"),
    ]
    return Result(
        title=f"Ride across {conditions.world.name}, on {conditions.ground}",
        answer=_answer(conditions, rows, verdicts),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={
            column.key: max((row[column.key] for row in crossed), default=None)
            for column in SUMMARY
        },
        tables=[Table("Motor torque at each wheel", [_SPEED, *_WHEEL_COLUMNS], rows)],
        plots=[
            Plot("Weighted acceleration", "Speed (m/s)", "Acceleration (m/s² RMS)", comfort),
            *plots[-1],
            *line_plots(conditions.world, line_across(conditions.world, max(speeds))),
        ],
        notes=_NOTES,
        parameters=conditions.parameters("chassis", "suspension"),
    )


def _ride(
    conditions: Conditions, job: tuple[float, Path | None]
) -> tuple[Row, Verdict, list[Plot]]:
    """Makes one crossing. `job` is the speed, and the file to record to, if any."""
    speed, record = job
    crossing = cross(conditions, line_across(conditions.world, speed), speed, record)
    row = dict.fromkeys(column.key for column in (*COLUMNS, *_WHEEL_COLUMNS))
    problem, verdict = crossing.problem, crossing.verdict
    if problem is None:
        mean_speed = fmean(state.speed for state in crossing.states)
        if mean_speed < _MIN_SPEED_FRACTION * speed:
            problem = f"cannot keep the speed, and makes {mean_speed * KMH:.0f} km/h"
            verdict = Verdict(Ending.STALLED)
    row |= {"speed": speed, "problem": problem, **verdict.row}
    if problem is None:
        row |= _metrics(conditions.vehicle, crossing.states)
    loads = wheel_curves(crossing.states, lambda state: state.wheel_loads)
    strokes = wheel_curves(crossing.states, lambda state: state.suspension_travel)
    return (
        row,
        verdict,
        [
            Plot(f"Wheel loads at {kmh(speed)}", "Time (s)", "Load (N)", loads, small=True),
            Plot(f"Travel at {kmh(speed)}", "Time (s)", "Compression (m)", strokes, small=True),
        ],
    )


def _metrics(vehicle: Vehicle, states: Sequence[State]) -> dict[str, Any]:
    """Returns the vibration, load, travel and torque values of one crossing."""
    seat, stretcher = (
        weighted_acceleration([state.specific_force_at(point) for state in states], CONTROL_PERIOD)
        for point in (vehicle.chassis.seat, vehicle.chassis.stretcher)
    )
    loads = np.array([state.wheel_loads for state in states])
    strokes = np.abs([state.suspension_travel for state in states]).max(axis=0)
    torques = np.abs([state.wheel_torques for state in states])
    rms, peak = np.sqrt(np.mean(torques**2, axis=0)), torques.max(axis=0)
    return {
        "seat_acceleration": seat,
        "stretcher_acceleration": stretcher,
        "load_variation": 100 * max(loads.std(axis=0) / loads.mean(axis=0)),
        "travel_used": 100 * max(strokes / [corner.strut.travel for corner in vehicle.corners]),
        "torque_rms": rms.max(),
        "torque_peak": peak.max(),
        "comfort": comfort_reaction(stretcher),
        **{column.key: value for column, value in zip(_WHEEL_COLUMNS, [*rms, *peak], strict=True)},
    }


def _answer(conditions: Conditions, rows: Sequence[Row], verdicts: Sequence[Verdict]) -> str:
    crossed = [(row, v) for row, v in zip(rows, verdicts, strict=True) if not row["problem"]]
    slowest_and_fastest = [crossed[0], crossed[-1]] if len(crossed) > 1 else crossed
    parts = [
        f"at {row['speed'] * KMH:.0f} km/h the stretcher's vibration is "
        f"{row['stretcher_acceleration']:.2f} m/s² ({row['comfort']})"
        for row, _ in slowest_and_fastest
    ]
    problems = [row for row in rows if row["problem"]][:1]
    parts += [f"at {row['speed'] * KMH:.0f} km/h the vehicle {row['problem']}" for row in problems]
    where = describe_line(conditions.world, line_across(conditions.world, 1.0))
    answer = f"On {where}, on {conditions.ground}, {'; '.join(parts)}."
    if crossed:
        worst = Verdict.worst_margins(verdict for _, verdict in crossed)
        answer += f" At worst it {worst.margins_phrase}."
    return answer
