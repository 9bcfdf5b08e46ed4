"""Runs jobs on a dask.distributed cluster. Each job carries all that it needs."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

from panter.errors import SimulationError
from panter.version import version
from panter.workers.jobs import Outcome, attempt
from panter.workers.pool import CrashError, Job, Pool
from panter_common.errors import InputError

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask. In the checkout: pip install '.[cluster]'") from None

_CONNECT_SECONDS = 5

# Warnings and Gazebo's partition belong to the process, so its threads take turns.
_one_at_a_time = threading.Lock()


def worker_command(address: str) -> str:
    """A process runs one job at a time, so each core needs its own. To Dask, -1 means all cores."""
    return f"dask worker {address} --nworkers=-1 --nthreads=1"


class Cluster(Pool):
    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        self._address, self._say, self._is_waiting = address, say, False
        # Dask logs a traceback for each thing that we go on to explain in a line.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {address}: {error}. Start one with `dask scheduler`, and give the "
                "address that it prints, such as tcp://127.0.0.1:8786."
            ) from None

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError, distributed.TimeoutError):
            self._client.close(timeout=1)

    def _size(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            count = len(self._client.nthreads())
        except OSError:
            raise self._lost() from None
        if not count and not self._is_waiting:
            self._say(
                f"Waiting for a worker. Start one on each core: {worker_command(self._address)}"
            )
        self._is_waiting = not count
        return max(count, 1)

    def _submit(self, function: Job, item: Any) -> Any:
        # As a partial, so that Dask does not look inside the item for tasks of its own.
        job = functools.partial(_attempt, function, item, version())
        return self._client.get_executor(pure=False).submit(job)

    def _outcome(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except distributed.KilledWorker:
            return Outcome(error=CrashError("its worker crashed, again and again"))
        except (CancelledError, OSError):
            raise self._lost() from None
        except Exception as error:
            raise InputError(
                f"--scheduler {self._address}: the cluster cannot run Panter ({error}). Start the "
                f"scheduler and the workers where Panter {version()} is installed."
            ) from None

    def _lost(self) -> SimulationError:
        return SimulationError(
            f"lost the scheduler at {self._address}. The finished cases are saved: run the same "
            "command with the same --out to resume."
        )


def _attempt(function: Job, item: Any, release: str) -> Outcome:
    if version() != release:
        raise RuntimeError(f"a worker has Panter {version()}")
    with _one_at_a_time:
        return attempt(function, item)
