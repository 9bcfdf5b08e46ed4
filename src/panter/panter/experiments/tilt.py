"""The side slope at which the braked vehicle slides, and at which it tips."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from panter import rigs
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import ENDING, Ending
from panter.reporting.result import Column, Plot, Result, Row, Series
from panter.reporting.units import kmh
from panter.simulation.key_usage import Feature
from panter.theory.cornering import rigid_tip_angle
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_control.control.commands import Torque
from panter_description.vehicle_file.reader import with_overrides

FEATURES = Feature.NONE

COLUMNS = (
    Column("side", "Lower side"),
    Column("slide_angle", "Slides at", "°", ".1f"),
    Column("theory_slide_angle", "atan μ", "°", ".1f"),
    Column("lift_angle", "First wheel lifts at", "°", ".1f"),
    Column("tip_angle", "Tips at", "°", ".1f"),
    Column("theory_tip_angle", "Rigid bound", "°", ".1f"),
    ENDING,
)
SUMMARY = (
    Column("tip_angle", "Tips at", "°", ".1f"),
    Column("slide_angle", "Slides at", "°", ".1f"),
)

_SIDES = {"left": 1, "right": -1}
_MAX_TILT_RATE = 0.5  # °/s
_SECONDS_TO_SLIDE = 60.0  # at least, from level to the friction angle
_ANGLE_STEP = 0.02  # °
_MAX_ANGLE = 80.0  # °
_SLIDING_SPEED = 0.02  # m/s
_FALLING_ROLL = math.radians(30)
_NO_SLIP_FRICTION = 10.0
# The tilt table is meant to cause these. This file detects them more precisely than the Judge.
_EXPECTED_ENDINGS = (Ending.WHEEL_LIFTED, Ending.SLID, Ending.SPUN, Ending.OVERTURNED)
_NOTES = (
    f"The vehicle stands braked on a table that tilts by up to {_MAX_TILT_RATE:g}° a second. It "
    f"slides when it moves at {kmh(_SLIDING_SPEED)}; a dash means that it tips first. For the "
    "tipping angle the friction is raised until it cannot slide, as against a kerb, and it tips "
    "when both upper wheels carry nothing.",
    "The rigid bound is atan(distance from the centre of mass to the lower wheels / its height). "
    "Springs and tyres let the body lean further, so the vehicle tips sooner. A moving vehicle "
    "tips sooner still: these are not safe angles to drive at.",
)


@dataclass(frozen=True)
class _TiltRun:
    """The angles (°) at which it slid, lifted a wheel and tipped, and the loads on the way."""

    slide: float | None
    lift: float | None
    tip: float | None
    angles: list[float]
    upper_loads: list[Sequence[float]]
    ending: Ending | None


def run(conditions: Conditions, map_trials: Mapper = map) -> Result:
    frictions = dict.fromkeys(("peak_friction", "sliding_friction"), _NO_SLIP_FRICTION)
    if conditions.soil:
        frictions = {"soil.friction_angle": math.atan(_NO_SLIP_FRICTION)}
    keys = {f"surfaces.{conditions.surface}.{key}": value for key, value in frictions.items()}
    no_slip_vehicle = with_overrides(conditions.vehicle, keys)
    no_slip_conditions = replace(conditions, vehicle=no_slip_vehicle)
    free_runs = map_trials(functools.partial(_tilt, conditions, may_slide=True), _SIDES)
    no_slip_runs = list(
        map_trials(functools.partial(_tilt, no_slip_conditions, may_slide=False), _SIDES)
    )
    theory = PointMass.of(conditions.vehicle, conditions.surface)
    friction = theory.surface.peak_friction
    if conditions.soil:
        friction = theory.locked_friction + theory.soil_resistance
    rows: list[Row] = [
        {
            "side": side,
            "slide_angle": free.slide,
            "theory_slide_angle": math.degrees(math.atan(friction)),
            "lift_angle": no_slip.lift,
            "tip_angle": no_slip.tip,
            "theory_tip_angle": math.degrees(rigid_tip_angle(conditions.vehicle, _SIDES[side])),
            "ending": ending.value if (ending := free.ending or no_slip.ending) else None,
        }
        for side, free, no_slip in zip(_SIDES, free_runs, no_slip_runs, strict=True)
    ]
    summary = {
        column.key: min((r[column.key] for r in rows if r[column.key] is not None), default=None)
        for column in SUMMARY
    }
    if any(row["ending"] for row in rows):
        summary["tip_angle"] = None
    loads = [
        Series(
            f"{side} side lower: {axle}", no_slip.angles, [pair[i] for pair in no_slip.upper_loads]
        )
        for side, no_slip in zip(_SIDES, no_slip_runs, strict=True)
        for i, axle in enumerate(("front", "rear"))
    ]
    return Result(
        title=f"Side slope on {conditions.ground}",
        answer=_answer(conditions, rows, summary["slide_angle"]),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary=summary,
        plots=[Plot("Loads on the upper wheels", "Side slope (°)", "Load (N)", loads)],
        notes=_NOTES,
        parameters=conditions.parameters("suspension"),
    )


def _tilt(conditions: Conditions, side: str, *, may_slide: bool) -> _TiltRun:
    """Lowers one side of the table until the vehicle tips or, with `may_slide`, slides."""
    upper_wheels = (1, 3) if side == "left" else (0, 2)
    # A slide takes time to show, so on slippery ground the table must tilt more slowly.
    friction = conditions.vehicle.surfaces[conditions.surface].peak_friction
    rate = min(_MAX_TILT_RATE, math.degrees(math.atan(friction)) / _SECONDS_TO_SLIDE)
    slide = lift = tip = None
    angles: list[float] = []
    loads: list[Sequence[float]] = []
    with conditions.simulation("flat") as sim:
        judge = Judge(sim, _EXPECTED_ENDINGS)
        for index in range(round(_MAX_ANGLE / _ANGLE_STEP)):
            angle = round(index * _ANGLE_STEP, 6)
            # Positive roll lowers the right side.
            rigs.tilt(sim, -_SIDES[side] * math.radians(angle))
            state = judge.run(Torque(0.0, brake=1.0), _ANGLE_STEP / rate)
            if judge.is_over:
                break
            angles.append(angle)
            loads.append([state.wheel_loads[wheel] for wheel in upper_wheels])
            # The loads on `contact` tyres are estimates, which need not reach zero.
            is_falling = abs(state.roll) > _FALLING_ROLL
            if lift is None and (min(loads[-1]) <= 0 or is_falling):
                lift = angle
            if max(loads[-1]) <= 0 or is_falling:
                tip = angle
                break
            # Only the speed along the ground counts, because a wheel may also sink into soil.
            if may_slide and math.hypot(*state.velocity[:2]) > _SLIDING_SPEED:
                slide = angle
                break
    return _TiltRun(slide, lift, tip, angles, loads, judge.verdict.ending)


def _answer(conditions: Conditions, rows: Sequence[Row], slide: float | None) -> str:
    tips = [f"{r['tip_angle']:.1f}° to its {r['side']}" for r in rows if r["tip_angle"] is not None]
    tipping = f"tips at {' and '.join(tips)}" if tips else "does not tip"
    if lifts := [row["lift_angle"] for row in rows if row["lift_angle"] is not None]:
        tipping = f"lifts a wheel at {min(lifts):.1f}°, and {tipping}"
    if row := next((row for row in rows if row["ending"]), None):
        return (
            f"On {conditions.ground}, tilted to its {row['side']}, the vehicle "
            f"{Ending(row['ending']).phrase} before it tips, so there is no tipping angle to give."
        )
    if slide is None:
        return f"On {conditions.ground} the vehicle {tipping}, and does not slide before that."
    return (
        f"On {conditions.ground} the vehicle slides at {slide:.1f}° of side slope; where it cannot "
        f"slide, it {tipping}."
    )
