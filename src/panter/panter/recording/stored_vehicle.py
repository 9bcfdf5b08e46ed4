"""Stores a vehicle inside a recording, with its tyre file and its efficiency map."""

import base64
import json
import re
import warnings
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from panter_common.errors import PanterWarning
from panter_common.frozen import FrozenDict
from panter_description.components.efficiency_map import EfficiencyMap
from panter_description.components.tir import TyreFile
from panter_description.schema import Parameter
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import (
    FILE_KEYS,
    FORMAT_VERSION,
    load_vehicle,
    with_overrides,
)

StoredVehicle = Mapping[str, Any]
"""Plain data that JSON can hold."""

# A spreadsheet's cell holds at most 32 767 characters.
_CELL_CHARACTERS = 30_000
_CELL = re.compile(r"(\d{1,4})of(\d{1,4}):(.+)")
_MAX_JSON_BYTES = 5_000_000


def store_vehicle(vehicle: Vehicle) -> StoredVehicle:
    """Returns every value that is not derived, so that no later stock value changes the vehicle."""
    tyre, efficiency_map = vehicle.tyre_file, vehicle.efficiency_map
    return {
        "format_version": FORMAT_VERSION,
        "keys": {
            key: {"value": parameter.value, "source": parameter.source}
            if parameter.source
            else parameter.value
            for key, parameter in vehicle.parameters.items()
            if not parameter.is_derived
        },
        "tyre_file": tyre and {**vars(tyre), "coefficients": dict(tyre.coefficients)},
        "efficiency_map": efficiency_map and asdict(efficiency_map),
    }


def restore_vehicle(stored: StoredVehicle) -> Vehicle:
    """Returns the stored vehicle, and reads no file. ValueError gives the cause of a failure."""
    try:
        keys, tyre, stored_map = dict(stored["keys"]), stored["tyre_file"], stored["efficiency_map"]
        paths = {key: Parameter(keys.pop(key, None), "", "") for key in FILE_KEYS}
        stock = load_vehicle()
        with_files = replace(
            stock,
            parameters=FrozenDict({**stock.parameters, **paths}),
            tyre_file=tyre
            and TyreFile(**{**tyre, "coefficients": FrozenDict(tyre["coefficients"])}),
            efficiency_map=stored_map
            and EfficiencyMap(**{k: _as_tuples(v) for k, v in stored_map.items()}),
        )
        with warnings.catch_warnings():
            # The user had these warnings when the vehicle was first loaded.
            warnings.simplefilter("ignore", PanterWarning)
            return with_overrides(with_files, {"format_version": stored["format_version"], **keys})
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it is not in the form that a recording has.") from None


def vehicle_cells(stored: StoredVehicle) -> list[str]:
    """Returns the vehicle as CSV cells, which are numbered as in "1of2:".

    The text is JSON, compressed with zlib and written in Base64. So it has no comma, quotation mark
    or decimal point for a spreadsheet to change.
    """
    text = base64.b64encode(zlib.compress(json.dumps(stored).encode(), 9)).decode()
    starts = range(0, len(text), _CELL_CHARACTERS)
    return [
        f"{number}of{len(starts)}:{text[start : start + _CELL_CHARACTERS]}"
        for number, start in enumerate(starts, 1)
    ]


def vehicle_in_cells(cells: Iterable[str]) -> StoredVehicle | None:
    """Returns the vehicle that `vehicle_cells` wrote, or None if its rows were removed."""
    parts: dict[int, str] = {}
    for match in filter(None, map(_CELL.fullmatch, cells)):
        parts[int(match[1])] = match[3]
        if len(parts) == int(match[2]):
            try:
                packed = base64.b64decode("".join(text for _, text in sorted(parts.items())))
                return dict(json.loads(zlib.decompressobj().decompress(packed, _MAX_JSON_BYTES)))
            except (ValueError, TypeError, zlib.error):
                raise ValueError(
                    "the text in the vehicle column was changed, and cannot be read. Remove that "
                    "column, and give the vehicle with --vehicle."
                ) from None
    return None


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value
