"""A route through some points, with a safe speed along it; or what blocks the way."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panter_planning.mobility.mobility_map import MARGIN, Chart
from panter_planning.mobility.traversability import Bar, Site
from panter_planning.planner import curves
from panter_planning.planner.cost_to_go import Caution, Guide
from panter_planning.planner.curves import Path
from panter_planning.planner.hybrid_a_star import DeadEnd, Search

# The room to keep on each side, in wheelbases: with a margin, and with next to none.
_ROOM, _LEAST_ROOM = 0.25, 0.07
# How many poses a search may look on from, and how many where the guide finds the way shut.
_BUDGET, _FORLORN = 250_000, 15_000
_BOLD = 1.25


@dataclass(frozen=True)
class Planned:
    path: Path
    has_margin: bool


@dataclass(frozen=True)
class Blocked:
    bar: Bar
    """NONE if it is the lack of room to turn."""
    place: complex
    leg: int
    is_certain: bool = True


def plan(
    site: Site, chart: Chart, points: Sequence[complex], turning_radius: float
) -> Planned | Blocked:
    """With a margin if there is such a route."""
    found = _planned(site, chart, points, turning_radius, 1 - MARGIN, _ROOM)
    return (
        found
        if isinstance(found, Planned)
        else _planned(site, chart, points, turning_radius, 1.0, _LEAST_ROOM)
    )


def plan_boldly(
    site: Site, chart: Chart, points: Sequence[complex], turning_radius: float
) -> Planned | Blocked:
    """Past the limits of a long slope, since speed may carry the vehicle through a short one."""
    return _planned(site, chart, points, turning_radius, _BOLD, _LEAST_ROOM)


def _planned(
    site: Site,
    chart: Chart,
    points: Sequence[complex],
    turning_radius: float,
    use: float,
    room: float,
) -> Planned | Blocked:
    path = _path(
        site,
        chart,
        points,
        turning_radius,
        Caution(use, room * site.ability.vehicle.geometry.wheelbase),
    )
    if isinstance(path, Blocked):
        return path
    return Planned(path, use < 1)


def _path(
    site: Site, chart: Chart, points: Sequence[complex], turning_radius: float, caution: Caution
) -> Path | Blocked:
    search, legs = Search(site, caution, max(chart.terrain.cell), turning_radius), list[Path]()
    around = np.exp(1j * np.linspace(0, math.tau, 48, endpoint=False))
    for number, point in enumerate(points):
        if np.isinf(search.efforts(Path(np.full(len(around), point), around))).all():
            return _blocked(
                site,
                caution,
                Path(np.full(len(around), point), around),
                max(number - 1, 0),
                is_any=False,
            )
    for leg, (start, goal) in enumerate(itertools.pairwise(points)):
        guide, facing = Guide(site, chart, caution, goal), legs[-1].pose(-1)[1] if legs else None
        block = guide.first_block(start)
        found = search.run(start, facing, goal, guide, _FORLORN if block else _BUDGET)
        if isinstance(found, DeadEnd):
            place, way = block or found.pose
            reach = max(search.radius / 2, *chart.terrain.cell)
            ahead = curves.straight(
                place - way * reach * bool(block), place + way * reach, search.spacing
            )
            blocked = _blocked(site, caution, ahead, leg, is_any=True)
            if block and blocked.bar is Bar.NONE:
                blocked = Blocked(Bar.SLOPE, place, leg)
            return Blocked(blocked.bar, blocked.place, leg, bool(block) or found.is_certain)
        legs.append(search.straightened(found, may_turn_start=facing is None))
    return Path.joined(*legs)


def _blocked(site: Site, caution: Caution, poses: Path, leg: int, *, is_any: bool) -> Blocked:
    """What bars any of these poses, or else what bars most of them."""
    found = site.stances(poses.places, poses.facings)
    enough = 1 if is_any else len(poses) / 2
    if (found.room < caution.room).sum() >= enough:
        place, facing = poses.pose(int(found.room.argmin()))
        spine = place + facing * np.linspace(0, site.ability.vehicle.geometry.wheelbase, 3)
        return Blocked(*site.bar_near(complex(spine[site.room(spine).argmin()])), leg)
    place = poses.pose(int(found.use.argmax()))[0]
    if found.use.max() <= caution.use:
        return Blocked(Bar.NONE, poses.pose(0)[0], leg)
    return Blocked(Bar.SLOPE if found.slope_use.max() > caution.use else Bar.CLEARANCE, place, leg)
