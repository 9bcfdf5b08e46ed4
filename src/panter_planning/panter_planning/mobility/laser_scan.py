"""What in a lidar's cloud stands in the vehicle's way, as the nearest range at each bearing."""

import math

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_description.components.sensors import Lidar
from panter_description.vehicle import Vehicle
from panter_planning.mobility.limits import Floats

# A face is in the way if it is steeper than this, as rise over run. No tyre holds such a slope.
_STEEPEST = 1.3
# And if it is higher than this many wheel radii.
_LOWEST = 0.4


def blind_range(lidar: Lidar) -> float:
    """Nearer than this (m), its lowest beam passes over level ground."""
    return min(lidar.max_range, lidar.position[2] / math.tan(max(lidar.vertical_fov / 2, 1e-3)))


def obstacle_ranges(points: Floats, lidar: Lidar, vehicle: Vehicle, up: Floats) -> Floats:
    """`points` has a row for each beam, from the lowest, and a column for each bearing.

    `up` is against gravity, in the vehicle's axes. With one beam, all that it meets is an obstacle.
    """
    points = np.where(np.isfinite(points).all(axis=2, keepdims=True), points, np.nan)
    own = points @ rotation_matrix(*lidar.rpy).T + lidar.position
    stands = np.isfinite(own[..., 0])
    if len(points) > 1:
        heights, steps = own @ up, np.diff(own, axis=0)
        rises = np.diff(heights, axis=0)
        runs = np.sqrt(np.maximum((steps**2).sum(axis=2) - rises**2, 0))
        is_steep = rises > _STEEPEST * runs
        # A face's height adds up over the beams that meet it one after another.
        face = np.where(is_steep, rises, 0)
        for row in range(1, len(face)):
            face[row] += is_steep[row] * face[row - 1]
        for row in range(len(face) - 2, -1, -1):
            face[row] = np.maximum(face[row], is_steep[row] * face[row + 1])
        stands = np.vstack([face > _LOWEST * vehicle.wheels.radius, np.zeros_like(stands[:1])])
    chassis = vehicle.chassis
    top = max(chassis.cage_centre[2] + chassis.cage_size[2] / 2, lidar.position[2])
    is_itself = (np.abs(own[..., :2] - chassis.centre[:2]) < np.divide(chassis.size[:2], 2)).all(
        axis=2
    )
    stands &= (own[..., 2] < 1.1 * top) & ~is_itself
    return np.asarray(
        np.where(stands, np.hypot(points[..., 0], points[..., 1]), math.inf).min(axis=0)
    )
