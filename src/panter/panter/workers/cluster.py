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

# Warnings and Gazebo's partition are global to a process, so its threads run one job at a time.
_job_lock = threading.Lock()


def worker_command(address: str) -> str:
    """Returns the command that starts one worker process on each core.

    A process runs one job at a time. To Dask, -1 workers means one for each core.
    """
    return f"dask worker {address} --nworkers=-1 --nthreads=1"


class Cluster(Pool):
    """A pool whose workers belong to the Dask scheduler at `address`."""

    def __init__(self, address: str, print_message: Callable[[str], None]) -> None:
        self._address, self._print_message, self._is_waiting = address, print_message, False
        # Dask would log a traceback for each error that this class explains in one line.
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

    def _capacity(self) -> int:
        if self._client.status != "running":
            raise self._lost_scheduler_error()
        try:
            count = len(self._client.nthreads())
        except OSError:
            raise self._lost_scheduler_error() from None
        if not count and not self._is_waiting:
            self._print_message(
                f"Waiting for a worker. Start one on each core: {worker_command(self._address)}"
            )
        self._is_waiting = not count
        return max(count, 1)

    def _submit(self, function: Job, item: Any) -> Any:
        # A partial hides the item from Dask, which would otherwise search it for tasks.
        job = functools.partial(_attempt, function, item, version())
        return self._client.get_executor(pure=False).submit(job)

    def _outcome(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except distributed.KilledWorker:
            return Outcome(error=CrashError("its worker crashed, again and again"))
        except (CancelledError, OSError):
            raise self._lost_scheduler_error() from None
        except Exception as error:
            raise InputError(
                f"--scheduler {self._address}: the cluster cannot run Panter ({error}). Start the "
                f"scheduler and the workers where Panter {version()} is installed."
            ) from None

    def _lost_scheduler_error(self) -> SimulationError:
        return SimulationError(
            f"lost the scheduler at {self._address}. The finished cases are saved: run the same "
            "command with the same --out to resume."
        )


def _attempt(function: Job, item: Any, release: str) -> Outcome:
    if version() != release:
        raise RuntimeError(f"a worker has Panter {version()}")
    with _job_lock:
        return attempt(function, item)
