"""The heuristic of the search: the cost from every cell to the goal, by Dijkstra's algorithm.

It knows the slopes and the obstacles, but lets the vehicle turn on the spot.
"""

import cmath
import math

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from panter_planning.array_types import Floats, Positions
from panter_planning.mobility.grade_table import GradeTable, SurfaceIndices
from panter_planning.mobility.mobility_map import MobilityMap
from panter_planning.mobility.traversability import Traversability, interpolate
from panter_planning.planner.costs import cost_per_metre
from panter_planning.planner.curves import PathPose
from panter_planning.planner.safety_margins import SafetyMargins

_NEIGHBOURS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
# Blocked cells have a high, finite cost per metre, so the cheapest path shows the smallest
# obstruction. A slope that is a little too steep costs less than a wall.
_TOO_STEEP_COST, _BLOCKED_COST = 200.0, 100_000.0
# The grid has eight directions, so each stands for the headings within 22.5° of it.
_HEADING_TOLERANCE = cmath.rect(1, math.pi / 8)

_Cells = tuple[slice, slice]


class CostToGo:
    def __init__(
        self,
        traversability: Traversability,
        mobility_map: MobilityMap,
        margins: SafetyMargins,
        goal: complex,
    ) -> None:
        self._map, self._grid, self._margins = mobility_map, mobility_map.terrain, margins
        distances = traversability.distance_to_no_go(mobility_map.positions)
        # Some point of a cell may have enough clearance, though its centre has not.
        clearance = distances - mobility_map.limits.half_width + max(self._grid.cell) / 2
        self._side_clearance = clearance.astype(np.float32)
        self._is_blocked = (clearance < margins.min_side_clearance) | (distances < 0)
        del distances, clearance  # The graph of a large map needs their memory.

        costs, self._next_cell = dijkstra(
            self._graph(), indices=self._cell_at(goal), return_predecessors=True
        )
        self._costs = costs.reshape(self._is_blocked.shape)
        self._free_weights = (~self._is_blocked).astype(np.float32)
        self._free_costs = self._costs * self._free_weights

    def at(self, positions: Positions) -> Floats:
        """Returns the cost to the goal, interpolated between the cells that are not blocked."""
        sums = interpolate(self._free_costs, self._grid, positions)
        weights = interpolate(self._free_weights, self._grid, positions)
        nearest = self._costs[self._grid.nearest_node(positions.real, positions.imag)]
        return np.where(weights > 1e-3, sums / np.maximum(weights, 1e-3), nearest)

    def first_obstruction(self, start: complex) -> PathPose | None:
        """Returns the pose at which the cheapest path first crosses blocked ground, if it does."""
        cell, costs = self._cell_at(start), self._costs.ravel()
        positions = self._map.positions.ravel()
        while (next_cell := self._next_cell[cell]) >= 0:
            step = complex(positions[next_cell] - positions[cell])
            if costs[cell] - costs[next_cell] > _TOO_STEEP_COST * abs(step):
                return PathPose(complex(positions[next_cell]), step / abs(step))
            cell = next_cell
        return None

    def _cell_at(self, position: complex) -> int:
        node = self._grid.nearest_node(position.real, position.imag)
        return int(np.ravel_multi_index(node, self._grid.heights.shape))

    def _graph(self) -> csr_matrix:
        """Returns a matrix whose row for a cell has the cost of coming to it from each neighbour.

        The edges are thus reversed, so that one search from the goal finds every cell's cost.
        """
        height, width = self._is_blocked.shape
        cells = np.arange(height * width, dtype=np.int32).reshape(height, width)
        # Where a cell has no neighbour, the edge leads from the cell to itself.
        neighbours = np.repeat(cells[..., None], len(_NEIGHBOURS), axis=2)
        costs = np.ones(neighbours.shape)
        for index, (north, east) in enumerate(_NEIGHBOURS):
            targets = _shifted(height, north), _shifted(width, east)
            sources = _shifted(height, -north), _shifted(width, -east)
            step = complex(east * self._grid.cell[0], north * self._grid.cell[1])
            neighbours[..., index][targets] = cells[sources]
            costs[..., index][targets] = abs(step) * self._cost_per_metre(sources, targets, step)
        row_starts = np.arange(0, neighbours.size + 1, len(_NEIGHBOURS), dtype=np.int32)
        return csr_matrix(
            (costs.ravel(), neighbours.ravel(), row_starts), shape=(cells.size, cells.size)
        )

    def _cost_per_metre(self, sources: _Cells, targets: _Cells, step: complex) -> Floats:
        """Returns the cost per metre of the same step from each source cell to its target."""
        limits, heights, gradients = self._map.limits, self._grid.heights, self._map.gradients
        surface, margins = self._map.surfaces[targets], self._margins
        rise_ahead = ((heights[targets] - heights[sources]) / abs(step)).astype(np.float32)
        mean_gradient = (gradients[targets] + gradients[sources]) / 2
        rise_left = (mean_gradient * np.complex64(abs(step) / step)).imag
        slope = (surface, rise_ahead, rise_left)

        ratio = _lowest_utilisation(margins.grades, *slope, threshold=0.5)
        steepness_penalty = (ratio > 1) * _TOO_STEEP_COST * np.minimum(ratio, 10) ** 2
        penalty = np.where(self._is_blocked[targets], _BLOCKED_COST, steepness_penalty)

        threshold = margins.max_utilisation / 2
        utilisation = np.minimum(_lowest_utilisation(limits.max_grades, *slope, threshold), 1.0)
        bump_height, hidden_slope = (
            self._map.bump_heights[targets],
            self._map.hidden_slopes[targets],
        )
        max_speed, clearance = self._map.traversability.max_speed, self._side_clearance[targets]
        speed = limits.safe_speed(
            surface, utilisation, rise_ahead, bump_height, hidden_slope, max_speed
        )
        cost = cost_per_metre(limits, surface, utilisation, clearance, speed, hidden_slope)
        return np.asarray(cost + penalty)


def _shifted(length: int, shift: int) -> slice:
    """Returns the indices of an axis that a step of `shift` cells can arrive at."""
    return slice(max(shift, 0), length + min(shift, 0))


def _lowest_utilisation(
    table: GradeTable,
    surface: SurfaceIndices,
    rise_ahead: Floats,
    rise_left: Floats,
    threshold: float,
) -> Floats:
    """Returns the slope's utilisation at the best heading within the tolerance.

    To save time, it tries other headings only where the utilisation is above the threshold.
    """
    utilisation = table.utilisation(surface, rise_ahead, rise_left)
    is_high = utilisation > threshold
    gradients = rise_ahead[is_high] + 1j * rise_left[is_high]
    for turned in (gradients * _HEADING_TOLERANCE, gradients / _HEADING_TOLERANCE):
        when_turned = table.utilisation(surface[is_high], turned.real, turned.imag)
        utilisation[is_high] = np.minimum(utilisation[is_high], when_turned)
    return utilisation
