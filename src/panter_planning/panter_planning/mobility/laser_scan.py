"""Turns a lidar's point cloud into a 2D scan: the nearest obstacle at each bearing."""

import math

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_description.components.sensors import Lidar
from panter_description.vehicle import Vehicle
from panter_planning.array_types import Floats

# A face is an obstacle if it is steeper than this, as rise over run. No tyre holds such a slope.
_MAX_SLOPE = 1.3
# It must also be higher than this many wheel radii.
_MAX_HEIGHT_IN_RADII = 0.4


def blind_range(lidar: Lidar) -> float:
    """Returns the range (m) within which even the lowest beam does not reach level ground."""
    return min(lidar.max_range, lidar.position[2] / math.tan(max(lidar.vertical_fov / 2, 1e-3)))


def obstacle_ranges(points: Floats, lidar: Lidar, vehicle: Vehicle, up: Floats) -> Floats:
    """Returns the range (m) of the nearest obstacle at each bearing, or infinity if none.

    `points` has a row for each beam, from the lowest, and a column for each bearing. `up` points
    against gravity, in the vehicle's axes. With one beam, every point is an obstacle.
    """
    points = np.where(np.isfinite(points).all(axis=2, keepdims=True), points, np.nan)
    in_body = points @ rotation_matrix(*lidar.rpy).T + lidar.position
    is_obstacle = np.isfinite(in_body[..., 0])
    if len(points) > 1:
        heights, steps = in_body @ up, np.diff(in_body, axis=0)
        rises = np.diff(heights, axis=0)
        runs = np.sqrt(np.maximum((steps**2).sum(axis=2) - rises**2, 0))
        is_steep = rises > _MAX_SLOPE * runs
        # A face's height adds up over the beams that meet it one after another.
        face_height = np.where(is_steep, rises, 0)
        for row in range(1, len(face_height)):
            face_height[row] += is_steep[row] * face_height[row - 1]
        # Every beam that meets a face then gets the height of the whole face.
        for row in range(len(face_height) - 2, -1, -1):
            face_height[row] = np.maximum(face_height[row], is_steep[row] * face_height[row + 1])
        is_obstacle = np.vstack(
            [
                face_height > _MAX_HEIGHT_IN_RADII * vehicle.wheels.radius,
                np.zeros_like(is_obstacle[:1]),
            ]
        )
    chassis = vehicle.chassis
    top = max(chassis.cage_centre[2] + chassis.cage_size[2] / 2, lidar.position[2])
    is_on_vehicle = (
        np.abs(in_body[..., :2] - chassis.centre[:2]) < np.divide(chassis.size[:2], 2)
    ).all(axis=2)
    # The vehicle's own body is no obstacle, and neither is what it can pass under.
    is_obstacle &= (in_body[..., 2] < 1.1 * top) & ~is_on_vehicle
    return np.asarray(
        np.where(is_obstacle, np.hypot(points[..., 0], points[..., 1]), math.inf).min(axis=0)
    )
