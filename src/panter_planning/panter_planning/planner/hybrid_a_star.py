"""Hybrid A*: a search along the vehicle's own arcs, each judged by how it would stand there."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from panter_planning.mobility.limits import Floats
from panter_planning.mobility.traversability import Site
from panter_planning.planner import curves
from panter_planning.planner.cost_to_go import Caution, Guide
from panter_planning.planner.curves import Path, Pose

# Routes curve this much more gently than the vehicle can, so that it has steering to spare.
_WIDER = 1.25
_STEERINGS = np.array([0, 0.35, -0.35, 1, -1])
_HEADINGS = 24
# The guide knows no turns or bumps, so it is trusted to be this much too low.
_GREED = 1.25
_AT_ONCE = 48
_TURNING = 0.15  # more effort at full lock


@dataclass(frozen=True)
class DeadEnd:
    """The pose that came nearest to the goal."""

    pose: Pose
    is_certain: bool
    """If not, the search gave up with ways still untried."""


class Search:
    def __init__(self, site: Site, caution: Caution, cell: float, turning_radius: float) -> None:
        vehicle = site.ability.vehicle
        self._site, self._caution = site, caution
        self.radius = _WIDER * turning_radius
        self.spacing = vehicle.geometry.wheelbase / 3
        self._stride = min(max(self.radius * math.tau / _HEADINGS, cell), self.radius)
        count = math.ceil(self._stride / self.spacing)
        self._arcs = curves.arcs(
            _STEERINGS[:, None] / self.radius, np.arange(1, count + 1) * self._stride / count
        )

    def efforts(self, path: Path) -> Floats:
        """Of a metre at each pose. They are endless where the vehicle may not stand."""
        found = self._site.stances(path.places, path.facings)
        is_allowed = (found.use <= self._caution.use) & (found.room >= self._caution.room)
        return np.where(is_allowed, found.effort, math.inf)

    def summed(self, path: Path) -> Floats:
        """The effort from the start to each pose."""
        efforts = self.efforts(path)
        steps = np.abs(np.diff(path.places)) + 1e-12
        turning = np.abs(np.diff(path.facings)) * self.radius
        return np.asarray(
            np.r_[0, np.cumsum((efforts[1:] + efforts[:-1]) / 2 * (steps + _TURNING * turning))]
        )

    def run(
        self, start: complex, facing: complex | None, goal: complex, guide: Guide, budget: int
    ) -> Path | DeadEnd:
        """With no `facing` it may set out any way. It looks on from at most `budget` poses."""
        ways = np.exp(1j * math.tau * np.arange(2 * _HEADINGS) / (2 * _HEADINGS))
        facings = ways[np.isfinite(self.efforts(Path(np.full(len(ways), start), ways)))].tolist()
        # Each node is a place, a facing, its effort, its parent and the arc from that.
        nodes = [(start, way, 0.0, -1, 0) for way in (facings if facing is None else [facing])]
        waiting, seen = [(0.0, number) for number in range(len(nodes))], set[int]()
        nearest = math.inf, (start, facing or 1 + 0j)
        while waiting and len(seen) < budget:
            numbers: list[int] = []
            while waiting and len(numbers) < _AT_ONCE:
                _, number = heapq.heappop(waiting)
                if (key := self._key(*nodes[number][:2])) not in seen or nodes[number][3] < 0:
                    seen.add(key)
                    numbers.append(number)
            for number in [n for n in numbers if abs(nodes[n][0] - goal) < 4 * self.radius][:4]:
                if last := self._finish(nodes[number][:2], goal, guide):
                    return Path.joined(self._traced(nodes, number), last)
            places, ways, spent = (np.array([nodes[n][i] for n in numbers]) for i in range(3))
            tried = Path(
                places[:, None, None] + ways[:, None, None] * self._arcs.places,
                ways[:, None, None] * self._arcs.facings,
            )
            efforts = spent[:, None] + self.efforts(tried).mean(axis=2) * self._stride * (
                1 + _TURNING * np.abs(_STEERINGS)
            )
            parents, arcs = np.nonzero(np.isfinite(efforts))
            ends, ways = tried.places[parents, arcs, -1], tried.facings[parents, arcs, -1]
            for end, way, effort, parent, arc, left in zip(
                *(
                    each.tolist()
                    for each in (
                        ends,
                        ways,
                        efforts[parents, arcs],
                        parents,
                        arcs,
                        guide.efforts(ends),
                    )
                ),
                strict=True,
            ):
                if self._key(end, way) not in seen:
                    heapq.heappush(waiting, (effort + _GREED * left, len(nodes)))
                    nodes.append((end, way, effort, numbers[parent], arc))
                    nearest = min(nearest, (left, (end, way)), key=lambda each: each[0])
        return DeadEnd(nearest[1], not waiting)

    def _key(self, place: complex, facing: complex) -> int:
        """Poses that share one are too alike to look on from twice."""
        cell = place / (0.6 * self._stride)
        heading = round(math.atan2(facing.imag, facing.real) * _HEADINGS / math.tau) % _HEADINGS
        return (round(cell.real) * 10_000_019 + round(cell.imag)) * _HEADINGS + heading

    def _finish(self, pose: Pose, goal: complex, guide: Guide) -> Path | None:
        """A turn and a straight to the goal, if that is clear and not a long way round."""
        path = curves.to_point(pose, goal, self.radius, self.spacing)
        effort = self.summed(path)[-1] if len(path) > 1 else math.inf
        circle = math.tau * self.radius / self._site.speed
        return path if effort < 3 * (guide.efforts(np.array([pose[0]]))[0] + circle) else None

    def _traced(self, nodes: list[tuple[complex, complex, float, int, int]], number: int) -> Path:
        parts = []
        while (parent := nodes[number][3]) >= 0:
            (place, facing), arc = nodes[parent][:2], nodes[number][4]
            parts.append(
                Path(
                    place + facing * np.r_[0, self._arcs.places[arc]],
                    facing * np.r_[1, self._arcs.facings[arc]],
                )
            )
            number = parent
        first = Path(np.array([nodes[number][0]]), np.array([nodes[number][1]]))
        return Path.joined(first, *parts[::-1])

    def straightened(self, path: Path, *, may_turn_start: bool) -> Path:
        """With every stretch that a plain curve does more cheaply replaced by that."""
        span, summed = len(path) - 1, self.summed(path)
        while span >= 6:
            first = 0
            while first < len(path) - 2:
                last = min(first + span, len(path) - 1)
                cut = self._shortcut(path, first, last, may_turn_start)
                if (
                    len(cut) > 1
                    and (own := self.summed(cut))[-1] < summed[last] - summed[first] - 1e-6
                ):
                    rest = summed[last + 1 :] - summed[last] + summed[first] + own[-1]
                    summed = np.r_[summed[:first], summed[first] + own, rest]
                    after = [path[last:]] if last < len(path) - 1 else []
                    path = Path.joined(*[path[: first + 1]] * (first > 0), cut, *after)
                first += span // 2
            span = span * 2 // 3
        return path

    def _shortcut(self, path: Path, first: int, last: int, may_turn_start: bool) -> Path:
        start, end = path.pose(first), path.pose(last)
        is_free, is_last = may_turn_start and first == 0, last == len(path) - 1
        if is_free and is_last:
            return curves.straight(start[0], end[0], self.spacing)
        if is_free:
            return curves.to_point(
                (end[0], -end[1]), start[0], self.radius, self.spacing
            ).reversed()
        if is_last:
            return curves.to_point(start, end[0], self.radius, self.spacing)
        return curves.to_pose(start, end, self.radius, self.spacing)
