"""Generates the `rough` world: hills with no track, and bumps of a wheel's size."""

import numpy as np

from panter_common.arrays import Array
from panter_worlds.generated.noise import band_noise, smoothstep
from panter_worlds.ground.terrain import Terrain

# The lengths are in metres. The heights and the slope are those of the thesis's terrain.
_SIZE = 175.0
_CELL = 0.5
_MIN_HEIGHT, _MAX_HEIGHT = -1.6, 2.3
_MAX_SLOPE = 0.31
_BUMP_DEVIATION = 0.012
# The ground is level within the first radius. The bumps and the hills reach their full height at
# the other two.
_LEVEL_RADIUS, _FULL_BUMPS_RADIUS, _FULL_HILLS_RADIUS = 4.0, 8.0, 30.0
_MIN_BUMP_WAVELENGTH, _MAX_BUMP_WAVELENGTH, _MAX_HILL_WAVELENGTH = 1.5, 5, 90
# A size that is a power of two makes the FFT quick. Only a part of the square is used.
_NOISE_SAMPLES = 512


def rough_terrain(seed: int) -> Terrain:
    """Returns random hills that are level at the start."""
    random = np.random.RandomState(seed)
    nodes = round(_SIZE / _CELL) + 1
    axis = np.linspace(-_SIZE / 2, _SIZE / 2, nodes)
    # The vehicle starts with its rear axle at the origin, so its middle is near x = 1 m.
    from_start = np.hypot(axis[None, :] - 1.0, axis[:, None])

    def noise(shortest: float, longest: float) -> Array:
        return band_noise(random, _NOISE_SAMPLES, shortest / _CELL, longest / _CELL)[:nodes, :nodes]

    bumps = noise(_MIN_BUMP_WAVELENGTH, _MAX_BUMP_WAVELENGTH)
    # The hills' shortest wavelength (m) is raised until they are not too steep.
    for shortest in range(25, 75, 2):
        hills = noise(shortest, _MAX_HILL_WAVELENGTH)
        hills *= smoothstep(from_start, _LEVEL_RADIUS, _FULL_HILLS_RADIUS)
        # A parabola maps the heights onto the wanted range, smoothly, and keeps zero at zero.
        low, high = hills.min(), hills.max()
        hills = np.polyval(np.polyfit([low, 0.0, high], [_MIN_HEIGHT, 0.0, _MAX_HEIGHT], 2), hills)
        if np.hypot(*np.gradient(hills, _CELL)).max() <= _MAX_SLOPE:
            break
    fade_in = smoothstep(from_start, _LEVEL_RADIUS, _FULL_BUMPS_RADIUS)
    heights = hills + _BUMP_DEVIATION * bumps * fade_in
    return Terrain(
        # Rounding removes the last digits, which differ between versions of NumPy.
        np.round(heights, 4),
        origin=(-_SIZE / 2, -_SIZE / 2),
        cell=(_CELL, _CELL),
        name="rough",
    )
