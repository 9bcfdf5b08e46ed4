"""Samples any world, with its solid objects, as one grid of heights."""

import dataclasses
import math

import numpy as np
from scipy import ndimage

from panter_common.errors import InputError
from panter_worlds.ground.height_raster import raise_to_edges, rasterize_heights
from panter_worlds.ground.terrain import Terrain, Window
from panter_worlds.world import World

_MAX_NODES = 1_500_000
_MIN_CELL, _MIN_CELL_WITHOUT_SOLIDS = 0.1, 0.5  # m
# A terrain whose cells are this large (m) stands for a plane that has no real edge.
_UNBOUNDED_CELL = 5000.0


def elevation_grid(
    world: World, window: Window, ditch_width: float, *, keep_whole_terrain: bool = True
) -> Terrain:
    """Returns the heights within `window`, or of a whole terrain if `keep_whole_terrain`.

    The grid has the top of every object, so it shows no way under a bridge. Ditches up to
    `ditch_width` (m) are filled in. Where the world has no ground, the grid has voids.
    """
    if world.unknown_ground:
        raise InputError(f"{world.unknown_ground} So no way across it can be worked out.")
    ground, solids = world.ground, world.solids
    if (
        keep_whole_terrain
        and isinstance(ground, Terrain)
        and min(ground.size) < _UNBOUNDED_CELL * len(ground.heights)
    ):
        if solids is None:
            return with_ditches_filled(ground, ditch_width)
        window = ground.bounds
    west, south, east, north = window
    cell = math.sqrt((east - west) * (north - south) / _MAX_NODES)
    if solids:
        cell = max(cell, _MIN_CELL)
    elif isinstance(ground, Terrain):
        cell = max(cell, min(_MIN_CELL_WITHOUT_SOLIDS, *ground.cell))
    else:
        cell = max(cell, _MIN_CELL_WITHOUT_SOLIDS)
    x = np.linspace(west, east, math.ceil((east - west) / cell) + 1)
    y = np.linspace(south, north, math.ceil((north - south) / cell) + 1)
    spacing = (x[1] - x[0], y[1] - y[0])
    grid = Terrain(
        np.zeros((len(y), len(x))), (west, south), spacing, name=world.name, geo=world.geo
    )
    heights = np.full(grid.heights.shape, np.nan)
    if isinstance(ground, Terrain):
        heights, nearest = ground.heights_at(x, y[:, None]), ground.nearest_node(x, y[:, None])
        grid = dataclasses.replace(
            grid,
            surfaces=None if ground.surfaces is None else ground.surfaces[nearest],
            own_surfaces=ground.own_surfaces,
            voids=None if ground.voids is None else ground.voids[nearest],
        )
    elif ground is not None:
        heights[:] = ground.level + ground.grade / 100 * x
    if solids:
        triangles = (solids.triangles - (west, south, 0)) / (*spacing, 1)
        heights = np.fmax(
            heights, rasterize_heights(world.name, triangles, range(len(y)), range(len(x)))
        )
        edge_heights = heights.copy()
        raise_to_edges(edge_heights, triangles)
        # A thin wall may fall between the nodes, so its edges are added. An edge is used only where
        # it is clearly higher than the faces round it.
        surrounding_heights = ndimage.maximum_filter(np.nan_to_num(heights, nan=-math.inf), 3)
        heights = np.where(edge_heights > surrounding_heights + cell, edge_heights, heights)
    if (voids := np.isnan(heights)).any():
        heights[voids] = 0.0 if voids.all() else np.nanmin(heights)
        grid = dataclasses.replace(grid, voids=voids)
    return with_ditches_filled(dataclasses.replace(grid, heights=heights), ditch_width)


def with_ditches_filled(terrain: Terrain, ditch_width: float) -> Terrain:
    """Fills in the narrow ditches, by morphological closing."""
    nodes = [int(ditch_width / cell) for cell in terrain.cell[::-1]]
    if min(nodes) < 2:
        return terrain
    closed = ndimage.grey_closing(terrain.heights, size=nodes, mode="nearest")
    return dataclasses.replace(terrain, heights=closed)
