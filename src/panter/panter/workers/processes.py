"""Runs jobs in processes on this machine.

It uses Pebble, which can stop a running job and can survive a crashed one. The standard
concurrent.futures can do neither.
"""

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

# This option of Linux's prctl() chooses the signal that a process gets when its parent dies.
_PR_SET_PDEATHSIG = 1


class Workers(Pool):
    """A pool of processes, by default one for each core. Functions and items are pickled."""

    def __init__(
        self, count: int | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.cores = count or len(os.sched_getaffinity(0))
        self._progress = progress or (lambda done, total: None)
        self._pool: Any = None
        # A killed worker cannot remove its temporary files, so they all go in here.
        self._scratch = tempfile.TemporaryDirectory(prefix="panter-", ignore_cleanup_errors=True)
        # Workers are started from another thread. Signal handlers run in the main thread, where one
        # could leave a worker half started.
        self._starter = ThreadPoolExecutor(1, initializer=_block_interrupts)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._starter.submit(self._stop).result()
        self._scratch.cleanup()

    def map(self, function: Callable[[Item], Value], items: Iterable[Item], /) -> list[Value]:
        """Returns the function's values in the order of the items. It raises the first error."""
        items, values = list(items), {}
        self._progress(0, len(items))
        for index, outcome in self.as_finished(function, items):
            values[index] = outcome.result()
            self._progress(len(values), len(items))
        return [values[index] for index in range(len(items))]

    def _capacity(self) -> int:
        return self.cores

    def _submit(self, function: Job, item: Any) -> Any:
        return self._starter.submit(self._schedule, function, item).result()

    def _schedule(self, function: Job, item: Any) -> Any:
        if self._pool is None or not self._pool.active:
            self._stop()
            # Gazebo's threads do not survive a fork.
            context = multiprocessing.get_context("spawn")
            initializer_arguments = (self._scratch.name, os.getpid())
            self._pool = pebble.ProcessPool(
                self.cores, 0, _initialize_worker, initializer_arguments, context
            )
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
    # Workers inherit the signal mask, so only the parent handles Ctrl-C, even while they start.
    # Starting the resource tracker unblocks the signals, so it must start first.
    resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})


def _initialize_worker(scratch: str, parent: int) -> None:
    # Linux kills this worker when its parent dies, even if the parent gets SIGKILL.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # The parent died before that call.
        os._exit(1)
    signal.signal(signal.SIGTERM, _exit_on_signal)
    tempfile.tempdir = scratch


def _exit_on_signal(number: int, _: object) -> None:
    """Exits by an exception, so that a job's `with` blocks stop any workers of its own.

    It does nothing if the process is already exiting.
    """
    if threading.main_thread().is_alive():
        sys.exit(-number)
