"""The closed forms for side loads: understeer, body roll and tipping."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import root

from panter.simulation.tyre import fitted_tyre
from panter.theory.point_mass import PointMass
from panter_common.names import GRAVITY
from panter_description.mechanics.wishbones import kinematics_of
from panter_description.vehicle import Vehicle


def understeer_gradient(vehicle: Vehicle) -> float | None:
    """The single-track model's (rad a g), from the axles' loads and cornering stiffnesses.

    None on `contact` tyres, which have no slip angle.
    """
    if vehicle.tyres.model == "contact":
        return None
    tyre = fitted_tyre(vehicle)
    front, rear = (
        sum(loads) / sum(wheel.cornering_factor * tyre.cornering_stiffness(load) for load in loads)
        for wheel, loads in (
            (vehicle.wheels.front, vehicle.static_loads[:2]),
            (vehicle.wheels.rear, vehicle.static_loads[2:]),
        )
    )
    return front - rear


@dataclass(frozen=True)
class Stance:
    loads: NDArray[np.float64]
    """On each wheel (N). One under zero would in truth have lifted."""
    roll: float
    ahead: float
    """How far the centre of mass then lies ahead of the rear wheels (m)."""
    leans: NDArray[np.float64]
    """Each wheel's to the right, on the ground (rad)."""
    toes: NDArray[np.float64]
    """And how far its tie rod steers it to the left."""


def stance(theory: PointMass, sideways: float, nose_up: float = 0.0) -> Stance:
    """How the body stands on its springs, bars, stops, wishbones and tyres in a steady turn.

    `sideways` is the acceleration to the left (m/s²), and `nose_up` a pitching moment (Nm).
    """
    vehicle, height = theory.vehicle, theory.height
    corners, (x, y, _) = vehicle.corners, vehicle.centre_of_mass
    ahead, left = np.array([corner.wheel.position[:2] for corner in corners]).T
    unladen, radius = np.array(vehicle.unladen_loads), vehicle.loaded_radius
    # `contact` tyres have no wishbones.
    linkages, guided = [kinematics_of(each) for each in corners], vehicle.tyres.model != "contact"

    def motion(travels: NDArray[np.float64]) -> NDArray[np.float64]:
        return guided * np.array([each.at(q) for each, q in zip(linkages, travels, strict=True)])

    def loads_at(travels: NDArray[np.float64], roll: float) -> NDArray[np.float64]:
        forces = []
        for wheel, (corner, travel) in enumerate(zip(corners, travels, strict=True)):
            strut = corner.strut
            squeeze = max(0.0, (abs(travel) - strut.travel) / strut.stop_length + 1)
            bar = strut.anti_roll * (travel - travels[wheel ^ 1]) / vehicle.geometry.track**2
            stop = math.copysign(strut.stop_force * squeeze**2, travel)
            # The tyre's side force, taken to go with its load, bears on the strut too.
            slide = guided * linkages[wheel].rates(travel) @ (1, radius, 0)
            jacked = 1 + slide * (sideways / GRAVITY + roll)
            forces.append((unladen[wheel] + strut.wheel_rate * travel + bar + stop) / jacked)
        return np.array(forces)

    def imbalance(unknowns: NDArray[np.float64]) -> list[float]:
        (sink, roll, pitch), travels = unknowns[:3], unknowns[3:]
        loads = loads_at(travels, roll)
        given = travels + (loads - unladen) * vehicle.tyre_deflection(1.0)
        above = height - (sink - roll * y + pitch * x)
        shares = loads / theory.weight
        return [
            *(given - (sink - roll * left + pitch * ahead)),
            shares.sum() - 1,
            shares @ (left + motion(travels) @ (1, radius, 0))
            - (y - above * (roll + sideways / GRAVITY)),
            # A wheel touches under its hub, so the body pitches about the hubs.
            shares @ ahead - (x + (above - radius) * pitch - nose_up / theory.weight),
        ]

    found = root(imbalance, np.zeros(7)).x
    roll, (_, turns, toes) = float(found[1]), motion(found[3:]).T
    loads = loads_at(found[3:], roll)
    return Stance(loads, roll, float(loads @ ahead + nose_up) / theory.weight, roll + turns, toes)


def rigid_tip_angle(vehicle: Vehicle, side: int) -> float:
    """The side slope (rad) that tips a rigid vehicle to its left (+1) or its right (-1)."""
    _, left, height = vehicle.centre_of_mass
    return math.atan2(vehicle.geometry.track / 2 - side * left, height)
