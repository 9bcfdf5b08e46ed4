"""Any world as one grid of heights, with its solids in it."""

import dataclasses
import math

import numpy as np
from scipy import ndimage

from panter_common.errors import InputError
from panter_worlds.ground.height_raster import raise_to_edges, rasterize_heights
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

Window = tuple[float, float, float, float]
"""West, south, east and north."""

_MOST_NODES = 1_500_000
_FINEST = 0.1
_ENDLESS = 5000.0  # m a cell


def relief_of(world: World, window: Window, ditch: float, *, whole: bool = True) -> Terrain:
    """Within `window`, unless it is a terrain and is taken `whole`.

    It has the top of whatever stands there, so there is no way under a bridge. Ditches no wider
    than `ditch` are filled in. Where there is no ground at all, it has voids.
    """
    if world.unknown_ground:
        raise InputError(f"{world.unknown_ground} So no way across it can be worked out.")
    ground, solids = world.ground, world.solids
    # Two surfaces on a plane are a terrain too, but one of a single cell that has no real edge.
    if whole and isinstance(ground, Terrain) and min(ground.size) < _ENDLESS * len(ground.heights):
        if solids is None:
            return _bridged(ground, ditch)
        window = ground.bounds
    west, south, east, north = window
    cell = math.sqrt((east - west) * (north - south) / _MOST_NODES)
    cell = max(cell, _FINEST if solids else min(5 * _FINEST, *getattr(ground, "cell", (1.0,))))
    x, y = (
        np.linspace(a, b, math.ceil((b - a) / cell) + 1) for a, b in ((west, east), (south, north))
    )
    steps = (x[1] - x[0], y[1] - y[0])
    relief = Terrain(
        np.zeros((len(y), len(x))), (west, south), steps, name=world.name, geo=world.geo
    )
    heights = np.full(relief.heights.shape, np.nan)
    if isinstance(ground, Terrain):
        heights, nearest = ground.heights_at(x, y[:, None]), ground.nearest_node(x, y[:, None])
        relief = dataclasses.replace(
            relief,
            surfaces=None if ground.surfaces is None else ground.surfaces[nearest],
            own_surfaces=ground.own_surfaces,
            voids=None if ground.voids is None else ground.voids[nearest],
        )
    elif ground is not None:
        heights[:] = ground.level + ground.grade / 100 * x
    if solids:
        triangles = (solids.triangles - (west, south, 0)) / (*steps, 1)
        heights = np.fmax(
            heights, rasterize_heights(world.name, triangles, range(len(y)), range(len(x)))
        )
        tops = heights.copy()
        raise_to_edges(tops, triangles)
        # An edge that is no higher than the faces round it would only roughen them.
        round_it = ndimage.maximum_filter(np.nan_to_num(heights, nan=-math.inf), 3)
        heights = np.where(tops > round_it + cell, tops, heights)
    if (voids := np.isnan(heights)).any():
        heights[voids] = 0.0 if voids.all() else np.nanmin(heights)
        relief = dataclasses.replace(relief, voids=voids)
    return _bridged(dataclasses.replace(relief, heights=heights), ditch)


def _bridged(terrain: Terrain, ditch: float) -> Terrain:
    nodes = [int(ditch / cell) for cell in terrain.cell[::-1]]
    if min(nodes) < 2:
        return terrain
    closed = ndimage.grey_closing(terrain.heights, size=nodes, mode="nearest")
    return dataclasses.replace(terrain, heights=closed)
