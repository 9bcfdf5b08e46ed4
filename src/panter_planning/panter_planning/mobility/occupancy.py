"""Where a vehicle can go, as a grid of square cells for Nav2."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panter_description.vehicle import Vehicle
from panter_planning.mobility.elevation_grid import Window, relief_of
from panter_planning.mobility.mobility_map import Chart
from panter_planning.mobility.statics import static_ability
from panter_planning.mobility.traversability import Site
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

FREE, OCCUPIED = 0, 100

_MOST_CELLS = 1000  # a side
_CELLS_A_WHEELBASE = 9


@dataclass(frozen=True, eq=False)
class Occupancy:
    cells: NDArray[np.int8]
    """With row 0 in the south."""
    corner: tuple[float, float]
    resolution: float


def resolution_for(vehicle: Vehicle, size: float = 0.0) -> float:
    return round(max(vehicle.geometry.wheelbase / _CELLS_A_WHEELBASE, size / _MOST_CELLS), 3)


def occupancy(
    world: World, surface: str, vehicle: Vehicle, centre: complex, size: float
) -> Occupancy:
    """A square of this side, moved and cut to fit on a terrain. Its rim is occupied."""
    west, south, east, north = window = _window(world, centre, size)
    resolution = resolution_for(vehicle, max(east - west, north - south))
    x, y = (
        a + (np.arange(math.floor((b - a) / resolution)) + 0.5) * resolution
        for a, b in ((west, east), (south, north))
    )
    cells = np.full((len(y), len(x)), FREE, np.int8)
    if not world.unknown_ground:
        ability = static_ability(vehicle, world.surfaces(surface))
        relief = relief_of(world, window, ability.ditch, whole=False)
        chart = Chart(Site(relief, surface, ability, 1.0))
        cells[~chart.is_free[chart.terrain.nearest_node(x, y[:, None])]] = OCCUPIED
    cells[[0, -1]] = cells[:, [0, -1]] = OCCUPIED
    return Occupancy(cells, (west, south), resolution)


def _window(world: World, centre: complex, size: float) -> Window:
    bounds = (
        world.ground.bounds
        if isinstance(world.ground, Terrain)
        else (-math.inf,) * 2 + (math.inf,) * 2
    )
    west, south = (
        max(min(middle - size / 2, high - size), low)
        for middle, low, high in zip(
            (centre.real, centre.imag), bounds[:2], bounds[2:], strict=True
        )
    )
    return west, south, min(west + size, bounds[2]), min(south + size, bounds[3])
