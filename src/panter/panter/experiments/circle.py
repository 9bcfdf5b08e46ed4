"""Understeer, body roll and the greatest lateral acceleration on a circle (ISO 4138).

--record keeps the turn to the left.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np

from panter.proving.conditions import Conditions, Setting
from panter.proving.cornering import roll_gradient, understeer_gradient
from panter.proving.point_mass import PointMass
from panter.proving.trace import KMH, ground_speed, is_upright, traced
from panter.reporting.result import Column, Plot, Result, Row, Series, curve
from panter.simulation import Simulation
from panter.state import State
from panter.workers import Mapper
from panter_control.commands import Velocity
from panter_control.steering import SteeringGeometry, curvature_of_wheels
from panter_description.errors import InputError
from panter_description.names import CONTROL_PERIOD, GRAVITY

COLUMNS = (
    Column("side", "Turn"),
    Column("speed", "Speed", "m/s", ".2f"),
    Column("radius", "Radius", "m", ".2f"),
    Column("lateral_acceleration", "Lateral acceleration", "m/s²", ".2f"),
    Column("steering", "Steering", "°", ".2f"),
    Column("theory_steering", "Single track", "°", ".2f"),
    Column("roll", "Roll", "°", ".2f"),
    Column("theory_roll", "Roll in theory", "°", ".2f"),
    Column("least_wheel_load", "Least wheel load", "N", ".0f"),
)
SUMMARY = (
    Column("greatest_lateral_acceleration", "Greatest lateral acceleration", "m/s²", ".2f"),
    Column("understeer_gradient", "Understeer gradient", "°/g", ".2f"),
    Column("theory_understeer_gradient", "Single-track model's", "°/g", ".2f"),
    Column("roll_gradient", "Roll gradient", "°/g", ".2f"),
    Column("theory_roll_gradient", "Roll gradient in theory", "°/g", ".2f"),
    Column("limit", "Limited by"),
)

_SIDES = {"left": 1, "right": -1}
# Shares of the peak friction: the first few give the gradients, and the rest close on the limit.
_LINEAR = (0.05, 0.1, 0.15, 0.2, 0.25)
_SHARES = (*_LINEAR, 0.35, 0.45, 0.55, 0.65, *np.arange(0.7, 1.1, 0.025).tolist())
_RADIUS_TOLERANCE = 0.02
_STEERING_BANDWIDTH = 1.5
_SETTLE_SECONDS = 4.0
_NOTES = (
    "A driver holds the radius, at the middle of the rear axle, while the speed rises in steps. "
    f"Each row is a steady second. The test ends when the radius is {_RADIUS_TOLERANCE:.0%} out, "
    "a wheel lifts, or the vehicle can go no faster. The worse side sets the limit.",
    "The gradients are the mean of both sides, up to a quarter of the peak friction. Positive "
    "understeer means more steering at more speed. The single-track model has linear tyres at "
    "their static loads, and no load transfer, rolling resistance or drive torque. On a vehicle "
    "that it finds nearly neutral, those make most of the understeer.",
)


@dataclass
class _Driver:
    """Steers until the path, and not only the wheels, has the wanted curvature."""

    curvature: float
    gentle_acceleration: float
    target: float = 0.0
    speed: float = 0.0
    correction: float = 0.0

    def __call__(self, state: State) -> Velocity:
        self.speed = min(self.target, self.speed + self.gentle_acceleration * CONTROL_PERIOD)
        if self.speed == self.target and ground_speed(state) > self.target / 2:
            error = self.curvature - state.yaw_rate / ground_speed(state)
            self.correction += _STEERING_BANDWIDTH * error * CONTROL_PERIOD
        return Velocity(self.speed, self.speed * (self.curvature + self.correction))


def run(
    conditions: Conditions,
    each: Mapper = map,
    *,
    radius: Annotated[float, Setting("The circle's radius", "m", 1, 200)] = 20.0,
    record: Path | None = None,
) -> Result:
    vehicle = conditions.vehicle
    tightest = 1 / SteeringGeometry.of(vehicle).max_curvature
    if radius <= tightest:
        raise InputError(
            f"--radius {radius:g}: give more than the tightest turn, {tightest:.2f} m."
        )
    jobs = [("left", record), ("right", None)]
    turns = list(each(functools.partial(_turn, conditions, radius), jobs))
    rows = [row for side, _ in turns for row in side]
    greatest, limit = min(
        (side[-1]["lateral_acceleration"] if side else 0.0, limit) for side, limit in turns
    )
    theory = understeer_gradient(vehicle)
    summary = {
        "greatest_lateral_acceleration": greatest,
        "understeer_gradient": _gradient([side for side, _ in turns], "understeer"),
        "theory_understeer_gradient": None if theory is None else math.degrees(theory),
        "roll_gradient": _gradient([side for side, _ in turns], "roll"),
        "theory_roll_gradient": math.degrees(
            roll_gradient(PointMass.of(vehicle, conditions.surface))
        ),
        "limit": limit,
    }
    return Result(
        title=f"A circle of {radius:g} m on {conditions.ground}",
        answer=_answer(conditions, radius, summary),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary=summary,
        plots=[
            _plot(rows, "steering", "Steering angle", "single-track model"),
            _plot(rows, "roll", "Body roll", "theory"),
        ],
        notes=_NOTES,
        figures=conditions.figures("suspension", "steering"),
    )


def _turn(
    conditions: Conditions, radius: float, job: tuple[str, Path | None]
) -> tuple[list[Row], str]:
    """The steady states of one side, and what ended them."""
    side, record = job
    grip = conditions.vehicle.surfaces[conditions.surface].peak_friction * GRAVITY
    top_speed = conditions.vehicle.motors.top_speed
    driver = _Driver(_SIDES[side] / radius, gentle_acceleration=grip / 8)
    rows: list[Row] = []
    with conditions.simulation("flat", record=record) as sim:
        for share in _SHARES:
            driver.target = math.sqrt(share * grip * radius)
            if driver.target > top_speed:
                return rows, "top speed"
            states = _steady_second(sim, driver)
            row = _row(conditions, side, states)
            if row["least_wheel_load"] <= 0:
                return rows, "a wheel lifting"
            if abs(row["radius"] / radius - 1) > _RADIUS_TOLERANCE:
                return rows, "grip"
            if rows and row["speed"] <= rows[-1]["speed"]:
                return rows, "drive"
            rows.append(row)
    return rows, "grip"


def _steady_second(sim: Simulation, driver: _Driver) -> list[State]:
    seconds = (driver.target - driver.speed) / driver.gentle_acceleration + _SETTLE_SECONDS
    sim.run(driver, seconds, until=lambda state: not is_upright(state))
    return traced(sim, driver, 1.0)


def _row(conditions: Conditions, side: str, states: Sequence[State]) -> Row:
    vehicle, sign = conditions.vehicle, _SIDES[side]
    geometry = SteeringGeometry.of(vehicle)
    speed = fmean(ground_speed(state) for state in states)
    yaw_rate = max(sign * fmean(state.yaw_rate for state in states), 1e-9)
    steered = sign * fmean(curvature_of_wheels(*state.steering, geometry) for state in states)
    steering = math.atan(geometry.wheelbase * steered)
    geometric = math.atan(geometry.wheelbase * yaw_rate / speed) if speed else 0.0
    lateral = speed * yaw_rate / GRAVITY
    gradient = understeer_gradient(vehicle)
    return {
        "side": side,
        "speed": speed,
        "radius": speed / yaw_rate,
        "lateral_acceleration": lateral * GRAVITY,
        "steering": math.degrees(steering),
        "theory_steering": math.degrees(geometric + (gradient or 0.0) * lateral),
        "understeer": math.degrees(steering - geometric),
        "roll": math.degrees(sign * fmean(state.roll for state in states)),
        "theory_roll": math.degrees(
            roll_gradient(PointMass.of(vehicle, conditions.surface)) * lateral
        ),
        "least_wheel_load": min(min(state.wheel_loads) for state in states),
    }


def _gradient(turns: Sequence[Sequence[Row]], key: str) -> float | None:
    """The slope of `key` against lateral acceleration in g, where it is linear."""
    if any(len(rows) < 2 for rows in turns):
        return None
    linear = [rows[: len(_LINEAR)] for rows in turns]
    return GRAVITY * fmean(
        np.polyfit([row["lateral_acceleration"] for row in rows], [row[key] for row in rows], 1)[0]
        for rows in linear
    )


def _plot(rows: Sequence[Row], key: str, title: str, theory: str) -> Plot:
    x = "lateral_acceleration"
    turns = itertools.groupby(rows, key=lambda row: row["side"])
    curves: list[Series] = [curve(f"to the {side}", list(turn), x, key) for side, turn in turns]
    curves.append(curve(theory, sorted(rows, key=lambda row: row[x]), x, f"theory_{key}", "dashed"))
    return Plot(title, "Lateral acceleration (m/s²)", f"{title} (°)", curves)


def _answer(conditions: Conditions, radius: float, summary: Row) -> str:
    greatest = summary["greatest_lateral_acceleration"]
    if not greatest:
        return f"On {conditions.ground} the vehicle cannot hold a circle of {radius:g} m."
    answer = (
        f"On {conditions.ground} the vehicle holds a circle of {radius:g} m up to "
        f"{math.sqrt(greatest * radius) * KMH:.0f} km/h ({greatest / GRAVITY:.2f} g), limited by "
        f"{summary['limit']}"
    )
    if (gradient := summary["understeer_gradient"]) is not None:
        answer += f"; it {'understeers' if gradient >= 0 else 'oversteers'} by "
        answer += f"{abs(gradient):.2f}°/g and rolls {summary['roll_gradient']:.1f}°/g"
    return answer + "."
