"""Finds a safe speed at each point of a path."""

import numpy as np
from scipy import ndimage

from panter_common.names import GRAVITY
from panter_planning.mobility.limits import LEAST_SPEED, Floats
from panter_planning.mobility.traversability import Places, Site

# A curve may use this fraction of the lateral limit that the slope leaves unused.
_CURVE_FRACTION = 0.5
# Each speed is the lowest of this many points, so the vehicle slows before a hazard and after it.
_WINDOW = 7


def safe_speeds(site: Site, positions: Places, behind: Places, ahead: Places) -> Floats:
    """Returns the speed limit (m/s) at each position, rounded down to 0.01 m/s.

    `behind` and `ahead` are the points of the path one wheelbase before and after each position.
    """
    wheelbase = site.ability.vehicle.geometry.wheelbase
    before, after = positions - behind, ahead - positions
    chords = before + after + 1e-9
    found = site.stances(positions, chords / np.abs(chords))

    curvatures = np.abs(np.angle(after * before.conj() + 1e-9)) / wheelbase
    across = site.ability.side_slopes[site.surface_at(positions)]
    spare = _CURVE_FRACTION * GRAVITY * across * np.maximum(1 - found.danger, 0)
    speeds = np.minimum(found.speed, np.sqrt(spare / np.maximum(curvatures, 1e-9)))
    speeds = ndimage.minimum_filter1d(np.maximum(speeds, min(LEAST_SPEED, site.speed)), _WINDOW)
    return np.asarray(np.floor(speeds * 100 + 1e-6) / 100)
