"""Lets a job hand its parts to workers that have nothing else to do.

The job offers its parts to the pool and then claims each in turn, from the first. Helpers take them
from the last. So a job stays on the one worker whose caches are warm for it, until cores run idle.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from panter.workers.jobs import Item, Outcome, Value

_pool: ContextVar[Connection | None] = ContextVar("pool", default=None)


@dataclass(frozen=True)
class Offer:
    function: Callable[[Any], Any]
    items: list[Any]


@dataclass(frozen=True)
class Claim:
    """The pool answers with a helper's outcome, or with None if the part is the job's to run."""

    part: int


def share(function: Callable[[Item], Value], items: Iterable[Item], /) -> list[Value]:
    """The values, warnings and first error of `map`. In a job of `Workers`, idle ones help."""
    items, pool = list(items), _pool.get()
    if pool is None or len(items) < 2:
        return [function(item) for item in items]
    pool.send(Offer(function, items))
    with sharing_through(None):
        values = [function(items[0])]
        for part in range(1, len(items)):
            pool.send(Claim(part))
            outcome: Outcome | None = pool.recv()
            values.append(outcome.result() if outcome else function(items[part]))
    return values


@contextlib.contextmanager
def sharing_through(pool: Connection | None) -> Iterator[None]:
    token = _pool.set(pool)
    try:
        yield
    finally:
        _pool.reset(token)


class Ledger:
    """The pool's account of one offer. `answer` takes the answer to each claim."""

    def __init__(self, offer: Offer, answer: Callable[[Outcome | None], None]) -> None:
        self.offer, self._answer = offer, answer
        self.free = range(1, len(offer.items))
        self._returned: dict[int, Outcome | None] = {}
        self._awaited: int | None = None

    def lend(self) -> int:
        part, self.free = self.free[-1], self.free[:-1]
        return part

    def claim(self, part: int) -> None:
        if part in self.free:
            self.free = self.free[1:]
            self._answer(None)
        elif part in self._returned:
            self._answer(self._returned.pop(part))
        else:
            self._awaited = part

    def give_back(self, part: int, outcome: Outcome | None) -> None:
        """With no outcome the helper has died, and the job runs that part itself."""
        if part == self._awaited:
            self._answer(outcome)
        else:
            self._returned[part] = outcome
