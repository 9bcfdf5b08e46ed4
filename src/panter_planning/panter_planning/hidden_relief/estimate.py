"""Estimates, from a map alone, how much relief its cells hide.

Natural ground is about equally rough at every scale: each halving of the wavelength adds the same
variance of slope. So the roughness between a map's neighbouring cells predicts the roughness inside
them. benchmarks/odds/fit_relief.py fits the constants here to lidar surveys.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from panter_planning.array_types import Floats
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

FINEST_CELL = 1.0
"""The cell (m) of the surveys that the estimate was fitted to. Nothing smaller is estimated."""
COARSEST_CELL = 25.0
"""The largest cell (m) of the maps that it was fitted to and checked on."""

# The roughness is averaged over about these many cells: for the place itself, and for its region.
_LOCAL_CELLS, _REGIONAL_CELLS = 0.7, 4.0
# This is added to the map's grade, because level ground has bumps too.
_LEVEL_GRADE = 0.03
# The hidden slope is the factor, times each of the `predictors` raised to its exponent.
_FACTOR = 0.67
_EXPONENTS = (0.46, 0.54, 0.07, 0.21)


@dataclass(frozen=True, eq=False)
class HiddenRelief:
    terrain: Terrain
    slopes: Floats
    """At each node, the RMS difference between the true gradient and the map's (rise over run)."""

    @classmethod
    def of(cls, world: World) -> "HiddenRelief | None":
        """Returns None if the world is exact, or if its map is too fine to hide anything."""
        if not world.is_coarse_map:
            return None
        terrain = world.ground
        assert isinstance(terrain, Terrain)
        factor = _FACTOR * octave_factor(max(terrain.cell))
        slopes = np.full(terrain.heights.shape, factor, np.float32)
        for predictor, exponent in zip(predictors(terrain), _EXPONENTS, strict=True):
            slopes *= predictor**exponent
        return cls(terrain, slopes)

    @property
    def is_checked(self) -> bool:
        """Whether the map's cell is near enough to those that surveys have checked."""
        return max(self.terrain.cell) < 1.5 * COARSEST_CELL


def octave_factor(cell: float) -> float:
    """Returns the square root of the number of octaves that a map with this cell (m) hides."""
    return math.sqrt(math.log2(cell / (math.sqrt(2) * FINEST_CELL)))


def predictors(terrain: Terrain) -> list[Floats]:
    """Returns the local roughness, the regional roughness, the grade and the cell (m) at each node.

    The roughness comes from fourth differences. They are zero on a plane and on a smooth hill, so
    they measure only the shortest waves that the map shows.
    """
    cell_x, cell_y = terrain.cell
    # This padding continues the slope at each edge, so that an edge does not look like a crest.
    padded = np.pad(terrain.heights, 2, mode="reflect", reflect_type="odd")
    along_x = np.diff(padded[2:-2], 4, axis=1) / cell_x
    along_y = np.diff(padded[:, 2:-2], 4, axis=0) / cell_y
    mixed = np.diff(np.diff(padded[1:-1, 1:-1], 2, axis=0), 2, axis=1) / math.sqrt(cell_x * cell_y)
    roughness = (along_x**2 + along_y**2 + 4 * mixed**2).astype(np.float32) / 16
    north, east = np.gradient(terrain.heights, cell_y, cell_x)
    grades = (north**2 + east**2).astype(np.float32)
    return [
        np.sqrt(ndimage.gaussian_filter(roughness, _LOCAL_CELLS)),
        np.sqrt(ndimage.gaussian_filter(roughness, _REGIONAL_CELLS)),
        np.sqrt(ndimage.gaussian_filter(grades, _LOCAL_CELLS)) + _LEVEL_GRADE,
        np.full((1, 1), min(max(terrain.cell), COARSEST_CELL), np.float32),
    ]
