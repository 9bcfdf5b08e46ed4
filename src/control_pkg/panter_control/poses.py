"""Rigid poses as plain numbers, for the few that a node handles at each message."""

import math
from typing import NamedTuple

Vector = tuple[float, float, float]


class Pose(NamedTuple):
    position: Vector
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    """A unit quaternion: x, y, z, w."""

    def then(self, other: "Pose") -> "Pose":
        """`other`, which is given in this pose's frame, in this pose's parent frame."""
        (x, y, z, w), (i, j, k, r) = self.rotation, other.rotation
        rotation = (
            w * i + x * r + y * k - z * j,
            w * j - x * k + y * r + z * i,
            w * k + x * j - y * i + z * r,
            w * r - x * i - y * j - z * k,
        )
        (a, b, c), (u, v, t) = self.position, self._turned(other.position)
        return Pose((a + u, b + v, c + t), rotation)

    def inverse(self) -> "Pose":
        (a, b, c), (x, y, z, w) = self.position, self.rotation
        return Pose((0.0, 0.0, 0.0), (-x, -y, -z, w)).then(Pose((-a, -b, -c)))

    def after(self, seconds: float, linear: Vector, angular: Vector) -> "Pose":
        """Where a twist in its own axes takes it in a short time."""
        x, y, z = (seconds * rate / 2 for rate in angular)
        size = math.hypot(x, y, z, 1.0)
        step = (seconds * linear[0], seconds * linear[1], seconds * linear[2])
        return self.then(Pose(step, (x / size, y / size, z / size, 1 / size)))

    def _turned(self, vector: Vector) -> Vector:
        (x, y, z, w), (a, b, c) = self.rotation, vector
        u, v, t = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
        return a + w * u + y * t - z * v, b + w * v + z * u - x * t, c + w * t + x * v - y * u
