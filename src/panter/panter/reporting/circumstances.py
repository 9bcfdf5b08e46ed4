"""What an answer holds for: the load, the ground, and whatever else is not as stock."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from panter.reporting.result import Result
from panter.simulation.key_usage import Run, why_unused
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle

_MOST_NAMED = 3


def with_circumstances(
    result: Result,
    vehicle: Vehicle,
    surfaces: Sequence[str] = (),
    *,
    runs: Sequence[Run] = (),
    settings: Sequence[str] = (),
    varied: Collection[str] = (),
    loads: Collection[float] = (),
) -> Result:
    """Returns the result with the circumstances at the end of its answer's first sentence.

    A surface that the sentence names is not named again, and a key that none of the `runs` uses is
    left out. `settings` are the experiment's own options, as text. The `varied` keys have no single
    value. `loads` (kg) are carried in place of the vehicle's own.
    """
    first, *rest = re.split(r"\.(?= |$)", result.answer, maxsplit=1)
    stock = load_vehicle().parameters
    changed = [
        f"{key} = {_text(each.value)} {each.unit}".rstrip()
        for key, each in vehicle.parameters.items()
        if key not in ("payload.mass", *varied)
        and not each.is_derived
        and (key not in stock or each.value != stock[key].value)
        and not why_unused(key, runs)
    ]
    if len(changed) > _MOST_NAMED:
        changed = [f"{len(changed)} values that differ from stock"]
    ground = [text for name in surfaces if (text := name.replace("_", " ")) not in first]
    loads = loads or [vehicle.payload.mass] * ("payload.mass" not in varied)
    span = " to ".join(f"{load:g}" for load in sorted({min(loads), max(loads)})) if loads else ""
    parts = [*settings, *[f"a load of {span} kg"] * any(loads)]
    parts += [f"on {' and '.join(ground)}"] * bool(ground) + changed
    if not parts:
        return result
    return replace(result, answer=".".join([f"{first} ({'; '.join(parts)})", *rest]))


def without_unused_keys(result: Result, runs: Sequence[Run]) -> Result:
    """Returns the result with only those values in its report that one of the runs uses."""
    used = {key: each for key, each in result.parameters.items() if not why_unused(key, runs)}
    return replace(result, parameters=used)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)
