"""Restates the entries of a vehicle file of version 1, so that they keep their meaning."""

from collections.abc import Callable, Mapping
from pathlib import Path

from panter_common.errors import warn
from panter_description.schema import Parameter
from panter_description.vehicle_file.entries import Entry
from panter_description.vehicle_file.soil_keys import BEKKER_KEYS

_CAPACITY, _STIFFNESS = "battery.capacity_kwh", "tyres.vertical_stiffness"
# These were the stock soils of version 1, from Wong's table, in the order of BEKKER_KEYS.
_VERSION_1_SOILS = {
    "dry_sand": (1.1, 990, 1528430, 1040, 0.48869, 0.025),
    "sandy_loam": (0.7, 5270, 1515040, 1720, 0.50615, 0.015),
    "clay": (0.5, 13190, 692150, 4140, 0.22689, 0.01),
    "mud": (0.11, 1840, 103270, 20690, 0.10472, 0.01),
}


def upgrade_from_version_1(
    entries: list[Entry],
    stock: Mapping[str, Parameter],
    is_overloaded: Callable[[list[Entry]], bool],
) -> list[Entry]:
    """Returns the entries, with the values that version 1 implied and this version would change."""
    locations = {entry.key: entry.location for entry in entries}
    implied: dict[str, float] = {}

    # A file that changed a few values of a stock soil meant the others to stay.
    for name, values in _VERSION_1_SOILS.items():
        keys = [f"surfaces.{name}.soil.{key}" for key in BEKKER_KEYS]
        has_cone_index = f"surfaces.{name}.soil.cone_index" in locations
        if locations.keys() & set(keys) and not has_cone_index:
            implied |= dict(zip(keys, values, strict=True))

    # The tyre's stiffness did not follow its size.
    changes_size = locations.keys() & {"wheels.radius", "wheels.front.width"}
    if changes_size and not locations.keys() & {"tyres.file", "tyres.pressure"}:
        implied[_STIFFNESS] = stock[_STIFFNESS].value

    location = entries[0].location
    entries = entries + [
        Entry(key, value, location, Path(), "assumed")
        for key, value in implied.items()
        if key not in locations
    ]

    # The battery's capacity did not change the mass.
    masses = {"battery.mass_per_kwh", "chassis.mass_without_battery", "chassis.mass"}
    if _CAPACITY not in locations or masses & locations.keys() or not is_overloaded(entries):
        return entries
    mass = stock["chassis.mass"].value
    warn(
        f"{locations[_CAPACITY]}: the vehicle cannot carry this battery. As format_version is 1, "
        f"chassis.mass stays {mass:g} kg, which no real vehicle could. Give battery.mass_per_kwh "
        "or chassis.mass."
    )
    return [*entries, Entry("chassis.mass", mass, locations[_CAPACITY], Path())]
