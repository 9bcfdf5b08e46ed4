"""Runs one job, and collects its value, its error and its warnings."""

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
    """The built-in `map`, or a function that gives the same values by running in parallel."""

    def __call__(
        self, function: Callable[[Item], Value], items: Iterable[Item], /
    ) -> Iterable[Value]: ...


@dataclass(frozen=True)
class Outcome:
    """The result of one job: its value or its error, and its warnings."""

    value: Any = None
    error: Exception | None = None
    warnings: tuple[str, ...] = ()

    def warn(self) -> None:
        """Repeats the job's warnings in this process."""
        for message in self.warnings:
            warn(message)

    def result(self) -> Any:
        """Repeats the job's warnings. Then raises its error, or returns its value."""
        self.warn()
        if self.error:
            raise self.error
        return self.value


def attempt(function: Callable[[Item], Any], item: Item) -> Outcome:
    """Runs one job. Its error and its warnings are returned, and not raised."""
    value = None
    error: Exception | None = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PanterWarning)
        try:
            value = function(item)
        except (InputError, SimulationError) as expected:
            error = expected
        except Exception:
            # Some exceptions cannot be pickled, and no traceback can, so it is sent as text.
            error = RuntimeError(traceback.format_exc())
    messages = (
        str(warning.message) for warning in caught if issubclass(warning.category, PanterWarning)
    )
    return Outcome(value, error, tuple(dict.fromkeys(messages)))
