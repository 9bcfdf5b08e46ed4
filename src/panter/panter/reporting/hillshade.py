"""Maps of a terrain, for a plot's `draw`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from panter_worlds.ground.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

MAP_LABELS = ("x, east (m)", "y, north (m)")

_PIXELS = 600


def map_points(terrain: Terrain) -> tuple[NDArray[Any], NDArray[Any]]:
    """x and y of a map's pixels, as a row and a column. They are square, whatever the cells are."""
    west, south, east, north = terrain.bounds
    columns, rows = (max(round(_PIXELS * side / max(terrain.size)), 2) for side in terrain.size)
    x = west + (np.arange(columns) + 0.5) * (east - west) / columns
    y = south + (np.arange(rows) + 0.5) * (north - south) / rows
    return x[None, :], y[:, None]


def draw_relief(axes: Axes, terrain: Terrain) -> None:
    """Heights in colour, lit from the north-west."""
    from matplotlib.colors import LinearSegmentedColormap

    tints = LinearSegmentedColormap.from_list("", ["#6a9a6b", "#c9cf93", "#d2a873", "#f6efe6"])
    heights = terrain.heights_at(*map_points(terrain))
    image = draw_layer(axes, terrain, heights, cmap=tints)
    axes.figure.colorbar(image, ax=axes, label="Height (m)")
    draw_shading(axes, terrain)


def draw_shading(axes: Axes, terrain: Terrain, opacity: float = 0.44) -> None:
    x, y = map_points(terrain)
    # Across a whole cell, so that the slopes show and not the triangles.
    reach = max(min(terrain.cell) / 2, max(terrain.size) / _PIXELS)
    rise = terrain.heights_at(x + reach, y - reach) - terrain.heights_at(x - reach, y + reach)
    shadow = np.zeros((*rise.shape, 4))
    shadow[..., 3] = opacity / 2 * (1 - np.tanh(rise / (1.5 * rise.std() + 1e-6)))
    draw_layer(axes, terrain, shadow)


def draw_layer(axes: Axes, terrain: Terrain, pixels: NDArray[Any], **style: Any) -> Any:
    west, south, east, north = terrain.bounds
    axes.figure.figure.set_figheight(min(1.2 + 5.6 * (north - south) / (east - west), 7.0))
    return axes.imshow(pixels, origin="lower", extent=(west, east, south, north), **style)
