"""One job, wherever it runs, and what comes of it."""

import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from panter.errors import SimulationError
from panter_common.errors import InputError, PanterWarning, warn

Item = TypeVar("Item")
Value = TypeVar("Value")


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
            warn(message)

    def result(self) -> Any:
        """Warn, and then raise or return, as the job did."""
        self.warn()
        if self.error:
            raise self.error
        return self.value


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
