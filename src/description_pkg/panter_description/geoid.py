"""How far sea level lies above the WGS 84 ellipsoid.

data/egm96.npz is the EGM96 geoid of NASA and the US National Geospatial-Intelligence Agency, in the
public domain: every second node of their 15-minute grid, from 90° S and 180° W, in decimetres.
That is within 0.13 m RMS of the whole grid, and 4 m at worst.
"""

import functools
from importlib import resources

import numpy as np

from panter_description.terrain import Terrain


def geoid_height(latitude: float, longitude: float) -> float:
    """In metres, at a place in degrees."""
    return _geoid().height((longitude + 180) % 360 - 180, latitude)


@functools.cache
def _geoid() -> Terrain:
    with (resources.files("panter_description") / "data" / "egm96.npz").open("rb") as file:
        return Terrain(np.load(file)["decimetres"] / 10, origin=(-180, -90), cell=(0.5, 0.5))
