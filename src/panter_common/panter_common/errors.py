"""How bad input is reported."""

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
    """Make an InputError of what the file system refuses."""
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"{failure}: {cause}. {fix}") from None


@contextlib.contextmanager
def prefix_errors(place: str, kind: type[ValueError] = ValueError) -> Iterator[None]:
    """Make an InputError that starts with `place` of an error that gives only the cause."""
    try:
        yield
    except kind as error:
        raise InputError(f"{place}: {error}") from None


@contextlib.contextmanager
def importing(library: str) -> Iterator[None]:
    """Makes an ImportError of any failure to import `library`, so that no file is blamed for it.

    A library that was made for another NumPy may raise an AttributeError or a ValueError.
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
    """The message for a `kind` of thing called `name` that is none of `choices`."""
    choices = list(choices)
    guess = did_you_mean(name, choices)
    return f'unknown {kind} "{name}".{guess} The choices are: {", ".join(choices)}.'


def newer_format(version: object, known: int) -> str:
    """The message for a stored file of a format that came after this release."""
    return (
        f"format_version {version} is newer than this release reads ({known}). "
        "Update the Panter simulator."
    )
