"""The options that commands share, so that each is spelt and explained once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from panter_common.names import SURFACES
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import load_vehicle, parse_setting

_VEHICLE = "Vehicle and ground"
_OUTPUT = "Running and output"

VehicleFile = Annotated[
    str | None,
    Option(
        "--vehicle",
        metavar="FILE",
        help="A vehicle file, with the keys that differ from the stock Panter.",
        rich_help_panel=_VEHICLE,
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one vehicle key, as in payload.mass=150. May be repeated.",
        rich_help_panel=_VEHICLE,
    ),
]
Surface = Annotated[
    str, Option("--surface", metavar="NAME", help=", ".join(SURFACES), rich_help_panel=_VEHICLE)
]
WorldName = Annotated[
    str,
    Option(
        "--world",
        metavar="WORLD",
        help="A world's name, such as flat, slope:30 or rough, or a terrain or SDF file.",
        rich_help_panel=_VEHICLE,
    ),
]
Seed = Annotated[
    int,
    Option("--seed", min=0, help="Seeds generated ground and noise.", rich_help_panel=_VEHICLE),
]
Record = Annotated[
    Path | None,
    Option(
        "--record",
        metavar="FILE",
        help="Record commands and state at 100 Hz, as .csv or .mcap.",
        rich_help_panel=_OUTPUT,
    ),
]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="Where the report and results go. By default, a new folder under results/.",
        rich_help_panel=_OUTPUT,
    ),
]
Json = Annotated[
    bool, Option("--json", help="Print one JSON object, not a table.", rich_help_panel=_OUTPUT)
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        min=1,
        metavar="N",
        help="How many cores to use. By default, all.",
        rich_help_panel=_OUTPUT,
    ),
]


def chosen_vehicle(file: str | None, settings: Sequence[str] | None) -> Vehicle:
    """The vehicle that --vehicle and --set describe."""
    return load_vehicle(file, dict(parse_setting(text) for text in settings or ()))
