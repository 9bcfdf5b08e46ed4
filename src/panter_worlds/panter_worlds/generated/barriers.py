"""Level ground with something in the way, or with another surface on each side."""

import math

import numpy as np

from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import Plane, Terrain, surface_legend

BARRIER_X = 10.0
"""Where a step, a ditch, a log or the rubble begins."""
RUBBLE_LENGTH, RUBBLE_WIDTH = 30.0, 12.0

_FAR = 10_000.0
_LEAST_SPACING = 0.7

Layout = tuple[Plane, tuple[Obstacle, ...]]


def step(height: float, _seed: int) -> Layout:
    return Plane(), (_earth(BARRIER_X, _FAR, -1.0, height),)


def ditch(width: float, _seed: int) -> Layout:
    """With upright sides, and as deep as it is wide, or a metre."""
    depth = max(width, 1.0)
    banks = ((-_FAR, BARRIER_X), (BARRIER_X + width, _FAR))
    return Plane(level=-depth), tuple(_earth(*ends, -depth - 1, 0.0) for ends in banks)


def log(diameter: float, _seed: int) -> Layout:
    centre = (BARRIER_X + diameter / 2, 0.0, diameter / 2)
    return Plane(), (Obstacle("log", centre, (diameter, 2 * _FAR, diameter)),)


def rubble(size: float, seed: int) -> Layout:
    """Stones from half of `size` across to the whole of it, each a quarter buried."""
    random, spacing = np.random.RandomState(seed), max(3 * size, _LEAST_SPACING)
    stones = []
    for x in np.arange(0, RUBBLE_LENGTH, spacing) + BARRIER_X + size / 2:
        for y in np.arange(0, RUBBLE_WIDTH, spacing) - RUBBLE_WIDTH / 2:
            east, north = (random.uniform(0, spacing, 2) + np.array([x, y])).tolist()
            across, yaw = size * random.uniform(0.5, 1), random.uniform(0, math.pi)
            stones.append(
                Obstacle("rock", (east, north, across / 4), (across, across, across), (0, 0, yaw))
            )
    return Plane(), tuple(stones)


def split(left: str, right: str) -> Terrain:
    codes, own = surface_legend((left, right))
    surfaces = np.array([[codes[right]] * 2, [codes[left]] * 2], dtype=np.uint8)
    return Terrain(
        np.zeros((2, 2)), (-_FAR, -_FAR), (2 * _FAR, 2 * _FAR), surfaces, own_surfaces=own
    )


def _earth(west: float, east: float, bottom: float, top: float) -> Obstacle:
    centre = ((west + east) / 2, 0.0, (bottom + top) / 2)
    return Obstacle("earth", centre, (east - west, 2 * _FAR, top - bottom))
