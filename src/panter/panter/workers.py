"""Runs jobs on every core, in processes that can crash or be stopped one by one.

concurrent.futures can do neither: one crash breaks its whole pool without saying which job it
was, and a job that has started runs to its end.
"""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol, TypeVar

from panter.errors import SimulationError
from panter_description.errors import InputError, PanterWarning

Item = TypeVar("Item")
Value = TypeVar("Value")

# A worker that was killed from outside says nothing about its job, so the job gets another.
_ATTEMPTS = 2
_PR_SET_PDEATHSIG = 1


class Mapper(Protocol):
    """The built-in `map`, or anything that gives the same values sooner."""

    def __call__(
        self, function: Callable[[Item], Value], items: Iterable[Item], /
    ) -> Iterable[Value]: ...


@dataclass(frozen=True)
class Outcome:
    """What came of one job: its value or its error, and what it warned of."""

    value: Any = None
    error: Exception | None = None
    warnings: tuple[str, ...] = ()

    def warn(self) -> None:
        for message in self.warnings:
            warnings.warn(message, PanterWarning, stacklevel=2)


def attempt(function: Callable[[Item], Any], item: Item) -> Outcome:
    """Run one job, and catch all that it has to say."""
    value = None
    error: Exception | None = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PanterWarning)
        try:
            value = function(item)
        except (InputError, SimulationError) as expected:
            error = expected
        except Exception:
            # Any exception may refuse to be pickled, and its traceback always does.
            error = RuntimeError(traceback.format_exc())
    said = (str(each.message) for each in caught if issubclass(each.category, PanterWarning))
    return Outcome(value, error, tuple(dict.fromkeys(said)))


class Workers:
    """Up to `count` processes, by default one a core, started when first needed.

    Functions and items are pickled, so a function must be importable by name.
    """

    def __init__(
        self, count: int | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._count = count or len(os.sched_getaffinity(0))
        self._progress = progress or (lambda done, total: None)
        self._idle: list[_Worker] = []
        self._busy: dict[Connection, tuple[_Worker, _Job]] = {}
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
            outcome.warn()
            if outcome.error:
                raise outcome.error
            values[index] = outcome.value
            self._progress(len(values), len(items))
        return [values[index] for index in range(len(items))]

    def as_finished(
        self, function: Callable[[Item], Any], items: Iterable[Item]
    ) -> Iterator[tuple[int, Outcome]]:
        """Each item's place and outcome, as it finishes. Items are drawn only as workers free."""
        self._stop_busy()
        jobs = (_Job(index, function, item) for index, item in enumerate(items))
        while True:
            while len(self._busy) < self._count and (job := next(jobs, None)):
                self._start(job)
            if not self._busy:
                return
            ready = wait(list(self._busy))
            for connection in [each for each in self._busy if each in ready]:
                worker, job = self._busy[connection]
                outcome = worker.receive()
                del self._busy[connection]
                if outcome:
                    self._idle.append(worker)
                    yield job.index, outcome
                    continue
                cause = worker.stop()
                if job.attempt < _ATTEMPTS:
                    self._start(_Job(job.index, function, job.item, job.attempt + 1))
                else:
                    yield job.index, Outcome(error=SimulationError(f"its worker crashed: {cause}"))

    def _start(self, job: "_Job") -> None:
        with _signals_held():
            worker = self._idle.pop() if self._idle else _Worker(self._scratch.name)
            self._busy[worker.connection] = (worker, job)
        worker.send(job)

    def _stop_busy(self) -> None:
        while self._busy:
            _, (worker, _) = self._busy.popitem()
            worker.stop()


@dataclass(frozen=True)
class _Job:
    index: int
    function: Callable[[Any], Any]
    item: Any
    attempt: int = 1


class _Worker:
    def __init__(self, scratch: str) -> None:
        # Gazebo's threads do not survive a fork.
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, scratch, os.getpid()), daemon=True
        )
        self._process.start()
        theirs.close()

    def send(self, job: _Job) -> None:
        try:
            self.connection.send((job.function, job.item))
        except ConnectionError:
            return  # It has died, as `receive` will find.

    def receive(self) -> Outcome | None:
        try:
            outcome: Outcome = self.connection.recv()
        except (EOFError, OSError):
            self._process.join(timeout=1)
            return None
        return outcome

    def stop(self) -> str:
        """End the process if it lives, and say how it ended."""
        self._process.kill()
        self._process.join()
        self.connection.close()
        status = self._process.exitcode or 0
        return f"{signal.strsignal(-status)}" if status < 0 else f"exit status {status}"


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Put off a stop until a new worker is whole and on the list, so that it can be ended.

    The worker inherits the mask, and so leaves Ctrl-C to its parent even while Python starts.
    """
    # The tracker would lift the mask if it started along with the worker.
    resource_tracker.ensure_running()
    caught: list[int] = []
    stops = (signal.SIGINT, signal.SIGHUP, signal.SIGTERM)
    handlers = [signal.signal(stop, lambda number, _: caught.append(number)) for stop in stops]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for stop, handler in zip(stops, handlers, strict=True):
            signal.signal(stop, handler)
        for number in caught:
            signal.raise_signal(number)


def _serve(connection: Connection, scratch: str, parent: int) -> None:
    # Even a parent that is killed outright takes its workers with it.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    tempfile.tempdir = scratch
    while os.getppid() == parent:
        try:
            function, item = connection.recv()
        except EOFError:
            return
        connection.send(attempt(function, item))
