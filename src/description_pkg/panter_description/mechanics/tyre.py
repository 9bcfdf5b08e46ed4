"""The Magic Formula coefficients of the tyre that a vehicle runs on."""

import math

from panter_description.components.tir import TyreFile
from panter_description.vehicle import Vehicle


def tyre_of(vehicle: Vehicle) -> TyreFile:
    """The vehicle's tyre file, or else a symmetric tyre from its own values."""
    if vehicle.tyre_file is not None:
        return vehicle.tyre_file
    tyres = vehicle.tyres
    stiffest = tyres.stiffest_load / tyres.nominal_load
    coefficients = {
        "FNOMIN": tyres.nominal_load,
        "PKX1": tyres.slip_stiffness,
        "PKY1": -tyres.cornering_stiffness / math.sin(2 * math.atan(1 / stiffest)),
        "PKY2": stiffest,
    }
    for axis in "XY":
        coefficients |= {
            f"PC{axis}1": tyres.shape,
            f"PD{axis}1": 1.0,  # The surface scales this.
            f"PD{axis}2": -tyres.load_sensitivity,
            f"PE{axis}1": tyres.curvature,
            f"RB{axis}1": tyres.combined_slip,
            f"RB{axis}2": tyres.combined_slip,
            f"RC{axis}1": 1.0,
        }
    return TyreFile(version=52, measured_on_right=False, coefficients=coefficients)


def camber_slip(vehicle: Vehicle) -> float:
    """The slip angle that pushes as hard as a radian of camber. A tyre file has its own thrust."""
    tyres = vehicle.tyres
    return 0.0 if vehicle.tyre_file else tyres.camber_stiffness / tyres.cornering_stiffness
