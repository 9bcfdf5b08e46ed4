"""Fixed things that stand on the ground."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Obstacle:
    """A rock collides as a sphere; a tree's trunk, and everything else, as a box."""

    kind: Literal["rock", "concrete", "brick", "pine", "oak"]
    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def plot(self) -> tuple[float, float, float, float, float]:
        """x, y, yaw, length and width of a rectangle on the map that covers it."""
        roll, pitch, yaw = self.rpy
        if self.kind == "rock":
            roll = pitch = 0.0
        (cr, cp), (sr, sp) = np.abs(np.cos([roll, pitch])), np.abs(np.sin([roll, pitch]))
        length, width = np.dot([[cp, sp * sr, sp * cr], [0, cr, sr]], self.size)
        return *self.centre[:2], yaw, length, width
