"""Find a mission's route, and try it with the vehicle as given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter.following.trip import Trip, drive_route, follower_for
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.verdict import Ending
from panter.missions.search_areas import search_areas
from panter.terrain.driven_limits import ability_of
from panter.workers import Mapper
from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_planning.mobility.mobility_map import Chart
from panter_planning.mobility.traversability import Bar, Site
from panter_planning.planner.curves import Path
from panter_planning.planner.route_planner import Blocked, plan, plan_boldly
from panter_planning.planner.speeds import safe_speeds

MOST_ROUTES = 8

# A ditch may take this share of the widest that the vehicle crosses by statics.
DITCH_SHARE = 0.7
# No other way would mend these.
_NOT_THE_PLACE = (None, Ending.BATTERY_EMPTY)


@dataclass(frozen=True)
class Mission:
    chart: Chart
    points: Sequence[complex]
    trip: Trip | None = None
    """With the vehicle as given. None if there is no route."""
    has_margin: bool = True
    blocked: Blocked | None = None
    failed: tuple[Trip, ...] = ()
    """The routes that were planned and given up."""


def plan_mission(
    conditions: Conditions, points: Sequence[complex], speed: float, map_trials: Mapper = map
) -> Mission:
    """Returns the first mission that has a route, or else the one of the first area searched."""
    sites = _sites(conditions, points, speed, map_trials)
    missions = (_plan_on(conditions, site, points, speed) for site in sites)
    first = next(missions)
    return first if first.trip else next((each for each in missions if each.trip), first)


def _plan_on(
    conditions: Conditions, site: Site, points: Sequence[complex], speed: float
) -> Mission:
    mission, wheelbase = Mission(Chart(site), points), conditions.vehicle.geometry.wheelbase
    for _ in range(MOST_ROUTES):
        found = plan(site, mission.chart, points, _turning_radius(conditions))
        if isinstance(found, Blocked):
            return _last_try(conditions, site, replace(mission, blocked=found))
        trip = _tried(conditions, _route_along(site, found.path), speed)
        if trip.ending in _NOT_THE_PLACE:
            return replace(mission, trip=trip, has_margin=found.has_margin)
        # Each failure near an earlier one shuts more ground, as the trouble is evidently wide.
        place = trouble_spot(trip, wheelbase)
        near = sum(
            abs(trouble_spot(each, wheelbase) - place) < 10 * wheelbase for each in mission.failed
        )
        radius = min(
            wheelbase * 1.6**near, *(abs(point - place) - 2 * wheelbase for point in points)
        )
        site = site.avoiding(place, max(radius, wheelbase / 4))
        mission = replace(mission, failed=(*mission.failed, trip))
    return mission


def _last_try(conditions: Conditions, site: Site, mission: Mission) -> Mission:
    assert mission.blocked is not None
    if mission.blocked.bar in (Bar.NONE, Bar.SLOPE, Bar.CLEARANCE):
        found = plan_boldly(site, mission.chart, mission.points, _turning_radius(conditions))
        trip = (
            None
            if isinstance(found, Blocked)
            else _tried(conditions, _route_along(site, found.path), site.speed)
        )
        if trip and trip.arrived:
            return replace(mission, trip=trip, has_margin=False, blocked=None)
    return mission


def judge_route(
    conditions: Conditions, route: Route, speed: float, map_trials: Mapper = map
) -> Mission:
    site = next(_sites(conditions, route.points.tolist(), speed, map_trials))
    ends = [complex(route.points[0]), complex(route.points[-1])]
    return Mission(Chart(site), ends, _tried(conditions, with_speeds(site, route), speed))


def trouble_spot(trip: Trip, wheelbase: float) -> complex:
    """The middle of the vehicle, where it last kept to its route."""
    before = [sample for sample in trip.samples if sample.state.time <= trip.slid_at]
    kept = [sample for sample in before if sample.error < wheelbase / 2] or before
    return complex(trip.follower.route.at(kept[-1].progress + wheelbase / 2))


def with_speeds(site: Site, route: Route) -> Route:
    """Returns the route with a safe speed limit at least every half wheelbase.

    The route's own limits are kept where they are lower.
    """
    wheelbase = site.ability.vehicle.geometry.wheelbase
    parts = np.ceil(np.diff(route.stations) / (wheelbase / 2)).astype(int)
    stations = np.interp(np.arange(parts.sum() + 1), np.r_[0, np.cumsum(parts)], route.stations)
    behind, ahead = route.at(stations - wheelbase), route.at(stations + wheelbase)
    speeds = safe_speeds(site, route.at(stations), behind, ahead)
    return route.resampled(stations, np.minimum(speeds, route.limits_at(stations)))


def _route_along(site: Site, path: Path) -> Route:
    return with_speeds(site, Route(np.column_stack([path.places.real, path.places.imag]), "route"))


def _turning_radius(conditions: Conditions) -> float:
    return 1 / SteeringGeometry.of(conditions.vehicle).max_curvature


def _tried(conditions: Conditions, route: Route, speed: float) -> Trip:
    return drive_route(conditions, follower_for(route, conditions, speed), quick=True)


def _sites(
    conditions: Conditions, points: Sequence[complex], speed: float, map_trials: Mapper
) -> Iterator[Site]:
    ability = ability_of(conditions, map_trials)
    ditch = DITCH_SHARE * ability.ditch
    for relief in search_areas(conditions.world, conditions.vehicle, points, ditch):
        yield Site(relief, conditions.surface, ability, speed)
