"""Where the vehicle is set down."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from panter_common.errors import InputError
from panter_worlds.terrain import Plane, Terrain
from panter_worlds.world import World

Pose = tuple[float, float, float, float, float, float]
Stance = tuple[Sequence[Sequence[float]], float, bool]
"""The hubs' places, the wheels' radius, and whether the engine's contacts carry them."""

# The engine's solver stalls for minutes on a shape that starts inside the ground.
_CONTACT_CLEARANCE = 0.005
# With no height given, a user's ground is taken to be near zero, and the vehicle dropped onto it.
_BLIND_DROP = 0.5
_FARTHEST = 1e6


def start_pose(stance: Stance, world: World, pose: Sequence[float] | None = None) -> Pose:
    """x, y, z, roll, pitch and yaw of base_footprint, with the wheels on the ground.

    `pose` is (x, y, yaw), or (x, y, yaw, z) where z is the ground's height in a user's SDF world.
    On known ground a z above it starts the vehicle there, and one below it is ignored.
    """
    x, y, yaw, *given_z = _checked(world.start if pose is None else pose)
    hubs, radius, wheels_are_solid = stance
    clearance = _CONTACT_CLEARANCE if wheels_are_solid else 0.0
    if world.ground is None:
        return x, y, given_z[0] + clearance if given_z else _BLIND_DROP, 0.0, 0.0, yaw

    wheels = np.array([(*hub[:2], 0.0) for hub in hubs])
    axes = _axes(np.array([0.0, 0.0, 1.0]), yaw)
    # Tilting the vehicle moves its wheels, so the plane is fitted again under their new places.
    for _ in range(3):
        offsets = wheels @ axes.T
        heights = _heights(world, world.ground, offsets[:, :2] + (x, y))
        design = np.column_stack([offsets[:, :2], np.ones(len(wheels))])
        slope_x, slope_y, _ = np.linalg.lstsq(design, heights, rcond=None)[0]
        axes = _axes(np.array([-slope_x, -slope_y, 1.0]), yaw)

    # Raise it until no ground is above the wheels' lowest points, or inside their rims.
    turns = np.linspace(-1.2, 1.2, 9)
    rim = radius * np.column_stack([np.sin(turns), 0 * turns, 1 - np.cos(turns)])
    offsets = (wheels[:, None] + rim).reshape(-1, 3) @ axes.T
    z = max(world.ground.height(x + east, y + north) - up for east, north, up in offsets)
    roll, pitch = math.atan2(axes[2, 1], axes[2, 2]), -math.asin(axes[2, 0])
    return x, y, max([float(z) + clearance, *given_z]), roll, pitch, yaw


def _checked(pose: Sequence[float]) -> list[float]:
    try:
        numbers = [] if isinstance(pose, str) else [float(number) for number in pose]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (3, 4) or not all(abs(number) < _FARTHEST for number in numbers):
        raise InputError(
            f"The pose is {pose!r}. Give (x, y, yaw) or (x, y, yaw, z) as finite numbers, in "
            f"metres and radians, within {_FARTHEST:.0f} m of the origin."
        )
    return numbers


def _axes(normal: NDArray[np.float64], yaw: float) -> NDArray[np.float64]:
    """The vehicle's axes as columns, standing on this normal and facing `yaw` seen from above."""
    up = normal / np.linalg.norm(normal)
    forward = np.cross([-math.sin(yaw), math.cos(yaw), 0.0], up)
    forward /= np.linalg.norm(forward)
    return np.column_stack([forward, np.cross(up, forward), up])


def _heights(world: World, ground: Plane | Terrain, places: NDArray[np.float64]) -> list[float]:
    for x, y in places:
        if isinstance(ground, Terrain) and not ground.contains(x, y):
            west, south, east, north = ground.bounds
            raise InputError(
                f"The start puts a wheel at x = {x:.1f} m, y = {y:.1f} m, off {world.name}. Keep "
                f"the vehicle within x = {west:g} to {east:g} m and y = {south:g} to {north:g} m."
            )
    return [ground.height(x, y) for x, y in places]
