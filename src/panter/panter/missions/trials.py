"""Drives one route many times, over the uncertain values, and saves each trial as it ends."""

import copy
import functools
import warnings
from collections.abc import Callable, Mapping, Sequence
from statistics import median_low

from panter.following.trip import Trip, drive_route, ending_label
from panter.manoeuvres.conditions import Conditions
from panter.missions.uncertainty import with_values
from panter.reporting.folder import ResultFolder
from panter.reporting.result import Row, to_json_types
from panter.workers.jobs import Outcome
from panter.workers.pool import Pool
from panter.workers.resume import run_missing
from panter_common.errors import PanterWarning
from panter_control.routes.follower import Follower

Draw = Mapping[str, float]
"""The uncertain values of one trial."""
_Job = list[tuple[int, Draw]]

# Each job carries the whole terrain to its worker. To make that worthwhile, it has trials for about
# this many simulated seconds.
_JOB_SECONDS, _MAX_TRIALS_PER_JOB = 5000, 25
# The trials are divided into about this many jobs or more, so that several workers have work.
_MIN_JOBS = 8


def run_trials(
    conditions: Conditions,
    follower: Follower,
    draws: Sequence[Draw],
    pool: Pool,
    folder: ResultFolder,
    progress: Callable[[int, int], None],
) -> list[Row]:
    """Returns a row for each draw. It runs only the trials that the folder does not hold.

    Every trial has the same plan, because a driver would not know the true values either.
    """

    def make_jobs(numbers: list[int]) -> list[_Job]:
        trial_seconds = follower.route.length / follower.speed
        size = min(_MAX_TRIALS_PER_JOB, 1 + int(_JOB_SECONDS / trial_seconds))
        size = min(size, 1 + len(numbers) // _MIN_JOBS)
        trials = [(number, draws[number]) for number in numbers]
        return [trials[first : first + size] for first in range(0, len(trials), size)]

    def save(_: _Job, outcome: Outcome) -> dict[int, Row]:
        folder.add_case({"trials": outcome.result()})
        return dict(outcome.value)

    return run_missing(
        len(draws),
        {number: row for case in folder.cases() for number, row in case["trials"]},
        make_jobs=make_jobs,
        run_job=functools.partial(_run_job, conditions, follower),
        save=save,
        pool=pool,
        progress=progress,
    )


def median_trip(
    conditions: Conditions, follower: Follower, draws: Sequence[Draw], rows: Sequence[Row]
) -> Trip | None:
    """Drives again the trial that arrived with the median charge. Returns None if none arrived."""
    arrived = [
        (row["state_of_charge"], number) for number, row in enumerate(rows) if row["completed"]
    ]
    return _drive(conditions, follower, draws[median_low(arrived)[1]]) if arrived else None


def _run_job(conditions: Conditions, follower: Follower, job: _Job) -> list[tuple[int, Row]]:
    return [(number, _trial(conditions, follower, draw)) for number, draw in job]


def _drive(conditions: Conditions, follower: Follower, draw: Draw) -> Trip:
    follower = copy.copy(follower)
    follower.reset()
    # Any warning was already given when the ends of the ranges were checked.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        return drive_route(with_values(conditions, draw), follower, quick=True)


def _trial(conditions: Conditions, follower: Follower, draw: Draw) -> Row:
    trip = _drive(conditions, follower, draw)
    last = trip.samples[-1]
    results = {
        "completed": trip.arrived,
        "ending": ending_label(trip.ending),
        "time": last.state.time,
        "energy": last.state.energy,
        "state_of_charge": last.state.state_of_charge,
        "progress": last.progress,
        "x": last.state.position[0],
        "y": last.state.position[1],
    }
    return dict(to_json_types({**draw, **results}))
