"""Reads a YAML file of requirements. An error names the line that is wrong."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panter.cycles.speed_trace import read_trace
from panter.sizing.requirements import Climb, DriveCycle, Requirement, TopSpeed
from panter_common.errors import InputError, newer_format, unknown_choice
from panter_common.files.text import user_path
from panter_common.files.yaml_text import line_of
from panter_common.grades import parse_grade
from panter_common.names import SURFACES, check_surface
from panter_common.tables import units
from panter_description.schema import Key, number, positive
from panter_description.vehicle_file.entries import read_tree

FORMAT_VERSION = 1
_MAX_REQUIREMENTS = 100
_EXAMPLE = "- {name: hill, climb: 40, surface: gravel, speed: 2, seconds: 120}"
_COMMON_KEYS = ("name", "surface", "payload")
# The further keys of each kind of requirement, with their defaults.
_KINDS: dict[str, dict[str, Any]] = {
    "climb": {"speed": 1.0, "seconds": 60.0},
    "top_speed": {"seconds": 60.0},
    "cycle": {"reserve": 0.0, "tolerance": None},
}
_NUMBERS = {
    "payload": number("kg", 0, 20_000),
    "climb": positive("%", 150),
    "speed": number("m/s", 0.1, 120),
    "top_speed": number("m/s", 0.1, 120),
    "seconds": number("s", 10, 86_400),
    "tolerance": number("m/s", 0.05, 120),
    "reserve": number("", 0, 0.99),
}
_WITH_UNIT = re.compile(r"([-+\d.,]+) ?([%a-zA-Z/]+)")


@dataclass(frozen=True)
class _Section:
    """One mapping of the file, with methods that read and check its values."""

    path: Path
    tree: Any

    def error(self, key: object, message: str) -> InputError:
        return InputError(f"{self.path}:{line_of(self.tree, key)}: {message}")

    def check_keys(self, keys: Sequence[str]) -> None:
        """Refuses any key that is not one of these."""
        for key in self.tree:
            if key not in keys:
                raise self.error(key, unknown_choice("key", str(key)[:80], keys))

    def number(self, name: str, default: Any = None) -> Any:
        if name not in self.tree:
            return default
        key = _NUMBERS[name]
        try:
            value = _parse_quantity(self._single(name), key)
            key.check(value)
        except ValueError as error:
            hint = " A reserve of 20 % is 0.2." if name == "reserve" else ""
            raise self.error(name, f"{name}: {error}{hint}") from None
        return value

    def text(self, name: str) -> str:
        if (raw := self._single(name)) is None or not str(raw).strip():
            raise self.error(name, f"{name} has no value. Give one.")
        return str(raw).strip()

    def _single(self, name: str) -> Any:
        if isinstance(raw := self.tree.get(name), list | Mapping):
            raise self.error(name, f"{name} takes one value. For several, add a requirement each.")
        return raw


def read_requirements(path: Path, surfaces: Collection[str] = SURFACES) -> list[Requirement]:
    """Returns the file's requirements. `surfaces` are the names that it may use."""
    tree = read_tree(path)
    if tree is None:
        raise InputError(f'{path}:1: it is empty. Write "requirements:", and under it {_EXAMPLE}')
    root = _Section(path, tree)
    if "format_version" in tree and (version := root.text("format_version")) not in ("1", "1.0"):
        raise root.error("format_version", newer_format(version, FORMAT_VERSION))
    root.check_keys(("requirements", "payload", "format_version"))
    items, payload = tree.get("requirements"), root.number("payload")
    if not isinstance(items, list) or not 0 < len(items) <= _MAX_REQUIREMENTS:
        raise root.error(
            "requirements",
            f'"requirements" needs a list of 1 to {_MAX_REQUIREMENTS}, such as {_EXAMPLE}',
        )
    requirements: dict[str, Requirement] = {}
    for index, item in enumerate(items):
        if not isinstance(item, Mapping):
            line = line_of(items, index)
            raise InputError(f"{path}:{line}: this is no requirement. Write it like {_EXAMPLE}")
        section = _Section(path, item)
        requirement = _requirement(section, payload, surfaces)
        if requirements.setdefault(requirement.name, requirement) is not requirement:
            raise section.error(
                "name", f'two requirements are called "{requirement.name}". Rename one.'
            )
    return list(requirements.values())


def _requirement(
    section: _Section, payload: float | None, surfaces: Collection[str]
) -> Requirement:
    kinds = [kind for kind in _KINDS if kind in section.tree]
    if len(kinds) != 1:
        section.check_keys(
            [
                *_COMMON_KEYS,
                *_KINDS,
                *dict.fromkeys(k for values in _KINDS.values() for k in values),
            ]
        )
        has = f"has {' and '.join(kinds)}" if kinds else "asks for nothing"
        raise section.error(None, f"this requirement {has}. Give one of: {', '.join(_KINDS)}.")
    (kind,) = kinds
    section.check_keys([*_COMMON_KEYS, kind, *_KINDS[kind]])
    values = {name: section.number(name, default) for name, default in _KINDS[kind].items()}
    name = section.text("name") if "name" in section.tree else kind
    payload, surface = section.number("payload", payload), None
    if "surface" in section.tree:
        word = section.text("surface").lower().replace(" ", "_")
        try:
            surface = check_surface(word, surfaces)
        except InputError as error:
            raise section.error("surface", str(error)) from None
    if kind != "cycle":
        task = {"climb": Climb, "top_speed": TopSpeed}[kind]
        return Requirement(name, task(section.number(kind), **values), surface, payload)
    log = section.path.parent / user_path(section.text("cycle").replace("\\", "/"))
    try:
        return Requirement(name, DriveCycle(read_trace(log), **values), surface, payload)
    except InputError as error:
        raise section.error("cycle", f"cycle: {error}") from None


def _parse_quantity(raw: Any, key: Key) -> float:
    """Returns a number in the key's unit. The text may have its own, as in 50 km/h or 20 %."""
    if key.unit == "%":
        return round(parse_grade(str(raw)), 9)
    if not (isinstance(raw, str) and (match := _WITH_UNIT.fullmatch(raw.strip()))):
        return float(key.convert(raw))
    target = key.unit or "1"
    if (factor := units.factor(match[2], target)) is None:
        raise ValueError(units.mismatch_message(match[2], target))
    return round(float(key.convert(match[1])) * factor, 9)
