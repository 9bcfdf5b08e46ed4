"""Generates level ground with a barrier across it, or with a different surface on each side.

The vehicle starts at the origin and drives along +x. `world.py` calls every barrier's function with
a size and a seed, although only the rubble is random.
"""

import math

import numpy as np

from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import Plane, Terrain, surface_legend

BARRIER_X = 10.0
"""The x (m) at which a step, a ditch, a log or the rubble begins."""
RUBBLE_LENGTH, RUBBLE_WIDTH = 30.0, 12.0

# The barriers and the split ground reach this far (m) from the origin, so that they seem endless.
_HALF_EXTENT = 10_000.0
_MIN_STONE_SPACING = 0.7  # m

GroundAndObstacles = tuple[Plane, tuple[Obstacle, ...]]


def step(height: float, _seed: int) -> GroundAndObstacles:
    """Returns ground that rises by a vertical step of this height (m)."""
    return Plane(), (_earth_block(BARRIER_X, _HALF_EXTENT, -1.0, height),)


def ditch(width: float, _seed: int) -> GroundAndObstacles:
    """Returns a ditch with vertical sides. It is as deep as it is wide, and at least 1 m."""
    depth = max(width, 1.0)
    banks = ((-_HALF_EXTENT, BARRIER_X), (BARRIER_X + width, _HALF_EXTENT))
    return Plane(level=-depth), tuple(_earth_block(*ends, -depth - 1, 0.0) for ends in banks)


def log(diameter: float, _seed: int) -> GroundAndObstacles:
    """Returns a log of this diameter (m) that lies along y, across the vehicle's path."""
    centre = (BARRIER_X + diameter / 2, 0.0, diameter / 2)
    return Plane(), (Obstacle("log", centre, (diameter, 2 * _HALF_EXTENT, diameter)),)


def rubble(size: float, seed: int) -> GroundAndObstacles:
    """Returns stones with diameters from half of `size` to `size` (m), each a quarter buried."""
    random, spacing = np.random.RandomState(seed), max(3 * size, _MIN_STONE_SPACING)
    stones = []
    for x in np.arange(0, RUBBLE_LENGTH, spacing) + BARRIER_X + size / 2:
        for y in np.arange(0, RUBBLE_WIDTH, spacing) - RUBBLE_WIDTH / 2:
            east, north = (random.uniform(0, spacing, 2) + np.array([x, y])).tolist()
            diameter, yaw = size * random.uniform(0.5, 1), random.uniform(0, math.pi)
            centre = (east, north, diameter / 4)
            stones.append(Obstacle("rock", centre, (diameter, diameter, diameter), (0, 0, yaw)))
    return Plane(), tuple(stones)


def split_surfaces(left: str, right: str) -> Terrain:
    """Returns level ground with the surface `left` where y > 0, and `right` where y < 0."""
    # A terrain lists the names of its surfaces that are not stock ones, as `own_surfaces`.
    codes, user_surfaces = surface_legend((left, right))
    surfaces = np.array([[codes[right]] * 2, [codes[left]] * 2], dtype=np.uint8)
    return Terrain(
        np.zeros((2, 2)),
        (-_HALF_EXTENT, -_HALF_EXTENT),
        (2 * _HALF_EXTENT, 2 * _HALF_EXTENT),
        surfaces,
        own_surfaces=user_surfaces,
    )


def _earth_block(west: float, east: float, bottom: float, top: float) -> Obstacle:
    centre = ((west + east) / 2, 0.0, (bottom + top) / 2)
    return Obstacle("earth", centre, (east - west, 2 * _HALF_EXTENT, top - bottom))
