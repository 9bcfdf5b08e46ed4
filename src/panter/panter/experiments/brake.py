"""The stopping distance for each brake torque, from gentle to locked.

--record keeps the stop with the brakes full on.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np

from panter import rigs
from panter.errors import SimulationError
from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.trace import axles, ground_speed, thinned
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, Verdict
from panter.reporting.result import Column, Plot, Result, Row, Series, curve
from panter.reporting.units import KMH
from panter.simulation.key_usage import Feature
from panter.state.vehicle_state import State
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_common.errors import InputError
from panter_common.names import GRAVITY
from panter_control.control.commands import Torque

FEATURES = Feature.NONE

COLUMNS = (
    Column("brake", "Brake", format=".1%"),
    Column("brake_torque", "Torque per wheel", "Nm", ".0f"),
    Column("distance", "Distance", "m", ".2f"),
    Column("theory_distance", "Distance in theory", "m", ".2f"),
    Column("sliding_distance", "v²/2μg", "m", ".2f"),
    Column("time", "Time", "s", ".2f"),
    Column("locked", "Locked"),
    Column("locked_axle", "Axle that locks"),
    Column("heading_change", "Swerve", "°", ".0f"),
    *MARGINS,
    ENDING,
)
SUMMARY = (
    Column("shortest_distance", "Shortest stop", "m", ".2f"),
    Column("full_brake_distance", "Stop with full brake", "m", ".2f"),
)

# Shares of the torque that would use all the tyres' grip, were it split perfectly.
_EFFORTS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1.1, 1.4, 2.0)
_LONGEST = 600.0
_STOPPED = 0.05
_NOTES = (
    "Each stop is on the level, with the brake applied at once, no motor torque and the steering "
    "straight. It has no reaction time: add the speed times the driver's. Brake is the command, "
    "from 0 to 100 %, and its torque is the mean of the four wheels'.",
    "Locked means all four wheels. An axle that locks alone still shortens the stop, but with the "
    "rear locked the vehicle is unstable: see the swerve.",
    "v²/2μg is the stop on sliding friction alone, or on a soil's strength and its resistance. "
    "The point mass adds the brakes' own limit, the wheels' inertia, rolling resistance, drag and "
    "load transfer.",
    MARGINS_NOTE,
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    speed: Annotated[float, Setting("The speed to stop from", "m/s", 0.5, 50)] = 10.0,
    record: Path | None = None,
) -> Result:
    vehicle = conditions.vehicle
    theory = PointMass.of(vehicle, conditions.surface)
    full = (vehicle.brakes.front + vehicle.brakes.rear) / 2
    if full == 0:
        raise InputError("brakes.front and brakes.rear are both 0. Give the vehicle a brake.")
    grip = theory.surface.peak_friction * theory.weight * vehicle.rolling_radius / 4
    brakes = [effort * min(grip / full, 1.0) for effort in _EFFORTS]
    jobs = [*((brake, None) for brake in brakes if brake < 1), (1.0, record)]
    stops = map_trials(functools.partial(_stop, conditions, speed), jobs)
    rows, verdicts, traces = zip(*stops, strict=True)
    shortest = min((row["distance"] for row in rows if not row["ending"]), default=None)
    distances = [
        curve("simulated", rows, "brake_torque", "distance"),
        curve("point mass", rows, "brake_torque", "theory_distance", "dashed"),
        curve("v²/2μg", rows, "brake_torque", "sliding_distance", "dashed"),
    ]
    return Result(
        title=f"Braking on {conditions.ground}",
        answer=_answer(conditions, speed, rows, verdicts),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={
            "shortest_distance": shortest,
            "full_brake_distance": rows[-1]["distance"],
        },
        plots=[
            Plot("Stopping distance", "Brake torque per wheel (Nm)", "Distance (m)", distances),
            Plot("Some of the stops", "Distance (m)", "Speed (m/s)", [*traces[:-1:2], traces[-1]]),
        ],
        notes=_NOTES,
        parameters=conditions.parameters("chassis.drag_area", "brakes", "motors.rotor_inertia"),
    )


def _stop(
    conditions: Conditions, speed: float, job: tuple[float, Path | None]
) -> tuple[Row, Verdict, Series]:
    brake, record = job
    vehicle = conditions.vehicle

    def has_stopped(state: State) -> bool:
        # The body rocks back on its springs, so the speed may cross zero between two states.
        return ground_speed(state) < _STOPPED or state.velocity[0] < 0

    with conditions.simulation("flat", record=record) as sim:
        rigs.set_motion(sim, speed)
        judge = Judge(sim)
        states = judge.trace(Torque(0.0, brake=brake), _LONGEST, until=has_stopped)
        verdict = judge.finish()
    first, last = states[0], states[-1]
    if not (verdict.ending or has_stopped(last)):
        raise SimulationError(f"with the brake at {brake:g}, it has not stopped in {_LONGEST:g} s.")
    # Every wheel stands still at the very end; a locked one does so with speed to spare.
    still = [[abs(spin) < 0.1 for spin in s.wheel_speeds] for s in states if s.speed > speed / 5]
    locked = np.any(still, axis=0).tolist()
    theory = PointMass.of(vehicle, conditions.surface)
    torques = (-brake * vehicle.brakes.front, -brake * vehicle.brakes.rear)
    speeds = (np.arange(100) + 0.5) * speed / 100
    row = {
        "brake": brake,
        "brake_torque": -sum(torques) / 2,
        "distance": None if verdict.ending else last.distance - first.distance,
        "theory_distance": sum(-v / theory.acceleration(v, torques) for v in speeds) * speed / 100,
        "sliding_distance": speed**2
        / (2 * (theory.surface.sliding_friction + theory.soil_drag) * GRAVITY),
        "time": None if verdict.ending else last.time - first.time,
        "locked": all(locked),
        "locked_axle": axles(locked),
        "heading_change": math.degrees(abs(np.unwrap([state.yaw for state in states])[-1])),
        **verdict.row,
    }
    drawn = [*thinned(states), last]
    along = [state.distance - first.distance for state in drawn]
    label = f"{row['brake_torque']:.0f} Nm" + (f": {row['ending']}" if verdict.ending else "")
    return row, verdict, Series(label, along, [ground_speed(state) for state in drawn])


def _answer(
    conditions: Conditions, speed: float, rows: Sequence[Row], verdicts: Sequence[Verdict]
) -> str:
    start, full = f"From {speed * KMH:.0f} km/h on {conditions.ground} the vehicle", rows[-1]
    # A driver passes through every gentler effort, so the first bad stop is the limit.
    good = list(itertools.takewhile(lambda row: not row["ending"], rows))
    if ending := verdicts[-1].ending:
        answer = f"{start} {ending.phrase} with full brake"
        if not good:
            return f"{answer}, and no gentler stop ends well either."
        return (
            f"{answer}. With the brake at {good[-1]['brake']:.2f} it stops in "
            f"{good[-1]['distance']:.1f} m, and {verdicts[len(good) - 1].margins_phrase}."
        )
    answer = f"{start} stops in {full['distance']:.1f} m with full brake"
    answer += ", its wheels locked" if full["locked"] else ""
    rolling = [row for row in good if row["locked_axle"] == "none"]
    if rolling and rolling[-1] is not full:
        answer += f", and in {rolling[-1]['distance']:.1f} m in the hardest stop that locks none"
    answer += f". With full brake it {verdicts[-1].margins_phrase}."
    if len(good) < len(rows) and (ending := verdicts[len(good)].ending):
        answer += f" With the brake at {rows[len(good)]['brake']:.2f} it {ending.phrase}."
    return answer
