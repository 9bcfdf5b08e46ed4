"""Derives whichever of the tyre's pressure, nominal pressure and stiffness were not given."""

from collections.abc import Mapping

from panter_common.errors import warn
from panter_description.components.inflation import (
    MAX_PRESSURE,
    MIN_PRESSURE,
    pressure_for,
    stiffness_at,
    stiffness_ratio,
)
from panter_description.components.tir import TyreFile
from panter_description.schema import Parameter, derived

PRESSURE, NOMINAL = "tyres.pressure", "tyres.nominal_pressure"
STIFFNESS = "tyres.vertical_stiffness"


def derive_pressure_keys(
    parameters: dict[str, Parameter], stock: Mapping[str, Parameter], tyre: TyreFile | None
) -> None:
    """Sets the pressure, the nominal pressure and the stiffness, where the user gave none.

    A key that is derived, or is unchanged from `stock`, counts as not given. The pressures come
    from the tyre file, if it has them. If only a stiffness is known, Rhyne's formula gives the
    nominal pressure from it, and the pressure equals the nominal one. With neither, the pressures
    are the stock ones. Last, a missing stiffness is computed at the pressure.
    """

    def is_given(key: str) -> bool:
        parameter = parameters.get(key)
        return parameter is not None and not parameter.is_derived and parameter != stock.get(key)

    def derive(key: str, value: float, unit: str) -> None:
        parameters[key] = derived(parameters.get(key), float(round(value)), unit)

    width_and_radius = parameters["wheels.front.width"].value, parameters["wheels.radius"].value
    coefficients = tyre.coefficients if tyre else {}
    file_pressure, file_nominal = tyre.pressures if tyre else (None, None)
    file_stiffness = coefficients.get("VERTICAL_STIFFNESS")
    stiffness = parameters[STIFFNESS].value if is_given(STIFFNESS) else file_stiffness
    default_nominal = file_nominal or (
        _nearest_pressure(stiffness, *width_and_radius) if stiffness else None
    )
    for key, default in ((NOMINAL, default_nominal), (PRESSURE, file_pressure or default_nominal)):
        if is_given(key):
            continue
        if default is None:
            parameters[key] = stock[key]
        elif key == PRESSURE and not file_pressure:
            derive(key, parameters[NOMINAL].value, "Pa")
        else:
            derive(key, default, "Pa")
    if is_given(STIFFNESS):
        return
    pressure, nominal = parameters[PRESSURE].value, parameters[NOMINAL].value
    if not file_stiffness:
        derive(STIFFNESS, stiffness_at(pressure, *width_and_radius), "N/m")
    elif file_nominal and (slope := coefficients.get("PFZ1")):
        # PFZ1 is the Magic Formula's relative change of stiffness per relative change of pressure.
        derive(
            STIFFNESS, file_stiffness * max(0.1, 1 + slope * (pressure / file_nominal - 1)), "N/m"
        )
    else:
        derive(STIFFNESS, file_stiffness * stiffness_ratio(pressure, nominal), "N/m")


def _nearest_pressure(stiffness: float, width: float, radius: float) -> float:
    """Returns the possible pressure (Pa) that comes nearest to giving this stiffness."""
    return min(max(pressure_for(stiffness, width, radius), MIN_PRESSURE), MAX_PRESSURE)


def warn_if_pressure_is_ignored(
    parameters: Mapping[str, Parameter], locations: Mapping[str, str], tyre: TyreFile | None
) -> None:
    """Warns if a given pressure cannot change the stiffness, or a tyre file's forces."""
    if PRESSURE not in locations:
        return
    # `pressures[1]` is the nominal pressure. It is None if the file has no plausible one in Pa.
    if tyre and tyre.coefficients.get("NOMPRES") and not tyre.pressures[1]:
        warn(
            f"{locations[PRESSURE]}: the tyre file's NOMPRES is not in Pa, so {PRESSURE} does not "
            "change its slip curves. Give NOMPRES and INFLPRES in Pa."
        )
    elif tyre and tyre.version != 61 and any(tyre.coefficients.get(f"PP{a}1") for a in "XY"):
        warn(
            f"{locations[PRESSURE]}: the tyre file's pressure terms are used only in MF 6.1 "
            f"(FITTYP = 61), so {PRESSURE} does not change its slip curves."
        )
    ratio = stiffness_ratio(parameters[PRESSURE].value, parameters[NOMINAL].value)
    if not parameters[STIFFNESS].is_derived and abs(ratio - 1) > 0.1:
        warn(
            f"{locations[PRESSURE]}: {STIFFNESS} is given, so {PRESSURE} changes only the "
            "footprint on soil and the rolling resistance. At this pressure the stiffness would "
            f"be about {ratio * parameters[STIFFNESS].value:.0f} N/m. Give that, or remove the key."
        )
