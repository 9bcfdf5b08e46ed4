"""Finds the pose in which the vehicle starts, with its wheels on the ground."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.geometry import Pose
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

Stance = tuple[tuple[tuple[float, float, float], ...], float, bool]
"""The hubs' positions, the wheel radius, and whether Gazebo computes the tyres' contact forces."""

# Gazebo's solver stalls for minutes on a shape that starts inside the ground, so contact tyres
# start this far (m) above it.
_CONTACT_CLEARANCE = 0.005
# If the ground is unknown and no height is given, the vehicle is dropped from this height (m).
_DROP_HEIGHT = 0.5
_MAX_COORDINATE = 1e6  # m
# A start is refused if something between the wheels is higher than this many wheel radii.
_MAX_OBSTACLE_HEIGHT = 1.5
# A tyre is tested against the ground up to this angle (rad) each way from its lowest point.
_TYRE_ARC = 1.2


def start_pose(stance: Stance, world: World, pose: Sequence[float] | None = None) -> Pose:
    """Returns the pose of base_footprint with the wheels on the ground.

    `pose` is (x, y, yaw) or (x, y, yaw, z). A z above the ground starts the vehicle at that height,
    and a z below it is ignored. Where there are several floors, as on a bridge, the one nearest to
    z is taken, or else the lowest.
    """
    return _place(stance, world, *_check_pose(world.start if pose is None else pose))


# The trials of a mission or of a search all start at the same place.
@functools.lru_cache(maxsize=2)
def _place(stance: Stance, world: World, x: float, y: float, yaw: float, *given_z: float) -> Pose:
    """Returns the result of `start_pose` for checked numbers. `given_z` holds z, or is empty."""
    hubs, radius, has_contact_tyres = stance
    clearance = _CONTACT_CLEARANCE if has_contact_tyres else 0.0
    if world.unknown_ground:
        return Pose(x, y, given_z[0] + clearance if given_z else _DROP_HEIGHT, 0.0, 0.0, yaw)

    # These are the wheels' contact points on level ground, in the vehicle's frame.
    wheels = np.array([(*hub[:2], 0.0) for hub in hubs])
    # No part of a tyre is farther from the origin than |x| + |y| of its hub, plus a diameter.
    nearby = _GroundAtStart(
        world, x, y, float(np.abs(wheels).sum(axis=1).max()) + 2 * radius, given_z
    )
    axes = _vehicle_axes(np.array([0.0, 0.0, 1.0]), yaw)
    # A plane is fitted to the ground under the wheels. Tilting the vehicle onto it moves the
    # wheels, so the fit is repeated.
    for _ in range(3):
        offsets = wheels @ axes.T
        heights = nearby.under_wheels(offsets[:, :2] + (x, y))
        design_matrix = np.column_stack([offsets[:, :2], np.ones(len(wheels))])
        slope_x, slope_y, _ = np.linalg.lstsq(design_matrix, heights, rcond=None)[0]
        axes = _vehicle_axes(np.array([-slope_x, -slope_y, 1.0]), yaw)

    # The vehicle is raised until no point on the lower part of a tyre is in the ground.
    angles = np.linspace(-_TYRE_ARC, _TYRE_ARC, 9)
    rim = radius * np.column_stack([np.sin(angles), 0 * angles, 1 - np.cos(angles)])
    offsets = (wheels[:, None] + rim).reshape(-1, 3) @ axes.T
    z = np.max(nearby.heights(offsets[:, :2] + (x, y)) - offsets[:, 2])
    if world.solids:
        # This is a grid of points on the rectangle between the four wheels.
        between = np.linspace(
            np.linspace(wheels[0], wheels[1], 7), np.linspace(wheels[2], wheels[3], 7), 11
        )
        points = between.reshape(-1, 3) @ axes.T + (x, y, z)
        for (east, north, up), height in zip(points, nearby.heights(points[:, :2]), strict=True):
            if height > max([up, *given_z]) + _MAX_OBSTACLE_HEIGHT * radius:
                raise InputError(
                    f"The start puts the vehicle inside something that stands at x = {east:.1f} m, "
                    f"y = {north:.1f} m in {world.name}. Start somewhere else."
                )
    roll, pitch = math.atan2(axes[2, 1], axes[2, 2]), -math.asin(axes[2, 0])
    return Pose(x, y, max([float(z) + clearance, *given_z]), roll, pitch, yaw)


def _check_pose(pose: Sequence[float]) -> list[float]:
    try:
        numbers = [] if isinstance(pose, str) else [float(number) for number in pose]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (3, 4) or not all(abs(number) < _MAX_COORDINATE for number in numbers):
        raise InputError(
            f"The pose is {pose!r}. Give (x, y, yaw) or (x, y, yaw, z) as finite numbers, in "
            f"metres and radians, within {_MAX_COORDINATE:.0f} m of the origin."
        )
    return numbers


def _vehicle_axes(normal: Array, yaw: float) -> Array:
    """Returns the vehicle's axes as columns. `normal` is its z, and `yaw` is seen from above."""
    up = normal / np.linalg.norm(normal)
    forward = np.cross([-math.sin(yaw), math.cos(yaw), 0.0], up)
    forward /= np.linalg.norm(forward)
    return np.column_stack([forward, np.cross(up, forward), up])


class _GroundAtStart:
    """The floor on which the vehicle starts, within `distance` (m) of x and y."""

    def __init__(
        self, world: World, x: float, y: float, distance: float, z: Sequence[float]
    ) -> None:
        self._world = world
        self._solids = world.solids.near(x, y, distance) if world.solids else None
        self._level = z[0] if z else min(world.floors(x, y), default=0.0)

    def heights(self, points: Array) -> Array:
        """Returns the floor nearest to the start's level at each (x, y), or −∞ if there is none."""
        return np.array(
            [
                min(floors, key=lambda height: abs(height - self._level), default=-math.inf)
                for floors in self._world.floors_at(points, self._solids)
            ]
        )

    def under_wheels(self, points: Array) -> Array:
        """Returns the height under each wheel. A wheel that is off the ground's edge is refused."""
        heights = self.heights(points)
        for (x, y), height in zip(points, heights, strict=True):
            self._check_wheel(x, y, height)
        return heights

    def _check_wheel(self, x: float, y: float, height: float) -> None:
        world = self._world
        if isinstance(world.ground, Terrain) and not world.ground.contains(x, y):
            west, south, east, north = world.ground.bounds
        elif world.solids and height == -math.inf:
            (west, south, _), (east, north, _) = world.solids.bounds
        else:
            return
        raise InputError(
            f"The start puts a wheel at x = {x:.1f} m, y = {y:.1f} m, off {world.name}. Keep the "
            f"vehicle on its ground, within x = {west:g} to {east:g} m and y = {south:g} to "
            f"{north:g} m."
        )
