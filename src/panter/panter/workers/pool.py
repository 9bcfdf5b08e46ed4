"""Runs jobs on every core, in processes that can crash or be stopped one by one.

concurrent.futures can do neither: one crash breaks its whole pool without saying which job it
was, and a job that has started runs to its end.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from panter.errors import SimulationError
from panter.workers.jobs import Item, Outcome, Value
from panter.workers.process import Call, Worker, signals_held
from panter.workers.sharing import Claim, Ledger, Offer

# A worker that was killed from outside says nothing about its job, so the job gets another.
_ATTEMPTS = 2


@dataclass
class _Job:
    index: int
    call: Call
    attempt: int = 1
    ledger: Ledger | None = None

    def hear(self, message: Offer | Claim, worker: Worker) -> None:
        if isinstance(message, Offer):
            self.ledger = Ledger(message, worker.send)
        elif self.ledger:
            self.ledger.claim(message.part)


@dataclass(frozen=True)
class _Help:
    """One part of another worker's job."""

    ledger: Ledger
    part: int

    @property
    def call(self) -> Call:
        offer = self.ledger.offer
        return Call(offer.function, offer.items[self.part], may_share=False)


class Workers:
    """Up to `count` processes, by default one a core, started when first needed.

    Functions and items are pickled, so a function must be importable by name.
    """

    def __init__(
        self, count: int | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._count = count or len(os.sched_getaffinity(0))
        self._progress = progress or (lambda done, total: None)
        self._idle: list[Worker] = []
        self._busy: dict[Worker, _Job | _Help] = {}
        # A killed worker cannot remove its temporary files, so they all go in here.
        self._scratch = tempfile.TemporaryDirectory(prefix="panter-", ignore_cleanup_errors=True)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_busy()
        while self._idle:
            self._idle.pop().stop()
        self._scratch.cleanup()

    def map(self, function: Callable[[Item], Value], items: Iterable[Item], /) -> list[Value]:
        """The function's values in the items' order. The first error is raised here."""
        items = list(items)
        values = {}
        self._progress(0, len(items))
        for index, outcome in self.as_finished(function, items):
            values[index] = outcome.result()
            self._progress(len(values), len(items))
        return [values[index] for index in range(len(items))]

    def as_finished(
        self, function: Callable[[Item], Any], items: Iterable[Item]
    ) -> Iterator[tuple[int, Outcome]]:
        """Each item's place and outcome, as it finishes. Items are drawn only as workers free."""
        self._stop_busy()
        jobs = (_Job(n, Call(function, item, may_share=True)) for n, item in enumerate(items))
        while True:
            while len(self._busy) < self._count and (task := next(jobs, None) or self._help()):
                self._start(task)
            if not self._jobs():
                self._stop_busy()
                return
            ready = wait([worker.connection for worker in self._busy])
            for worker in [each for each in self._busy if each.connection in ready]:
                yield from self._hear(worker)

    def _hear(self, worker: Worker) -> Iterator[tuple[int, Outcome]]:
        """Act on the worker's next message, and give its job's outcome if that has ended."""
        task, message = self._busy[worker], worker.receive()
        if isinstance(message, Offer | Claim):
            assert isinstance(task, _Job)
            task.hear(message, worker)
            return
        if message is None:
            yield from self._bury(worker)
            return
        del self._busy[worker]
        self._idle.append(worker)
        if isinstance(task, _Help):
            task.ledger.give_back(task.part, message)
        else:
            yield task.index, message

    def _bury(self, worker: Worker) -> Iterator[tuple[int, Outcome]]:
        """Pass a dead worker's task on, or give the failure of a job that has no attempt left."""
        cause = worker.stop()
        task = self._busy.pop(worker)
        if isinstance(task, _Help):
            task.ledger.give_back(task.part, None)
        elif task.attempt < _ATTEMPTS:
            self._start(_Job(task.index, task.call, task.attempt + 1))
        else:
            yield task.index, Outcome(error=SimulationError(f"its worker crashed: {cause}"))

    def _jobs(self) -> list[_Job]:
        return [task for task in self._busy.values() if isinstance(task, _Job)]

    def _help(self) -> _Help | None:
        """A part of the job that has the most left."""
        ledgers = [job.ledger for job in self._jobs() if job.ledger and job.ledger.free]
        if not ledgers:
            return None
        ledger = max(ledgers, key=lambda each: len(each.free))
        return _Help(ledger, ledger.lend())

    def _start(self, task: _Job | _Help) -> None:
        # Whatever killed a job's first worker may have killed the idle ones too.
        is_retry = isinstance(task, _Job) and task.attempt > 1
        with signals_held():
            worker = self._idle.pop() if self._idle and not is_retry else Worker(self._scratch.name)
            self._busy[worker] = task
        worker.send(task.call)

    def _stop_busy(self) -> None:
        while self._busy:
            worker, _ = self._busy.popitem()
            worker.stop()
