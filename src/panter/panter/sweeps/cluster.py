"""Runs jobs on a dask.distributed cluster. Each job carries all that it needs."""

import contextlib
import itertools
import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from panter.errors import SimulationError
from panter.version import version
from panter.workers import Outcome, attempt
from panter_common.errors import InputError

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask. In the checkout: pip install '.[cluster]'") from None

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.5

# Warnings and Gazebo's partition belong to the process, so its threads take turns.
_one_at_a_time = threading.Lock()


class Cluster:
    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        self._address, self._say, self._is_waiting = address, say, False
        # Dask logs a traceback for each thing that we go on to explain in a line.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS
            )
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

    def as_finished(
        self, function: Callable[[Any], Any], items: Iterable[Any]
    ) -> Iterator[tuple[int, Outcome]]:
        """Each item's place and outcome, as it finishes. Items are drawn only as workers free."""
        suspects = []
        for index, item, outcome in self._run(function, enumerate(items), alone=False):
            if outcome is None:
                suspects.append((index, item))
            else:
                yield index, outcome
        # Dask blames every job that a dead worker held, so each is tried again with no other.
        crashed = Outcome(error=SimulationError("its worker crashed, again and again"))
        for index, _, outcome in self._run(function, iter(suspects), alone=True):
            yield index, outcome or crashed

    def _run(
        self, function: Callable[[Any], Any], jobs: Iterator[tuple[int, Any]], *, alone: bool
    ) -> Iterator[tuple[int, Any, Outcome | None]]:
        running: dict[Any, tuple[int, Any]] = {}
        while True:
            workers = self._count_workers()
            room = (1 if alone else max(workers, 1)) - len(running)
            for index, item in itertools.islice(jobs, max(room, 0)):
                job = _Job(function, item, version())
                running[self._client.submit(job, key=f"panter-{uuid.uuid4().hex}")] = (index, item)
            if not running:
                return
            with contextlib.suppress(distributed.TimeoutError, distributed.CancelledError):
                distributed.wait(list(running), _POLL_SECONDS, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
            for future in [each for each in running if each.done()]:
                yield *running.pop(future), self._outcome(future)

    def _count_workers(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            count = len(self._client.nthreads())
        except OSError:
            raise self._lost() from None
        if not count and not self._is_waiting:
            self._say(f"Waiting for a worker. Start one with: dask worker {self._address}")
        self._is_waiting = not count
        return count

    def _outcome(self, future: Any) -> Outcome | None:
        """None if the job's workers died."""
        try:
            outcome: Outcome = future.result()
        except distributed.KilledWorker:
            return None
        except (distributed.CancelledError, OSError):
            raise self._lost() from None
        except Exception as error:
            raise InputError(
                f"--scheduler {self._address}: the cluster cannot run Panter ({error}). Start the "
                f"scheduler and the workers where Panter {version()} is installed."
            ) from None
        return outcome

    def _lost(self) -> SimulationError:
        return SimulationError(
            f"lost the scheduler at {self._address}. The finished cases are saved: run the same "
            "command with the same --out to resume."
        )


class _Job:
    """A callable, so that Dask does not look inside the item for tasks of its own."""

    def __init__(self, function: Callable[[Any], Any], item: Any, release: str) -> None:
        self._function, self._item, self._release = function, item, release

    def __call__(self) -> Outcome:
        if version() != self._release:
            raise RuntimeError(f"a worker has Panter {version()}")
        with _one_at_a_time:
            return attempt(self._function, self._item)
