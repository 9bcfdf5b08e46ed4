"""Understeer, body roll and the greatest lateral acceleration on a circle (ISO 4138).

--record keeps the turn to the left.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.failure_detection import drive_limit
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.trace import ground_speed
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, STUCK, Ending, Verdict
from panter.reporting.result import Column, Plot, Result, Row, Series, curve
from panter.reporting.units import KMH
from panter.simulation.key_usage import Feature
from panter.state.vehicle_state import State
from panter.theory.cornering import body_equilibrium, understeer_gradient
from panter.theory.point_mass import PointMass
from panter.theory.two_track import steady_steering
from panter.workers import Mapper
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD, GRAVITY
from panter_control.control.commands import Velocity
from panter_control.control.steering import SteeringGeometry

FEATURES = Feature.VELOCITY_MODE

COLUMNS = (
    Column("side", "Turn"),
    Column("speed", "Speed", "m/s", ".2f"),
    Column("radius", "Radius", "m", ".2f"),
    Column("lateral_acceleration", "Lateral acceleration", "m/s²", ".2f"),
    Column("steering", "Steering", "°", ".2f"),
    Column("theory_steering", "Steering in theory", "°", ".2f"),
    Column("roll", "Roll", "°", ".2f"),
    Column("theory_roll", "Roll in theory", "°", ".2f"),
    Column("least_wheel_load", "Least wheel load", "N", ".0f"),
)
SUMMARY = (
    Column("greatest_lateral_acceleration", "Greatest lateral acceleration", "m/s²", ".2f"),
    Column("understeer_gradient", "Understeer gradient", "°/g", ".2f"),
    Column("theory_understeer_gradient", "Two-track model's", "°/g", ".2f"),
    Column("single_track_understeer_gradient", "Single-track model's", "°/g", ".2f"),
    Column("roll_gradient", "Roll gradient", "°/g", ".2f"),
    Column("theory_roll_gradient", "Roll gradient in theory", "°/g", ".2f"),
    Column("limit", "Limited by"),
    *MARGINS,
    ENDING,
)

_SIDES = {"left": 1, "right": -1}
# The lateral accelerations to try, as fractions of μg. The first few give the gradients, and the
# rest approach the limit.
_LINEAR_FRACTIONS = (0.05, 0.1, 0.15, 0.2, 0.25)
_FRICTION_FRACTIONS = (
    *_LINEAR_FRACTIONS,
    0.35,
    0.45,
    0.55,
    0.65,
    *np.arange(0.7, 1.1, 0.025).tolist(),
)
_RADIUS_TOLERANCE = 0.02
# The bandwidths (rad/s) of the driver's curvature loop. Skid steering has a slow controller of its
# own, and would oscillate with a faster driver.
_STEERING_BANDWIDTH, _SKID_BANDWIDTH = 1.5, 0.3
_SETTLE_SECONDS = 4.0
_LIFTED_LOAD_FRACTION = 0.05  # of the mean wheel load
_LIMITS = {
    **dict.fromkeys((Ending.OVERTURNED, Ending.WHEEL_LIFTED), "a wheel lifting"),
    **dict.fromkeys((Ending.SPUN, Ending.SLID), "grip"),
    Ending.AGROUND: "ground clearance",
    Ending.STALLED: "drive",
    **dict.fromkeys(STUCK, "the soil"),
}
_NOTES = (
    "A driver holds the radius, at the middle of the rear axle, while the speed rises in steps. "
    f"Each row is a steady second. The test ends when the radius is {_RADIUS_TOLERANCE:.0%} out, "
    "a wheel lifts, or the vehicle can go no faster. The worse side sets the limit.",
    "The gradients are the mean of both sides, up to a quarter of the peak friction. Positive "
    "understeer means more steering at more speed. It has no meaning with skid or hybrid "
    "steering.",
    "The two-track model balances the steady forces of four tyres, with load transfer, rolling "
    "resistance, camber, jacking and drive torque. The single-track model leaves those out. Most "
    "of the difference is that the loaded outer wheels resist rolling more, which turns the "
    "vehicle out of the bend.",
    MARGINS_NOTE,
)


@dataclass(frozen=True)
class _Turn:
    """The test in one direction: a row for each steady state, and what ended the test."""

    rows: tuple[Row, ...] = ()
    last_verdict: Verdict = field(default_factory=Verdict)
    limit: str | None = "grip"
    ending: Ending | None = None

    @property
    def max_lateral_acceleration(self) -> float:
        return float(self.rows[-1]["lateral_acceleration"]) if self.rows else 0.0


@dataclass
class _Driver:
    """Raises the speed to `target_speed`, and holds the path's curvature by integral control."""

    curvature: float
    acceleration: float
    bandwidth: float
    target_speed: float = 0.0
    speed: float = 0.0
    correction: float = 0.0

    def __call__(self, state: State) -> Velocity:
        self.speed = min(self.target_speed, self.speed + self.acceleration * CONTROL_PERIOD)
        if self.speed == self.target_speed and ground_speed(state) > self.target_speed / 2:
            error = self.curvature - state.yaw_rate / ground_speed(state)
            self.correction += self.bandwidth * error * CONTROL_PERIOD
        return Velocity(self.speed, self.speed * (self.curvature + self.correction))


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    radius: Annotated[float, Setting("The circle's radius", "m", 1, 200)] = 20.0,
    record: Path | None = None,
) -> Result:
    vehicle = conditions.vehicle
    is_skid_steered = vehicle.steering.mode != "ackermann"
    min_radius = 1 / SteeringGeometry.of(vehicle).max_curvature
    if radius <= min_radius and not is_skid_steered:
        raise InputError(
            f"--radius {radius:g}: give more than the tightest turn, {min_radius:.2f} m."
        )
    jobs = [("left", record), ("right", None)]
    turns = list(map_trials(functools.partial(_turn, conditions, radius), jobs))
    rows = [row for turn in turns for row in turn.rows]
    # A turn that failed for another reason, such as an empty battery, has no limit. It comes first.
    worse_turn = min(
        turns, key=lambda turn: (turn.limit is not None, turn.max_lateral_acceleration)
    )
    # The single-track model has only the tyres' stiffness, and a soil is much softer than that.
    theory = None if conditions.soil or is_skid_steered else understeer_gradient(vehicle)
    summary = {
        "greatest_lateral_acceleration": worse_turn.max_lateral_acceleration
        if worse_turn.limit
        else None,
        "understeer_gradient": _gradient(turns, "understeer"),
        "theory_understeer_gradient": _gradient(turns, "theory_understeer"),
        "single_track_understeer_gradient": None if theory is None else math.degrees(theory),
        "roll_gradient": _gradient(turns, "roll"),
        "theory_roll_gradient": _gradient(turns, "theory_roll"),
        "limit": worse_turn.limit,
        **(
            worse_turn.last_verdict.row
            if worse_turn.rows
            else dict.fromkeys(column.key for column in MARGINS)
        ),
        "ending": worse_turn.ending.value if worse_turn.ending else None,
    }
    return Result(
        title=f"A circle of {radius:g} m on {conditions.ground}",
        answer=_answer(conditions, radius, summary, worse_turn),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary=summary,
        plots=[
            _plot(rows, "steering", "Steering angle", "two-track model"),
            _plot(rows, "roll", "Body roll", "theory"),
        ],
        notes=_NOTES,
        parameters=conditions.parameters("suspension", "steering"),
    )


def _turn(conditions: Conditions, radius: float, job: tuple[str, Path | None]) -> _Turn:
    """Raises the speed in steps until the circle is lost. `job` is the side and the recording."""
    side, record = job
    vehicle = conditions.vehicle
    friction_limit = vehicle.surfaces[conditions.surface].peak_friction * GRAVITY
    bandwidth = _STEERING_BANDWIDTH if vehicle.steering.mode == "ackermann" else _SKID_BANDWIDTH
    driver = _Driver(_SIDES[side] / radius, acceleration=friction_limit / 8, bandwidth=bandwidth)
    turn = _Turn()
    with conditions.simulation("flat", record=record) as sim:
        judge = Judge(sim)
        for fraction in _FRICTION_FRACTIONS:
            driver.target_speed = math.sqrt(fraction * friction_limit * radius)
            if driver.target_speed > vehicle.motors.top_speed:
                return replace(turn, limit="top speed")
            speed_up_seconds = (driver.target_speed - driver.speed) / driver.acceleration
            judge.run(driver, speed_up_seconds + _SETTLE_SECONDS)
            states = judge.trace(driver, 1.0)
            if ending := judge.verdict.ending:
                return replace(turn, limit=_LIMITS.get(ending), ending=ending)
            row = _row(conditions, side, states)
            # A tyre with so little load gives no grip, so the lifting wheel is the real limit.
            is_lifting = (
                row["least_wheel_load"] < _LIFTED_LOAD_FRACTION * vehicle.mass * GRAVITY / 4
            )
            if not is_lifting and (limit := drive_limit(vehicle, states[-1])):
                return replace(turn, limit=limit)
            if is_lifting or abs(row["radius"] / radius - 1) > _RADIUS_TOLERANCE:
                return replace(turn, limit="a wheel lifting" if is_lifting else "grip")
            if turn.rows and row["speed"] <= turn.rows[-1]["speed"]:
                return replace(turn, limit="drive")
            turn = replace(turn, rows=(*turn.rows, row), last_verdict=judge.verdict)
    return turn


def _row(conditions: Conditions, side: str, states: Sequence[State]) -> Row:
    """Returns the means of one steady state, and the theory's values for it."""
    vehicle, sign = conditions.vehicle, _SIDES[side]
    geometry = SteeringGeometry.of(vehicle)
    speed = fmean(ground_speed(state) for state in states)
    yaw_rate = max(sign * fmean(state.yaw_rate for state in states), 1e-9)
    curvature = sign * fmean(geometry.curvature_of_wheels(*state.steering) for state in states)
    steering = math.atan(geometry.wheelbase * curvature)
    ackermann_angle = math.atan(geometry.wheelbase * yaw_rate / speed) if speed else 0.0
    lateral_g = speed * yaw_rate / GRAVITY
    point_mass = PointMass.of(vehicle, conditions.surface)
    # When the wheels' speeds turn the vehicle, its steering angle does not measure understeer.
    is_skid_steered = vehicle.steering.mode != "ackermann"
    theory = None if is_skid_steered else steady_steering(point_mass, speed, sign * yaw_rate)
    theory = None if theory is None else sign * theory
    return {
        "side": side,
        "speed": speed,
        "radius": speed / yaw_rate,
        "lateral_acceleration": lateral_g * GRAVITY,
        "steering": math.degrees(steering),
        "theory_steering": None if theory is None else math.degrees(theory),
        "theory_understeer": None if theory is None else math.degrees(theory - ackermann_angle),
        "understeer": None if is_skid_steered else math.degrees(steering - ackermann_angle),
        "roll": math.degrees(sign * fmean(state.roll for state in states)),
        "theory_roll": math.degrees(
            sign * body_equilibrium(point_mass, sign * lateral_g * GRAVITY).roll
        ),
        "least_wheel_load": min(min(state.wheel_loads) for state in states),
    }


def _gradient(turns: Sequence[_Turn], key: str) -> float | None:
    """Returns the slope of `key` against lateral acceleration in g, in the linear range."""
    linear = [turn.rows[: len(_LINEAR_FRACTIONS)] for turn in turns]
    if any(len(rows) < 2 or any(row[key] is None for row in rows) for rows in linear):
        return None
    return GRAVITY * fmean(
        np.polyfit([row["lateral_acceleration"] for row in rows], [row[key] for row in rows], 1)[0]
        for rows in linear
    )


def _plot(rows: Sequence[Row], key: str, title: str, theory: str) -> Plot:
    x = "lateral_acceleration"
    curves: list[Series] = []
    for side, group in itertools.groupby(rows, key=lambda row: row["side"]):
        turn = list(group)
        curves.append(curve(f"to the {side}", turn, x, key))
        curves.append(curve(f"{theory}, {side}", turn, x, f"theory_{key}", "dashed"))
    return Plot(title, "Lateral acceleration (m/s²)", f"{title} (°)", curves)


def _answer(conditions: Conditions, radius: float, summary: Row, worse_turn: _Turn) -> str:
    start = f"On {conditions.ground} the vehicle"
    lateral = summary["greatest_lateral_acceleration"]
    if not lateral:
        why = (
            f"it {worse_turn.ending.phrase}"
            if worse_turn.ending
            else f"it is limited by {worse_turn.limit}"
        )
        if worse_turn.rows:
            return f"{start} does not find its limit on a circle of {radius:g} m: {why}."
        return f"{start} cannot hold a circle of {radius:g} m: {why}."
    answer = (
        f"{start} holds a circle of {radius:g} m up to "
        f"{math.sqrt(lateral * radius) * KMH:.0f} km/h ({lateral / GRAVITY:.2f} g), limited by "
        f"{summary['limit']}"
    )
    if (gradient := summary["understeer_gradient"]) is not None:
        answer += f"; it {'understeers' if gradient >= 0 else 'oversteers'} by "
        answer += f"{abs(gradient):.2f}°/g and rolls {summary['roll_gradient']:.1f}°/g"
    elif summary["roll_gradient"] is not None:
        answer += f"; it rolls {summary['roll_gradient']:.1f}°/g"
    answer += f". At that speed it {worse_turn.last_verdict.margins_phrase}"
    return answer + (
        f"; a little faster it {worse_turn.ending.phrase}." if worse_turn.ending else "."
    )
