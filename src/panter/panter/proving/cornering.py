"""The closed forms for side loads: understeer, body roll and tipping."""

import math

from panter.proving.point_mass import PointMass
from panter.tyre import fitted_tyre
from panter_description.names import GRAVITY
from panter_description.vehicle import Vehicle


def understeer_gradient(vehicle: Vehicle) -> float | None:
    """The single-track model's (rad a g), from the axles' loads and cornering stiffnesses.

    None on `contact` tyres, which have no slip angle.
    """
    if vehicle.tyres.model == "contact":
        return None
    tyre = fitted_tyre(vehicle)
    front, rear = (
        sum(loads) / sum(tyre.cornering_stiffness(load) for load in loads)
        for loads in (vehicle.static_loads[:2], vehicle.static_loads[2:])
    )
    return front - rear


def roll_gradient(theory: PointMass) -> float:
    """The body's roll to the ground (rad a g), on its springs and its tyres in series."""
    vehicle = theory.vehicle
    arm_squared = vehicle.geometry.track**2 / 2
    stiffness = 0.0
    for strut in (vehicle.suspension.front, vehicle.suspension.rear):
        springs = strut.wheel_rate * arm_squared + strut.anti_roll
        stiffness += 1 / (1 / springs + vehicle.tyre_deflection(1.0) / arm_squared)
    moment = vehicle.mass * GRAVITY * theory.height
    return moment / (stiffness - moment)


def rigid_tip_angle(vehicle: Vehicle, side: int) -> float:
    """The side slope (rad) that tips a rigid vehicle to its left (+1) or its right (-1)."""
    _, left, height = vehicle.centre_of_mass
    return math.atan2(vehicle.geometry.track / 2 - side * left, height)
