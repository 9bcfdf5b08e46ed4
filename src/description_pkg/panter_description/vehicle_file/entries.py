"""A vehicle file's YAML, or a tree of overrides, as dotted keys, each with its place."""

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
MAX_KEY = 200

_OVERRIDE = "override"
_TOO_MUCH = (
    f"more than {MAX_ENTRIES} keys, or nested more than {MAX_DEPTH} deep, once any aliases are "
    "expanded. Write out just the keys that differ from Panter's."
)
# As in {value: 150,5, source: cad}, [0,3, 0, 0,9] and [0,3; 0; 0,9].
_DECIMAL_COMMAS = re.compile(
    r"(:[ \t]{1,80})((?:[-+]?\d{1,20},\d{1,20}(?:[eE][-+]?\d{1,3})?(?= {0,9}(?:, ?[a-z]|\})))"
    r"|\[(?=[^]]{0,80};|(?:[^],]{0,30},){3})[-+\d.,;eE ]{1,100}\])"
)


@dataclass(frozen=True)
class Entry:
    """One key as a user gave it. `place` starts an error message; paths start from `folder`."""

    key: str
    raw: Any
    place: str
    folder: Path
    source: str | None = None

    @property
    def is_override(self) -> bool:
        return self.place == _OVERRIDE


def read_tree(path: Path) -> Any:
    """The keys of a file that a user typed, with their lines. None if it has none."""
    return parse_tree(path, read_text(path, limit=MAX_BYTES))


def parse_tree(path: Path, text: str) -> Any:
    """Does what `read_tree` does, for a text that has been read already."""
    text = text.replace("\xa0", " ")
    # YAML would split a number at a decimal comma.
    trees = load_documents(path, _DECIMAL_COMMAS.sub(r'\1"\2"', text), _TOO_MUCH)
    if not all(isinstance(tree, Mapping) for tree in trees):
        raise InputError(f'{path}:1: expected "key: value", with a space after the ":".')
    for tree in trees[1:]:
        raise InputError(f'{path}:{line_of(tree)}: a second document. Remove the "---" above it.')
    return trees[0] if trees else None


def read_entries(path: Path) -> list[Entry]:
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
                f'{entry.place}: duplicate key "{entry.key}", as at {first.place}. Keep one.'
            )
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{path}: {_TOO_MUCH}")
    return list(entries.values())


def entries_of(tree: Any, path: Path | None = None, prefix: str = "") -> Iterator[Entry]:
    """With a `path`, the tree has its line numbers."""
    for name, raw in tree.items():
        key, source, place = prefix + str(name).strip(), None, _OVERRIDE
        if path:
            place = f"{path}:{line_of(tree, name)}"
        if len(key) > MAX_KEY:
            raise InputError(
                f"{place}: a key has at most {MAX_KEY} characters, as payload.mass has."
            )
        if key.count(".") > MAX_DEPTH:
            raise InputError(f"{place}: {_TOO_MUCH}")
        if isinstance(raw, Mapping) and raw and "value" not in raw:
            yield from entries_of(raw, path, f"{key}.")
            continue
        if isinstance(raw, Mapping):
            for extra in set(raw) - {"value", "source"}:
                raise InputError(
                    f'{place}: {key}: "{extra}" is neither "value" nor "source". '
                    "Between braces a comma parts two entries, so use decimal points."
                )
            source, raw = raw.get("source"), raw.get("value")
        if any(
            isinstance(item, list | Mapping)
            for item in [source, *(raw if isinstance(raw, list) else [raw])]
        ):
            raise InputError(
                f'{place}: "{key}" has nested lists, or aliases. Give one value, or three numbers.'
            )
        yield Entry(key, raw, place, path.parent if path else Path(), source and str(source))
