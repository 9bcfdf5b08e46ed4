"""Checks that a route stays on ground whose height was measured."""

import numpy as np

from panter_common.errors import InputError
from panter_control.routes.route import Route
from panter_description.vehicle import Vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

_SPACING = 0.25  # m


def check_for_voids(route: Route, world: World, vehicle: Vehicle) -> None:
    """Refuses a route that takes the vehicle's middle or its wheels into a void of the terrain."""
    ground = world.ground
    if not isinstance(ground, Terrain) or ground.voids is None:
        return
    count = 2 + int(route.length / min(_SPACING, min(ground.cell) / 2))
    stations = np.linspace(0, route.length, count)
    middle = route.at(stations)
    # Positions are x + iy, so multiplying the route's direction by i turns it to the left.
    left = 1j * np.exp(1j * np.angle(np.gradient(middle))) * vehicle.geometry.track / 2
    points = np.column_stack([middle, middle + left, middle - left])
    for row, column in np.argwhere(ground.is_void(points.real, points.imag))[:1]:
        station, point = float(stations[row]), points[row, column]
        raise InputError(
            f"{route.source_near(station)}: {station:.0f} m along, at x = {point.real:.1f} m, "
            f"y = {point.imag:.1f} m, the route is in a void of {world.name}, where no height was "
            "measured. Move the route, or use a map that covers it."
        )
