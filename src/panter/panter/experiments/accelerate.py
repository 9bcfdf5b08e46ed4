"""The time and distance to each speed at full torque, and what limits them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.failure_detection import drive_limit
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.trace import steered_straight, thinned, wheel_curves
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, Ending, Verdict
from panter.reporting.result import Column, Plot, Result, Row, Series
from panter.reporting.units import KMH
from panter.simulation.key_usage import Feature
from panter.state.vehicle_state import State
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_control.control.commands import Torque
from panter_description.vehicle import Vehicle

FEATURES = Feature.NONE

COLUMNS = (
    Column("speed", "Speed", "m/s", ".2f"),
    Column("speed_kmh", "", "km/h"),
    Column("time", "Time", "s", ".2f"),
    Column("theory_time", "Time in theory", "s", ".2f"),
    Column("distance", "Distance", "m", ".1f"),
    Column("theory_distance", "Distance in theory", "m", ".1f"),
    Column("limit", "Limited by"),
    ENDING,
)
SUMMARY = (
    Column("time", "Time to the greatest speed", "s", ".2f"),
    Column("distance", "Distance to it", "m", ".1f"),
    Column("speed", "Greatest speed", "m/s", ".2f"),
    *MARGINS,
    ENDING,
)

_LONGEST = 120.0
_INTERVAL_KMH = 10.0
_SPINNING_SLIP = 0.25
_NOTES = (
    "The vehicle starts from rest on the level, with full torque asked of every driven wheel. "
    "Limited by names what held the wheels back for most of the time since the row above: grip "
    "if any spun or was held by traction control, else the motors' power, torque or top speed.",
    "The point mass has the wheels' and rotors' inertia, rolling resistance, driveline friction, "
    "drag and load transfer. An axle that asks for more than its peak friction slides. It "
    "knows the battery's limit, but not its charge or the motors' heat.",
    MARGINS_NOTE,
)


def run(conditions: Conditions, map_trials: Mapper = map, *, record: Path | None = None) -> Result:
    (result,) = map_trials(functools.partial(_accelerate, conditions), [record])
    return result


def _accelerate(conditions: Conditions, record: Path | None) -> Result:
    vehicle = conditions.vehicle
    top_speed = vehicle.motors.top_speed
    with conditions.simulation("flat", record=record) as sim:
        full = steered_straight(Torque(vehicle.max_wheel_torque), vehicle.geometry.wheelbase)
        judge = Judge(sim)
        states = judge.trace(full, _LONGEST, until=lambda state: state.speed >= top_speed)
        verdict = judge.finish()
    theory = point_mass_run(PointMass.of(vehicle, conditions.surface))
    rows = (
        [dict.fromkeys(c.key for c in COLUMNS)]
        if verdict.ending
        else _rows(vehicle, states, theory)
    )
    rows = [{**row, "ending": verdict.row["ending"]} for row in rows]
    last = {**rows[-1], **verdict.row}
    return Result(
        title=f"Acceleration on {conditions.ground}",
        answer=_answer(conditions, rows, verdict),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={column.key: last[column.key] for column in SUMMARY},
        plots=_plots(states, Series("point mass", theory[1], theory[0], "dashed")),
        notes=_NOTES,
        parameters=conditions.parameters("chassis.drag_area", "motors", "driveline", "battery"),
    )


def _rows(vehicle: Vehicle, states: Sequence[State], theory: Sequence[NDArray[Any]]) -> list[Row]:
    top_speed, (speeds, times, distances) = vehicle.motors.top_speed, theory
    greatest = min(max(state.speed for state in states), top_speed)
    # A speed that is only ever approached has no time.
    last = greatest if greatest == top_speed else 0.98 * greatest
    marks = np.arange(1, math.ceil(last * KMH / _INTERVAL_KMH - 0.1)) * _INTERVAL_KMH / KMH
    rows: list[Row] = []
    since = 0
    for speed in [*marks, last]:
        index = next(i for i, state in enumerate(states) if i and state.speed >= speed)
        pair = states[index - 1 : index + 1]
        between = [state.speed for state in pair]
        limits = Counter(_limit(vehicle, state) for state in states[since : index + 1])
        rows.append(
            {
                "speed": speed,
                "speed_kmh": speed * KMH,
                "time": np.interp(speed, between, [state.time for state in pair]),
                "theory_time": np.interp(speed, speeds, times, right=math.nan),
                "distance": np.interp(speed, between, [state.distance for state in pair]),
                "theory_distance": np.interp(speed, speeds, distances, right=math.nan),
                "limit": limits.most_common(1)[0][0],
            }
        )
        since = index
    return rows


def _answer(conditions: Conditions, rows: Sequence[Row], verdict: Verdict) -> str:
    if verdict.ending is not None:
        answer = (
            f"On {conditions.ground} at full torque the vehicle {verdict.ending.phrase} after "
            f"{verdict.time:.1f} s, so there is no time or distance to give."
        )
        has_slipped = verdict.ending in (Ending.SPUN, Ending.SLID)
        if has_slipped and not conditions.vehicle.uses_traction_control(velocity_mode=False):
            answer += " Try --set motors.traction_control=true."
        return answer
    limits = (limit for limit, _ in itertools.groupby(row["limit"] for row in rows))
    return (
        f"On {conditions.ground} the vehicle reaches {rows[-1]['speed_kmh']:.0f} km/h in "
        f"{rows[-1]['time']:.1f} s and {rows[-1]['distance']:.0f} m, limited by "
        f"{', then '.join(limits)}. It {verdict.margins_phrase}."
    )


def point_mass_run(theory: PointMass) -> tuple[NDArray[Any], ...]:
    """Speeds up to the greatest that it reaches, and the time and distance to each."""
    speeds, step = np.linspace(0.0, theory.vehicle.motors.top_speed, 401, retstep=True)
    middles = speeds[:-1] + step / 2
    rates = (theory.acceleration(speed, theory.motor_torques(speed)) for speed in middles)
    seconds = step / np.array(list(itertools.takewhile(lambda rate: rate > 0, rates)))
    metres = seconds * middles[: len(seconds)]
    return speeds[: len(seconds) + 1], np.cumsum([0.0, *seconds]), np.cumsum([0.0, *metres])


def _limit(vehicle: Vehicle, state: State) -> str:
    motors = vehicle.motors
    wheels = [wheel for wheel, driven in enumerate(vehicle.driven) if driven]
    if any(state.wheel_slips[wheel] > _SPINNING_SLIP for wheel in wheels):
        return "grip"
    if lack := drive_limit(vehicle, state):
        return lack
    if all(state.wheel_torques[wheel] > 0.95 * vehicle.max_wheel_torque for wheel in wheels):
        return "torque"
    if any(state.wheel_speeds[w] > vehicle.max_wheel_speed for w in wheels):
        return "top speed"
    if all(state.wheel_torques[w] * state.wheel_speeds[w] > 0.95 * motors.power for w in wheels):
        return "power"
    return "grip" if vehicle.uses_traction_control(velocity_mode=False) else "torque"


def _plots(states: Sequence[State], theory: Series) -> list[Plot]:
    drawn = thinned(states)
    speed = Series("simulated", [state.time for state in drawn], [state.speed for state in drawn])
    torques = wheel_curves(states, lambda state: state.wheel_torques)
    rims = wheel_curves(states, lambda s: np.multiply(s.wheel_speeds, s.rolling_radii).tolist())
    return [
        Plot("Speed", "Time (s)", "Speed (m/s)", [speed, theory]),
        Plot("Motor torque at the wheels", "Time (s)", "Torque (Nm)", torques, small=True),
        Plot("Speed of the treads", "Time (s)", "Speed (m/s)", rims, small=True),
    ]
