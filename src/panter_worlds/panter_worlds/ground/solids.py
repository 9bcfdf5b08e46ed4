"""Fixed triangles, for what a grid of heights cannot hold: steps, stones, walls, bridges."""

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
    rows: Array = field(repr=False)
    """As ground/obstacles.hh has them: three corners, the most friction, and 1 if it stays hard."""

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
        """The least x, y and z, and the greatest."""
        return self.triangles.min(axis=(0, 1)), self.triangles.max(axis=(0, 1))

    def near(self, x: float, y: float, reach: float) -> Solids:
        """Those that may lie so near, seen from above."""
        offsets = self.triangles[..., :2] - (x, y)
        is_near = (offsets.min(axis=1) <= reach) & (offsets.max(axis=1) >= -reach)
        return Solids(self.rows[is_near.all(axis=1)])

    def crossings(self, x: float, y: float) -> list[tuple[float, bool]]:
        """The heights at which an upright line meets them, and whether each faces up."""
        corners = self.triangles - (x, y, 0)
        after = np.roll(corners, -1, axis=1)
        areas = corners[..., 0] * after[..., 1] - corners[..., 1] * after[..., 0]
        whole = areas.sum(axis=1)
        met = (np.abs(whole) > 1e-12) & (areas * np.sign(whole)[:, None] >= 0).all(axis=1)
        heights = (np.roll(areas, -1, axis=1) * corners[..., 2]).sum(axis=1)[met] / whole[met]
        return list(zip(heights.tolist(), (whole[met] > 0).tolist(), strict=True))


def floors(crossings: list[tuple[float, bool]], headroom: float) -> list[float]:
    """From the lowest: each height that is neither inside a solid nor close under one."""
    distinct = {(round(height, 6), faces_up) for height, faces_up in crossings}
    ordered = sorted(distinct, key=lambda each: (each[0], not each[1]))
    lower = [
        height
        for (height, faces_up), (above, is_top) in itertools.pairwise(ordered)
        if faces_up and not is_top and above - height > headroom
    ]
    # The highest is a floor whichever way its mesh was wound.
    return [*lower, max(crossings)[0]] if crossings else []
