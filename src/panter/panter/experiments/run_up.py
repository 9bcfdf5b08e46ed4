"""Whether a run-up carries the vehicle over ramps too steep to climb, and at what cost.

The thesis's second experiment. --record keeps the run at the steepest ramp.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from panter.manoeuvres.conditions import Conditions, Setting
from panter.manoeuvres.ramp import ascend, gets_up
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.trace import downsample, ground_speed, wheel_curves
from panter.manoeuvres.verdict import ENDING, MARGINS, MARGINS_NOTE, InconclusiveError, Verdict
from panter.reporting.result import Column, Plot, Result, Row, Series, curve
from panter.reporting.units import KMH
from panter.simulation.key_usage import Feature
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_control.control.commands import Torque
from panter_worlds.generated.ramps import RUN, STEEP_RAMPS

SPEED_STEP = 0.1  # m/s, the resolution of the search

FEATURES = Feature.NONE

COLUMNS = (
    Column("grade", "Grade", "%"),
    Column("gets_up", "Climbs"),
    Column("thesis_gets_up", "In the thesis"),
    Column("least_speed", "Least entry speed", "m/s", ".1f"),
    Column("theory_speed", "Energy bound", "m/s", ".1f"),
    Column("crest_speed", "Speed at crest", "m/s", ".1f"),
    Column("peak_wheel_load", "Peak wheel load", "N", ".0f"),
    Column("chassis_strikes", "Chassis hits the ground"),
    Column("peak_chassis_force", "Peak chassis force", "N", ".0f"),
    *MARGINS,
    ENDING,
)
SUMMARY = (
    Column("least_speed", "Least entry speed for every ramp", "m/s", ".1f"),
    Column("peak_wheel_load", "Peak wheel load", "N", ".0f"),
)

_NOTES = (
    f"Each ramp has a {RUN:g} m run and a sharp foot. The vehicle enters at full torque, and gets "
    "up if its rear axle passes the crest with the wheels still under it. The landing is not "
    "judged. The peaks are those of the run at the given entry speed.",
    "The energy bound is the entry speed whose energy, with all the work that the motors and peak "
    "friction allow, just lifts the vehicle to the plateau. It leaves out the impact at the foot "
    "and wheel spin, so the true speed is higher.",
    "The chassis does not deform in the model, so a strike's force shows that it happens and "
    "roughly how hard, not what the frame would bear.",
    MARGINS_NOTE,
)
_THESIS_NOTE = (
    "Table 10 of J. Ávila Orero's thesis has all three ramps fail at 55 km/h, but its model's top "
    "speed was in fact 18.9 km/h."
)


def run(
    conditions: Conditions,
    map_trials: Mapper = map,
    *,
    grades: Annotated[Sequence[float], Setting("The ramps", "%", 1, 200)] = STEEP_RAMPS.grades,
    speed: Annotated[float | None, Setting("Entry speed; by default, top speed", "m/s", 0)] = None,
    record: Path | None = None,
) -> Result:
    speed = conditions.vehicle.motors.top_speed if speed is None else speed
    conditions.check_speed("--speed", speed)
    jobs = [(grade, record if grade == max(grades) else None) for grade in grades]
    ramps = map_trials(functools.partial(_ramp, conditions, speed), jobs)
    rows, verdicts, traces, loads = zip(*ramps, strict=True)
    peaks = [row["peak_wheel_load"] for row in rows if row["gets_up"]]
    ordered = sorted(rows, key=lambda row: row["grade"])
    speeds = [row["least_speed"] for row in rows]
    speed_curves = [
        curve("simulated", ordered, "grade", "least_speed"),
        curve("energy bound", ordered, "grade", "theory_speed", "dashed"),
    ]
    return Result(
        title=f"Run-up on {conditions.ground}",
        answer=_answer(conditions, speed, rows, verdicts),
        columns=COLUMNS,
        rows=rows,
        summary_columns=SUMMARY,
        summary={
            "least_speed": None if None in speeds else max(speeds),
            "peak_wheel_load": max(peaks, default=None),
        },
        plots=[
            Plot("Least entry speed", "Grade (%)", "Speed (m/s)", speed_curves, small=True),
            Plot("Speed up the ramp", "Height (m)", "Speed (m/s)", traces, small=True),
            *loads,
        ],
        notes=[*_NOTES, _THESIS_NOTE] if conditions.is_thesis_setup else _NOTES,
        parameters=conditions.parameters("chassis", "suspension", "motors", "driveline"),
    )


def energy_bound(theory: PointMass, grade: float) -> float:
    """Returns the minimum entry speed (m/s) by the work-energy theorem.

    It leaves out the impact at the foot, wheel spin and drag, so it is a lower bound.
    """
    wheelbase, length = theory.vehicle.geometry.wheelbase, math.hypot(RUN, RUN * grade / 100)
    level, slope = theory.surplus_force(0.0), theory.surplus_force(grade)
    # Each stage has the fraction of the weight that is on the slope, and a length (m). First the
    # front axle is on the slope, then both axles, and then only the rear one.
    stages = (
        (theory.front_weight_fraction, wheelbase),
        (1.0, length - wheelbase),
        (1 - theory.front_weight_fraction, wheelbase),
    )
    energies = itertools.accumulate(
        -(fraction * slope + (1 - fraction) * level) * metres for fraction, metres in stages
    )
    return math.sqrt(2 * max(0.0, *energies) / theory.effective_mass)


def _ramp(
    conditions: Conditions, speed: float, job: tuple[float, Path | None]
) -> tuple[Row, Verdict, Series, Plot]:
    """Tests one ramp at `speed`, and searches for its minimum entry speed."""
    grade, record = job
    vehicle = conditions.vehicle
    at_full_torque = functools.partial(ascend, conditions, grade, Torque(vehicle.max_wheel_torque))
    ascent = at_full_torque(entry_speed=speed, record=record)
    states = ascent.states
    bound = energy_bound(PointMass.of(vehicle, conditions.surface), grade)
    try:
        min_speed = find_threshold(
            lambda entry: gets_up(at_full_torque(entry_speed=entry)),
            guess=bound,
            step=SPEED_STEP,
            maximum=vehicle.motors.top_speed,
        )
    except InconclusiveError:
        min_speed = None
    peak = max(max(state.wheel_loads) for state in states)
    chassis_force = max(state.chassis_contact for state in states)
    # With `contact` tyres Gazebo computes the chassis' contact, and does not report its force.
    is_measured = vehicle.tyres.model != "contact" and ascent.reached_plateau
    in_thesis = conditions.is_thesis_setup and grade in STEEP_RAMPS.grades
    row = {
        "grade": grade,
        "gets_up": ascent.reached_plateau,
        "thesis_gets_up": False if in_thesis else None,
        "least_speed": min_speed,
        "theory_speed": bound,
        "crest_speed": ground_speed(states[-1]) if ascent.reached_plateau else None,
        "peak_wheel_load": peak if ascent.reached_plateau else None,
        "chassis_strikes": chassis_force > 0 if is_measured else None,
        "peak_chassis_force": chassis_force if is_measured else None,
        **ascent.verdict.row,
    }
    plotted = downsample(states)
    trace = Series(
        f"{grade:g} %", [s.position[2] for s in plotted], [ground_speed(s) for s in plotted]
    )
    loads = wheel_curves(states, lambda state: state.wheel_loads)
    plot = Plot(f"Loads on {grade:g} %", "Time (s)", "Load (N)", loads, small=True)
    return row, ascent.verdict, trace, plot


def _answer(
    conditions: Conditions, speed: float, rows: Sequence[Row], verdicts: Sequence[Verdict]
) -> str:
    runs = sorted(zip(rows, verdicts, strict=True), key=lambda run: run[0]["grade"])
    answer = f"At {speed * KMH:.0f} km/h on {conditions.ground} the vehicle climbs "
    if climbed := [row for row, _ in runs if row["gets_up"]]:
        answer += "ramps of " + ", ".join(f"{row['grade']:g}" for row in climbed) + " %"
        peak = max(row["peak_wheel_load"] for row in climbed)
        answer += f"; the peak load per wheel is {round(peak, -2):.0f} N"
    else:
        answer += "no ramp"
    if failed := [(row, verdict.ending) for row, verdict in runs if verdict.ending]:
        row, ending = failed[0]
        answer += f"; on {row['grade']:g} % it {ending.phrase}"
    if possible := [row for row, _ in runs if row["least_speed"] is not None]:
        min_speed = possible[-1]["least_speed"]
        needs = f"{min_speed * KMH:.0f} km/h" if min_speed else "no run-up"
        answer += f"; {possible[-1]['grade']:g} % needs {needs}"
    if climbed:
        worst = Verdict.worst_margins(verdict for verdict in verdicts if not verdict.ending)
        answer += f". On the way up it {worst.margins_phrase}"
    return answer + "."
