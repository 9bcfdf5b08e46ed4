"""The effort from every cell to a goal, for a vehicle that could turn on the spot."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from panter_planning.mobility.limits import Floats
from panter_planning.mobility.mobility_map import Chart
from panter_planning.mobility.traversability import Places, Site

_NEIGHBOURS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
# A barred metre is dear but not endless, so the cheapest way crosses what blocks it least.
# A slope that is a little too steep blocks less than a wall does.
_TOO_STEEP, _SHUT = 200.0, 100_000.0
# A step to a neighbour stands for any heading that is as near to it as this.
_SLACK = cmath.rect(1, math.pi / 8)


@dataclass(frozen=True)
class Caution:
    use: float
    """The greatest share of any limit that a route may take."""
    room: float
    """The least that it keeps from any bar (m)."""


class Guide:
    def __init__(self, site: Site, chart: Chart, caution: Caution, goal: complex) -> None:
        self._terrain = terrain = chart.terrain
        room = (site.room(chart.places) - site.ability.half_width).astype(np.float32)
        # A cell may have room somewhere in it, though not at its middle.
        room += np.float32(max(terrain.cell) / 2)
        self.is_shut = room < caution.room
        self.is_shut |= site.room(chart.places) < 0
        self._chart, self._site, self._caution, self._room = chart, site, caution, room
        efforts, self._next = dijkstra(
            self._graph(), indices=self._cell(goal), return_predecessors=True
        )
        self._efforts = efforts.reshape(room.shape)
        self._open = (~self.is_shut).astype(np.float32)
        self._open_efforts = self._efforts * self._open

    def efforts(self, places: Places) -> Floats:
        """Between the cells that are open."""
        terrain = self._terrain
        nodes = [
            (places.imag - terrain.origin[1]) / terrain.cell[1],
            (places.real - terrain.origin[0]) / terrain.cell[0],
        ]
        sums, shares = (
            ndimage.map_coordinates(grid, nodes, order=1, mode="nearest", output=float)
            for grid in (self._open_efforts, self._open)
        )
        nearest = self._efforts[terrain.nearest_node(places.real, places.imag)]
        return np.where(shares > 1e-3, sums / np.maximum(shares, 1e-3), nearest)

    def first_block(self, start: complex) -> tuple[complex, complex] | None:
        """Where the cheapest way first has to cross what is barred, and which way it then faces."""
        cell, efforts, places = self._cell(start), self._efforts.ravel(), self._chart.places.ravel()
        while (following := self._next[cell]) >= 0:
            step = complex(places[following] - places[cell])
            if efforts[cell] - efforts[following] > _TOO_STEEP * abs(step):
                return complex(places[following]), step / abs(step)
            cell = following
        return None

    def _cell(self, place: complex) -> int:
        node = self._terrain.nearest_node(place.real, place.imag)
        return int(np.ravel_multi_index(node, self._terrain.heights.shape))

    def _graph(self) -> csr_matrix:
        """A row for each cell, with the effort of coming to it from each neighbour."""
        shape = self._room.shape
        cells = np.arange(self._room.size, dtype=np.int32).reshape(shape)
        origins = np.repeat(cells[..., None], len(_NEIGHBOURS), axis=2)
        efforts = np.ones(origins.shape)
        for number, (rows, columns) in enumerate(_NEIGHBOURS):
            to = tuple(
                slice(max(by, 0), size + min(by, 0))
                for by, size in zip((rows, columns), shape, strict=True)
            )
            origin = tuple(
                slice(max(-by, 0), size + min(-by, 0))
                for by, size in zip((rows, columns), shape, strict=True)
            )
            step = complex(columns * self._terrain.cell[0], rows * self._terrain.cell[1])
            origins[..., number][to] = cells[origin]
            efforts[..., number][to] = abs(step) * self._per_metre(origin, to, step)
        starts = np.arange(0, origins.size + 1, len(_NEIGHBOURS), dtype=np.int32)
        return csr_matrix(
            (efforts.ravel(), origins.ravel(), starts), shape=(cells.size, cells.size)
        )

    def _per_metre(self, origin: tuple[slice, ...], to: tuple[slice, ...], step: complex) -> Floats:
        chart, site, heights = self._chart, self._site, self._terrain.heights
        ability, surface = site.ability, chart.surfaces[to]
        ahead = ((heights[to] - heights[origin]) / abs(step)).astype(np.float32)
        left = ((chart.slopes[to] + chart.slopes[origin]) * np.complex64(abs(step) / step / 2)).imag
        use = ability.use(surface, ahead, left)
        if (near := use > self._caution.use / 2).any():
            slopes = (ahead + 1j * left)[near]
            for turned in (slopes * _SLACK, slopes / _SLACK):
                use[near] = np.minimum(
                    use[near], ability.use(surface[near], turned.real, turned.imag)
                )
        over = use / self._caution.use
        penalty = np.where(
            self.is_shut[to], _SHUT, (over > 1) * _TOO_STEEP * np.minimum(over, 10) ** 2
        )
        use = np.minimum(use, 1.0)
        speed = ability.speed(surface, use, ahead, chart.bumps[to], site.speed)
        return np.asarray(
            site.crowded(self._room[to]) * ability.effort(surface, use, speed) + penalty
        )
