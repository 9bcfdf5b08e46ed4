"""The uncertain values of a mission's vehicle and ground, and random draws of them."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panter.manoeuvres.conditions import Conditions
from panter_common.errors import InputError, PanterWarning, unknown_choice
from panter_common.files.text import parse_number
from panter_description.export.model_settings import vehicle_settings
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle_file.reader import vehicle_keys, with_overrides

FRICTION = "friction"

_AXES = ("x", "y", "z")
_EXAMPLE = "as in payload.mass=0..250 or friction=0.7..1.1"
_MIN_FRICTION, _MAX_FRICTION = 0.01, 10.0


@dataclass(frozen=True)
class Range:
    """A vehicle key, or `FRICTION`, whose value is equally likely anywhere from low to high."""

    key: str
    low: float
    high: float
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.key} from {self.low:.4g} to {self.high:.4g} {self.unit}".rstrip()


def read_ranges(texts: Sequence[str], conditions: Conditions) -> list[Range]:
    """Parses texts of the form KEY=LOW..HIGH. Each end must give a vehicle that can be run."""
    ranges: dict[str, Range] = {}
    for text in texts:
        try:
            uncertain = _parse_range(text, conditions)
            if uncertain.key in ranges:
                raise InputError("that key is given twice.")
            for end in (uncertain.low, uncertain.high):
                check(conditions, {uncertain.key: end})
        except ValueError as error:
            raise InputError(
                f"--uncertain {text}: {str(error).removeprefix('override: ')}"
            ) from None
        ranges[uncertain.key] = uncertain
    return list(ranges.values())


def default_ranges(conditions: Conditions, surfaces: Sequence[str]) -> list[Range]:
    """Returns the ranges for when none is given. Nobody has measured how these values vary.

    Only assumed values vary. One that the user has given, measured or identified stays as it is.
    """
    vehicle = conditions.vehicle
    factors = {"chassis.centre_of_mass.height": (0.9, 1.1), "payload.mass": (0.9, 1.1)}
    for name in surfaces:
        if soil := vehicle.surfaces[name].soil:
            factors[f"surfaces.{name}.soil.{'cone_index' if soil.kind else 'kphi'}"] = (0.7, 1.3)
        else:
            factors[f"surfaces.{name}.rolling_resistance"] = (0.7, 1.5)
    ranges = [Range(FRICTION, 0.8, 1.2)]
    for key, (low, high) in factors.items():
        parameter = vehicle.parameters[key]
        if parameter.source != "assumed" or not parameter.value:
            continue
        ends = [float(f"{factor * parameter.value:.4g}") for factor in (low, high)]
        try:
            for end in ends:
                check(conditions, {key: end}, quietly=True)
        except InputError:
            continue
        ranges.append(Range(key, ends[0], ends[1], parameter.unit))
    return ranges


def draws(ranges: Sequence[Range], count: int, seed: int) -> list[dict[str, float]]:
    """Returns the values of each trial, by Latin hypercube sampling.

    Each range is cut into `count` equal parts, and each part is drawn from once.
    """
    random = np.random.RandomState(seed)
    columns = {}
    # The ranges are sorted, so that the order of the options does not change the draws.
    for uncertain in sorted(ranges, key=lambda uncertain: uncertain.key):
        parts = random.permutation(count) + random.uniform(size=count)
        columns[uncertain.key] = uncertain.low + (uncertain.high - uncertain.low) * parts / count
    keys = [uncertain.key for uncertain in ranges]
    return [{key: float(columns[key][row]) for key in keys} for row in range(count)]


def with_values(conditions: Conditions, values: Mapping[str, float]) -> Conditions:
    """Returns the conditions with these values. `FRICTION` multiplies the grip of every surface."""
    vehicle, overrides = conditions.vehicle, dict[str, Any]()
    for name, value in values.items():
        key, _, axis = name.rpartition(".")
        if axis in _AXES:
            point = overrides.setdefault(key, list(vehicle.parameters[key].value))
            point[_AXES.index(axis)] = value
        elif name != FRICTION:
            overrides[name] = value
    if (factor := values.get(FRICTION)) is not None:
        # A soil's cohesion follows its cone index, so that must change first.
        if any(key.endswith(".cone_index") for key in overrides):
            vehicle, overrides = with_overrides(vehicle, overrides), {}
        for key, parameter in vehicle.parameters.items():
            if not key.startswith("surfaces."):
                continue
            nominal = overrides.get(key, parameter.value)
            if key.endswith("_friction"):
                overrides[key] = min(max(factor * nominal, _MIN_FRICTION), _MAX_FRICTION)
            elif key.endswith(".cohesion"):
                overrides[key] = factor * nominal
            elif key.endswith(".friction_angle"):
                overrides[key] = math.atan(factor * math.tan(nominal))
    return replace(conditions, vehicle=with_overrides(vehicle, overrides))


def check(conditions: Conditions, values: Mapping[str, float], *, quietly: bool = False) -> None:
    """Refuses values that give a vehicle that cannot be simulated."""
    with warnings.catch_warnings():
        if quietly:
            warnings.simplefilter("ignore", PanterWarning)
        vehicle = with_values(conditions, values).vehicle
        surfaces = conditions.world.surfaces(conditions.surface)
        vehicle_settings(vehicle, surfaces, longest_stable_step(vehicle) or 0.005)


def _parse_range(text: str, conditions: Conditions) -> Range:
    name, _, ends = (part.strip() for part in text.partition("="))
    low, dots, high = ends.replace("…", "..").partition("..")
    if not (name and dots) or high.startswith("."):
        raise InputError(f"give a key and its range, {_EXAMPLE}.")
    keys = vehicle_keys(conditions.vehicle)
    units = {FRICTION: ""} | {
        key_name: key.unit for key_name, key in keys.items() if key.kind == "number"
    }
    for point in (key_name for key_name, key in keys.items() if key.kind == "vector"):
        units |= {f"{point}.{axis}": keys[point].unit for axis in _AXES}
    if (
        name.startswith("surfaces.")
        and (surface := name.split(".")[1]) in conditions.vehicle.surfaces
    ):
        if surface not in (present := conditions.world.surfaces(conditions.surface)):
            raise InputError(f"there is no {surface} here, only {' and '.join(present)}.")
        if conditions.vehicle.surfaces[surface].soil and ".soil." not in name:
            raise InputError(
                f"{surface} is a soil. Vary friction, or surfaces.{surface}.soil.cone_index."
            )
    if name not in units:
        if name in keys:
            hint = f" Name one of its three, as in {name}.z." if f"{name}.z" in units else ""
            raise InputError(f"{name} is not one number.{hint}")
        raise InputError(unknown_choice("key", name, units).partition(" The choices")[0])
    uncertain = Range(name, parse_number(low), parse_number(high), units[name])
    if uncertain.low > uncertain.high:
        raise InputError("its low end is above its high end. Swap the two.")
    if name == FRICTION and not (uncertain.low > 0 and uncertain.high <= 3):
        raise InputError(
            "friction is a factor on every surface's own. Keep it above 0, and at most 3."
        )
    return uncertain
