"""Completes a soil, which is given by its kind and cone index, or by Bekker's six values.

The six are n, kc, kphi, cohesion, friction_angle and shear_modulus.
"""

from collections.abc import Sequence

from panter_common.errors import InputError
from panter_description.components.cone_index import SOIL_KINDS, equivalent_cone_index
from panter_description.schema import Parameter, derived, keys_of
from panter_description.sections import Soil
from panter_description.vehicle_file.entries import Entry

CONE_KEYS = ("kind", "cone_index")
BEKKER_KEYS = tuple(name for name in keys_of(Soil) if name not in CONE_KEYS)
_UNITS = {name: key.unit for name, key in keys_of(Soil).items()}


def derive_soil(parameters: dict[str, Parameter], name: str, entries: Sequence[Entry]) -> None:
    """Sets the keys of one soil that follow from the others. `entries` are the keys just changed.

    With a kind and a cone index, each of the six values follows from them unless it is given. A
    soil with all six values gets a rough cone index. If a soil is described in both ways, the later
    description replaces the earlier: the stock file is first, then a user's file, then overrides.
    """
    prefix = f"surfaces.{name}.soil."
    changed = {e.key.removeprefix(prefix): e for e in entries if e.key.startswith(prefix)}

    def stated(names: Sequence[str]) -> list[str]:
        """Returns those of the names whose values were given, and not derived."""
        found = ((name, parameters.get(prefix + name)) for name in names)
        return [name for name, parameter in found if parameter and not parameter.is_derived]

    has_six_values = len(stated(BEKKER_KEYS)) == len(BEKKER_KEYS)
    if has_six_values:
        for replaced in _replaced_keys(prefix, changed):
            parameters.pop(prefix + replaced, None)
    cone, bekker = stated(CONE_KEYS), stated(BEKKER_KEYS)
    if len(cone) == len(CONE_KEYS):
        kind, cone_index = (parameters[prefix + name].value for name in CONE_KEYS)
        measured = {name: parameters[prefix + name].value for name in bekker}
        values = SOIL_KINDS[kind].values(cone_index, measured.get("n"))
        # A measured kc carries a part of the pressure, and kphi the rest.
        width = parameters["wheels.front.width"].value
        values["kphi"] = max(0.0, values["kphi"] - measured.get("kc", 0) / width)
        values = {name: value for name, value in values.items() if name not in bekker}
    elif len(bekker) == len(BEKKER_KEYS):
        n, kc, kphi = (parameters[prefix + name].value for name in ("n", "kc", "kphi"))
        modulus = kc / parameters["wheels.front.width"].value + kphi
        values = {"cone_index": float(round(equivalent_cone_index(n, modulus)))}
    else:
        needed, present = (CONE_KEYS, cone) if cone or not bekker else (BEKKER_KEYS, bekker)
        missing = ", ".join(f"soil.{name}" for name in needed if name not in present)
        cause = "was given by its six values" if has_six_values else "is a new soil"
        raise InputError(f"surfaces.{name} {cause}, so it needs {missing} too.")
    for field, value in values.items():
        parameters[prefix + field] = derived(parameters.get(prefix + field), value, _UNITS[field])


def _replaced_keys(prefix: str, given: dict[str, Entry]) -> list[str]:
    """Returns the keys to drop from a soil that has all six values, after these were `given`."""
    cone_entries = [given[name] for name in CONE_KEYS if name in given]
    if not cone_entries:
        return list(CONE_KEYS)
    # An override, such as --set, is later than a file's key. Below, `<` compares two booleans: it
    # is true if the Bekker value is from a file and the kind or cone index is an override.
    is_override = any(entry.is_override for entry in cone_entries)
    earlier = [
        key for key in BEKKER_KEYS if key not in given or given[key].is_override < is_override
    ]
    if earlier:
        return earlier
    if not is_override and any(given[name].is_override for name in BEKKER_KEYS):
        return list(CONE_KEYS)
    raise InputError(
        f"{prefix[:-1]} has all six of Bekker's values, so its kind and cone_index would do "
        "nothing. Remove those two, or the six."
    )
