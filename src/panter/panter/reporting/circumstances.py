"""What an answer holds for: the load, the ground, and whatever else is not as stock."""

import re
from collections.abc import Sequence
from dataclasses import replace

from panter.reporting.result import Result
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import load_vehicle

_MOST_NAMED = 3


def with_circumstances(result: Result, vehicle: Vehicle, surfaces: Sequence[str] = ()) -> Result:
    """They go at the end of the first sentence. A surface that it names is not named again."""
    first, *rest = re.split(r"\.(?= |$)", result.answer, maxsplit=1)
    stock = load_vehicle().parameters
    changed = [
        f"{key} = {_text(each.value)} {each.unit}".rstrip()
        for key, each in vehicle.parameters.items()
        if key != "payload.mass"
        and not each.is_derived
        and (key not in stock or each.value != stock[key].value)
    ]
    if len(changed) > _MOST_NAMED:
        changed = [f"{len(changed)} values that differ from stock"]
    ground = [text for name in surfaces if (text := name.replace("_", " ")) not in first]
    parts = [f"a load of {vehicle.payload.mass:g} kg"] * (vehicle.payload.mass > 0)
    parts += [f"on {' and '.join(ground)}"] * bool(ground) + changed
    if not parts:
        return result
    return replace(result, answer=".".join([f"{first} ({'; '.join(parts)})", *rest]))


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)
