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
from panter.manoeuvres.trace import axle_names, downsample, ground_speed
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

# The brake torques to try, as fractions of the torque that would just lock equally loaded wheels.
_BRAKE_EFFORTS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1.1, 1.4, 2.0)
_MAX_SECONDS = 600.0
_STOPPED_SPEED = 0.05  # m/s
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
    full_torque = (vehicle.brakes.front + vehicle.brakes.rear) / 2
    if full_torque == 0:
        raise InputError("brakes.front and brakes.rear are both 0. Give the vehicle a brake.")
    locking_torque = theory.surface.peak_friction * theory.weight * vehicle.rolling_radius / 4
    brakes = [effort * min(locking_torque / full_torque, 1.0) for effort in _BRAKE_EFFORTS]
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
    """Makes one stop. `job` is the brake command, and the file to record to, if any."""
    brake, record = job
    vehicle = conditions.vehicle

    def has_stopped(state: State) -> bool:
        # The body rocks back on its springs, so the speed may cross zero between two states.
        return ground_speed(state) < _STOPPED_SPEED or state.velocity[0] < 0

    with conditions.simulation("flat", record=record) as sim:
        rigs.set_motion(sim, speed)
        judge = Judge(sim)
        states = judge.trace(Torque(0.0, brake=brake), _MAX_SECONDS, until=has_stopped)
        verdict = judge.finish()
    first, last = states[0], states[-1]
    if not (verdict.ending or has_stopped(last)):
        raise SimulationError(
            f"with the brake at {brake:g}, it has not stopped in {_MAX_SECONDS:g} s."
        )
    # A wheel is locked if it stops turning while the vehicle still has a fifth of its speed.
    stationary = [
        [abs(spin) < 0.1 for spin in s.wheel_speeds] for s in states if s.speed > speed / 5
    ]
    locked = np.any(stationary, axis=0).tolist()
    theory = PointMass.of(vehicle, conditions.surface)
    torques = (-brake * vehicle.brakes.front, -brake * vehicle.brakes.rear)
    sliding_deceleration = (theory.locked_friction + theory.soil_resistance) * GRAVITY
    row = {
        "brake": brake,
        "brake_torque": -sum(torques) / 2,
        "distance": None if verdict.ending else last.distance - first.distance,
        "theory_distance": _point_mass_distance(theory, speed, torques),
        "sliding_distance": speed**2 / (2 * sliding_deceleration),
        "time": None if verdict.ending else last.time - first.time,
        "locked": all(locked),
        "locked_axle": axle_names(locked),
        "heading_change": math.degrees(abs(np.unwrap([state.yaw for state in states])[-1])),
        **verdict.row,
    }
    plotted = [*downsample(states), last]
    travelled = [state.distance - first.distance for state in plotted]
    label = f"{row['brake_torque']:.0f} Nm" + (f": {row['ending']}" if verdict.ending else "")
    return row, verdict, Series(label, travelled, [ground_speed(state) for state in plotted])


def _point_mass_distance(theory: PointMass, speed: float, torques: tuple[float, float]) -> float:
    """Returns the stopping distance (m): the integral of v / deceleration, by the midpoint rule."""
    intervals = 100
    speeds = (np.arange(intervals) + 0.5) * speed / intervals
    return float(sum(-v / theory.acceleration(v, torques) for v in speeds) * speed / intervals)


def _answer(
    conditions: Conditions, speed: float, rows: Sequence[Row], verdicts: Sequence[Verdict]
) -> str:
    start, full_brake = f"From {speed * KMH:.0f} km/h on {conditions.ground} the vehicle", rows[-1]
    # A driver passes through every gentler brake torque, so the first failed stop is the limit.
    successful = list(itertools.takewhile(lambda row: not row["ending"], rows))
    if ending := verdicts[-1].ending:
        answer = f"{start} {ending.phrase} with full brake"
        if not successful:
            return f"{answer}, and no gentler stop ends well either."
        margins = verdicts[len(successful) - 1].margins_phrase
        return (
            f"{answer}. With the brake at {successful[-1]['brake']:.2f} it stops in "
            f"{successful[-1]['distance']:.1f} m, and {margins}."
        )
    answer = f"{start} stops in {full_brake['distance']:.1f} m with full brake"
    answer += ", its wheels locked" if full_brake["locked"] else ""
    unlocked = [row for row in successful if row["locked_axle"] == "none"]
    if unlocked and unlocked[-1] is not full_brake:
        answer += f", and in {unlocked[-1]['distance']:.1f} m in the hardest stop that locks none"
    answer += f". With full brake it {verdicts[-1].margins_phrase}."
    if len(successful) < len(rows) and (ending := verdicts[len(successful)].ending):
        answer += f" With the brake at {rows[len(successful)]['brake']:.2f} it {ending.phrase}."
    return answer
