"""Gives the geoid height: how far sea level lies above the WGS 84 ellipsoid.

data/egm96.npz is the EGM96 geoid of NASA and the US National Geospatial-Intelligence Agency, in the
public domain: their 15-minute grid from 90° S and 180° W, in whole decimetres. Each node is stored
as its difference from the node to its west, which compresses better.
"""

import functools
from importlib import resources

import numpy as np

from panter_worlds.ground.terrain import Terrain


def geoid_height(latitude: float, longitude: float) -> float:
    """Returns the geoid height (m) at a latitude and longitude (degrees)."""
    return _geoid().height((longitude + 180) % 360 - 180, latitude)


@functools.cache
def _geoid() -> Terrain:
    with (resources.files("panter_worlds") / "data" / "egm96.npz").open("rb") as file:
        heights = np.cumsum(np.load(file)["steps"], axis=1) / 10
    return Terrain(heights, origin=(-180, -90), cell=(0.25, 0.25))
