"""The fixed obstacles of generated worlds, such as rocks, logs, walls and trees."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.shapes import ball, box, tube


@dataclass(frozen=True)
class Obstacle:
    """One obstacle. A rock is a ball, a log is a cylinder along y, and all else is a box.

    The kind "earth" has the same surface as the ground, so it is soft where the ground is a soil.
    """

    kind: Literal["rock", "concrete", "brick", "pine", "oak", "log", "earth"]
    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def mesh(self) -> Mesh:
        """The shape that the vehicle collides with."""
        return self.placed(unit_shape(self.kind))

    def placed(self, unit: Mesh) -> Mesh:
        """Returns a mesh of size 1, scaled, rotated and moved to this obstacle's pose."""
        return unit.transformed(rotation_matrix(*self.rpy) @ np.diag(self.size), self.centre)


@functools.cache
def unit_shape(kind: str) -> Mesh:
    """Returns the collision shape of an obstacle of this kind whose size is 1."""
    if kind == "rock":
        return ball(0.5, 8)
    if kind == "log":
        return tube([(0, -0.5, 0), (0, 0.5, 0)], 0.5, 48)
    return box((-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5))
