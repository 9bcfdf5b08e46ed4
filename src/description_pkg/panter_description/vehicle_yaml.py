"""Read a vehicle file's YAML into dotted keys, each with its line, leaving the values as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from panter_description.errors import InputError
from panter_description.text import read_text

MAX_BYTES = 200_000
MAX_DEPTH = 8
MAX_ENTRIES = 5000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = "tag:yaml.org,2002:null"


@dataclass(frozen=True)
class Entry:
    """One key as a user gave it. `place` starts an error message; paths start from `folder`."""

    key: str
    raw: Any
    place: str
    folder: Path
    source: str | None = None


def read_entries(path: Path) -> list[Entry]:
    """YAML's own typing is not used: it reads 1e3 as text, 010 as eight and "no" as false."""
    text = _untabbed(read_text(path, limit=MAX_BYTES))
    try:
        _check_nesting(path, text)
        documents = list(yaml.compose_all(text, Loader=_LOADER))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "not YAML")
        raise InputError(
            f"{path}{f':{mark.line + 1}' if mark else ''}: {problem}. "
            'Write each line as "key: value", indented with spaces under its section.'
        ) from None
    roots = [document for document in documents if document.tag != _NULL]
    if len(roots) > 1:
        raise InputError(f'{_place(path, roots[1])}: a second document. Remove the "---" above it.')
    entries: dict[str, Entry] = {}
    for entry in _walk(path, roots[0], "", iter(range(MAX_ENTRIES))) if roots else ():
        if entries.setdefault(entry.key, entry) is not entry:
            raise _duplicate(entry.key, entry.place, entries[entry.key].place)
    return list(entries.values())


def _untabbed(text: str) -> str:
    """Editors indent with tabs and web pages with no-break spaces; YAML takes neither."""
    return text.replace("\xa0", " ").expandtabs(8)


def _check_nesting(path: Path, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(
                f"{_place(path, event)}: nested more than {MAX_DEPTH} deep. "
                "Check that this is a vehicle file."
            )


def _walk(path: Path, node: yaml.Node, prefix: str, budget: Iterator[int]) -> Iterator[Entry]:
    for name, (key_node, value) in _items(path, node, prefix, budget).items():
        key, place, source = prefix + name, _place(path, key_node), None
        if isinstance(value, yaml.MappingNode):
            inner = _items(path, value, f"{key}.", budget)
            if "value" not in inner:
                yield from _walk(path, value, f"{key}.", budget)
                continue
            for extra in inner.keys() - {"value", "source"}:
                raise InputError(
                    f'{place}: {key}: "{extra}" is neither "value" nor "source". '
                    "Between braces a comma parts two entries, so use decimal points."
                )
            value = inner["value"][1]
            source = str(_plain(path, inner["source"][1], key)) if "source" in inner else None
        yield Entry(key, _plain(path, value, key), place, path.parent, source)


def _items(
    path: Path, node: yaml.Node, prefix: str, budget: Iterator[int], merges: int = 0
) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise InputError(
            f'{_place(path, node)}: expected "key: value", with a space after the ":".'
        )
    merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in node.value:
        # Aliases let a small file stand for an endless one.
        if next(budget, None) is None or prefix.count(".") + merges > MAX_DEPTH:
            raise InputError(
                f"{_place(path, key)}: more than {MAX_ENTRIES} keys or {MAX_DEPTH} levels once "
                "its aliases are expanded. Write the keys out."
            )
        name = str(_plain(path, key, prefix)).strip()
        if name == "<<":
            for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                merged = _items(path, base, prefix, budget, merges + 1) | merged
        elif name in own:
            raise _duplicate(prefix + name, _place(path, key), _place(path, own[name][0]))
        else:
            own[name] = key, value
    return merged | own


def _plain(path: Path, node: yaml.Node, key: str) -> str | list[str] | None:
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == _NULL else str(node.value)
    items = node.value
    if len(items) <= 100 and all(isinstance(item, yaml.ScalarNode) for item in items):
        return [item.value for item in items]
    raise InputError(
        f'{_place(path, node)}: "{key}" holds a long or nested list, or aliases of lists. '
        "Give one value, or three numbers."
    )


def _place(path: Path, node: Any) -> str:
    return f"{path}:{node.start_mark.line + 1}"


def _duplicate(key: str, place: str, first: str) -> InputError:
    line = first.rpartition(":")[2]
    return InputError(f'{place}: duplicate key "{key}", first on line {line}. Keep one of them.')
