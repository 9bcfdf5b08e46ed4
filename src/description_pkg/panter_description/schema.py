"""Lets a dataclass declare keys of the vehicle file, and checks a value against its key.

A field that is annotated with a `Key` is a key of the file. A field that is itself a dataclass is a
section. The sections are in `sections.py`.
"""

import dataclasses
import functools
import math
import numbers
import os
import re
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from panter_common.errors import unknown_choice
from panter_common.files.text import parse_number

Vector = tuple[float, float, float]
SOURCES = ("measured", "cad", "assumed", "identified", "given", "published")

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NO_LIMIT = 1e9
_NUMERIC_KINDS = {"number": "a number", "integer": "a whole number", "vector": "three numbers"}


@dataclass(frozen=True)
class Parameter:
    """The value of one key. `source` is one of SOURCES, or "" for a setting such as a name."""

    value: Any
    unit: str
    source: str
    is_derived: bool = False
    """Whether the value is computed from other keys, and so changes with them."""


def derived(old: Parameter | None, value: float, unit: str) -> Parameter:
    """Returns a parameter that follows from other keys. An unchanged value keeps its source."""
    if old is not None and old.value == value:
        return dataclasses.replace(old, is_derived=True)
    return Parameter(value, unit, "derived", is_derived=True)


@dataclass(frozen=True, eq=False)
class Key:
    """The values that one key accepts. A vector's range holds for each of its three numbers."""

    kind: Literal["number", "integer", "vector", "choice", "file"]
    unit: str = ""
    bounds: tuple[float, float] = (-_NO_LIMIT, _NO_LIMIT)
    """The minimum and the maximum."""
    excludes_minimum: bool = False
    choices: tuple[str | bool, ...] = ()
    hint: str = ""
    """Advice for a value that is out of range, such as how to convert a usual unit."""

    @property
    def is_numeric(self) -> bool:
        return self.kind in _NUMERIC_KINDS

    def convert(self, raw: Any) -> Any:
        """Returns `raw`, a text or a Python object, as this key's type, or raises ValueError."""
        if self.kind == "vector":
            return _to_vector(raw)
        if self.kind == "number":
            return _to_number(raw)
        if self.kind == "integer":
            value = _to_number(raw)
            return int(value) if value.is_integer() else value
        if self.kind == "choice":
            if raw is None:
                raise ValueError("it has no value. Give one, or remove the key.")
            word = str(raw).strip().lower()
            return _BOOLEANS.get(word, word) if True in self.choices else word
        if raw is None or raw in ("", "null", "none"):
            return None
        if not isinstance(raw, str | os.PathLike):
            raise ValueError("give the path of one file.")
        return os.fspath(raw)

    def check(self, value: Any) -> None:
        """Raises ValueError if a converted value is out of range, or is none of the choices."""
        if self.kind == "choice" and value not in self.choices:
            names = [str(choice).lower() for choice in self.choices]
            raise ValueError(unknown_choice("value", value, names))
        is_vector = self.kind == "vector"
        if self.is_numeric and not all(map(self._allows, value if is_vector else [value])):
            minimum, maximum = self.bounds
            lower_limit = f"{'above' if self.excludes_minimum else 'of at least'} {minimum:g}"
            upper_limit = f"at most {maximum:g} {self.unit}".rstrip()
            raise ValueError(
                f"{list(value) if is_vector else value} is out of range. "
                f"Give {_NUMERIC_KINDS[self.kind]} {lower_limit} and {upper_limit}."
                + (f" {self.hint}" if self.hint else "")
            )

    def _allows(self, value: float) -> bool:
        minimum, maximum = self.bounds
        if self.kind == "integer" and value % 1:
            return False
        return minimum <= value <= maximum and not (self.excludes_minimum and value == minimum)


def number(
    unit: str, minimum: float = -_NO_LIMIT, maximum: float = _NO_LIMIT, hint: str = ""
) -> Key:
    return Key("number", unit, (minimum, maximum), hint=hint)


def positive(unit: str, maximum: float = _NO_LIMIT) -> Key:
    return Key("number", unit, (0, maximum), excludes_minimum=True)


def count(maximum: int) -> Key:
    return Key("integer", bounds=(1, maximum))


def vector(component: Key) -> Key:
    return dataclasses.replace(component, kind="vector")


def choice(*choices: str | bool) -> Key:
    return Key("choice", choices=choices)


FILE = Key("file")
Length = Annotated[float, number("m", 0.01, 20)]
Mass = Annotated[float, number("kg", 0.01, 20_000)]
Point = Annotated[Vector, vector(number("m", -20, 20))]


def keys_of(section: type) -> dict[str, Key]:
    """Returns every key under the dataclass `section`, by its dotted name."""
    keys = {}
    for name, hint in _type_hints(section).items():
        if typing.get_origin(hint) is Annotated:
            keys[name] = hint.__metadata__[0]
        elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
            keys.update({f"{name}.{inner}": key for inner, key in keys_of(hint).items()})
    return keys


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns dotted keys as nested dictionaries: {"a.b": 1} becomes {"a": {"b": 1}}."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return tree


def build(
    section: type, parameters: Mapping[str, Parameter], prefix: str = "", /, **fields: Any
) -> Any:
    """Returns an instance of the dataclass `section`, from the parameters under `prefix`.

    `fields` gives the values of the fields that are neither keys nor sections.
    """
    for name, hint in _type_hints(section).items():
        if name in fields:
            continue
        if typing.get_origin(hint) is Annotated:
            fields[name] = parameters[prefix + name].value
        else:
            fields[name] = build(hint, parameters, f"{prefix}{name}.")
    return section(**fields)


@functools.cache
def _type_hints(section: type) -> dict[str, Any]:
    return typing.get_type_hints(section, include_extras=True)


def _to_number(raw: Any) -> float:
    if isinstance(raw, str):
        return parse_number(raw)
    if raw is None:
        raise ValueError("it has no value. Give a number, or remove the key.")
    if isinstance(raw, bool) or not isinstance(raw, numbers.Real) or not math.isfinite(raw):
        raise ValueError(f"{str(raw)[:40]} is not a finite number. Give one, such as 12.5.")
    return float(raw)


def _to_vector(raw: Any) -> tuple[float, ...]:
    if isinstance(raw, str):
        text = raw.strip().strip("[]()").strip()
        # A comma may be a decimal mark, so semicolons and spaces are tried as separators first.
        separator = r"\s*;\s*" if ";" in text else r",?\s+" if " " in text else ","
        raw = re.split(separator, text)
    items = list(raw) if isinstance(raw, Iterable) else [raw]
    if len(items) != 3:
        hint = " In a list a comma separates two numbers, so use decimal points."
        raise ValueError(
            f"give three numbers, as [x, y, z], not {len(items)}.{hint if len(items) > 3 else ''}"
        )
    return tuple(_to_number(item) for item in items)
