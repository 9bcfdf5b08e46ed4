"""Pairs of keys that say one thing in two ways. One of each is given, and the other follows."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from panter_common.errors import warn
from panter_description.components.rolling_radius import rated_radius
from panter_description.schema import Key, Parameter
from panter_description.vehicle_file.entries import Entry

DERIVED = "derived"


@dataclass(frozen=True)
class Twins:
    """`whole` is `part` times a factor plus an offset, which `line` works out from other keys."""

    total: str
    base: str
    line: Callable[[Mapping[str, float]], tuple[float, float]]
    decimals: int
    stock_source: str
    depends_on: tuple[str, ...]
    """The keys that a user would expect `whole` to change with."""


def _speed_per_rpm(values: Mapping[str, float]) -> tuple[float, float]:
    keys = ("wheels.radius", "tyres.nominal_load", "tyres.vertical_stiffness")
    radius = rated_radius(*(values[key] for key in keys))
    return math.tau / 60 * radius / values["motors.gear_ratio"], 0


def _with_battery(values: Mapping[str, float]) -> tuple[float, float]:
    return 1, values["battery.capacity_kwh"] * values["battery.mass_per_kwh"]


def _ohms_per_sag(values: Mapping[str, float]) -> tuple[float, float]:
    return values["battery.voltage"] ** 2 / (1000 * values["battery.capacity_kwh"]), 0


LINKED_KEYS = (
    Twins(
        "motors.top_speed",
        "motors.max_rpm",
        _speed_per_rpm,
        3,
        "measured",
        ("motors.gear_ratio", "wheels.radius"),
    ),
    Twins(
        "chassis.mass",
        "chassis.mass_without_battery",
        _with_battery,
        9,
        "measured",
        ("battery.capacity_kwh", "battery.mass_per_kwh"),
    ),
    Twins(
        "battery.resistance", "battery.sag", _ohms_per_sag, 12, "assumed", ("battery.capacity_kwh",)
    ),
)


def derive_twins(
    parameters: dict[str, Parameter], keys: Mapping[str, Key], entries: Sequence[Entry]
) -> None:
    """Fill in the one of each pair that was not given. `entries` are the keys just changed."""
    values = {key: each.value for key, each in parameters.items()}
    for link in LINKED_KEYS:
        before = parameters.get(link.total)
        given = [entry for entry in entries if entry.key in (link.total, link.base)]
        # An override comes after the file. Of two in one place, the whole is kept.
        given.sort(key=lambda entry: (entry.is_override, entry.key == link.total))
        is_whole = given[-1].key == link.total if given else before and not before.is_derived
        factor, offset = link.line(values)
        key = link.base if is_whole else link.total
        if is_whole:
            value = max(0.0, (values[link.total] - offset) / factor)
            _warn_if_ignored(given, values[key], value)
        else:
            value = round(values[link.base] * factor + offset, link.decimals) or (
                values[link.base] * factor + offset
            )
        old = parameters.get(key)
        if old is not None and old.value == value:
            parameters[key] = replace(old, is_derived=True)
        else:
            source = DERIVED if old else link.stock_source
            parameters[key] = Parameter(value, keys[key].unit, source, is_derived=True)


def _warn_if_ignored(given: Sequence[Entry], stated: float, implied: float) -> None:
    is_pair = len(given) > 1 and given[-2].is_override == given[-1].is_override
    if is_pair and not math.isclose(stated, implied, rel_tol=0.01):
        part, whole = given[-2:]
        warn(
            f"{part.place}: {part.key} is {stated:g}, but {whole.key} is given too, and makes it "
            f"{implied:g}. Remove one of them."
        )
