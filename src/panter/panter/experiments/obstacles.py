"""The highest step, the widest ditch and the thickest log that it crosses at a crawl.

--record keeps the climb of the highest step.
"""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.failure_detection import drive_limit, stall_cause
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.trace import steered_straight, wheel_curves
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, ENDING, Ending, InconclusiveError, Verdict
from panter.reporting.result import Column, Plot, Result, Row
from panter.reporting.units import KMH
from panter.simulation.key_usage import Feature
from panter.state.vehicle_state import State
from panter.theory.edges import EdgeLimits
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_control.control.commands import Velocity
from panter_worlds.generated.barriers import BARRIER_X

FEATURES = Feature.VELOCITY_MODE | Feature.RIGID_OBSTACLES

COLUMNS = (
    Column("obstacle", "Obstacle"),
    Column("size", "Largest crossed", "m", ".3f"),
    Column("theory_size", "Statics", "m", ".3f"),
    Column("limit", "Limited by"),
    Column("axle", "Axle that stops"),
    ENDING,
)
_PHRASES = {"step": "a step {} high", "ditch": "a ditch {} wide", "log": "a log {} thick"}
SUMMARY = tuple(Column(kind, kind.capitalize(), "m", ".3f") for kind in _PHRASES)

_SIZE_STEP = 0.005  # m
_MAX_SIZE = 4.0  # wheel radii
# An attempt may take this much longer than the same distance on level ground.
_EXTRA_SECONDS = 20.0
_SATURATED_TORQUE = 0.95  # of the greatest torque
_NOTES = (
    "The vehicle meets each obstacle square on, in velocity mode, and has crossed when its rear "
    f"wheels are past. Each size is to {1000 * _SIZE_STEP:g} mm. The edges are sharp and have the "
    "surface's grip. The ditch is deeper than a wheel, and the log does not roll. The limit and "
    "the ending are those of the next larger size.",
    "Statics is a rigid vehicle with one axle on the edge and the other pushing, each at its limit "
    "of torque or of grip. It has no momentum, and its tyres do not give. On a soil it leaves out "
    "that the edge gives way, and a log is hard.",
)


@dataclass(frozen=True)
class _Attempt:
    verdict: Verdict
    states: list[State]


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    speed: Annotated[float, Setting("The speed asked for", "m/s", 0.1, 10)] = 0.2,
    record: Path | None = None,
) -> Result:
    conditions.check_speed("--speed", speed)
    jobs = [(kind, record if kind == "step" else None) for kind in _PHRASES]
    rows, plots = zip(
        *map_trials(functools.partial(_find_largest, conditions, speed), jobs), strict=True
    )
    return Result(
        title=f"Obstacles on {conditions.ground}",
        answer=_answer(conditions, speed, rows),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={row["obstacle"]: row["size"] for row in rows},
        plots=[plot for plot in plots if plot],
        notes=_NOTES,
        parameters=conditions.parameters("chassis.size", "chassis.centre", "suspension", "motors"),
    )


def _find_largest(
    conditions: Conditions, speed: float, job: tuple[str, Path | None]
) -> tuple[Row, Plot | None]:
    """Searches for the largest obstacle of one kind. `job` is the kind and the recording."""
    kind, record = job
    theory = getattr(EdgeLimits.of(PointMass.of(conditions.vehicle, conditions.surface)), kind)
    row = {"obstacle": kind, "size": None, "theory_size": theory, "limit": None, "axle": None}
    attempt = functools.cache(functools.partial(_attempt, conditions, speed, kind))
    max_size = _MAX_SIZE * conditions.vehicle.wheels.radius
    try:
        failing_size = find_threshold(
            lambda size: attempt(size).verdict.ending is not None,
            guess=theory,
            step=_SIZE_STEP,
            maximum=max_size,
        )
    except InconclusiveError as error:
        return row | {"ending": error.ending.value}, None
    if failing_size is not None:
        row |= _failure_cause(conditions, attempt(failing_size))
    if failing_size == 0:
        return row, None
    size = max_size if failing_size is None else round(failing_size - _SIZE_STEP, 6)
    states = (attempt(size, record) if record else attempt(size)).states
    curves = wheel_curves(states, lambda state: state.wheel_torques)
    plot = Plot(
        f"{kind.capitalize()} of {size:g} m", "Time (s)", "Wheel torque (Nm)", curves, small=True
    )
    return {"ending": None} | row | {"size": size}, plot


def _attempt(
    conditions: Conditions, speed: float, kind: str, size: float, record: Path | None = None
) -> _Attempt:
    """Drives at one obstacle of this size (m)."""
    vehicle = conditions.vehicle
    wheelbase, radius = vehicle.geometry.wheelbase, vehicle.wheels.radius
    front_x = max(wheelbase + radius, vehicle.chassis.centre[0] + vehicle.chassis.size[0] / 2)
    # The faster it is to go, the more room the vehicle needs to reach its speed.
    start_x = BARRIER_X - front_x - radius - speed * (1 + speed)
    length = 0.0 if kind == "step" else size
    finish_x = BARRIER_X + length + radius
    world = f"{kind}:{size:.4f}" if size else "flat"
    with conditions.simulation(world, (start_x, 0.0, 0.0), record) as sim:
        judge = Judge(sim, ALLOWED_ON_BUMPS)
        straight = steered_straight(Velocity(speed), wheelbase)
        seconds = (finish_x - start_x) / speed + _EXTRA_SECONDS
        states = judge.trace(straight, seconds, until=lambda state: state.position[0] > finish_x)
        verdict = judge.finish()
    InconclusiveError.check(verdict)
    if verdict.ending is None and states[-1].position[0] <= finish_x:
        verdict = replace(verdict, ending=stall_cause(states[-1]))
    return _Attempt(verdict, states)


def _failure_cause(conditions: Conditions, attempt: _Attempt) -> Row:
    """Returns what stopped the vehicle, and at which axle, from the last three seconds."""
    vehicle, ending, states = conditions.vehicle, attempt.verdict.ending, attempt.states[-300:]
    assert ending is not None
    torques = np.mean([state.wheel_torques for state in states], axis=0)[list(vehicle.driven)]
    at_limit = torques > _SATURATED_TORQUE * vehicle.max_wheel_torque
    limit = "torque" if at_limit.all() else "torque and grip" if at_limit.any() else "grip"
    if ending is Ending.OVERTURNED:
        limit = "tipping"
    elif np.mean([state.chassis_contact > 0 for state in states]) > 0.5:
        limit = "ground clearance"
    elif not at_limit.any():
        limit = drive_limit(vehicle, states[-1]) or limit
    distance_to_obstacle = BARRIER_X - states[-1].position[0]
    reach = 1.5 * vehicle.wheels.radius
    axle = None
    if distance_to_obstacle < reach:
        axle = "rear"
    elif distance_to_obstacle < vehicle.geometry.wheelbase + reach:
        axle = "front"
    return {
        "limit": limit,
        "axle": None if limit == "ground clearance" else axle,
        "ending": ending.value,
    }


def _answer(conditions: Conditions, speed: float, rows: tuple[Row, ...]) -> str:
    start = f"On {conditions.ground}, at {speed * KMH:.2g} km/h, the vehicle"
    if row := next((row for row in rows if row["size"] is None), None):
        return f"{start} crosses nothing: even on the level it {Ending(row['ending']).phrase}."
    parts = [
        _PHRASES[row["obstacle"]].format(f"{row['size']:.3g} m")
        + (f" (limited by {row['limit']})" if row["limit"] else " or more")
        for row in rows
    ]
    return f"{start} crosses {parts[0]}, {parts[1]} and {parts[2]}."
