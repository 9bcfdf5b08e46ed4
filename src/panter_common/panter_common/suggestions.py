"""Suggests the known name that a user may have meant by an unknown one."""

from collections.abc import Iterable
from difflib import SequenceMatcher

_MAX_LENGTH = 100
_MAX_SUGGESTIONS = 3
# Two words are spellings of one word if their similarity (difflib's ratio) is at least this.
_MIN_SIMILARITY = 0.78
# A lower similarity is enough if their first and last letters and their lengths agree.
_MIN_SIMILARITY_WITH_SAME_ENDS = 0.55


def did_you_mean(name: object, choices: Iterable[str]) -> str:
    """Returns a question to add to a message, with a space before it, or an empty string."""
    names = " or ".join(f'"{other}"' for other in similar_names(str(name), choices))
    return f" Did you mean {names}?" if names else ""


def similar_names(name: str, choices: Iterable[str]) -> list[str]:
    """Returns the choices that `name` misspells, shortens, or puts in the wrong section.

    A dotted key is compared part by part. Otherwise its correct section alone would make it
    similar to every key in that section.
    """
    parts = name[:_MAX_LENGTH].lower().replace("-", "_").replace(" ", "_").split(".")
    known = {choice: choice.lower().replace("-", "_").split(".") for choice in choices}
    scores = {choice: _similarity(parts, other) for choice, other in known.items()}
    if any(scores.values()):
        return [max(scores, key=scores.__getitem__)]
    words = _words(parts)
    with_all_words = [choice for choice, other in known.items() if words <= _words(other)]
    in_other_section = [choice for choice, other in known.items() if other[-1] == parts[-1]]
    if with_all_words:
        return with_all_words if len(with_all_words) <= _MAX_SUGGESTIONS else []
    return in_other_section if len(in_other_section) == 1 else []


def _words(parts: list[str]) -> set[str]:
    return {word for part in parts for word in part.split("_")}


def _similarity(parts: list[str], others: list[str]) -> float:
    """Returns the sum of the parts' similarities, or 0 if any part is a different word."""
    if len(parts) != len(others):
        # The user may have typed a dot for an underscore, or the reverse.
        return float("_".join(parts) == "_".join(others))
    total = 0.0
    for part, other in zip(parts, others, strict=True):
        ratio = SequenceMatcher(None, part, other).ratio()
        same_ends = (part[:1], part[-1:]) == (other[:1], other[-1:])
        is_alike = same_ends and abs(len(part) - len(other)) <= 1
        if ratio < (_MIN_SIMILARITY_WITH_SAME_ENDS if is_alike else _MIN_SIMILARITY):
            return 0.0
        total += ratio
    return total
