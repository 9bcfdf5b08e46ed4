"""Drives one route many times, over the uncertain values, and saves each trial as it ends."""

import copy
import functools
import warnings
from collections.abc import Callable, Mapping, Sequence
from statistics import median_low
from typing import Any

from panter.following.trip import Trip, drive_route, ending_label
from panter.manoeuvres.conditions import Conditions
from panter.missions.uncertainty import with_values
from panter.reporting.folder import ResultFolder
from panter.reporting.result import Row, to_json_types
from panter.workers.pool import Pool
from panter_common.errors import PanterWarning
from panter_control.routes.follower import Follower

Draw = Mapping[str, float]

# A job carries the whole terrain, so it is worth about so many seconds of driving.
_JOB_SECONDS, _MOST_A_JOB = 5000, 25


def run_trials(
    conditions: Conditions,
    follower: Follower,
    draws: Sequence[Draw],
    pool: Pool,
    folder: ResultFolder,
    progress: Callable[[int, int], None],
) -> list[Row]:
    """A row for each draw. The follower's plan is the same in all, as a driver's would be."""
    rows = {number: row for case in folder.cases() for number, row in case["trials"]}
    left = [(number, draw) for number, draw in enumerate(draws) if number not in rows]
    size = min(_MOST_A_JOB, 1 + int(_JOB_SECONDS * follower.speed / follower.route.length))
    size = min(size, 1 + len(left) // 8)
    jobs = [left[first : first + size] for first in range(0, len(left), size)]
    progress(len(rows), len(draws))
    for _, outcome in pool.as_finished(functools.partial(_job, conditions, follower), jobs):
        folder.add_case({"trials": outcome.result()})
        rows.update(outcome.value)
        progress(len(rows), len(draws))
    return [rows[number] for number in range(len(draws))]


def median_trip(
    conditions: Conditions, follower: Follower, draws: Sequence[Draw], rows: Sequence[Row]
) -> Trip | None:
    """Drives again the trial that arrived with the median charge. Returns None if none arrived."""
    arrived = [(row["state_of_charge"], n) for n, row in enumerate(rows) if row["completed"]]
    return _drive(conditions, follower, draws[median_low(arrived)[1]]) if arrived else None


def _job(conditions: Conditions, follower: Follower, draws: list[tuple[int, Draw]]) -> list[Any]:
    return [(number, _trial(conditions, follower, draw)) for number, draw in draws]


def _drive(conditions: Conditions, follower: Follower, draw: Draw) -> Trip:
    follower = copy.copy(follower)
    follower.reset()
    # Any warning was already given when the ends of the ranges were checked.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        return drive_route(with_values(conditions, draw), follower, quick=True)


def _trial(conditions: Conditions, follower: Follower, draw: Draw) -> Any:
    trip = _drive(conditions, follower, draw)
    last = trip.samples[-1]
    found = {
        "completed": trip.arrived,
        "ending": ending_label(trip.ending),
        "time": last.state.time,
        "energy": last.state.energy,
        "state_of_charge": last.state.state_of_charge,
        "progress": last.progress,
        "x": last.state.position[0],
        "y": last.state.position[1],
    }
    return to_json_types({**draw, **found})
