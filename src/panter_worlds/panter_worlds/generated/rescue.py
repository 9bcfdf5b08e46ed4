"""Generates the `rescue` world: a gravel track through woods, and a collapsed house beyond it."""

import dataclasses
import math
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import numpy as np

from panter_common.arrays import Array
from panter_common.names import SURFACES
from panter_worlds.generated.noise import smoothstep
from panter_worlds.generated.rough import rough_terrain
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain

ROUTE_FILE = Path(str(resources.files("panter_worlds"))) / "data" / "rescue_route.csv"
"""The world is built round this route, so that it can be driven with any seed."""

_CLEARANCE = 3.5
"""No obstacle is nearer to the route than this (m)."""

_TRACK_HALF_WIDTH = 2.2
# The last part of the route, of this length (m), has no track.
_OFF_TRACK_LENGTH = 44.0
_HOUSE_SIZE = (8.0, 6.0)  # m
# The centre of the house is this far (m) beyond the end of the route.
_HOUSE_DISTANCE = 14
_TREES_AND_ROCKS = 110


def rescue_landscape(seed: int) -> tuple[Terrain, tuple[Obstacle, ...]]:
    """Returns the world's terrain and its obstacles."""
    route = _route()
    terrain = _terrain(seed, route)
    random = np.random.RandomState(seed)
    heading = route[-1] - route[-2]
    house = route[-1] + _HOUSE_DISTANCE * heading / np.linalg.norm(heading)
    obstacles = [
        *_ruin(terrain, house, math.atan2(heading[1], heading[0]), random),
        *_woods_and_rocks(terrain, route, house, random),
    ]
    return terrain, tuple(obstacles)


def _route() -> Array:
    """Returns the route's x and y at every metre."""
    points = np.loadtxt(ROUTE_FILE, delimiter=",", skiprows=1)
    along = np.hstack([0.0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    metres = np.linspace(0, along[-1], round(along[-1]) + 1)
    return np.column_stack([np.interp(metres, along, axis) for axis in points.T])


def _terrain(seed: int, route: Array) -> Terrain:
    rough = rough_terrain(seed)
    x, y = rough.nodes()
    behind_start = np.column_stack([np.arange(x[0], 0.0), np.zeros(math.ceil(-x[0]))])
    squared = np.full(rough.heights.shape, np.inf)
    for east, north in np.vstack([behind_start, route[: -round(_OFF_TRACK_LENGTH)]]):
        np.minimum(squared, (x - east) ** 2 + ((y - north) ** 2)[:, None], out=squared)
    from_track = np.sqrt(squared)
    # The track is smoothed with a moving average.
    graded = np.lib.stride_tricks.sliding_window_view(np.pad(rough.heights, 3, "edge"), (7, 7))
    roughness = smoothstep(from_track, _TRACK_HALF_WIDTH, 2 * _TRACK_HALF_WIDTH)
    heights = roughness * rough.heights + (1 - roughness) * graded.mean(axis=(2, 3))
    surfaces = np.where(from_track <= _TRACK_HALF_WIDTH, SURFACES.index("gravel"), RUN_SURFACE)
    return dataclasses.replace(
        rough, heights=np.round(heights, 4), surfaces=surfaces.astype(np.uint8), name="rescue"
    )


def _ruin(
    terrain: Terrain, centre: Array, yaw: float, random: np.random.RandomState
) -> Iterator[Obstacle]:
    """Yields the walls, the fallen slabs and the rubble of the house."""
    cos, sin = math.cos(yaw), math.sin(yaw)

    def position(ahead: float, left: float, up: float) -> tuple[float, float, float]:
        x, y = (centre + np.array([ahead * cos - left * sin, ahead * sin + left * cos])).tolist()
        return x, y, terrain.height(x, y) + up

    # Each piece of wall is 2 m long, has a random height, and goes 0.5 m into the ground. It is
    # listed by its position ahead and to the left, its yaw and its maximum height.
    width, depth = _HOUSE_SIZE
    walls: list[tuple[float, float, float, float]]
    walls = [(depth / 2, left, 0.0, 3.2) for left in (-3, -1, 1, 3)]
    walls += [(-depth / 2, left, 0.0, 1.4) for left in (-3, 3)]
    walls += [(a, s * width / 2, math.pi / 2, 2.4 + a / 3) for a in (-2, 0, 2) for s in (-1, 1)]
    for ahead, left, wall_yaw, tallest in walls:
        height = tallest * random.uniform(0.6, 1.0) + 0.5
        middle = position(ahead, left, height / 2 - 0.5)
        yield Obstacle("brick", middle, (0.3, 2.0, height), (0.0, 0.0, yaw + wall_yaw))
    yield Obstacle("concrete", position(0.2, -1.4, 1.1), (5.4, 3.6, 0.2), (0.1, -0.4, yaw))
    yield Obstacle("concrete", position(-0.8, 2.0, 0.6), (4.0, 2.6, 0.2), (0.35, -0.15, yaw + 0.3))
    for piece in range(26):
        length = random.uniform(0.4, 1.3)
        roll, pitch = random.uniform(-0.4, 0.4, 2).tolist()
        yield Obstacle(
            "brick" if piece % 2 else "concrete",
            position(random.uniform(-7.5, -2), random.uniform(-6, 6), 0.08),
            (length, length * random.uniform(0.4, 0.8), random.uniform(0.2, 0.4)),
            (roll, pitch, random.uniform(0, math.pi)),
        )


def _woods_and_rocks(
    terrain: Terrain,
    route: Array,
    house: Array,
    random: np.random.RandomState,
) -> Iterator[Obstacle]:
    """Yields obstacles at random free positions. Of every five, two are rocks and one is an oak."""
    count = 0
    while count < _TREES_AND_ROCKS:
        # Most obstacles stand near the route, where a lidar sees them.
        point = route[random.randint(len(route))] + random.normal(0, 13, 2)
        x, y = point.tolist()
        is_rock = count % 5 < 2
        diameter = random.uniform(0.6, 2.0) if is_rock else random.uniform(0.3, 0.5)
        # A tree's crown is wider than its trunk.
        clearance = _CLEARANCE + (diameter / 2 if is_rock else 2.0)
        is_on_route = np.hypot(*(route - point).T).min() < clearance
        blocks_camera = x < 0 and abs(y) < 7  # The window's camera is behind the start.
        is_near_house = math.dist(point, house) < 11
        is_near_edge = not terrain.contains(1.05 * x, 1.05 * y)
        if is_on_route or blocks_camera or is_near_house or is_near_edge:
            continue
        ground, rpy = terrain.height(x, y), (0.0, 0.0, random.uniform(0, math.pi))
        if is_rock:
            yield Obstacle(
                "rock", (x, y, ground + diameter / 10), (diameter, diameter, diameter), rpy
            )
        else:
            trunk = (diameter, diameter, 8 * diameter)
            yield Obstacle(
                "oak" if count % 5 == 2 else "pine", (x, y, ground + 3.5 * diameter), trunk, rpy
            )
        count += 1
