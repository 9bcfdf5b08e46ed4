"""Where the vehicle is set down."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from panter_common.errors import InputError
from panter_common.geometry import Pose
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

Stance = tuple[Sequence[Sequence[float]], float, bool]
"""The hubs' places, the wheels' radius, and whether the engine's contacts carry them."""

# The engine's solver stalls for minutes on a shape that starts inside the ground.
_CONTACT_CLEARANCE = 0.005
# With no height given, unknown ground is taken to be near zero, and the vehicle dropped onto it.
_BLIND_DROP = 0.5
_FARTHEST = 1e6
# The start is blocked by what stands this many wheel radii high between the wheels.
_BELLY = 1.5


def start_pose(stance: Stance, world: World, pose: Sequence[float] | None = None) -> Pose:
    """x, y, z, roll, pitch and yaw of base_footprint, with the wheels on the ground.

    `pose` is (x, y, yaw) or (x, y, yaw, z). A z above the ground starts the vehicle there, and one
    below it is ignored. Of several floors it chooses the nearest, and with none it is the lowest.
    """
    x, y, yaw, *given_z = _checked(world.start if pose is None else pose)
    hubs, radius, wheels_are_solid = stance
    clearance = _CONTACT_CLEARANCE if wheels_are_solid else 0.0
    if world.unknown_ground:
        return Pose(x, y, given_z[0] + clearance if given_z else _BLIND_DROP, 0.0, 0.0, yaw)

    wheels = np.array([(*hub[:2], 0.0) for hub in hubs])
    floor = _Floor(world, x, y, float(np.abs(wheels).sum(axis=1).max()) + 2 * radius, given_z)
    axes = _axes(np.array([0.0, 0.0, 1.0]), yaw)
    # Tilting the vehicle moves its wheels, so the plane is fitted again under their new places.
    for _ in range(3):
        offsets = wheels @ axes.T
        heights = [floor.under_wheel(x + east, y + north) for east, north, _ in offsets]
        design = np.column_stack([offsets[:, :2], np.ones(len(wheels))])
        slope_x, slope_y, _ = np.linalg.lstsq(design, heights, rcond=None)[0]
        axes = _axes(np.array([-slope_x, -slope_y, 1.0]), yaw)

    # Raise it until no ground is above the wheels' lowest points, or inside their rims.
    turns = np.linspace(-1.2, 1.2, 9)
    rim = radius * np.column_stack([np.sin(turns), 0 * turns, 1 - np.cos(turns)])
    offsets = (wheels[:, None] + rim).reshape(-1, 3) @ axes.T
    z = max(floor.height(x + east, y + north) - up for east, north, up in offsets)
    if world.solids:
        between = np.linspace(
            np.linspace(wheels[0], wheels[1], 7), np.linspace(wheels[2], wheels[3], 7), 11
        )
        for east, north, up in between.reshape(-1, 3) @ axes.T + (x, y, z):
            if floor.height(east, north) > max([up, *given_z]) + _BELLY * radius:
                raise InputError(
                    f"The start puts the vehicle inside something that stands at x = {east:.1f} m, "
                    f"y = {north:.1f} m in {world.name}. Start somewhere else."
                )
    roll, pitch = math.atan2(axes[2, 1], axes[2, 2]), -math.asin(axes[2, 0])
    return Pose(x, y, max([float(z) + clearance, *given_z]), roll, pitch, yaw)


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


class _Floor:
    """The ground round a start."""

    def __init__(self, world: World, x: float, y: float, reach: float, z: Sequence[float]) -> None:
        self._world = world
        self._solids = world.solids.near(x, y, reach) if world.solids else None
        self._level = z[0] if z else min(world.floors(x, y, self._solids), default=0.0)

    def height(self, x: float, y: float) -> float:
        heights = self._world.floors(x, y, self._solids)
        return min(heights, key=lambda height: abs(height - self._level), default=-math.inf)

    def under_wheel(self, x: float, y: float) -> float:
        world, height = self._world, self.height(x, y)
        if isinstance(world.ground, Terrain) and not world.ground.contains(x, y):
            west, south, east, north = world.ground.bounds
        elif world.solids and height == -math.inf:
            (west, south, _), (east, north, _) = world.solids.bounds
        else:
            return height
        raise InputError(
            f"The start puts a wheel at x = {x:.1f} m, y = {y:.1f} m, off {world.name}. Keep the "
            f"vehicle on its ground, within x = {west:g} to {east:g} m and y = {south:g} to "
            f"{north:g} m."
        )
