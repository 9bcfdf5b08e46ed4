"""Hybrid A* (Dolgov and others, 2008): an A* search along arcs that the vehicle can steer."""

import heapq
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from panter_planning.array_types import Floats
from panter_planning.mobility.traversability import Traversability
from panter_planning.planner import curves
from panter_planning.planner.cost_to_go import CostToGo
from panter_planning.planner.costs import STEERING_COST, cost_per_metre
from panter_planning.planner.curves import Path, PathPose
from panter_planning.planner.safety_margins import SafetyMargins

# The tightest arc has this many times the turning radius, so that the follower can still correct.
_RADIUS_FACTOR = 1.25
# These are the curvatures of the motion primitives, as fractions of that of the tightest arc.
_PRIMITIVE_CURVATURES = np.array([0, 0.35, -0.35, 1, -1])
_HEADING_BINS = 24
# The heuristic leaves out turns and bumps, so it is too low. Weighting it makes the search faster.
_HEURISTIC_WEIGHT = 1.25
# This many nodes are expanded together, because NumPy is slow on small arrays.
_BATCH_SIZE = 48
# The analytic expansion is tried within this many radii of the goal, on this many nodes of a batch.
_ANALYTIC_DISTANCE, _ANALYTIC_NODES = 4, 4
# It is accepted if it costs less than this many times the heuristic plus one circle.
_ANALYTIC_COST_RATIO = 3


@dataclass(frozen=True)
class DeadEnd:
    """The result of a search that found no path."""

    nearest_pose: PathPose
    """The pose with the lowest cost to the goal."""
    is_exhaustive: bool
    """False if the search stopped at its limit of expansions."""


class _Node(NamedTuple):
    position: complex
    heading: complex
    cost: float = 0.0
    parent: "_Node | None" = None
    primitive: int = 0
    """The index of the motion primitive that leads here from the parent."""

    @property
    def pose(self) -> PathPose:
        return PathPose(self.position, self.heading)


class HybridAStar:
    """`turning_radius` is the vehicle's, and `cell` is the size of the heuristic's cells (m)."""

    def __init__(
        self,
        traversability: Traversability,
        margins: SafetyMargins,
        turning_radius: float,
        cell: float,
    ) -> None:
        self._traversability, self._margins = traversability, margins
        self.radius = _RADIUS_FACTOR * turning_radius
        self.spacing = traversability.limits.vehicle.geometry.wheelbase / 3
        """The greatest distance (m) between two poses that are checked."""
        # The tightest primitive turns by at least one heading bin, and leaves its cell.
        self._primitive_length = min(max(self.radius * math.tau / _HEADING_BINS, cell), self.radius)
        count = math.ceil(self._primitive_length / self.spacing)
        distances = np.arange(1, count + 1) * self._primitive_length / count
        self._primitives = curves.arcs(_PRIMITIVE_CURVATURES[:, None] / self.radius, distances)

    def pose_costs(self, path: Path) -> Floats:
        """Returns the cost per metre at each pose. It is infinite where a pose is not allowed."""
        poses = self._traversability.assess(path.positions, path.headings)
        limits = self._traversability.limits
        costs = cost_per_metre(
            limits,
            poses.surface,
            poses.utilisation,
            poses.side_clearance,
            poses.speed,
            poses.hidden_slope,
        )
        return np.where(self._margins.allows(poses), costs, math.inf)

    def cumulative_costs(self, path: Path) -> Floats:
        """Returns the cost from the start of a path to each of its poses."""
        costs = self.pose_costs(path)
        distances = np.abs(np.diff(path.positions)) + 1e-12
        steering = STEERING_COST * (np.abs(np.diff(path.headings)) * self.radius)
        step_costs = (costs[1:] + costs[:-1]) / 2 * (distances + steering)
        return np.asarray(np.r_[0, np.cumsum(step_costs)])

    def search(
        self,
        start: complex,
        heading: complex | None,
        goal: complex,
        heuristic: CostToGo,
        max_expansions: int,
    ) -> Path | DeadEnd:
        """Returns a path to the goal. If `heading` is None, it may start at any heading."""
        start_headings = [heading]
        if heading is None:
            poses = poses_at_every_heading(start)
            start_headings = poses.headings[np.isfinite(self.pose_costs(poses))].tolist()
        nodes = [_Node(start, direction) for direction in start_headings if direction]
        # Each entry of the open list is an estimate of the total cost, and an index into `nodes`.
        open_list = [(0.0, index) for index in range(len(nodes))]
        closed: set[int] = set()
        lowest_estimate, nearest_pose = math.inf, PathPose(start, heading or 1 + 0j)

        while open_list and len(closed) < max_expansions:
            batch: list[_Node] = []
            while open_list and len(batch) < _BATCH_SIZE:
                node = nodes[heapq.heappop(open_list)[1]]
                cell = self._cell_of(node)
                if cell not in closed or node.parent is None:
                    closed.add(cell)
                    batch.append(node)

            reach = _ANALYTIC_DISTANCE * self.radius
            for node in [n for n in batch if abs(n.position - goal) < reach][:_ANALYTIC_NODES]:
                if last_part := self._analytic_expansion(node, goal, heuristic):
                    return Path.joined(self._path_to(node), last_part)

            children = [
                child for child in self._expand(batch) if self._cell_of(child) not in closed
            ]
            estimates = heuristic.at(np.array([child.position for child in children], complex))
            for child, estimate in zip(children, estimates.tolist(), strict=True):
                heapq.heappush(open_list, (child.cost + _HEURISTIC_WEIGHT * estimate, len(nodes)))
                nodes.append(child)
                if estimate < lowest_estimate:
                    lowest_estimate, nearest_pose = estimate, child.pose
        return DeadEnd(nearest_pose, is_exhaustive=not open_list)

    def _expand(self, batch: list[_Node]) -> list[_Node]:
        """Returns the node at the end of each allowed motion primitive, from each of these."""
        # The axes of these arrays are the node, the primitive, and the pose along the primitive.
        positions = np.array([node.position for node in batch], complex)[:, None, None]
        headings = np.array([node.heading for node in batch], complex)[:, None, None]
        arcs = Path(
            positions + headings * self._primitives.positions, headings * self._primitives.headings
        )
        steering_factors = 1 + STEERING_COST * np.abs(_PRIMITIVE_CURVATURES)
        arc_costs = self.pose_costs(arcs).mean(axis=2) * self._primitive_length * steering_factors
        costs = np.array([node.cost for node in batch])[:, None] + arc_costs
        parents, primitives = np.nonzero(np.isfinite(costs))
        return list(
            map(
                _Node,
                arcs.positions[parents, primitives, -1].tolist(),
                arcs.headings[parents, primitives, -1].tolist(),
                costs[parents, primitives].tolist(),
                [batch[parent] for parent in parents.tolist()],
                primitives.tolist(),
            )
        )

    def _cell_of(self, node: _Node) -> int:
        """Returns a number for the node's (x, y, heading) cell. Each cell is expanded once."""
        cell = node.position / (0.6 * self._primitive_length)
        angle = math.atan2(node.heading.imag, node.heading.real)
        heading_bin = round(angle * _HEADING_BINS / math.tau) % _HEADING_BINS
        return (round(cell.real) * 10_000_019 + round(cell.imag)) * _HEADING_BINS + heading_bin

    def _analytic_expansion(self, node: _Node, goal: complex, heuristic: CostToGo) -> Path | None:
        """Returns a Dubins curve to the goal, if it is allowed and is not a long detour."""
        path = curves.to_point(node.pose, goal, self.radius, self.spacing)
        cost = self.cumulative_costs(path)[-1] if len(path) > 1 else math.inf
        circle_time = math.tau * self.radius / self._traversability.max_speed
        estimate = heuristic.at(np.array([node.position]))[0]
        return path if cost < _ANALYTIC_COST_RATIO * (estimate + circle_time) else None

    def _path_to(self, node: _Node) -> Path:
        """Returns the path from the start to this node, by following its parents."""
        parts = []
        while (parent := node.parent) is not None:
            positions = np.r_[0, self._primitives.positions[node.primitive]]
            headings = np.r_[1, self._primitives.headings[node.primitive]]
            parts.append(
                Path(parent.position + parent.heading * positions, parent.heading * headings)
            )
            node = parent
        start = Path(np.array([node.position]), np.array([node.heading]))
        return Path.joined(start, *reversed(parts))


def poses_at_every_heading(position: complex) -> Path:
    """Returns the poses at one position, with a heading in every half of a bin."""
    count = 2 * _HEADING_BINS
    return Path(np.full(count, position), np.exp(1j * math.tau * np.arange(count) / count))
