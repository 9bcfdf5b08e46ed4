"""Turns a terrain into triangle meshes, one for each surface."""

import functools

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array
from panter_common.meshes.mesh import Mesh
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain


# Every trial asks for these, and the search reads the whole grid.
@functools.lru_cache(maxsize=2)
def surface_codes(terrain: Terrain) -> tuple[int, ...]:
    """Returns the codes of the surfaces that the terrain has."""
    if terrain.surfaces is None:
        return (RUN_SURFACE,)
    return tuple(np.unique(terrain.surfaces).tolist())


def ground_mesh(terrain: Terrain, code: int) -> Mesh:
    """Returns the part of the ground that has this surface code, with `Terrain.height`'s shape."""
    x, y = terrain.nodes()
    heights = terrain.heights
    has_code = (
        np.full(heights.shape, True) if terrain.surfaces is None else terrain.surfaces == code
    )
    if any(terrain.margin):
        west, south, east, north = terrain.bounds
        x, y = np.hstack([west, x, east]), np.hstack([south, y, north])
        heights, has_code = np.pad(heights, 1, mode="edge"), np.pad(has_code, 1, mode="edge")
    rows, columns = _needed_rows(heights, has_code), _needed_rows(heights.T, has_code.T)
    x, y = x[columns], y[rows]
    heights, has_code = heights[np.ix_(rows, columns)], has_code[np.ix_(rows, columns)]

    vertices = np.stack([*np.meshgrid(x, y), heights], axis=-1).reshape(-1, 3)
    index = np.arange(len(vertices)).reshape(heights.shape)
    corners = [index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]]
    cells = np.stack(corners, axis=-1).reshape(-1, 4)
    corner_has_code = has_code.ravel()[cells]
    is_uniform = corner_has_code.all(axis=1)
    used, compact = np.unique(cells[is_uniform], return_inverse=True)
    parts = [_split_quads(vertices[used], compact.reshape(-1, 4))]
    for corner in range(4):
        # A point has its nearest node's surface, so in a mixed cell each corner gets a quarter.
        points = vertices[cells[corner_has_code[:, corner] & ~is_uniform]]
        quarter = (points + points[:, [corner]]) / 2
        quarter[:, (corner + 2) % 4] = (points[:, 0] + points[:, 2]) / 2
        parts.append(
            _split_quads(quarter.reshape(-1, 3), np.arange(4 * len(points)).reshape(-1, 4))
        )
    return Mesh.joined(parts)


def _needed_rows(heights: Array, has_code: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Returns False for each row that equals both its neighbours, and so adds no shape."""
    changes = ((heights[1:] != heights[:-1]) | (has_code[1:] != has_code[:-1])).any(axis=1)
    return np.hstack([True, changes[1:] | changes[:-1], True])


def _split_quads(vertices: Array, corners: NDArray[np.intp]) -> Mesh:
    """Returns two triangles for each row of corners: SW, SE, NE and NW."""
    return Mesh(vertices, corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
