"""The base of the two kinds of pool: this machine's cores, and a cluster."""

import abc
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from panter.errors import SimulationError
from panter.workers.jobs import Outcome

Job = Callable[[Any], Any]

_POLL_SECONDS = 0.5


class CrashError(SimulationError):
    """The job's worker died."""


class Pool(abc.ABC):
    """Runs jobs on workers, and runs a job again if its worker crashes."""

    cores = 1
    """The number of cores that one job may use when it runs alone."""

    def as_finished(self, function: Job, items: Iterable[Any]) -> Iterator[tuple[int, Outcome]]:
        """Yields each item's index and outcome, as soon as its job finishes.

        An item is taken from `items` only when a worker is free for it.
        """
        crashed = []
        for job, outcome in self._run(function, enumerate(items), self._capacity):
            if isinstance(outcome.error, CrashError):
                crashed.append(job)
            else:
                yield job[0], outcome
        # A worker may have been killed from outside, or by another job. So each crashed job runs
        # again, with no other job beside it.
        for job, outcome in self._run(function, iter(crashed), lambda: min(self._capacity(), 1)):
            yield job[0], outcome

    def _run(
        self, function: Job, jobs: Iterator[tuple[int, Any]], capacity: Callable[[], int]
    ) -> Iterator[tuple[tuple[int, Any], Outcome]]:
        running: dict[Future[Outcome], tuple[int, Any]] = {}
        try:
            while True:
                for job in itertools.islice(jobs, max(capacity() - len(running), 0)):
                    running[self._submit(function, job[1])] = job
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), self._outcome(future)
        finally:
            for future in running:
                future.cancel()

    @abc.abstractmethod
    def _capacity(self) -> int:
        """Returns how many jobs may run at once. That is at least one."""

    @abc.abstractmethod
    def _submit(self, function: Job, item: Any) -> Future[Outcome]: ...

    @abc.abstractmethod
    def _outcome(self, future: Future[Outcome]) -> Outcome: ...
