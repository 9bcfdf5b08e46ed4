"""Generates the `rough` world: hills with no track, and bumps of a wheel's size."""

import numpy as np

from panter_worlds.generated.noise import band_noise, smoothstep
from panter_worlds.ground.terrain import Terrain

# The lengths are in metres. The heights and the slope are those of the thesis's terrain.
_SIZE = 175.0
_CELL = 0.5
_MIN_HEIGHT, _MAX_HEIGHT = -1.6, 2.3
_MAX_SLOPE = 0.31
_BUMP_DEVIATION = 0.012
_LEVEL_RADIUS = 4.0


def rough_terrain(seed: int) -> Terrain:
    """Returns random hills that are level at the start."""
    random = np.random.RandomState(seed)
    nodes = round(_SIZE / _CELL) + 1
    axis = np.linspace(-_SIZE / 2, _SIZE / 2, nodes)
    from_start = np.hypot(axis[None, :] - 1.0, axis[:, None])
    # A size that is a power of two makes the FFT quick. Only a part of the square is used.
    bumps = band_noise(random, 512, 1.5 / _CELL, 5 / _CELL)[:nodes, :nodes]
    # The hills' shortest wavelength (m) is raised until they are not too steep.
    for shortest in range(25, 75, 2):
        hills = band_noise(random, 512, shortest / _CELL, 90 / _CELL)[:nodes, :nodes]
        hills *= smoothstep(from_start, _LEVEL_RADIUS, 30.0)
        # A parabola maps the heights onto the wanted range, smoothly, and keeps zero at zero.
        low, high = hills.min(), hills.max()
        hills = np.polyval(np.polyfit([low, 0.0, high], [_MIN_HEIGHT, 0.0, _MAX_HEIGHT], 2), hills)
        if np.hypot(*np.gradient(hills, _CELL)).max() <= _MAX_SLOPE:
            break
    heights = hills + _BUMP_DEVIATION * bumps * smoothstep(from_start, _LEVEL_RADIUS, 8.0)
    return Terrain(
        # Rounding removes the last digits, which differ between versions of NumPy.
        np.round(heights, 4),
        origin=(-_SIZE / 2, -_SIZE / 2),
        cell=(_CELL, _CELL),
        name="rough",
    )
