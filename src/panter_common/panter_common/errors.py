"""The error and the warning for bad input, and helpers that write their messages."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator

from panter_common.suggestions import did_you_mean


class InputError(ValueError):
    """The user's input was wrong. The message names the place, the cause and the fix."""


class PanterWarning(UserWarning):
    """The run goes on, but not quite as the user may expect."""


def warn(message: str) -> None:
    warnings.warn(message, PanterWarning, stacklevel=2)


@contextlib.contextmanager
def explain_os_error(failure: str, fix: str) -> Iterator[None]:
    """Turns an OSError in the block into an InputError that reads "failure: cause. fix"."""
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"{failure}: {cause}. {fix}") from None


@contextlib.contextmanager
def prefix_errors(location: str, kind: type[ValueError] = ValueError) -> Iterator[None]:
    """Turns an error of this `kind` in the block into an InputError that starts with `location`."""
    try:
        yield
    except kind as error:
        raise InputError(f"{location}: {error}") from None


@contextlib.contextmanager
def importing(library: str) -> Iterator[None]:
    """Turns any failure to import `library` into an ImportError, so that no file is blamed for it.

    A library that was built for another NumPy may raise an AttributeError or a ValueError.
    """
    try:
        yield
    except Exception as error:
        raise ImportError(
            f"{library} cannot be imported ({type(error).__name__}: {error}). Install it again. "
            "In a ROS workspace, run `rosdep install --from-paths src --ignore-src`, and remove "
            "any NumPy that pip has installed over Ubuntu's."
        ) from error


def unknown_choice(kind: str, name: object, choices: Iterable[str]) -> str:
    """Returns the message for a `kind` of thing whose `name` is none of `choices`."""
    choices = list(choices)
    guess = did_you_mean(name, choices)
    return f'unknown {kind} "{name}".{guess} The choices are: {", ".join(choices)}.'


def newer_format(version: object, known: int) -> str:
    """Returns the message for a stored file whose format is newer than this release."""
    return (
        f"format_version {version} is newer than this release reads ({known}). "
        "Update the Panter simulator."
    )
