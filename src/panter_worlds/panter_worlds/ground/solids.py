"""Fixed triangles, for shapes that a height grid cannot hold: steps, stones, walls and bridges."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array
from panter_common.meshes.mesh import Mesh

Crossing = tuple[float, bool]
"""The height at which a vertical line meets a triangle, and whether that triangle faces up."""


@dataclass(frozen=True, eq=False)
class Solids:
    """A set of fixed triangles that the tyres and the chassis can touch."""

    rows: Array = field(repr=False)
    """Each row is a triangle: three corners, its maximum friction, and 1 if it is never soft."""

    @classmethod
    def from_mesh(cls, mesh: Mesh, *, friction: float = math.inf, is_rigid: bool = False) -> Solids:
        corners = mesh.vertices[mesh.faces].reshape(-1, 9)
        return cls(np.column_stack([corners, np.tile([friction, is_rigid], (len(corners), 1))]))

    @classmethod
    def joined(cls, parts: Iterable[Solids | None]) -> Solids | None:
        rows = [part.rows for part in parts if part is not None]
        return cls(np.concatenate(rows)) if rows else None

    @property
    def triangles(self) -> Array:
        return self.rows[:, :9].reshape(-1, 3, 3)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The minimum x, y and z, and the maximum."""
        return self.triangles.min(axis=(0, 1)), self.triangles.max(axis=(0, 1))

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        """The minimum x and y of each triangle, and the maximum. The first axis is x or y."""
        corners = self.triangles[..., :2]
        return corners.min(axis=1).T.copy(), corners.max(axis=1).T.copy()

    def near(self, x: float, y: float, distance: float) -> Solids:
        """Returns the triangles whose bounding boxes are within `distance` (m) of x and y."""
        return Solids(self.rows[self._boxes_reach(np.array([[x, y]]), distance)[0]])

    def crossings(self, points: Array) -> list[list[Crossing]]:
        """Returns where the vertical line through each point (x, y) meets the triangles."""
        lines, triangles = np.nonzero(self._boxes_reach(points, 0.0))
        corners = self.triangles[triangles]
        corners[..., :2] -= points[lines, None]
        after = np.roll(corners, -1, axis=1)
        # These signed areas, over their sum, are the line's barycentric coordinates in a triangle.
        areas = corners[..., 0] * after[..., 1] - corners[..., 1] * after[..., 0]
        total_area = areas.sum(axis=1)
        is_inside = (areas * np.sign(total_area)[:, None] >= 0).all(axis=1)
        weighted_heights = (np.roll(areas, -1, axis=1) * corners[..., 2]).sum(axis=1)
        found: list[list[Crossing]] = [[] for _ in points]
        for hit in np.flatnonzero(is_inside & (np.abs(total_area) > 1e-12)):
            height = float(weighted_heights[hit] / total_area[hit])
            found[lines[hit]].append((height, bool(total_area[hit] > 0)))
        return found

    def _boxes_reach(self, points: Array, distance: float) -> NDArray[np.bool_]:
        """Returns a row for each point, which says whose boxes are within `distance` of it."""
        (west, south), (east, north) = self._boxes
        x, y = points.T[..., None]
        is_in_x = (west <= x + distance) & (east >= x - distance)
        return np.asarray(is_in_x & (south <= y + distance) & (north >= y - distance))


def floors(crossings: list[Crossing], headroom: float) -> list[float]:
    """Returns the heights of the upward faces with `headroom` (m) above them, from the lowest."""
    distinct = {(round(height, 6), faces_up) for height, faces_up in crossings}
    ordered = sorted(distinct, key=lambda crossing: (crossing[0], not crossing[1]))
    lower = [
        height
        for (height, faces_up), (above, above_faces_up) in itertools.pairwise(ordered)
        if faces_up and not above_faces_up and above - height > headroom
    ]
    # The highest face is always a floor, even if its mesh is inside out.
    return [*lower, max(crossings)[0]] if crossings else []
