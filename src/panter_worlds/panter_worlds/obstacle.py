"""Fixed things that stand on the ground."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Obstacle:
    """A rock collides as a sphere; a tree's trunk, and everything else, as a box."""

    kind: Literal["rock", "concrete", "brick", "pine", "oak"]
    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
