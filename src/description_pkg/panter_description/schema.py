"""How a dataclass declares the keys of the vehicle file, and how a value is checked against one.

A field annotated with a `Key` is a key of the file, and a field that is a dataclass is a section.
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
from typing import Annotated, Any

from panter_common.errors import unknown_choice
from panter_common.files.text import parse_number

Vector = tuple[float, float, float]
SOURCES = ("measured", "cad", "assumed", "identified", "given", "published")

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LARGEST = 1e9


@dataclass(frozen=True)
class Parameter:
    """The value of one key. `source` is one of SOURCES, or "" for a setting such as a name."""

    value: Any
    unit: str
    source: str
    is_derived: bool = False
    """It follows from other keys, and changes with them."""


@dataclass(frozen=True, eq=False)
class Key:
    """What one key accepts, as a JSON Schema."""

    schema: Mapping[str, Any]
    unit: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.schema.get("type") in ("number", "integer", "array")

    @property
    def bounds(self) -> tuple[float, float]:
        """The range of a number. The lower end may itself be excluded."""
        schema = self.schema.get("items", self.schema)
        return schema.get("minimum", schema.get("exclusiveMinimum")), schema["maximum"]

    def convert(self, raw: Any) -> Any:
        """The value that `raw`, text or a Python object, stands for. ValueError gives the cause."""
        kind = self.schema.get("type")
        if kind == "array":
            return _vector(raw)
        if kind == "number":
            return _number(raw)
        if kind == "integer":
            value = _number(raw)
            return int(value) if value.is_integer() else value
        if "enum" in self.schema:
            word = str(raw).strip().lower()
            return _BOOLEANS.get(word, word) if True in self.schema["enum"] else word
        if raw is None or raw in ("", "null", "none"):
            return None
        if not isinstance(raw, str | os.PathLike):
            raise ValueError("give the path of one file.")
        return os.fspath(raw)

    def check(self, value: Any) -> None:
        import jsonschema  # Slow to import, and the packaged parameters do not need it.

        instance = list(value) if isinstance(value, tuple) else value
        if jsonschema.Draft7Validator(self.schema).is_valid(instance):
            return
        if "enum" in self.schema:
            choices = [str(choice).lower() for choice in self.schema["enum"]]
            raise ValueError(unknown_choice("value", value, choices))
        low, high = self.bounds
        excluded = "exclusiveMinimum" in self.schema.get("items", self.schema)
        what = {"integer": "a whole number", "array": "three numbers"}
        raise ValueError(
            f"{instance} is out of range. Give {what.get(self.schema['type'], 'a number')} "
            f"{'above' if excluded else 'of at least'} {low:g} and at most "
            + f"{high:g} {self.unit}".rstrip()
            + "."
        )


def number(unit: str, least: float = -_LARGEST, most: float = _LARGEST) -> Key:
    return Key({"type": "number", "minimum": least, "maximum": most}, unit)


def positive(unit: str, most: float = _LARGEST) -> Key:
    return Key({"type": "number", "exclusiveMinimum": 0, "maximum": most}, unit)


def count(most: int) -> Key:
    return Key({"type": "integer", "minimum": 1, "maximum": most})


def vector(item: Key) -> Key:
    return Key({"type": "array", "items": item.schema}, item.unit)


def choice(*choices: str | bool) -> Key:
    return Key({"enum": list(choices)})


FILE = Key({"type": ["string", "null"]})
Length = Annotated[float, number("m", 0.01, 20)]
Mass = Annotated[float, number("kg", 0.01, 20_000)]
Point = Annotated[Vector, vector(number("m", -20, 20))]


def keys_of(section: type) -> dict[str, Key]:
    """Every key under the dataclass `section`, by dotted name."""
    keys = {}
    for name, hint in _hints(section).items():
        if typing.get_origin(hint) is Annotated:
            keys[name] = hint.__metadata__[0]
        elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
            keys.update({f"{name}.{inner}": key for inner, key in keys_of(hint).items()})
    return keys


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys as a tree of sections."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return tree


def build(
    section: type, parameters: Mapping[str, Parameter], prefix: str = "", /, **rest: Any
) -> Any:
    """An instance of the dataclass `section` from the parameters under `prefix`, and `rest`."""
    for name, hint in _hints(section).items():
        if name in rest:
            continue
        if typing.get_origin(hint) is Annotated:
            rest[name] = parameters[prefix + name].value
        else:
            rest[name] = build(hint, parameters, f"{prefix}{name}.")
    return section(**rest)


@functools.cache
def _hints(section: type) -> dict[str, Any]:
    return typing.get_type_hints(section, include_extras=True)


def _number(raw: Any) -> float:
    if isinstance(raw, str):
        return parse_number(raw)
    if raw is None:
        raise ValueError("it has no value. Give a number, or remove the key.")
    if isinstance(raw, bool) or not isinstance(raw, numbers.Real) or not math.isfinite(raw):
        raise ValueError(f"{str(raw)[:40]} is not a finite number. Give one, such as 12.5.")
    return float(raw)


def _vector(raw: Any) -> tuple[float, ...]:
    if isinstance(raw, str):
        text = raw.strip().strip("[]()").strip()
        raw = re.split(r"\s*;\s*" if ";" in text else r",?\s+" if " " in text else ",", text)
    items = list(raw) if isinstance(raw, Iterable) else [raw]
    if len(items) != 3:
        commas = " In a list a comma parts two numbers, so use decimal points." * (len(items) > 3)
        raise ValueError(f"give three numbers, as [x, y, z], not {len(items)}.{commas}")
    return tuple(_number(item) for item in items)
