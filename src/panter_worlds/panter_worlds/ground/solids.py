"""Fixed triangles, for shapes that a height grid cannot hold: steps, stones, walls and bridges."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from panter_common.arrays import Array
from panter_common.meshes.mesh import Mesh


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

    def near(self, x: float, y: float, distance: float) -> Solids:
        """Returns the triangles whose bounding boxes are within `distance` (m) of x and y."""
        offsets = self.triangles[..., :2] - (x, y)
        is_near = (offsets.min(axis=1) <= distance) & (offsets.max(axis=1) >= -distance)
        return Solids(self.rows[is_near.all(axis=1)])

    def crossings(self, x: float, y: float) -> list[tuple[float, bool]]:
        """Returns each height at which a vertical line meets a triangle, and if that faces up."""
        corners = self.triangles - (x, y, 0)
        after = np.roll(corners, -1, axis=1)
        # These signed areas, over their sum, are the line's barycentric coordinates in a triangle.
        areas = corners[..., 0] * after[..., 1] - corners[..., 1] * after[..., 0]
        total_area = areas.sum(axis=1)
        is_hit = (np.abs(total_area) > 1e-12) & (areas * np.sign(total_area)[:, None] >= 0).all(
            axis=1
        )
        weighted_heights = (np.roll(areas, -1, axis=1) * corners[..., 2]).sum(axis=1)
        heights = weighted_heights[is_hit] / total_area[is_hit]
        return list(zip(heights.tolist(), (total_area[is_hit] > 0).tolist(), strict=True))


def floors(crossings: list[tuple[float, bool]], headroom: float) -> list[float]:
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
