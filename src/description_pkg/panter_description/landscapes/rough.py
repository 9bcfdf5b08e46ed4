"""Trackless hills with bumps at the scale of a wheel."""

from __future__ import annotations

import numpy as np

from panter_description.noise import band_noise, smoothstep
from panter_description.terrain import Terrain

SIDE = 175.0
CELL = 0.5
LOWEST, HIGHEST = -1.6, 2.3
STEEPEST = 0.31
BUMP_DEVIATION = 0.012
LEVEL_RADIUS = 4.0


def rough_terrain(seed: int) -> Terrain:
    """Hills with the height range of the thesis's, no steeper, and level at the start."""
    random = np.random.RandomState(seed)
    nodes = round(SIDE / CELL) + 1
    axis = np.linspace(-SIDE / 2, SIDE / 2, nodes)
    from_start = np.hypot(axis[None, :] - 1.0, axis[:, None])
    # Powers of two keep the transform quick; the part that is used does not repeat.
    bumps = band_noise(random, 512, 1.5 / CELL, 5 / CELL)[:nodes, :nodes]
    for shortest in range(25, 75, 2):
        hills = band_noise(random, 512, shortest / CELL, 90 / CELL)[:nodes, :nodes]
        hills *= smoothstep(from_start, LEVEL_RADIUS, 30.0)
        # A parabola through zero meets both extremes and leaves no crease between them.
        low, high = hills.min(), hills.max()
        hills = np.polyval(np.polyfit([low, 0.0, high], [LOWEST, 0.0, HIGHEST], 2), hills)
        if np.hypot(*np.gradient(hills, CELL)).max() <= STEEPEST:
            break
    heights = hills + BUMP_DEVIATION * bumps * smoothstep(from_start, LEVEL_RADIUS, 8.0)
    return Terrain(
        # Rounding hides the last digits, which differ between NumPy's transforms.
        np.round(heights, 4),
        origin=(-SIDE / 2, -SIDE / 2),
        cell=(CELL, CELL),
        name="rough",
    )
