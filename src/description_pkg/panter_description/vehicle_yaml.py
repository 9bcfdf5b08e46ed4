"""Read a vehicle file's YAML into dotted keys, each with its line, leaving the values as text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from panter_description.errors import InputError, PanterWarning
from panter_description.text import read_text

MAX_BYTES = 200_000
MAX_DEPTH = 8
MAX_ENTRIES = 5000
MAX_KEY = 200

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = "tag:yaml.org,2002:null"
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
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


def read_entries(path: Path) -> list[Entry]:
    """YAML's own typing is not used: it reads 1e3 as text, 010 as eight and "no" as false."""
    documents = _documents(path, _mended(read_text(path, limit=MAX_BYTES)))
    roots = [document for document in documents if document.tag != _NULL]
    if len(roots) > 1:
        raise InputError(f'{_place(path, roots[1])}: a second document. Remove the "---" above it.')
    if not roots:
        warnings.warn(f"{path} has no keys, so it changes nothing.", PanterWarning, stacklevel=2)
    entries: dict[str, Entry] = {}
    for entry in _walk(path, roots[0], "", iter(range(MAX_ENTRIES))) if roots else ():
        if entries.setdefault(entry.key, entry) is not entry:
            raise _duplicate(entry.key, entry.place, entries[entry.key].place)
    return list(entries.values())


def _mended(text: str) -> str:
    """Without what pasting adds, and with decimal commas quoted, since YAML would split at them."""
    text = _CODE_FENCE.sub("", text.replace("\xa0", " "))
    return _DECIMAL_COMMAS.sub(r'\g<1>"\g<2>"', text)


def _documents(path: Path, text: str) -> list[yaml.Node]:
    """Editors indent with tabs, which YAML refuses. Beside spaces, a tab may be of any width."""
    errors = []
    for width in (8, 4, 2) if "\t" in text else (8,):
        try:
            _check_nesting(path, text.expandtabs(width))
            return list(yaml.compose_all(text.expandtabs(width), Loader=_LOADER))
        except yaml.YAMLError as error:
            errors.append(error)
    raise _syntax_error(path, text, errors[0])


def _syntax_error(path: Path, text: str, error: yaml.YAMLError) -> InputError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        unprintable = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, unprintable.start() if unprintable else 0) + 1
        return InputError(f"{path}:{line}: a control character. Type this line again.")
    # The parser notices a bracket or a quotation mark that is left open only further down.
    is_open = re.search("flow|quoted|simple key", error.context or "")
    place = f"{path}:{((is_open and error.context_mark) or error.problem_mark).line + 1}"
    if "nesting depth" in str(error.problem):
        return _too_deep(place)
    return InputError(
        f'{place}: {error.problem}. Write each line as "key: value", indented with spaces under '
        "its section, and close each bracket and quote."
    )


def _check_nesting(path: Path, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep(_place(path, event))


def _too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: nested more than {MAX_DEPTH} deep. Check that it is a vehicle file."
    )


def _walk(path: Path, node: yaml.Node, prefix: str, budget: Iterator[int]) -> Iterator[Entry]:
    for name, (key_node, value) in _items(path, node, prefix, budget).items():
        key, place, source = prefix + name, _place(path, key_node), None
        if isinstance(value, yaml.MappingNode):
            inner = _items(path, value, f"{key}.", budget)
            if not inner:
                yield Entry(key, None, place, path.parent)  # It may be misspelt all the same.
            if "value" not in inner:
                yield from _walk(path, value, f"{key}.", budget)
                continue
            for extra in sorted(inner.keys() - {"value", "source"}):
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
    # Aliases let a small file stand for an endless one.
    is_spent = any(next(budget, None) is None for _ in node.value or [None])
    if is_spent or prefix.count(".") + merges > MAX_DEPTH:
        raise InputError(
            f"{_place(path, node)}: more than {MAX_ENTRIES} keys or {MAX_DEPTH} levels, once any "
            "aliases are expanded. Write out just the keys that differ from Panter's."
        )
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or len(key.value) > MAX_KEY:
            raise InputError(
                f"{_place(path, key)}: a key is one name of at most {MAX_KEY} characters, such as "
                "payload.mass."
            )
        name = key.value.strip()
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
