"""Runs jobs on every core. Pebble, unlike concurrent.futures, can stop a job or lose just one."""

import ctypes
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing import resource_tracker
from typing import Any

import pebble

from panter.workers.jobs import Item, Outcome, Value, attempt
from panter.workers.pool import CrashError, Job, Pool

_PR_SET_PDEATHSIG = 1


class Workers(Pool):
    """By default one process per core. Functions and items are pickled."""

    def __init__(
        self, count: int | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.cores = count or len(os.sched_getaffinity(0))
        self._progress = progress or (lambda done, total: None)
        self._pool: Any = None
        # A killed worker cannot remove its temporary files, so they all go in here.
        self._scratch = tempfile.TemporaryDirectory(prefix="panter-", ignore_cleanup_errors=True)
        # Signal handlers run in the main thread, where one could leave a worker half started.
        self._starter = ThreadPoolExecutor(1, initializer=_block_interrupts)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._starter.submit(self._stop).result()
        self._scratch.cleanup()

    def map(self, function: Callable[[Item], Value], items: Iterable[Item], /) -> list[Value]:
        """The function's values in the items' order. The first error is raised here."""
        items, values = list(items), {}
        self._progress(0, len(items))
        for index, outcome in self.as_finished(function, items):
            values[index] = outcome.result()
            self._progress(len(values), len(items))
        return [values[index] for index in range(len(items))]

    def _size(self) -> int:
        return self.cores

    def _submit(self, function: Job, item: Any) -> Any:
        return self._starter.submit(self._schedule, function, item).result()

    def _schedule(self, function: Job, item: Any) -> Any:
        if self._pool is None or not self._pool.active:
            self._stop()
            # Gazebo's threads do not survive a fork.
            context = multiprocessing.get_context("spawn")
            home = (self._scratch.name, os.getpid())
            self._pool = pebble.ProcessPool(self.cores, 0, _set_up, home, context)
        return self._pool.schedule(attempt, (function, item))

    def _outcome(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except (pebble.ProcessExpired, BrokenExecutor, SystemExit) as error:
            status = getattr(error, "exitcode", getattr(error, "code", 0))
            cause = signal.strsignal(-status) if isinstance(status, int) and status < 0 else error
            return Outcome(error=CrashError(f"its worker crashed: {cause}"))

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()


def _block_interrupts() -> None:
    # Workers inherit the mask, and so leave Ctrl-C to us even while Python starts. The tracker
    # would lift the mask if it started along with them.
    resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})


def _set_up(scratch: str, parent: int) -> None:
    # Even a parent that is killed outright takes its workers with it.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
    signal.signal(signal.SIGTERM, _leave)
    tempfile.tempdir = scratch


def _leave(number: int, _: object) -> None:
    """Through every `with`, because a job may have workers of its own; unless it is leaving."""
    if threading.main_thread().is_alive():
        sys.exit(-number)
