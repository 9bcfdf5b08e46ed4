"""The least torque that climbs each grade, and the steepest grade of all.

The thesis's experiment. --record keeps the steepest climb from the bottom.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.hill_start import (
    GRADE_STEP,
    TORQUE_STEP,
    Threshold,
    minimum_climbing_torque,
    steepest_grade,
)
from panter.manoeuvres.ramp import ascend, gets_up
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.trace import wheel_curves
from panter.manoeuvres.verdict import (
    ENDING,
    MARGINS,
    MARGINS_NOTE,
    Ending,
    InconclusiveError,
    Verdict,
)
from panter.reporting.result import Column, Plot, Result, Row, curve
from panter.simulation.key_usage import Feature
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_control.control.commands import Torque, Velocity
from panter_worlds.generated.ramps import RAMPS

# Table 9 of the thesis: the least torque from the bottom, on dry dirt. It fails at 60 %.
THESIS_TORQUES = {25.0: 200, 30.0: 210, 35.0: 230, 40.0: 310, 45.0: 380, 50.0: 420, 55.0: 470}

FEATURES = Feature.VELOCITY_MODE

COLUMNS = (
    Column("grade", "Grade", "%"),
    Column("climbs", "Climbs"),
    Column("torque", "Torque", "Nm"),
    Column("theory_torque", "Statics", "Nm", ".0f"),
    Column("torque_from_foot", "With a run-up", "Nm"),
    Column("thesis_torque", "Thesis", "Nm"),
    Column("climbs_in_velocity_mode", "In velocity mode"),
    Column("spinning_axle", "Axle that spins"),
    Column("limit", "Limited by"),
    *MARGINS,
    ENDING,
)
SUMMARY = (Column("steepest_grade", "Steepest grade", "%"),)

_NOTES = (
    f"Torque is the least, to {TORQUE_STEP:g} Nm and equal at every driven wheel, that starts "
    "from rest on the slope and keeps gaining speed, with a driver who steers up the fall line. "
    f"The steepest grade is the same test, to {GRADE_STEP:g} %.",
    "Statics is m g r (sin θ + rolling resistance × cos θ) shared among the driven wheels, with "
    "the effective rolling radius r and the driveline's friction. It holds until the unloaded "
    "front wheels spin; then the rear ones need more. A grade fails for torque if even statics "
    "asks more than the motors give and a driven wheel still grips, and for grip if spinning "
    "wheels cannot use what they do give.",
    f"With a run-up is the least that reaches the plateau of a ramp with a {RAMPS.run:g} m run, "
    "from rest with the front wheels at its foot. It is lower because the vehicle gathers speed "
    "while its rear wheels are still on the level. Velocity mode drives the same ramp with the "
    "speed controller.",
    "The four wheels' torques are equal, and their curves hide one another, until a wheel spins up "
    "to its motor's limit of power or speed.",
    MARGINS_NOTE,
)
_THESIS_NOTE = (
    "Thesis is Table 9 of J. Ávila Orero's thesis, from the bottom; 60 % fails there. Its model "
    "has no suspension and stands on two diagonal wheels, so the values need not agree."
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    grades: Annotated[Sequence[float], Setting("The grades to try", "%", 0, 200)] = RAMPS.grades,
    speed: Annotated[float, Setting("The speed asked for in velocity mode", "m/s", 0.5)] = 2.0,
    record: Path | None = None,
) -> Result:
    # The job None searches for the steepest grade. It takes longest, so it starts first.
    steepest, *climbs = map_trials(functools.partial(_run_job, conditions, speed), [None, *grades])
    rows, verdicts, plots = zip(*climbs, strict=True)
    if record:
        reached = [row for row in rows if row["torque_from_foot"] is not None]
        steepest_row = max(reached or rows, key=lambda row: row["grade"])
        list(map_trials(functools.partial(_record, conditions, record), [steepest_row]))
    ordered = sorted(rows, key=lambda row: row["grade"])
    curves = [
        curve("starting on the slope", ordered, "grade", "torque"),
        curve("with a run-up from the bottom", ordered, "grade", "torque_from_foot"),
        curve("statics", ordered, "grade", "theory_torque", "dashed"),
        curve("thesis, from the bottom", ordered, "grade", "thesis_torque", "points"),
    ]
    return Result(
        title=f"Climbing on {conditions.ground}",
        answer=_answer(conditions, rows, verdicts, steepest),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={"steepest_grade": None if isinstance(steepest, Ending) else steepest},
        plots=[
            Plot("Least torque that climbs", "Grade (%)", "Torque per wheel (Nm)", curves),
            *plots,
        ],
        notes=[*_NOTES, _THESIS_NOTE] if conditions.is_thesis_setup else _NOTES,
        parameters=conditions.parameters("motors", "driveline", "battery"),
    )


def _run_job(conditions: Conditions, speed: float, grade: float | None) -> Any:
    """Tests one grade. With no grade, returns the steepest one, or the ending that prevents it."""
    if grade is not None:
        return _climb(conditions, speed, grade)
    try:
        return steepest_grade(conditions)
    except InconclusiveError as error:
        return error.ending


def _climb(conditions: Conditions, speed: float, grade: float) -> tuple[Row, Verdict, Plot]:
    """Finds the minimum torque for one grade, both starting on the slope and from its foot."""
    max_torque = conditions.vehicle.max_wheel_torque
    try:
        on_slope = minimum_climbing_torque(conditions, grade)
    except InconclusiveError as error:
        limit = "charge" if error.ending is Ending.BATTERY_EMPTY else None
        on_slope = Threshold(None, Verdict(error.ending), limit)
    ascent = functools.cache(lambda torque: ascend(conditions, grade, Torque(torque)))
    try:
        from_foot = find_threshold(
            lambda torque: gets_up(ascent(torque)),
            # The start on the level saves a little torque.
            guess=0.92 * on_slope.torque if on_slope.torque else max_torque,
            step=TORQUE_STEP,
            maximum=max_torque,
        )
    except InconclusiveError:
        from_foot = None
    row = {
        "grade": grade,
        "climbs": on_slope.torque is not None,
        "torque": on_slope.torque,
        "theory_torque": PointMass.of(conditions.vehicle, conditions.surface).climbing_torque(
            grade
        ),
        "torque_from_foot": from_foot,
        "thesis_torque": THESIS_TORQUES.get(grade) if conditions.is_thesis_setup else None,
        "climbs_in_velocity_mode": ascend(conditions, grade, Velocity(speed)).reached_plateau,
        "spinning_axle": on_slope.spinning,
        "limit": on_slope.limit,
        **on_slope.verdict.row,
    }
    plotted_torque = max_torque if from_foot is None else from_foot
    plot = Plot(
        f"{grade:g} % from the bottom with {plotted_torque:g} Nm{': fails' * (from_foot is None)}",
        "Time (s)",
        "Wheel torque (Nm)",
        wheel_curves(ascent(plotted_torque).states, lambda state: state.wheel_torques),
        small=True,
    )
    return row, on_slope.verdict, plot


def _record(conditions: Conditions, path: Path, row: Row) -> None:
    torque = row["torque_from_foot"] or conditions.vehicle.max_wheel_torque
    ascend(conditions, row["grade"], Torque(torque), record=path)


def _answer(
    conditions: Conditions,
    rows: Sequence[Row],
    verdicts: Sequence[Verdict],
    steepest: float | Ending | None,
) -> str:
    start = f"On {conditions.ground} the vehicle"
    runs = sorted(zip(rows, verdicts, strict=True), key=lambda run: run[0]["grade"])
    if isinstance(steepest, Ending):
        return f"{start} {steepest.phrase}, so there is no steepest grade to give."
    if steepest is None:
        ending = next((verdict.ending for _, verdict in runs if verdict.ending), Ending.STALLED)
        return f"{start} cannot start, even on the level: it {ending.phrase}."
    answer = f"{start} starts on slopes of up to {steepest:g} %"
    if climbed := [(row, verdict) for row, verdict in runs if row["climbs"]]:
        row, verdict = climbed[-1]
        answer += (
            f"; {row['grade']:g} % takes {row['torque']:g} Nm per wheel, "
            f"and it {verdict.margins_phrase}"
        )
    if failed := [(row, verdict.ending) for row, verdict in runs if verdict.ending]:
        row, ending = failed[0]
        cause = f" for lack of {row['limit']}" if row["limit"] not in (None, "tipping") else ""
        answer += f"; {row['grade']:g} % fails{cause}, and it {ending.phrase}"
    return answer + "."
