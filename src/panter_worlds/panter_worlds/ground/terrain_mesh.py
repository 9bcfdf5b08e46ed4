"""A terrain's triangles, as one mesh a surface."""

import numpy as np
from numpy.typing import NDArray

from panter_common.meshes.mesh import Mesh
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain


def surface_codes(terrain: Terrain) -> list[int]:
    if terrain.surfaces is None:
        return [RUN_SURFACE]
    return [int(code) for code in np.unique(terrain.surfaces)]


def ground_mesh(terrain: Terrain, code: int) -> Mesh:
    """The part of the ground that has this surface code, exactly as `Terrain.height` gives it."""
    x, y = terrain.nodes()
    heights = terrain.heights
    mine = np.full(heights.shape, True) if terrain.surfaces is None else terrain.surfaces == code
    if any(terrain.margin):
        west, south, east, north = terrain.bounds
        x, y = np.hstack([west, x, east]), np.hstack([south, y, north])
        heights, mine = np.pad(heights, 1, mode="edge"), np.pad(mine, 1, mode="edge")
    rows, columns = _needed_rows(heights, mine), _needed_rows(heights.T, mine.T)
    x, y = x[columns], y[rows]
    heights, mine = heights[np.ix_(rows, columns)], mine[np.ix_(rows, columns)]

    vertices = np.stack([*np.meshgrid(x, y), heights], axis=-1).reshape(-1, 3)
    index = np.arange(len(vertices)).reshape(heights.shape)
    corners = [index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]]
    cells = np.stack(corners, axis=-1).reshape(-1, 4)
    owned = mine.ravel()[cells]
    whole = owned.all(axis=1)
    used, compact = np.unique(cells[whole], return_inverse=True)
    parts = [_quads(vertices[used], compact.reshape(-1, 4))]
    for corner in range(4):
        # The nearest node gives the surface, so in a mixed cell each corner owns a quarter.
        points = vertices[cells[owned[:, corner] & ~whole]]
        quarter = (points + points[:, [corner]]) / 2
        quarter[:, (corner + 2) % 4] = (points[:, 0] + points[:, 2]) / 2
        parts.append(_quads(quarter.reshape(-1, 3), np.arange(4 * len(points)).reshape(-1, 4)))
    return Mesh.joined(parts)


def _needed_rows(heights: NDArray[np.float64], mine: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """False for a row that repeats both its neighbours, and so adds nothing to the shape."""
    changes = ((heights[1:] != heights[:-1]) | (mine[1:] != mine[:-1])).any(axis=1)
    return np.hstack([True, changes[1:] | changes[:-1], True])


def _quads(vertices: NDArray[np.float64], corners: NDArray[np.intp]) -> Mesh:
    """Two triangles for each south-west, south-east, north-east, north-west."""
    return Mesh(vertices, corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
