"""The lidar surveys that the chance of arriving is checked on, and coarse maps made from them."""

import functools
import os
from dataclasses import replace
from pathlib import Path

import panter
from panter.manoeuvres.conditions import Conditions
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world

CELLS = (5, 10, 25)
"""The cells (m) of the maps that routes are planned on."""
FIT, CHECK = "west", "east"
"""The constants are fitted on the west half of each reference site, and checked on the east."""
REFERENCE_SITES = ("quebec", "bragg")
EXAMPLE_SITE = "minnesota"
"""Nothing is fitted on this site, so all of it is used for the check."""


@functools.cache
def survey(site: str, half: str) -> Terrain:
    """Returns one half of a site, with cells of 1 m. The example site is returned whole."""
    if site == EXAMPLE_SITE:
        whole = panter.load_terrain(Path(__file__).parents[2] / "examples" / f"{site}.tif")
        return Terrain(whole.heights, (0.5, 0.5), (1, 1), margin=(0.5, 0.5), name=site)
    folder = Path(os.environ["PANTER_REFERENCE_DATA"], "sites")
    heights = panter.load_terrain(folder / f"{site}_1m.tif").heights
    middle = heights.shape[1] // 2
    heights = heights[:, :middle] if half == FIT else heights[:, middle:]
    return Terrain(heights, (0.5, 0.5), (1, 1), margin=(0.5, 0.5), name=site)


def coarse_map(fine: Terrain, cell: int) -> Terrain:
    """Returns the map whose heights are the means of `cell` by `cell` heights of a survey."""
    rows, columns = (count // cell for count in fine.heights.shape)
    blocks = fine.heights[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell)
    half = (cell / 2, cell / 2)
    return replace(fine, heights=blocks.mean((1, 3)), origin=half, cell=(cell, cell), margin=half)


def laden_on_wet_dirt(terrain: Terrain) -> Conditions:
    vehicle = panter.load_vehicle(overrides={"payload.mass": 250})
    return Conditions(vehicle, "wet_dirt", load_world(terrain), engine="fast")
