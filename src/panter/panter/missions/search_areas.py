"""Chooses the ground that a mission's planner searches, as one or more grids of heights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from panter_description.vehicle import Vehicle
from panter_planning.mobility.elevation_grid import elevation_grid
from panter_worlds.ground.solids import Solids
from panter_worlds.ground.terrain import Plane, Terrain, Window
from panter_worlds.world import World

# In a world with no edge, the first search covers this much ground round the points: this many
# metres, or this fraction of their span if that is more.
_SURROUNDINGS, _SURROUNDING_FRACTION = 40.0, 0.5
_ROOF_CLEARANCE = 0.3  # m


def search_areas(
    world: World, vehicle: Vehicle, points: Sequence[complex], ditch_width: float
) -> Iterator[Terrain]:
    """Yields the grids to search in turn, until one has a route.

    The first has the top of everything near the points. In an SDF world the way may also lead
    round the far end of a wall, or under a bridge, so further grids allow those.
    """
    windows = [_window(points)]
    if world.sdf_file is None or world.sdf_ground.solids is None:
        yield elevation_grid(world, windows[0], ditch_width)
        return
    low, high = world.sdf_ground.solids.bounds
    all_solids = _window([*points, complex(*low[:2]), complex(*high[:2])], fraction=0)
    corners = np.reshape([windows[0], all_solids], (2, 2, 2))
    is_larger = (corners[1, 0] < corners[0, 0]).any() or (corners[1, 1] > corners[0, 1]).any()
    if is_larger and not isinstance(world.ground, Terrain):
        windows.append(all_solids)
    worlds = [world, _without_roofs(world, world.sdf_ground.solids, vehicle, points[0])]
    for window in windows:
        yield from (
            elevation_grid(variant, window, ditch_width)
            for variant in worlds
            if variant is not None
        )


def _window(points: Sequence[complex], fraction: float = _SURROUNDING_FRACTION) -> Window:
    """Returns the rectangle round the points, with a border."""
    x, y = np.real(points), np.imag(points)
    border = max(_SURROUNDINGS, fraction * max(np.ptp(x), np.ptp(y)))
    return x.min() - border, y.min() - border, x.max() + border, y.max() + border


def _without_roofs(world: World, solids: Solids, vehicle: Vehicle, start: complex) -> World | None:
    """Returns the world without the triangles that the vehicle fits under, if it has any."""
    x, y, z = np.moveaxis(solids.triangles, -1, 0)
    if isinstance(world.ground, Terrain):
        height = z - world.ground.heights_at(x, y)
    elif isinstance(world.ground, Plane):
        height = z - world.ground.level
    else:
        height = z - min(world.floors(start.real, start.imag), default=0.0)
    chassis = vehicle.chassis
    top = max(
        chassis.centre[2] + chassis.size[2] / 2, chassis.cage_centre[2] + chassis.cage_size[2] / 2
    )
    is_low = height.min(axis=1) < top + _ROOF_CLEARANCE
    if is_low.all():
        return None
    low_solids = Solids(solids.rows[is_low]) if is_low.any() else None
    return replace(world, sdf_ground=replace(world.sdf_ground, solids=low_solids))
