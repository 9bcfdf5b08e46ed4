"""Trackless hills with bumps at the scale of a wheel."""

import numpy as np

from panter_worlds.generated.noise import band_noise, smoothstep
from panter_worlds.ground.terrain import Terrain

_SIDE = 175.0
_CELL = 0.5
_LOWEST, _HIGHEST = -1.6, 2.3
_STEEPEST = 0.31
_BUMP_DEVIATION = 0.012
_LEVEL_RADIUS = 4.0


def rough_terrain(seed: int) -> Terrain:
    """Hills with the height range of the thesis's, no steeper, and level at the start."""
    random = np.random.RandomState(seed)
    nodes = round(_SIDE / _CELL) + 1
    axis = np.linspace(-_SIDE / 2, _SIDE / 2, nodes)
    from_start = np.hypot(axis[None, :] - 1.0, axis[:, None])
    # Powers of two keep the transform quick; the part that is used does not repeat.
    bumps = band_noise(random, 512, 1.5 / _CELL, 5 / _CELL)[:nodes, :nodes]
    for shortest in range(25, 75, 2):
        hills = band_noise(random, 512, shortest / _CELL, 90 / _CELL)[:nodes, :nodes]
        hills *= smoothstep(from_start, _LEVEL_RADIUS, 30.0)
        # A parabola through zero meets both extremes and leaves no crease between them.
        low, high = hills.min(), hills.max()
        hills = np.polyval(np.polyfit([low, 0.0, high], [_LOWEST, 0.0, _HIGHEST], 2), hills)
        if np.hypot(*np.gradient(hills, _CELL)).max() <= _STEEPEST:
            break
    heights = hills + _BUMP_DEVIATION * bumps * smoothstep(from_start, _LEVEL_RADIUS, 8.0)
    return Terrain(
        # Rounding hides the last digits, which differ between NumPy's transforms.
        np.round(heights, 4),
        origin=(-_SIDE / 2, -_SIDE / 2),
        cell=(_CELL, _CELL),
        name="rough",
    )
