"""Positions and orientations in space. Lengths are in metres, and angles in radians."""

from typing import NamedTuple

from panter_common.arrays import Array

PlanarPose = tuple[float, float, float]
"""The x, y and yaw of a vehicle, as seen from above."""


class Pose(NamedTuple):
    """A position and an orientation. The angles turn about the fixed x, y and z, in that order."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float


def rotation_matrix(roll: float, pitch: float, yaw: float) -> Array:
    """Returns the 3 by 3 matrix that turns a vector from a body's axes into the fixed axes."""
    from scipy.spatial.transform import Rotation  # It is slow to import, and few runs need it.

    matrix: Array = Rotation.from_euler("xyz", (roll, pitch, yaw)).as_matrix()
    return matrix
