"""Runs the cases that are not saved yet, so that a stopped sweep or mission can resume."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from panter.workers.jobs import Item, Outcome
from panter.workers.pool import Pool

Case = TypeVar("Case")


def run_missing(
    count: int,
    saved: Mapping[int, Case],
    *,
    make_jobs: Callable[[list[int]], Iterable[Item]],
    run_job: Callable[[Item], Any],
    save: Callable[[Item, Outcome], Mapping[int, Case]],
    pool: Pool,
    progress: Callable[[int, int], None],
) -> list[Case]:
    """Returns the cases numbered from 0 to `count` - 1, and runs those that are not in `saved`.

    `make_jobs` turns the missing numbers into jobs, and `run_job` runs one job on a worker. As
    soon as a job ends, `save` stores its outcome, and returns its cases by their numbers.
    """
    cases = dict(saved)
    missing = [number for number in range(count) if number not in cases]
    running: dict[int, Item] = {}

    def jobs() -> Iterator[Item]:
        for index, job in enumerate(make_jobs(missing)):
            running[index] = job
            yield job

    progress(len(cases), count)
    for index, outcome in pool.as_finished(run_job, jobs()):
        cases.update(save(running.pop(index), outcome))
        progress(len(cases), count)
    return [cases[number] for number in range(count)]
