"""Prints errors, warnings and progress on stderr, so that stdout holds only the result."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from panter_common.errors import PanterWarning

_shown_warnings: list[str] = []


def print_message(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def shown_warnings() -> tuple[str, ...]:
    """Returns every warning shown so far, so that the report can repeat them."""
    return tuple(_shown_warnings)


@contextlib.contextmanager
def plain_warnings() -> Iterator[None]:
    """Shows each PanterWarning once, as one line with no source code."""
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *rest: Any, **keywords: Any) -> None:
        text = " ".join(str(message).split())
        if not issubclass(category, PanterWarning):
            show_others(message, category, *rest, **keywords)
        elif text not in _shown_warnings:
            _shown_warnings.append(text)
            print_message(f"warning: {text}")

    _shown_warnings.clear()
    with warnings.catch_warnings():
        warnings.simplefilter("always", PanterWarning)
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def progress_display(label: str, has_bar: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total) that shows a bar, or a line every 10 % in a log."""
    if not (has_bar and sys.stderr.isatty()):
        yield _progress_lines(label)
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)

        def show(done: int, total: int) -> None:
            # A command may work in several rounds; a finished task would stop its clock.
            bar.tasks[0].finished_time = None
            bar.update(task, completed=done, total=total)

        yield show


def _progress_lines(label: str) -> Callable[[int, int], None]:
    last = None

    def show(done: int, total: int) -> None:
        nonlocal last
        tenth = (10 * done // max(total, 1), total)
        if tenth != last:
            last = tenth
            print_message(f"{label}: {done} of {total}")

    return show
