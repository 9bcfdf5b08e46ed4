"""Draws a terrain as a map with hill shading. These functions are for a `Plot`'s `draw`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from panter_worlds.ground.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

MAP_LABELS = ("x, east (m)", "y, north (m)")

_MAP_PIXELS = 600  # along the longer side


def map_points(terrain: Terrain) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the x and y (m) of the centres of a map's square pixels, as a row and a column."""
    west, south, east, north = terrain.bounds
    columns, rows = (max(round(_MAP_PIXELS * side / max(terrain.size)), 2) for side in terrain.size)
    x = west + (np.arange(columns) + 0.5) * (east - west) / columns
    y = south + (np.arange(rows) + 0.5) * (north - south) / rows
    return x[None, :], y[:, None]


def draw_relief(axes: Axes, terrain: Terrain) -> None:
    """Draws the heights in colour, with hill shading and a colour bar."""
    from matplotlib.colors import LinearSegmentedColormap

    colour_map = LinearSegmentedColormap.from_list("", ["#6a9a6b", "#c9cf93", "#d2a873", "#f6efe6"])
    heights = terrain.heights_at(*map_points(terrain))
    image = draw_layer(axes, terrain, heights, cmap=colour_map)
    axes.figure.colorbar(image, ax=axes, label="Height (m)")
    draw_shading(axes, terrain)


def draw_shading(axes: Axes, terrain: Terrain, opacity: float = 0.44) -> None:
    """Darkens the slopes that face away from a light in the north-west, by up to `opacity`."""
    x, y = map_points(terrain)
    # The difference is taken across a whole cell, so that single triangles do not show.
    offset = max(min(terrain.cell) / 2, max(terrain.size) / _MAP_PIXELS)
    height_difference = terrain.heights_at(x + offset, y - offset) - terrain.heights_at(
        x - offset, y + offset
    )
    shadow = np.zeros((*height_difference.shape, 4))
    shadow[..., 3] = (
        opacity / 2 * (1 - np.tanh(height_difference / (1.5 * height_difference.std() + 1e-6)))
    )
    draw_layer(axes, terrain, shadow)


def draw_layer(axes: Axes, terrain: Terrain, pixels: NDArray[Any], **style: Any) -> Any:
    """Draws an image over the whole terrain, and returns it. `style` is passed to `imshow`."""
    west, south, east, north = terrain.bounds
    axes.figure.figure.set_figheight(min(1.2 + 5.6 * (north - south) / (east - west), 7.0))
    return axes.imshow(pixels, origin="lower", extent=(west, east, south, north), **style)
