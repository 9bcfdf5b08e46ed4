"""One worker's process, from both ends of its pipe."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from panter.workers.jobs import Outcome, attempt
from panter.workers.sharing import Claim, Offer, sharing_through

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Call:
    function: Callable[[Any], Any]
    item: Any
    may_share: bool


class Worker:
    def __init__(self, scratch: str) -> None:
        # Gazebo's threads do not survive a fork.
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, scratch, os.getpid()), daemon=True
        )
        self._process.start()
        theirs.close()

    def send(self, message: Call | Outcome | None) -> None:
        try:
            self.connection.send(message)
        except OSError:
            return  # It has died, as `receive` finds.

    def receive(self) -> Outcome | Offer | Claim | None:
        """None if it has died."""
        try:
            message: Outcome | Offer | Claim = self.connection.recv()
        except (EOFError, OSError):
            self._process.join(timeout=1)
            return None
        return message

    def stop(self) -> str:
        """End the process if it lives, and say how it ended."""
        self._process.kill()
        self._process.join()
        self.connection.close()
        status = self._process.exitcode or 0
        return f"{signal.strsignal(-status)}" if status < 0 else f"exit status {status}"


@contextlib.contextmanager
def signals_held() -> Iterator[None]:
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
            call = connection.recv()
        except EOFError:
            return
        with sharing_through(connection if call.may_share else None):
            connection.send(attempt(call.function, call.item))
