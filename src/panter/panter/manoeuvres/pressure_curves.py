"""Measures one front tyre's pull against slip on a soil, at several inflation pressures."""

import warnings
from collections.abc import Sequence
from statistics import fmean

from panter.reporting.result import Column, Plot, Row, Series, Table
from panter.rigs import single_wheel
from panter.theory.brixius import brixius_pull
from panter_common.errors import InputError, PanterWarning
from panter_description.sections import Soil
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import with_overrides

_PRESSURES = (30e3, 50e3, 100e3, 200e3)
_COLUMNS = (
    Column("pressure", "Tyre pressure", "kPa", ".0f"),
    Column("greatest_pull", "Greatest pull ÷ load", format=".2f"),
    Column("slip", "At a slip of", format=".0%"),
    Column("brixius_pull", "Brixius's, at that slip", format=".2f"),
    Column("sinkage", "Sinkage", "m", ".3f"),
)


def pressure_curves(
    vehicle: Vehicle, surface: str, soil: Soil, slips: Sequence[float]
) -> list[Row]:
    """Returns a curve for the vehicle's own pressure (Pa), and for three usual ones.

    Each has the `slips`, and the `pulls` and `brixius_pulls` divided by the static load. A pressure
    at which the load would flatten the tyre is left out.
    """
    own, load = vehicle.tyres.pressure, fmean(vehicle.static_loads[:2])
    others = sorted(_PRESSURES, key=lambda pressure: abs(pressure - own))[1:]
    curves: list[Row] = []
    for pressure in sorted([own, *others]):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PanterWarning)
                changes = {} if pressure == own else {"tyres.pressure": pressure}
                inflated = with_overrides(vehicle, changes)
                wheels = [single_wheel(inflated, surface, load, slip) for slip in slips]
        except InputError:
            continue
        curves.append(
            {
                "pressure": pressure,
                "slips": list(slips),
                "pulls": [wheel.pull / load for wheel in wheels],
                "brixius_pulls": [brixius_pull(inflated, soil.cone_index, load, s) for s in slips],
                "sinkages": [wheel.sinkage for wheel in wheels],
            }
        )
    return curves


def pressure_plot(curves: Sequence[Row]) -> Plot:
    """Returns the plot of the curves, each with Brixius's dashed in the same colour."""
    series = []
    for curve in curves:
        label, slips = f"{curve['pressure'] / 1000:.3g} kPa", [100 * s for s in curve["slips"]]
        series.append(Series(label, slips, curve["pulls"], "marked"))
        series.append(
            Series(f"Brixius, {label}", slips, curve["brixius_pulls"], "dashed", same_colour=True)
        )
    return Plot("One front tyre, at several pressures", "Slip (%)", "Pull ÷ load", series)


def pressure_table(curves: Sequence[Row]) -> Table:
    """Returns the table of each curve's greatest pull."""
    rows = []
    for curve in curves:
        best = curve["pulls"].index(max(curve["pulls"]))
        rows.append(
            {
                "pressure": curve["pressure"] / 1000,
                "greatest_pull": curve["pulls"][best],
                "slip": curve["slips"][best],
                "brixius_pull": curve["brixius_pulls"][best],
                "sinkage": curve["sinkages"][best],
            }
        )
    return Table("One front tyre's greatest pull, at each pressure", _COLUMNS, rows)
