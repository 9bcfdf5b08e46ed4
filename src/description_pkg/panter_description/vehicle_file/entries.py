"""Flattens a vehicle file's YAML, or a dictionary of overrides, into a list of dotted keys."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panter_common.errors import InputError, warn
from panter_common.files.text import read_text
from panter_common.files.yaml_text import line_of, load_documents

MAX_BYTES = 200_000
MAX_DEPTH = 8
MAX_ENTRIES = 5000
MAX_KEY_LENGTH = 200

_OVERRIDE = "override"
_TOO_LARGE = (
    f"more than {MAX_ENTRIES} keys, or nested more than {MAX_DEPTH} deep, once any aliases are "
    "expanded. Write out just the keys that differ from Panter's."
)
# This matches the decimal commas in {value: 150,5, source: cad}, [0,3, 0, 0,9] and [0,3; 0; 0,9].
_DECIMAL_COMMAS = re.compile(
    r"(:[ \t]{1,80})((?:[-+]?\d{1,20},\d{1,20}(?:[eE][-+]?\d{1,3})?(?= {0,9}(?:, ?[a-z]|\})))"
    r"|\[(?=[^]]{0,80};|(?:[^],]{0,30},){3})[-+\d.,;eE ]{1,100}\])"
)


@dataclass(frozen=True)
class Entry:
    """One key and its value, as a user wrote them.

    `location` is the file and the line, for messages. A relative path starts from `folder`.
    """

    key: str
    raw: Any
    location: str
    folder: Path
    source: str | None = None

    @property
    def is_override(self) -> bool:
        return self.location == _OVERRIDE


def read_tree(path: Path) -> Any:
    """Returns a user's YAML file as nested dictionaries, or None if it has no keys."""
    return parse_tree(path, read_text(path, limit=MAX_BYTES))


def parse_tree(path: Path, text: str) -> Any:
    """Does what `read_tree` does, for a text that has been read already."""
    text = text.replace("\xa0", " ")
    # YAML would split a number at its decimal comma, so such numbers are put in quotes.
    trees = load_documents(path, _DECIMAL_COMMAS.sub(r'\1"\2"', text), _TOO_LARGE)
    if not all(isinstance(tree, Mapping) for tree in trees):
        raise InputError(f'{path}:1: expected "key: value", with a space after the ":".')
    for tree in trees[1:]:
        raise InputError(f'{path}:{line_of(tree)}: a second document. Remove the "---" above it.')
    return trees[0] if trees else None


def read_entries(path: Path) -> list[Entry]:
    """Returns the entries of a vehicle file. A key that appears twice is refused."""
    if (tree := read_tree(path)) is None:
        if not read_text(path, limit=MAX_BYTES).strip():
            raise InputError(
                f"{path} is empty, perhaps because a save failed. Save it again or restore a copy. "
                "For the stock vehicle, give no file."
            )
        warn(f"{path} has no keys, so it changes nothing.")
        return []
    entries: dict[str, Entry] = {}
    for entry in itertools.islice(entries_of(tree, path), MAX_ENTRIES + 1):
        if (first := entries.setdefault(entry.key, entry)) is not entry:
            raise InputError(
                f'{entry.location}: duplicate key "{entry.key}", as at {first.location}. Keep one.'
            )
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{path}: {_TOO_LARGE}")
    return list(entries.values())


def entries_of(tree: Any, path: Path | None = None, prefix: str = "") -> Iterator[Entry]:
    """Yields the entries of nested dictionaries. With no `path` they are overrides."""
    for name, raw in tree.items():
        key, source, location = prefix + str(name).strip(), None, _OVERRIDE
        if path:
            location = f"{path}:{line_of(tree, name)}"
        if len(key) > MAX_KEY_LENGTH:
            raise InputError(
                f"{location}: a key has at most {MAX_KEY_LENGTH} characters. Check this line."
            )
        if key.count(".") > MAX_DEPTH:
            raise InputError(f"{location}: {_TOO_LARGE}")
        if isinstance(raw, Mapping) and raw and "value" not in raw:
            yield from entries_of(raw, path, f"{key}.")
            continue
        if isinstance(raw, Mapping):
            for extra in set(raw) - {"value", "source"}:
                raise InputError(
                    f'{location}: {key}: "{extra}" is neither "value" nor "source". '
                    "Between braces a comma separates two entries, so use decimal points."
                )
            source, raw = raw.get("source"), raw.get("value")
        values = [source, *(raw if isinstance(raw, list) else [raw])]
        if any(isinstance(value, list | Mapping) for value in values):
            raise InputError(
                f'{location}: "{key}" has nested lists, or aliases. Give one value, or three '
                "numbers."
            )
        yield Entry(key, raw, location, path.parent if path else Path(), source and str(source))
