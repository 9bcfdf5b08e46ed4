"""STL, OBJ and COLLADA meshes, as the grid of their highest surface."""

import functools
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panter.terrain_import.grid import Floats, Grid
from panter_common.errors import InputError, warn
from panter_worlds.mesh_file import read_triangles

_USUAL_CELLS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 25.0, 50.0, 100.0)
_USUAL_CELL_COUNT = 300_000
_MOST_SAMPLES = 200_000_000
_SAMPLES_AT_ONCE = 2_000_000
_ON_THE_EDGE = 1e-4  # of a cell: files round their vertices
# Where x, y and z go for each axis that a file may call up. All keep the handedness.
_UPRIGHT = {
    "Z_UP": np.eye(3),
    "Y_UP": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "X_UP": np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]]),
}


def mesh_grid(path: Path, cell: float | None) -> Grid:
    """Points about `cell` m apart, from edge to edge of the mesh."""
    triangles = _triangles(path)
    low, high = triangles.min(axis=(0, 1))[:2], triangles.max(axis=(0, 1))[:2]
    size = high - low
    if not (size.min() > 0.01 and size.max() < 1e7):
        raise InputError(
            f"{path}: seen from above it is {size[0]:g} by {size[1]:g} m, which is not ground. "
            "Export it in metres, with z up."
        )
    usual = (each for each in _USUAL_CELLS if size.prod() / each**2 <= _USUAL_CELL_COUNT)
    cell = cell or next(usual, _USUAL_CELLS[-1])
    columns, rows = (max(round(length / cell), 1) + 1 for length in size.tolist())
    step = size / (columns - 1, rows - 1)
    triangles[..., :2] = (triangles[..., :2] - low) / step
    return Grid(
        path,
        (rows, columns),
        first=(float(low[0]), float(low[1])),
        step=(float(step[0]), float(step[1])),
        read=functools.partial(_highest_surface, path, triangles),
        cells_are_areas=False,
    )


def _triangles(path: Path) -> Floats:
    """Each triangle's three corners, in metres and with z up."""
    triangles, up = read_triangles(path)
    sides = triangles[:, 1:] - triangles[:, :1]
    _, facing_y, facing_z = np.abs(np.cross(sides[:, 0], sides[:, 1])).sum(axis=0)
    if up is None and facing_y > 2 * facing_z:
        warn(f"{path}: the mesh faces along y, so y is taken as up and -z as north.")
        up = "Y_UP"
    return np.asarray(triangles @ _UPRIGHT[up or "Z_UP"].T)


def _highest_surface(path: Path, triangles: Floats, rows: range, columns: range) -> Floats:
    """Scan conversion: each triangle is cut into rows, and each row into points."""
    triangles = (triangles - (columns[0], rows[0], 0)) / (columns.step, rows.step, 1)
    sides = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    has_area = np.abs(normals[:, 2]) > 1e-9
    triangles, normals = triangles[has_area], normals[has_area]
    first_rows, row_counts = _whole_numbers(triangles[..., 1], len(rows))
    work = row_counts + np.minimum(np.abs(normals[:, 2]) / 2, len(rows) * len(columns))
    if work.sum() > _MOST_SAMPLES:
        raise InputError(f"{path}: too many of its triangles overlap. Export only the ground.")

    heights = np.full(len(rows) * len(columns), -np.inf)
    batches = np.cumsum(work) // _SAMPLES_AT_ONCE
    for batch in np.split(np.arange(len(work)), np.flatnonzero(np.diff(batches)) + 1):
        line, y = _counted_from(first_rows[batch], row_counts[batch])
        crossings = _crossings(triangles[batch[line]], y)
        point, x = _counted_from(*_whole_numbers(crossings, len(columns)))
        owner, y = batch[line[point]], y[point]
        corner, normal, z = triangles[owner, 0], normals[owner], triangles[owner, :, 2]
        rise = normal[:, 0] * (x - corner[:, 0]) + normal[:, 1] * (y - corner[:, 1])
        # A point just outside a near-vertical face would otherwise be thrown far above it.
        on_face = np.clip(corner[:, 2] - rise / normal[:, 2], z.min(axis=1), z.max(axis=1))
        np.maximum.at(heights, y * len(columns) + x, on_face)
    return np.where(heights > -math.inf, heights, np.nan).reshape(len(rows), len(columns))


def _crossings(triangles: Floats, y: NDArray[np.intp]) -> Floats:
    """The x at which each of a triangle's edges meets the row y, or NaN."""
    start, end = triangles, np.roll(triangles, -1, axis=1)
    level = np.clip(y, start[..., 1].min(axis=1), start[..., 1].max(axis=1))[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (level - start[..., 1]) / (end[..., 1] - start[..., 1])
        along[(along < 0) | (along > 1)] = np.nan
    along[np.abs(start[..., 1] - level) <= _ON_THE_EDGE] = 0.0
    crossings: Floats = start[..., 0] + along * (end[..., 0] - start[..., 0])
    return crossings


def _whole_numbers(values: Floats, limit: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the count of the indices below `limit` that each row of values spans."""
    first = np.clip(np.ceil(np.nanmin(values, axis=1) - _ON_THE_EDGE), 0, limit)
    stop = np.clip(np.floor(np.nanmax(values, axis=1) + _ON_THE_EDGE) + 1, 0, limit)
    return first.astype(np.intp), np.maximum(stop - first, 0).astype(np.intp)


def _counted_from(
    firsts: NDArray[np.intp], counts: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Many ranges end to end: which range each number belongs to, and the numbers."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]
