"""Cells with no height: finding those that a file does not declare, and filling them all."""

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array

_FARTHEST_FROM_SEA_LEVEL = 12_000.0
_FILL_VALUES = (
    -32768,
    -32767,
    -9999.99,
    -9999.9,
    -9999,
    -9998,
    -8888,
    -999.9,
    -999,
    9999,
    32767,
    65535,
)
# Real ground reaches a height by way of those next to it. A fill value stands alone.
_GAP = 100.0
_SWEEPS = 40


def find_voids(values: Array, scale: float, offset: float) -> NDArray[np.bool_]:
    """`values` are as the file stores them; `scale` and `offset` make them metres."""
    with np.errstate(over="ignore", invalid="ignore"):
        voids: NDArray[np.bool_] = ~(np.abs(values * scale + offset) < _FARTHEST_FROM_SEA_LEVEL)
    for fill in (*_FILL_VALUES, 0):
        distance = np.abs(values - fill)
        suspects = distance <= 1e-6 * abs(fill)
        if suspects.any():
            others = distance[~suspects & ~voids]
            # Level ground at zero is ground.
            alone = others.min() * abs(scale) > _GAP if others.size else fill != 0
            voids |= suspects & alone
    return voids


def filled(heights: Array, voids: NDArray[np.bool_]) -> Array:
    """Each void stretched over like a membrane, so that it lies within the heights of its rim."""
    if not voids.any():
        return heights
    from scipy import ndimage  # slow to import, and most files have no voids

    result = _membrane(heights, voids)
    # The membrane has not quite converged in a large void, so the promise is enforced.
    labels, count = ndimage.label(voids, np.ones((3, 3)))
    holes = labels[voids]
    for sign in (1, -1):
        lowest_near = ndimage.minimum_filter(np.where(voids, np.inf, sign * heights), size=3)
        rims = np.full(count + 1, np.inf)
        np.minimum.at(rims, holes, lowest_near[voids])
        result[voids] = sign * np.maximum(sign * result[voids], rims[holes])
    return result


def _membrane(heights: Array, voids: NDArray[np.bool_]) -> Array:
    """Laplace's equation by relaxation, which starts from its solution on a grid half as fine."""
    if not voids.any():
        return heights
    rows, columns = heights.shape

    def halved(values: Array) -> Array:
        even = np.pad(values, ((0, rows % 2), (0, columns % 2)))
        sums: Array = even[::2, ::2] + even[::2, 1::2] + even[1::2, ::2] + even[1::2, 1::2]
        return sums

    known = halved((~voids).astype(np.float64))
    coarse = _membrane(halved(np.where(voids, 0.0, heights)) / np.maximum(known, 1), known == 0)
    result: Array = np.where(voids, coarse.repeat(2, 0).repeat(2, 1)[:rows, :columns], heights)
    flat = result.reshape(-1)
    row, column = np.nonzero(voids)
    passes = []
    # Like the colours of a chessboard, each half is relaxed against the other.
    for half in ((row + column) % 2 == 0, (row + column) % 2 == 1):
        r, c = row[half], column[half]
        at = r * columns + c
        beside = [at - (c > 0), at + (c < columns - 1)]
        passes.append((at, [*beside, at - columns * (r > 0), at + columns * (r < rows - 1)]))
    for _ in range(_SWEEPS):
        for at, neighbours in passes:
            flat[at] = sum(flat[each] for each in neighbours) / 4
    return result
