"""The steepest ground that a vehicle can use, found by driving on it as `panter follow` does."""

import cmath
import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from panter.following.trip import drive_route, ending_label, follower_for
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.threshold_search import find_threshold
from panter.theory.edges import EdgeLimits
from panter.theory.mobility import GradeLimits
from panter.theory.point_mass import PointMass
from panter.workers import Mapper
from panter_common.names import GRAVITY
from panter_control.routes.follower import DEFAULT_SPEED
from panter_control.routes.route import Route
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import with_overrides
from panter_planning.mobility.limits import HEADINGS, Ability
from panter_planning.mobility.mobility_map import MARGIN
from panter_worlds.ground.terrain import Plane
from panter_worlds.world import World

# In degrees from straight up. A slant lifts one wheel sooner than either axis lifts two.
_HEADINGS = {"climb": (0, 180), "traverse": (90, -90, 45, -45, 135, -135)}
_LENGTH, _MOST_ERROR = 12.0, 0.5
_GRADE_STEP, _FINE_STEP = 2.0, 1.0


@dataclass(frozen=True)
class Limit:
    grade: float | None
    """In percent, with the margin taken off. None if it fails even on the level."""
    cause: str
    """What went wrong on the next steeper ground."""


@dataclass(frozen=True)
class DrivenLimits:
    climb: Limit
    """Straight up and straight down."""
    traverse: Limit
    """Across, and at a slant."""


def driven_limits(
    vehicle: Vehicle, surfaces: Iterable[str], map_trials: Mapper = map, engine: str | None = None
) -> dict[str, DrivenLimits]:
    names = list(surfaces)
    jobs = [
        (Conditions(vehicle, surface, engine=engine), kind)
        for surface in names
        for kind in _HEADINGS
    ]
    limits = iter(list(map_trials(_limit, jobs)))
    return {surface: DrivenLimits(next(limits), next(limits)) for surface in names}


def ability_of(conditions: Conditions, map_trials: Mapper = map) -> Ability:
    """On each surface of the conditions' world, with no margin."""
    vehicle, names = conditions.vehicle, conditions.world.surfaces(conditions.surface)
    # A battery that runs out says nothing about the ground.
    charge = min(1.0, max(vehicle.battery.state_of_charge, charge_to_try_ground(vehicle)))
    charged = with_overrides(vehicle, {"battery.state_of_charge": charge})
    level = replace(conditions, vehicle=charged, world=World("flat", Plane()))
    grades = map_trials(_round_the_compass, [replace(level, surface=name) for name in names])
    edges = {name: EdgeLimits.of(PointMass.of(vehicle, name)) for name in names}
    return Ability(
        vehicle,
        dict(zip(names, grades, strict=True)),
        {name: each.step for name, each in edges.items()},
        edges[conditions.surface if conditions.surface in edges else names[0]].ditch,
    )


def charge_to_try_ground(vehicle: Vehicle) -> float:
    """The share of its battery that would lift it twice as far as each try drives."""
    return 2 * vehicle.mass * GRAVITY * _LENGTH / (vehicle.battery.capacity_kwh * 3.6e6)


def _round_the_compass(conditions: Conditions) -> tuple[float, ...]:
    """The steepest plane (rise over run) at each heading, from straight up."""
    trouble = functools.partial(trouble_on_slope, conditions, quick=True)
    if trouble(0, 0.0):
        return (0.0,) * HEADINGS
    friction = conditions.vehicle.surfaces[conditions.surface].peak_friction
    grades, most = [], 100 * min(friction + 0.1, 2.0)
    guess = 0.8 * GradeLimits.of(conditions.vehicle, conditions.surface).climb
    for heading in range(0, 360, 360 // HEADINGS):
        fails = functools.partial(trouble, heading)
        found = find_threshold(
            lambda grade, fails=fails: fails(grade) is not None,  # type: ignore[misc]
            guess=guess,
            step=_FINE_STEP,
            maximum=most,
        )
        guess = most if found is None else found
        grades.append(max(guess - _FINE_STEP, _FINE_STEP / 2) / 100)
    return tuple(grades)


def _limit(job: tuple[Conditions, str]) -> Limit:
    conditions, kind = job
    trouble = functools.cache(functools.partial(trouble_on_slope, conditions))
    guess = 0.8 * getattr(GradeLimits.of(conditions.vehicle, conditions.surface), kind)
    friction = conditions.vehicle.surfaces[conditions.surface].peak_friction
    too_steep, cause = _GRADE_STEP * math.ceil(100 * friction / _GRADE_STEP), "slid"
    for heading in _HEADINGS[kind]:
        # Each heading only has to be tried up to what the others allow.
        most = too_steep - _GRADE_STEP
        fails = functools.partial(trouble, heading)
        found = find_threshold(
            lambda grade, fails=fails: fails(grade) is not None,  # type: ignore[misc]
            guess=guess,
            step=_GRADE_STEP,
            maximum=most,
        )
        if found is not None:
            too_steep, cause = found, fails(found) or cause
        if too_steep == 0:
            return Limit(None, cause)
        guess = too_steep
    return Limit((1 - MARGIN) * (too_steep - _GRADE_STEP), cause)


def trouble_on_slope(
    conditions: Conditions, heading: float, grade: float, *, quick: bool = False
) -> str | None:
    """What goes wrong as it starts on the slope, drives straight, and stops."""
    sloping = replace(conditions, world=World("slope", Plane(grade)))
    goal = cmath.rect(_LENGTH, math.radians(heading))
    speed = min(DEFAULT_SPEED, conditions.vehicle.motors.top_speed)
    route = Route([(0, 0), (goal.real, goal.imag)])
    trip = drive_route(sloping, follower_for(route, sloping, speed), quick=quick)
    if not trip.arrived:
        return ending_label(trip.ending)
    incidents: Sequence[str] = [each.value for each in trip.verdict.incidents]
    return next(iter(incidents), "slid" if trip.max_error > _MOST_ERROR else None)
