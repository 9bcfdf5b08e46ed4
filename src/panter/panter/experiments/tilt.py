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
_DEGREES_A_SECOND = 0.5
_SECONDS_TO_SLIDE = 60.0
_STRIDE = 0.02
_STEEPEST = 80.0
_SLIDING_SPEED = 0.02
_FALLING_ROLL = math.radians(30)
_CANNOT_SLIDE = 10.0
# What the table is there to bring about, and this measures more finely than the judge does.
_SOUGHT = (Ending.WHEEL_LIFTED, Ending.SLID, Ending.SPUN, Ending.OVERTURNED)
_NOTES = (
    f"The vehicle stands braked on a table that tilts by up to {_DEGREES_A_SECOND:g}° a second. It "
    f"slides when it moves at {kmh(_SLIDING_SPEED)}; a dash means that it tips first. For the "
    "tipping angle the friction is raised until it cannot slide, as against a kerb, and it tips "
    "when both upper wheels carry nothing.",
    "The rigid bound is atan(distance from the centre of mass to the lower wheels / its height). "
    "Springs and tyres let the body lean further, so the vehicle tips sooner. A moving vehicle "
    "tips sooner still: these are not safe angles to drive at.",
)


@dataclass(frozen=True)
class _Tilting:
    slide: float | None
    lift: float | None
    tip: float | None
    angles: list[float]
    upper_loads: list[Sequence[float]]
    ending: Ending | None


def run(conditions: Conditions, map_trials: Mapper = map) -> Result:
    grips = dict.fromkeys(("peak_friction", "sliding_friction"), _CANNOT_SLIDE)
    if conditions.soil:
        grips = {"soil.friction_angle": math.atan(_CANNOT_SLIDE)}
    keys = {f"surfaces.{conditions.surface}.{key}": value for key, value in grips.items()}
    gripping = with_overrides(conditions.vehicle, keys)
    held = replace(conditions, vehicle=gripping)
    free_runs = map_trials(functools.partial(_tilt, conditions, may_slide=True), _SIDES)
    held_runs = list(map_trials(functools.partial(_tilt, held, may_slide=False), _SIDES))
    theory = PointMass.of(conditions.vehicle, conditions.surface)
    friction = theory.surface.peak_friction + theory.soil_drag
    rows: list[Row] = [
        {
            "side": side,
            "slide_angle": free.slide,
            "theory_slide_angle": math.degrees(math.atan(friction)),
            "lift_angle": fixed.lift,
            "tip_angle": fixed.tip,
            "theory_tip_angle": math.degrees(rigid_tip_angle(conditions.vehicle, _SIDES[side])),
            "ending": ending.value if (ending := free.ending or fixed.ending) else None,
        }
        for side, free, fixed in zip(_SIDES, free_runs, held_runs, strict=True)
    ]
    summary = {
        column.key: min((r[column.key] for r in rows if r[column.key] is not None), default=None)
        for column in SUMMARY
    }
    if any(row["ending"] for row in rows):
        summary["tip_angle"] = None
    loads = [
        Series(f"{side} side lower: {axle}", fixed.angles, [pair[i] for pair in fixed.upper_loads])
        for side, fixed in zip(_SIDES, held_runs, strict=True)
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


def _tilt(conditions: Conditions, side: str, *, may_slide: bool) -> _Tilting:
    """Tilt until the vehicle slides or tips."""
    upper = (1, 3) if side == "left" else (0, 2)
    # A slide takes a moment to show, which must be small beside the angle even on ice.
    friction = conditions.vehicle.surfaces[conditions.surface].peak_friction
    rate = min(_DEGREES_A_SECOND, math.degrees(math.atan(friction)) / _SECONDS_TO_SLIDE)
    slide = lift = tip = None
    angles: list[float] = []
    loads: list[Sequence[float]] = []
    with conditions.simulation("flat") as sim:
        judge = Judge(sim, _SOUGHT)
        for stride in range(round(_STEEPEST / _STRIDE)):
            angle = round(stride * _STRIDE, 6)
            # Positive roll lowers the right side.
            rigs.tilt(sim, -_SIDES[side] * math.radians(angle))
            state = judge.run(Torque(0.0, brake=1.0), _STRIDE / rate)
            if judge.is_over:
                break
            angles.append(angle)
            loads.append([state.wheel_loads[wheel] for wheel in upper])
            # The loads on `contact` tyres are estimates, which need not reach zero.
            is_falling = abs(state.roll) > _FALLING_ROLL
            if lift is None and (min(loads[-1]) <= 0 or is_falling):
                lift = angle
            if max(loads[-1]) <= 0 or is_falling:
                tip = angle
                break
            # Soil gives way bit by bit, and a wheel that sinks does not slide.
            if may_slide and math.hypot(*state.velocity[:2]) > _SLIDING_SPEED:
                slide = angle
                break
    return _Tilting(slide, lift, tip, angles, loads, judge.verdict.ending)


def _answer(conditions: Conditions, rows: Sequence[Row], slide: float | None) -> str:
    tips = [f"{r['tip_angle']:.1f}° to its {r['side']}" for r in rows if r["tip_angle"] is not None]
    tipping = f"tips at {' and '.join(tips)}" if tips else "does not tip"
    if lifts := [row["lift_angle"] for row in rows if row["lift_angle"] is not None]:
        tipping = f"lifts a wheel at {min(lifts):.1f}°, and {tipping}"
    for row in [row for row in rows if row["ending"]][:1]:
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
