"""Fixed things that stand on the ground."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.shapes import ball, box, tube


@dataclass(frozen=True)
class Obstacle:
    """A rock is a ball, a log lies along y, and a tree's trunk, like everything else, is a box.

    Earth has the ground's own surface, and is soft where that is.
    """

    kind: Literal["rock", "concrete", "brick", "pine", "oak", "log", "earth"]
    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def mesh(self) -> Mesh:
        """What the vehicle meets."""
        return self.placed(unit_shape(self.kind))

    def placed(self, unit: Mesh) -> Mesh:
        return unit.transformed(rotation_matrix(*self.rpy) @ np.diag(self.size), self.centre)


@functools.cache
def unit_shape(kind: str) -> Mesh:
    if kind == "rock":
        return ball(0.5, 8)
    if kind == "log":
        return tube([(0, -0.5, 0), (0, 0.5, 0)], 0.5, 48)
    return box((-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5))
