"""The vehicle file that a fit writes, with which --vehicle repeats the fitted replay."""

import contextlib
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from panter_common.errors import InputError, PanterWarning
from panter_description.components.efficiency_file import read_efficiency_map
from panter_description.components.efficiency_map import EfficiencyMap
from panter_description.components.tir import TyreFile, read_tir
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_description.vehicle_file.writer import vehicle_text

VEHICLE_FILE, _TYRE_FILE, _MAP_FILE = FILE_NAMES = (
    "identified.yaml",
    "identified_tyre.tir",
    "identified_efficiency.csv",
)

_HEADING = (
    "From `panter fit`. The fitted values are marked as identified, and report.html gives their\n"
    "errors. Any other keys are those in which the fit's vehicle differs from the stock one."
)


def identified_files(vehicle: Vehicle) -> dict[str, str]:
    """Returns the text of each file, by its name.

    A recording outlives the tyre file and the efficiency map that it was made with. If one of them
    is gone or has changed, it is written again from the recording.
    """
    stock = load_vehicle().parameters
    changed = {key: each for key, each in vehicle.parameters.items() if each != stock.get(key)}
    files = {}
    if (tyre := vehicle.tyre_file) and tyre != _read(read_tir, vehicle.tyres.file):
        files[_TYRE_FILE] = _tyre_text(tyre)
        changed["tyres.file"] = replace(changed["tyres.file"], value=_TYRE_FILE)
    grid, key = vehicle.efficiency_map, "motors.efficiency_map"
    if grid and grid != _read(read_efficiency_map, vehicle.motors.efficiency_map):
        files[_MAP_FILE] = _map_text(grid)
        changed[key] = replace(changed[key], value=_MAP_FILE)
    return {**files, VEHICLE_FILE: vehicle_text(changed, _HEADING)}


def _read(reader: Callable[[Path], object], path: str | None) -> object:
    """Returns what the file holds now, or None if it cannot be read."""
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        return reader(Path(path or ""))
    return None


def _tyre_text(tyre: TyreFile) -> str:
    lines = [
        "$ The tyre that a recording held, in SI units.",
        "[COEFFICIENTS]",
        *(f"{name} = {value!r}" for name, value in tyre.coefficients.items()),
        "[MODEL]",
        f"FITTYP = {tyre.version}",
        f"TYRESIDE = '{'RIGHT' if tyre.measured_on_right else 'LEFT'}'",
    ]
    return "\n".join([*lines, ""])


def _map_text(grid: EfficiencyMap) -> str:
    rows = dict(zip(grid.torques, grid.efficiencies, strict=True))
    # The reader mirrors a map that has no braking points, so those are left out again.
    is_mirrored = all(rows.get(-torque) == row for torque, row in rows.items())
    lines = [
        f"{speed!r},{torque!r},{efficiency!r}"
        for torque, row in rows.items()
        for speed, efficiency in zip(grid.speeds, row, strict=True)
        if torque >= 0 or not is_mirrored
    ]
    return "\n".join(["speed (rad/s),torque (Nm),efficiency", *lines, ""])
