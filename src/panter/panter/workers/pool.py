"""What this machine's cores and a cluster have in common: jobs that may crash their worker."""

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
    cores = 1
    """How many one job may use when it runs alone."""

    def as_finished(self, function: Job, items: Iterable[Any]) -> Iterator[tuple[int, Outcome]]:
        """Each item's place and outcome, as it finishes. Items are drawn only as workers free."""
        suspects = []
        for job, outcome in self._run(function, enumerate(items), self._size):
            if isinstance(outcome.error, CrashError):
                suspects.append(job)
            else:
                yield job[0], outcome
        # A worker may have been killed from outside, or by another job. So each runs again, alone.
        for job, outcome in self._run(function, iter(suspects), lambda: min(self._size(), 1)):
            yield job[0], outcome

    def _run(
        self, function: Job, jobs: Iterator[tuple[int, Any]], size: Callable[[], int]
    ) -> Iterator[tuple[tuple[int, Any], Outcome]]:
        running: dict[Future[Outcome], tuple[int, Any]] = {}
        try:
            while True:
                for job in itertools.islice(jobs, max(size() - len(running), 0)):
                    running[self._submit(function, job[1])] = job
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), self._outcome(future)
        finally:
            for future in running:
                future.cancel()

    @abc.abstractmethod
    def _size(self) -> int:
        """How many jobs to have under way: at least one."""

    @abc.abstractmethod
    def _submit(self, function: Job, item: Any) -> Future[Outcome]: ...

    @abc.abstractmethod
    def _outcome(self, future: Future[Outcome]) -> Outcome: ...
