"""Gives the Magic Formula coefficients of the tyre that a vehicle runs on."""

import math
from dataclasses import replace

from panter_description.components.tir import TyreFile
from panter_description.vehicle import Vehicle


def tyre_of(vehicle: Vehicle) -> TyreFile:
    """Returns the vehicle's tyre file, or else a symmetric tyre made from its `tyres` keys.

    The coefficients have the names of Pacejka's MF 5.2.
    """
    if file := vehicle.tyre_file:
        if not file.pressures[1]:
            return file
        pressure = {"INFLPRES": vehicle.tyres.pressure}
        return replace(file, coefficients={**file.coefficients, **pressure})
    tyres = vehicle.tyres
    stiffest_load_ratio = tyres.stiffest_load / tyres.nominal_load
    coefficients = {
        "FNOMIN": tyres.nominal_load,
        "PKX1": tyres.slip_stiffness,
        # This gives the cornering stiffness at the nominal load. Its sign is ISO's.
        "PKY1": -tyres.cornering_stiffness / math.sin(2 * math.atan(1 / stiffest_load_ratio)),
        "PKY2": stiffest_load_ratio,
    }
    for axis in "XY":
        coefficients |= {
            f"PC{axis}1": tyres.shape,
            f"PD{axis}1": 1.0,  # The surface's friction multiplies this peak.
            f"PD{axis}2": -tyres.load_sensitivity,
            f"PE{axis}1": tyres.curvature,
            f"RB{axis}1": tyres.combined_slip,
            f"RB{axis}2": tyres.combined_slip,
            f"RC{axis}1": 1.0,
        }
    return TyreFile(version=52, measured_on_right=False, coefficients=coefficients)


def camber_slip(vehicle: Vehicle) -> float:
    """Returns the slip angle (rad) that gives the same side force as one radian of camber.

    It is zero for a tyre file, whose own coefficients give the camber thrust.
    """
    tyres = vehicle.tyres
    return 0.0 if vehicle.tyre_file else tyres.camber_stiffness / tyres.cornering_stiffness
