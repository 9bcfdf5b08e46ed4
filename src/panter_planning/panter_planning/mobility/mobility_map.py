"""A site cell by cell, whichever way the vehicle faces: go and no-go, and the speed made good."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from panter_planning.mobility.limits import Floats
from panter_planning.mobility.traversability import Bar, Places, Site
from panter_worlds.ground.terrain import Terrain

MARGIN = 0.15
"""The share of each limit that is kept in hand, for bumps and turns."""

# Coarse ground is divided to about the first, and fine ground thinned to the second.
_FEWEST_NODES, _MOST_NODES = 250_000, 1_100_000
_FINEST = 0.2  # wheelbases


class Chart:
    """Its `terrain` is the site's, smoothed over a wheelbase."""

    def __init__(self, site: Site) -> None:
        self.site, fine = site, site.terrain
        wheelbase = site.ability.vehicle.geometry.wheelbase
        area = fine.size[0] * fine.size[1]
        cell = min(min(fine.cell), math.sqrt(area / _FEWEST_NODES))
        cell = max(cell, math.sqrt(area / _MOST_NODES), _FINEST * wheelbase)
        x, y = (
            np.linspace(n[0], n[-1], max(round((n[-1] - n[0]) / cell), 1) + 1) for n in fine.nodes()
        )
        steps = (x[1] - x[0], y[1] - y[0])
        heights = fine.heights_at(x, y[:, None])
        nodes = [2 * int(wheelbase / step / 2) + 1 for step in steps[::-1]]
        smooth = ndimage.uniform_filter(heights, nodes, mode="nearest")
        self.terrain = Terrain(
            smooth, fine.origin, steps, margin=(steps[0] / 2, steps[1] / 2), geo=fine.geo
        )
        self.bumps: Floats = ndimage.maximum_filter(
            np.abs(heights - smooth).astype(np.float32), nodes
        )
        north, east = np.gradient(smooth, steps[1], steps[0])
        self.slopes: NDArray[np.complex64] = (east + 1j * north).astype(np.complex64)
        """Each points uphill, and is as long as its rise over run."""
        self._nearest = fine.nearest_node(x, y[:, None])
        self.surfaces = site.surfaces[self._nearest]

    @property
    def places(self) -> Places:
        x, y = self.terrain.nodes()
        return np.asarray(x + 1j * y[:, None])

    @cached_property
    def bars(self) -> NDArray[np.uint8]:
        """What keeps the vehicle off each cell, at any heading."""
        site = self.site
        wider = [
            2 * int(a / b / 2 + 0.25) + 1
            for a, b in zip(self.terrain.cell, site.terrain.cell, strict=True)
        ]
        bars = np.array(ndimage.maximum_filter(site.bars, wider[::-1])[self._nearest])
        best, _ = site.ability.uses(self.surfaces, np.abs(self.slopes))
        bars[(bars == 0) & (self.bumps > site.ability.clearances[self.surfaces])] = Bar.CLEARANCE
        bars[(bars == 0) & (best > 1 - MARGIN)] = Bar.SLOPE
        return bars

    @cached_property
    def is_free(self) -> NDArray[np.bool_]:
        """Where it can go at every heading."""
        _, worst = self.site.ability.uses(self.surfaces, np.abs(self.slopes))
        return np.asarray((self.bars == 0) & (worst <= 1 - MARGIN))

    @cached_property
    def speeds(self) -> NDArray[np.float32]:
        """At the slowest heading that it can take (m/s), and zero where it can take none."""
        ability, grades = self.site.ability, np.abs(self.slopes)
        use = np.minimum(ability.uses(self.surfaces, grades)[1], 1 - MARGIN)
        speeds = ability.speed(self.surfaces, use, grades, self.bumps, self.site.speed)
        return np.where(self.bars == 0, speeds, 0).astype(np.float32)
