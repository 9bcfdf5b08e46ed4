"""Pairs of keys that state one thing in two ways, such as the top speed and the motor's rpm.

A user gives either key of a pair, and the other one is derived from it.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from panter_common.errors import warn
from panter_description.components.rolling_radius import rated_radius
from panter_description.schema import Key, Parameter, derived
from panter_description.vehicle_file.entries import Entry


@dataclass(frozen=True)
class LinkedKeys:
    """Two keys that are related by total = base * factor + offset."""

    total: str
    base: str
    relation: Callable[[Mapping[str, float]], tuple[float, float]]
    """Returns the factor and the offset, from the values of the other keys."""
    decimals: int
    """A derived total is rounded to this many decimals."""
    stock_source: str
    """The source of the stock vehicle's total."""
    depends_on: tuple[str, ...]
    """The keys with which a user expects the total to change."""


def _speed_per_rpm(values: Mapping[str, float]) -> tuple[float, float]:
    keys = ("wheels.radius", "tyres.nominal_load", "tyres.vertical_stiffness")
    radius = rated_radius(*(values[key] for key in keys))
    return math.tau / 60 * radius / values["motors.gear_ratio"], 0


def _with_battery(values: Mapping[str, float]) -> tuple[float, float]:
    return 1, values["battery.capacity_kwh"] * values["battery.mass_per_kwh"]


def _ohms_per_sag(values: Mapping[str, float]) -> tuple[float, float]:
    return values["battery.voltage"] ** 2 / (1000 * values["battery.capacity_kwh"]), 0


LINKED_KEYS = (
    LinkedKeys(
        total="motors.top_speed",
        base="motors.max_rpm",
        relation=_speed_per_rpm,
        decimals=3,
        stock_source="measured",
        depends_on=("motors.gear_ratio", "wheels.radius"),
    ),
    LinkedKeys(
        total="chassis.mass",
        base="chassis.mass_without_battery",
        relation=_with_battery,
        decimals=9,
        stock_source="measured",
        depends_on=("battery.capacity_kwh", "battery.mass_per_kwh"),
    ),
    LinkedKeys(
        total="battery.resistance",
        base="battery.sag",
        relation=_ohms_per_sag,
        decimals=12,
        stock_source="assumed",
        depends_on=("battery.capacity_kwh",),
    ),
)


def derive_linked_keys(
    parameters: dict[str, Parameter], keys: Mapping[str, Key], entries: Sequence[Entry]
) -> None:
    """Sets the key of each pair that was not given. `entries` are the keys that just changed."""
    values = {key: parameter.value for key, parameter in parameters.items()}
    for link in LINKED_KEYS:
        given = [entry for entry in entries if entry.key in (link.total, link.base)]
        # The last one counts: an override beats the file, and otherwise the total beats the base.
        given.sort(key=lambda entry: (entry.is_override, entry.key == link.total))
        if given:
            keeps_total = given[-1].key == link.total
        else:
            keeps_total = link.total in parameters and not parameters[link.total].is_derived
        factor, offset = link.relation(values)
        if keeps_total:
            key, value = link.base, max(0.0, (values[link.total] - offset) / factor)
            _warn_if_ignored(given, values[key], value)
        else:
            total = values[link.base] * factor + offset
            # A very small total is not rounded to zero.
            key, value = link.total, round(total, link.decimals) or total
        # The stock vehicle has no earlier value, and names the source of its total.
        old = parameters.get(key) or Parameter(value, keys[key].unit, link.stock_source)
        parameters[key] = derived(old, value, keys[key].unit)


def _warn_if_ignored(given: Sequence[Entry], stated: float, implied: float) -> None:
    """Warns if both keys of a pair were given together, and they disagree."""
    is_pair = len(given) > 1 and given[-2].is_override == given[-1].is_override
    if is_pair and not math.isclose(stated, implied, rel_tol=0.01):
        base, total = given[-2:]
        warn(
            f"{base.location}: {base.key} is {stated:g}, but {total.key} is given too, and makes "
            f"it {implied:g}. Remove one of them."
        )
