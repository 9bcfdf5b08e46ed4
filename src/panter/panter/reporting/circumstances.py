"""Adds to an answer the conditions that it holds for: payload, surface and changed vehicle keys."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from panter.reporting.result import Result
from panter.simulation.key_usage import Run, why_unused
from panter_description.mechanics.model_limits import unchecked_soil_values
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle

_MAX_NAMED_KEYS = 3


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

    A cone index or tyre pressure that the soil law was not checked for gets a last sentence.
    """
    first_sentence, *rest = re.split(r"\.(?= |$)", result.answer, maxsplit=1)
    stock = load_vehicle().parameters
    changed = [
        f"{key} = {_value_text(parameter.value)} {parameter.unit}".rstrip()
        for key, parameter in vehicle.parameters.items()
        if key not in ("payload.mass", *varied)
        and not parameter.is_derived
        and (key not in stock or parameter.value != stock[key].value)
        and not why_unused(key, runs)
    ]
    if len(changed) > _MAX_NAMED_KEYS:
        changed = [f"{len(changed)} values that differ from stock"]
    parts = list(settings)
    if not loads and "payload.mass" not in varied:
        loads = [vehicle.payload.mass]
    if any(loads):
        load_range = " to ".join(f"{load:g}" for load in sorted({min(loads), max(loads)}))
        parts.append(f"a load of {load_range} kg")
    surface_names = [name.replace("_", " ") for name in surfaces]
    if unnamed := [name for name in surface_names if name not in first_sentence]:
        parts.append(f"on {' and '.join(unnamed)}")
    parts += changed
    answer = result.answer
    if parts:
        answer = ".".join([f"{first_sentence} ({'; '.join(parts)})", *rest])
    # The lowest and the highest value of each key are enough to name.
    by_key: dict[str, dict[float, str]] = {}
    for run in runs:
        for key, sentence in unchecked_soil_values(run.vehicle, run.soils).items():
            by_key.setdefault(key, {})[run[key]] = sentence
    unchecked = [found[x] for found in by_key.values() for x in sorted({min(found), max(found)})]
    return replace(result, answer=" ".join([answer, *unchecked]))


def without_unused_keys(result: Result, runs: Sequence[Run]) -> Result:
    """Returns the result without the vehicle parameters that none of the runs uses."""
    used = {
        key: parameter for key, parameter in result.parameters.items() if not why_unused(key, runs)
    }
    return replace(result, parameters=used)


def _value_text(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value_text, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)
