"""Finds the steepest grades that a vehicle can drive, by driving it on ever steeper planes.

The slope limit itself comes from statics. These trials check it for the user's own vehicle. They
also tell a mission how near to failing the vehicle is on a slope.
"""

import cmath
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter.following.driving import drive_route
from panter.following.route_ground import follower_for
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.verdict import Ending
from panter.terrain.result_cache import cached_result
from panter.theory.edges import EdgeLimits
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_common.errors import warn
from panter_common.names import GRAVITY
from panter_control.routes.follower import DEFAULT_SPEED
from panter_control.routes.route import Route
from panter_description.vehicle import Vehicle
from panter_planning.mobility.grade_table import HEADING_COUNT, UPHILL, GradeTable
from panter_planning.mobility.limits import MobilityLimits
from panter_planning.mobility.statics import rigid_grades, with_margin
from panter_planning.planner.curves import FORWARD
from panter_worlds.ground.terrain import Plane
from panter_worlds.world import World

DRIVEN_HEADINGS = range(0, 360, 30)
"""The headings that are driven, in degrees anticlockwise from straight uphill."""

_TRIAL_LENGTH, _MAX_CROSS_TRACK_ERROR = 12.0, 0.5  # m
_GRADE_STEP = 1.0  # %
# The search starts at this percentage of the grade that a rigid vehicle could climb.
_FIRST_GUESS_PERCENT = 80


@dataclass(frozen=True)
class DrivenGrade:
    grade: float
    """The steepest grade that was driven, as rise over run. It is 0 if level ground fails."""
    ending: Ending
    """How the trial on the next steeper plane ended."""


DrivenGrades = Mapping[str, Sequence[DrivenGrade]]
"""The result on each surface, at each of `DRIVEN_HEADINGS`."""


def drive_slopes(
    conditions: Conditions, map_trials: Mapper = map, direction: int = FORWARD
) -> DrivenGrades:
    """Returns the steepest grades on each surface of the conditions' world, in one direction."""
    surfaces, flat = conditions.surfaces, World("flat", Plane())
    jobs = [replace(conditions, world=flat, surface=surface) for surface in surfaces]
    search = functools.partial(_grades_on_surface, direction=direction)
    return dict(zip(surfaces, map_trials(search, jobs), strict=True))


def mobility_limits(
    conditions: Conditions, driven: DrivenGrades, direction: int = FORWARD
) -> MobilityLimits:
    """Returns the limits of `panter terrain` and `panter mission`.

    The slope limit is computed from the static forces, as it is for Nav2's map. If the vehicle
    could not drive that slope in the trials, the limit is lowered, and there is a warning.
    """
    vehicle = conditions.vehicle
    static = MobilityLimits.from_statics(vehicle, driven, direction)
    grades = [[result.grade for result in results] for results in driven.values()]
    max_grades = GradeTable.interpolated(grades)
    slope_limits = static.slope_limits.grades.copy()
    # The table has a row for each surface, and a column for each of `HEADING_COUNT` headings.
    at_driven_headings = slope_limits[:, :: HEADING_COUNT // len(DRIVEN_HEADINGS)]
    # These are the surfaces on which the static limit is above the driven grade at some heading.
    for row in np.flatnonzero((at_driven_headings > np.add(grades, 1e-9)).any(axis=1)):
        slope_limits[row] = np.minimum(slope_limits[row], with_margin(max_grades.grades[row]))
        surface = static.surfaces[row]
        # If the uphill trial failed only because the battery was empty, statics was not wrong.
        # The limits in reverse are in no report, and Nav2 does not use them.
        if driven[surface][0].ending is Ending.BATTERY_EMPTY or direction != FORWARD:
            continue
        warn(
            f"On {surface.replace('_', ' ')} this vehicle cannot drive the slope "
            "limit that statics gives, so the limit is lowered to what it drove. Nav2's map "
            "comes from statics alone, and is not safe for this vehicle there."
        )
    edges = {surface: EdgeLimits.of(PointMass.of(vehicle, surface)) for surface in driven}
    return replace(
        static,
        slope_limits=GradeTable(slope_limits),
        max_grades=max_grades,
        step_heights=np.array([edge.step for edge in edges.values()]),
        ditch_width=edges.get(conditions.surface, edges[static.surfaces[0]]).ditch,
    )


def charge_for_a_trial(vehicle: Vehicle) -> float:
    """Returns a state of charge that is enough for any trial.

    It is the energy that would lift the vehicle straight up by twice the trial's length.
    """
    energy = 2 * vehicle.mass * GRAVITY * _TRIAL_LENGTH
    return energy / vehicle.battery.capacity


def failure_on_slope(
    conditions: Conditions, heading: float, grade: float, direction: int = FORWARD
) -> Ending | None:
    """Starts on a plane, drives straight, and stops. Returns what went wrong, if anything did.

    The heading is where the vehicle points, in degrees from straight uphill. The grade is in
    percent.
    """
    on_slope = replace(conditions, world=World("slope", Plane(grade)))
    goal = cmath.rect(direction * _TRIAL_LENGTH, math.radians(heading))
    speed = min(DEFAULT_SPEED, conditions.vehicle.motors.top_speed)
    route = Route([(0, 0), (goal.real, goal.imag)], directions=direction)
    trip = drive_route(on_slope, follower_for(route, on_slope, speed), quick=True)
    if not trip.arrived:
        return trip.ending
    if trip.verdict.incidents:
        return trip.verdict.incidents[0]
    return Ending.SLID if trip.max_error > _MAX_CROSS_TRACK_ERROR else None


def _grades_on_surface(conditions: Conditions, direction: int) -> list[DrivenGrade]:
    def search() -> list[tuple[float, str]]:
        results = _search_every_heading(conditions, direction)
        return [(result.grade, result.ending.name) for result in results]

    # A simulation warns of the model's limits when it starts. A stored result needs those too.
    conditions.simulation().close()
    rows = cached_result(conditions, direction, search)
    return [DrivenGrade(grade, Ending[ending]) for grade, ending in rows]


def _search_every_heading(conditions: Conditions, direction: int) -> list[DrivenGrade]:
    if ending := failure_on_slope(conditions, 0, 0.0, direction):
        return [DrivenGrade(0.0, ending)] * len(DRIVEN_HEADINGS)
    results = []
    # The rigid grade is rise over run, so this product is a grade in percent.
    guess = _FIRST_GUESS_PERCENT * float(
        rigid_grades(conditions.vehicle, conditions.surface)[UPHILL]
    )
    for heading in DRIVEN_HEADINGS:
        failing_grade, ending = _lowest_failing_grade(conditions, heading, guess, direction)
        # The vehicle did drive on level ground, so its steepest grade is above zero.
        steepest = max(failing_grade - _GRADE_STEP, _GRADE_STEP / 2)
        results.append(DrivenGrade(steepest / 100, ending))
        guess = failing_grade
    return results


def _lowest_failing_grade(
    conditions: Conditions, heading: float, guess: float, direction: int
) -> tuple[float, Ending]:
    """Returns the lowest grade (%) on which a trial fails, and how it fails."""
    failure = functools.cache(lambda grade: failure_on_slope(conditions, heading, grade, direction))
    # No vehicle holds a grade (rise over run) that is well above the friction coefficient.
    friction = conditions.vehicle.surfaces[conditions.surface].peak_friction
    maximum = 100 * min(friction + 0.1, 2.0)
    grade = find_threshold(
        lambda grade: failure(grade) is not None, guess=guess, step=_GRADE_STEP, maximum=maximum
    )
    if grade is None:
        return maximum, Ending.SLID
    return grade, failure(grade) or Ending.SLID
