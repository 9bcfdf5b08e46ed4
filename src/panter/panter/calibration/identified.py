"""Writes a fit's vehicle file, `identified.yaml`. With it, --vehicle repeats the fitted replay."""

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
    changed = {
        key: parameter
        for key, parameter in vehicle.parameters.items()
        if parameter != stock.get(key)
    }
    files = {}
    if (tyre := vehicle.tyre_file) and tyre != _try_read(read_tir, vehicle.tyres.file):
        files[_TYRE_FILE] = _tyre_text(tyre)
        changed["tyres.file"] = replace(changed["tyres.file"], value=_TYRE_FILE)
    efficiency_map, key = vehicle.efficiency_map, "motors.efficiency_map"
    if efficiency_map and efficiency_map != _try_read(
        read_efficiency_map, vehicle.motors.efficiency_map
    ):
        files[_MAP_FILE] = _map_text(efficiency_map)
        changed[key] = replace(changed[key], value=_MAP_FILE)
    return {**files, VEHICLE_FILE: vehicle_text(changed, _HEADING)}


def _try_read(reader: Callable[[Path], object], path: str | None) -> object:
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


def _map_text(efficiency_map: EfficiencyMap) -> str:
    rows = dict(zip(efficiency_map.torques, efficiency_map.efficiencies, strict=True))
    # The reader mirrors a map that has no braking points, so those are left out again.
    is_mirrored = all(rows.get(-torque) == row for torque, row in rows.items())
    lines = [
        f"{speed!r},{torque!r},{efficiency!r}"
        for torque, row in rows.items()
        for speed, efficiency in zip(efficiency_map.speeds, row, strict=True)
        if torque >= 0 or not is_mirrored
    ]
    return "\n".join(["speed (rad/s),torque (Nm),efficiency", *lines, ""])
