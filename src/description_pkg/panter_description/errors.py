"""How bad input is reported."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The user's input was wrong. The message names the place, the cause and the mend."""


class PanterWarning(UserWarning):
    """The run goes on, but not quite as the user may expect."""


def unknown_choice(kind: str, name: object, choices: Iterable[str]) -> str:
    """The message for a `kind` of thing called `name` that is none of `choices`."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return f'unknown {kind} "{name}".{guess} The choices are: {", ".join(choices)}.'


def newer_format(version: object, known: int) -> str:
    """The message for a stored file of a format that came after this release."""
    return (
        f"format_version {version} is newer than this release reads ({known}). "
        "Update the Panter simulator."
    )
