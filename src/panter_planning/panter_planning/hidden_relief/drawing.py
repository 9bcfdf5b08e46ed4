"""Draws a random ground that agrees with a map, and has the relief that the map hides.

This is conditional simulation, as in geostatistics. The relief is a sum of octaves: layers of
smooth random waves (value noise), each about half as long as the one before.

What the relief would add at the map's own nodes is interpolated and taken away again, so the ground
passes through every node. The ground is a function of the seed and the position alone, so any
window of it can be drawn by itself.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from panter_common.arrays import Array
from panter_planning.array_types import Floats
from panter_planning.hidden_relief.estimate import FINEST_CELL, HiddenRelief
from panter_worlds.ground.terrain import Terrain, Window

Indices = NDArray[np.int64]

# The shortest waves have this spacing (m). Shorter ones would be rougher than lidar surveys are.
_FINEST_SPACING = 1.5
# Value noise with heights of this many times its spacing has an RMS slope of 1, once it is made to
# pass through the map's nodes.
_HEIGHT_PER_SLOPE = 0.65
# Real ground has smooth stretches and rare steep banks. So each octave multiplies the amplitude of
# the octave before it by a log-normal field, which varies over this many of its own spacings. This
# is a multiplicative cascade.
_CASCADE_DEVIATION, _CASCADE_SPACINGS = 0.2, 3.0
# A whole site can be rougher than its map suggests. This is the deviation of that factor's log.
_SITE_DEVIATION = 0.15

# These multiply the row, the column and the stream of a lattice point before they are mixed.
_HASH_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
# The weights of four neighbouring nodes in a Catmull-Rom spline are [1, t, t², t³] times this.
_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


class _Spline(NamedTuple):
    """Interpolates along one axis, from values at `nodes` to some positions."""

    nodes: Indices
    neighbours: Indices
    """Four indices into `nodes` for each position."""
    weights: Array
    """The weight of each neighbour."""


def draw_ground(relief: HiddenRelief, seed: int, window: Window) -> Terrain:
    """Returns the ground of this seed within a window, with cells of about `FINEST_CELL`."""
    terrain = relief.terrain
    west, south, east, north = window
    x, y = _Axis(terrain, 0, west, east), _Axis(terrain, 1, south, north)
    nodes = np.ix_(y.spline.nodes, x.spline.nodes)

    # The noise is needed at the fine nodes, and then at the map's nodes.
    noise = _fractal_noise(seed, x.offsets, y.offsets, max(terrain.cell))
    rows, columns = len(y.nearest), len(x.nearest)
    slopes = np.maximum(_interpolate(relief.slopes[nodes], y.spline, x.spline), 0)
    at_map_nodes = relief.slopes[nodes] * noise[rows:, columns:]
    smooth = _interpolate(terrain.heights[nodes] - at_map_nodes, y.spline, x.spline)
    heights = smooth + slopes * noise[:rows, :columns]

    surfaces = None if terrain.surfaces is None else terrain.surfaces[np.ix_(y.nearest, x.nearest)]
    origin = (terrain.origin[0] + x.offsets[0], terrain.origin[1] + y.offsets[0])
    return Terrain(
        heights,
        origin,
        (x.cell, y.cell),
        surfaces,
        terrain.margin,
        terrain.name,
        own_surfaces=terrain.own_surfaces,
    )


class _Axis:
    """The fine nodes from `low` to `high` (m) along x (axis 0) or y (axis 1) of a map."""

    def __init__(self, terrain: Terrain, axis: int, low: float, high: float) -> None:
        map_cell, count = terrain.cell[axis], terrain.heights.shape[1 - axis]
        parts = max(round(map_cell / FINEST_CELL), 1)
        self.cell, end = map_cell / parts, (count - 1) * parts
        first = min(max(math.floor((low - terrain.origin[axis]) / self.cell), 0), end - 1)
        last = min(max(math.ceil((high - terrain.origin[axis]) / self.cell), first + 1), end)
        in_map_cells = np.arange(first, last + 1) / parts
        self.nearest = np.floor(in_map_cells + 0.5).astype(np.int64)
        """The map's node that is nearest to each fine node."""
        self.spline = _spline_within(in_map_cells, count)
        """It interpolates from the map's nodes to the fine ones."""
        self.offsets: Array = np.r_[in_map_cells, self.spline.nodes] * map_cell
        """The distances (m) from the map's first node: of the fine nodes, and then of the map's."""


def _fractal_noise(seed: int, x: Array, y: Array, map_cell: float) -> Array:
    """Returns heights (m) on a grid. Their typical slope is 1, in equal parts from each octave."""
    finest = min(_FINEST_SPACING, map_cell / 2)
    octaves = round(math.log2(map_cell / finest))
    spacings = np.geomspace(map_cell, finest, octaves + 1)[1:].tolist()
    origin = np.zeros(1, np.int64)
    log_amplitude = _SITE_DEVIATION * _lattice_values(seed, 0, origin, origin)
    heights = np.zeros((len(y), len(x)))
    for octave, spacing in enumerate(spacings, start=1):
        cascade = _value_noise(seed, 2 * octave, x, y, _CASCADE_SPACINGS * spacing)
        # The second term keeps the mean square of the amplitude at 1.
        log_amplitude = log_amplitude + _CASCADE_DEVIATION * cascade - _CASCADE_DEVIATION**2
        waves = _value_noise(seed, 2 * octave + 1, x, y, spacing)
        heights += np.exp(log_amplitude) * spacing * waves
    return heights * (_HEIGHT_PER_SLOPE / math.sqrt(octaves))


def _value_noise(seed: int, stream: int, x: Array, y: Array, spacing: float) -> Array:
    """Returns a spline through normal random numbers on a square lattice of this spacing (m)."""
    columns, rows = _spline(x / spacing), _spline(y / spacing)
    return _interpolate(_lattice_values(seed, stream, rows.nodes, columns.nodes), rows, columns)


def _lattice_values(seed: int, stream: int, rows: Indices, columns: Indices) -> Array:
    """Returns a standard normal number for each row and column, from the SplitMix64 hash."""
    by_row, by_column, by_stream = _HASH_FACTORS[:, None]
    start = np.array([seed], np.uint64) + by_stream * np.uint64(stream)
    bits = start + by_row * rows.astype(np.uint64)[:, None] + by_column * columns.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(special.ndtri(((bits >> np.uint64(32)) + 0.5) / 2**32))


def _spline(positions: Array) -> _Spline:
    """Returns a Catmull-Rom spline whose nodes are the integers near these positions."""
    cells = np.floor(positions).astype(np.int64)
    nodes = np.unique(cells[:, None] + np.arange(-1, 3))
    neighbours = np.searchsorted(nodes, cells)[:, None] + np.arange(-1, 3)
    powers = np.vander(positions - cells, 4, increasing=True)
    return _Spline(nodes, neighbours, np.einsum("pi,ij->pj", powers, _CATMULL_ROM))


def _spline_within(positions: Array, count: int) -> _Spline:
    """Returns the same for nodes from 0 to `count` - 1. Beyond them, the last slope continues."""
    nodes, neighbours, weights = _spline(positions)
    # A node just outside has twice the value of the edge, minus that of the next node inside.
    for outside, edge, inside in ((0, 1, 2), (3, 2, 1)):
        node = nodes[neighbours[:, outside]]
        moved = np.where((node < 0) | (node >= count), weights[:, outside], 0)
        weights[:, [outside, edge, inside]] += moved[:, None] * (-1, 2, -1)
    return _Spline(np.clip(nodes, 0, count - 1), neighbours, weights)


def _interpolate(values: Floats, rows: _Spline, columns: _Spline) -> Array:
    """Interpolates values on a grid of the two splines' nodes.

    A matrix product would do the same, but its rounding depends on the machine's BLAS library.
    """
    for spline in (rows, columns):
        values = np.einsum("pnv,pn->vp", values[spline.neighbours], spline.weights)
    return np.asarray(values)
