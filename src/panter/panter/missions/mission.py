"""Plans a mission's route, and drives it once with the vehicle as the user gave it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter.following.trip import Trip, drive_route, follower_for
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.verdict import Ending
from panter.missions.search_areas import search_areas
from panter.terrain.driven_limits import charge_for_a_trial, drive_slopes, mobility_limits
from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_description.vehicle_file.reader import with_overrides
from panter_planning.hidden_relief.estimate import HiddenRelief
from panter_planning.mobility.mobility_map import MobilityMap
from panter_planning.mobility.traversability import DITCH_FRACTION, NoGoReason, Traversability
from panter_planning.planner.curves import Path
from panter_planning.planner.route_planner import Obstruction, PlannedPath, RoutePlanner
from panter_planning.planner.safety_margins import SafetyLevel
from panter_planning.planner.speeds import safe_speeds

_MAX_ROUTES = 8
# The circle that is avoided grows by this factor for each earlier failure within this many
# wheelbases, because several failures show that the bad ground is wide.
_AVOIDANCE_GROWTH, _NEARBY_WHEELBASES = 1.6, 10
# Relaxed limits can help only with these obstructions.
_PASSABLE_AT_SPEED = (NoGoReason.NONE, NoGoReason.SLOPE, NoGoReason.GROUND_CLEARANCE)


@dataclass(frozen=True)
class Mission:
    mobility_map: MobilityMap
    points: Sequence[complex]
    """The start, the via points and the goal."""
    trip: Trip | None = None
    """The drive along the route. It is None if there is no route."""
    safety_level: SafetyLevel | None = None
    """The level at which the route was found. It is None if the planner made no route."""
    obstruction: Obstruction | None = None
    failed_trips: tuple[Trip, ...] = ()
    """The drives along earlier routes, which failed."""


def plan_mission(conditions: Conditions, points: Sequence[complex], speed: float) -> Mission:
    """Returns the first mission that has a route, or else the one of the first area searched."""
    areas = _traversabilities(conditions, points, speed)
    missions = (plan_on(conditions, MobilityMap(area), points) for area in areas)
    first = next(missions)
    return first if first.trip else next((other for other in missions if other.trip), first)


def judge_route(conditions: Conditions, route: Route, speed: float) -> Mission:
    """Returns the mission along a route that the user gave, with safe speeds added to it."""
    traversability = next(_traversabilities(conditions, route.points.tolist(), speed))
    ends = [complex(route.points[0]), complex(route.points[-1])]
    return Mission(MobilityMap(traversability), ends, _drive(conditions, traversability, route))


def _traversabilities(
    conditions: Conditions, points: Sequence[complex], speed: float
) -> Iterator[Traversability]:
    """Yields the traversability of each area to search."""
    vehicle = conditions.vehicle
    # The slope trials have enough charge, so that an empty battery is not blamed on the ground.
    charge = min(1.0, max(vehicle.battery.state_of_charge, charge_for_a_trial(vehicle)))
    charged = with_overrides(vehicle, {"battery.state_of_charge": charge})
    limits = mobility_limits(conditions, drive_slopes(replace(conditions, vehicle=charged)))
    ditch_width = DITCH_FRACTION * limits.ditch_width
    relief = HiddenRelief.of(conditions.world)
    for terrain in search_areas(conditions.world, vehicle, points, ditch_width):
        yield Traversability(terrain, conditions.surface, limits, speed, relief)


def plan_on(
    conditions: Conditions, mobility_map: MobilityMap, points: Sequence[complex]
) -> Mission:
    """Plans and drives a route. If the drive fails, it plans again round that position."""
    mission, traversability = Mission(mobility_map, points), mobility_map.traversability
    turning_radius = 1 / SteeringGeometry.of(conditions.vehicle).max_curvature
    planner = RoutePlanner(traversability, mobility_map, turning_radius)
    for _ in range(_MAX_ROUTES):
        result = planner.plan(points)
        if isinstance(result, Obstruction):
            return _try_relaxed_limits(conditions, planner, mission, result)
        trip = _drive(conditions, traversability, _route_along(result.path))
        # Another route would not help an empty battery.
        if trip.arrived or trip.ending is Ending.BATTERY_EMPTY:
            return replace(mission, trip=trip, safety_level=result.safety_level)
        planner = planner.avoiding(*_circle_to_avoid(conditions, mission, trip))
        mission = replace(mission, failed_trips=(*mission.failed_trips, trip))
    return mission


def _try_relaxed_limits(
    conditions: Conditions, planner: RoutePlanner, mission: Mission, obstruction: Obstruction
) -> Mission:
    """Plans past the vehicle's limits, and keeps that route only if the vehicle arrives."""
    if obstruction.reason in _PASSABLE_AT_SPEED:
        result = planner.plan_at(SafetyLevel.RELAXED_LIMITS, mission.points)
        if isinstance(result, PlannedPath):
            trip = _drive(conditions, planner.traversability, _route_along(result.path))
            if trip.arrived:
                return replace(mission, trip=trip, safety_level=result.safety_level)
    return replace(mission, obstruction=obstruction)


def _circle_to_avoid(conditions: Conditions, mission: Mission, trip: Trip) -> tuple[complex, float]:
    """Returns the centre and the radius (m) of the ground to avoid after a failed trip."""
    wheelbase = conditions.vehicle.geometry.wheelbase
    centre = _failure_position(trip, wheelbase)
    earlier = (_failure_position(failed, wheelbase) for failed in mission.failed_trips)
    nearby = sum(abs(position - centre) < _NEARBY_WHEELBASES * wheelbase for position in earlier)
    # The circle must leave room at the mission's own points.
    max_radius = min(abs(point - centre) for point in mission.points) - 2 * wheelbase
    return centre, max(min(wheelbase * _AVOIDANCE_GROWTH**nearby, max_radius), wheelbase / 4)


def _failure_position(trip: Trip, wheelbase: float) -> complex:
    """Returns where the middle of the vehicle was when it last kept to its route."""
    before_slide = trip.samples_before_slide
    on_route = [sample for sample in before_slide if sample.error < wheelbase / 2] or before_slide
    return complex(trip.follower.route.at(on_route[-1].progress + wheelbase / 2))


def _route_along(path: Path) -> Route:
    return Route(np.column_stack([path.positions.real, path.positions.imag]), "route")


def _drive(conditions: Conditions, traversability: Traversability, route: Route) -> Trip:
    """Drives a route at its safe speeds."""
    route = _with_safe_speeds(traversability, route)
    follower = follower_for(route, conditions, traversability.max_speed)
    return drive_route(conditions, follower, quick=True)


def _with_safe_speeds(traversability: Traversability, route: Route) -> Route:
    """Returns the route with a speed limit at least every half wheelbase.

    The route's own limits are kept where they are lower.
    """
    wheelbase = traversability.limits.vehicle.geometry.wheelbase
    parts = np.ceil(np.diff(route.stations) / (wheelbase / 2)).astype(int)
    stations = np.interp(np.arange(parts.sum() + 1), np.r_[0, np.cumsum(parts)], route.stations)
    behind, ahead = route.at(stations - wheelbase), route.at(stations + wheelbase)
    speeds = safe_speeds(traversability, route.at(stations), behind, ahead)
    return route.resampled(stations, np.minimum(speeds, route.limits_at(stations)))
