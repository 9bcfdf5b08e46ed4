"""What can be worked out before a route is driven: how fast, and how early to steer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_description.vehicle import Vehicle
from panter_planning.mobility.accelerations import (
    lateral_acceleration_limit,
    longitudinal_acceleration_limit,
)

CORNER_SPEED = 1.5
"""Through a corner that needs full lock (m/s), so that the steering has time to get there."""

_SPACING = 0.25
# A bend is measured between chords of this many turning radii. By that, a kink counts as too
# tight from 40°, where the best that a vehicle can do is to miss it by 6 % of its radius.
_CHORD = 0.7

Profile = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Plan:
    stations: Profile
    speeds: Profile
    look_aheads: Profile
    """How far ahead (m) the vehicle must aim, to begin each turn in time."""
    sideways: float
    along: float
    """The accelerations (m/s²) that the follower keeps within."""
    tight_corners: tuple[float, ...]
    """The stations of the corners that are tighter than the vehicle can turn."""


def plan_route(route: Route, vehicle: Vehicle, speed: float, friction: float) -> Plan:
    geometry = SteeringGeometry.of(vehicle)
    radius = 1 / geometry.max_curvature
    sideways = lateral_acceleration_limit(friction)
    along = longitudinal_acceleration_limit(friction)
    count = math.ceil(route.length / _SPACING) + 1
    stations = np.linspace(0, route.length, count, dtype=np.float64)

    turns = _turns(route, stations, _CHORD * radius)
    curvatures = np.clip(turns / _CHORD, -1, 1) / radius
    is_tight = np.abs(turns) > 1.001 * _CHORD
    # The chord of the tightest arc that turns so far.
    reaches = 2 * radius * np.sin(np.minimum(np.abs(turns), math.pi / 2) / 2)

    steering = np.abs(np.gradient(np.arctan(geometry.wheelbase * curvatures), stations))
    limits = np.minimum(
        np.sqrt(sideways / np.maximum(np.abs(curvatures), 1e-9)),
        vehicle.steering.max_rate / np.maximum(steering, 1e-9),
    )
    limits = np.maximum(limits, min(CORNER_SPEED, math.sqrt(sideways * radius)))
    limits[is_tight] = np.minimum(limits[is_tight], CORNER_SPEED)
    limits = np.minimum(speed, 1 / _spread(1 / limits, reaches, stations[1]))
    limits = np.minimum(limits, route.limits_at(stations))
    # No faster than lets it brake to every later limit.
    shed = 2 * along * stations
    speeds = np.sqrt(np.minimum.accumulate((limits**2 + shed)[::-1])[::-1] - shed)

    look_aheads = _spread(reaches, reaches, stations[1])
    return Plan(stations, speeds, look_aheads, sideways, along, _peaks(stations, turns, is_tight))


def _turns(route: Route, stations: Profile, chord: float) -> Profile:
    """The angle between the chords before and after each station: chord / radius, on a circle."""
    here = route.at(stations)
    before, after = here - route.at(stations - chord), route.at(stations + chord) - here
    return np.asarray(np.angle(after * before.conj() + 1e-9))


def _spread(values: Profile, reaches: Profile, spacing: float) -> Profile:
    """At each station, the greatest of the values that reach it."""
    spread = values.copy()
    for shift in range(1, min(len(values), math.ceil(reaches.max() / spacing))):
        reaching = np.where(reaches >= shift * spacing, values, 0.0)
        np.maximum(spread[shift:], reaching[:-shift], out=spread[shift:])
        np.maximum(spread[:-shift], reaching[shift:], out=spread[:-shift])
    return spread


def _peaks(stations: Profile, turns: Profile, is_tight: NDArray[np.bool_]) -> tuple[float, ...]:
    tight = np.flatnonzero(is_tight)
    corners = np.split(tight, np.flatnonzero(np.diff(tight) > 1) + 1) if len(tight) else []
    return tuple(float(stations[corner[np.abs(turns[corner]).argmax()]]) for corner in corners)
