"""Formulas for lateral loads: the understeer gradient, body roll and the static rollover angle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import root

from panter.simulation.tyre import fitted_tyre
from panter.theory.point_mass import PointMass
from panter_common.names import GRAVITY
from panter_description.mechanics.wishbones import kinematics_of
from panter_description.sections import Wheel
from panter_description.vehicle import Vehicle


def understeer_gradient(vehicle: Vehicle) -> float | None:
    """Returns the understeer gradient of the single-track (bicycle) model, in rad per g.

    It is K = Wf/Cf − Wr/Cr, with each axle's load W and cornering stiffness C. The result is None
    on `contact` tyres, which have no slip angle.
    """
    if vehicle.tyres.model == "contact":
        return None
    tyre = fitted_tyre(vehicle)

    def cornering_compliance(wheel: Wheel, loads: Sequence[float]) -> float:
        stiffness = sum(wheel.cornering_factor * tyre.cornering_stiffness(load) for load in loads)
        return sum(loads) / stiffness

    front = cornering_compliance(vehicle.wheels.front, vehicle.static_loads[:2])
    rear = cornering_compliance(vehicle.wheels.rear, vehicle.static_loads[2:])
    return front - rear


@dataclass(frozen=True)
class BodyEquilibrium:
    """The wheel loads and the body's attitude in a steady turn."""

    loads: NDArray[np.float64]
    """The load on each wheel (N). A negative load means that the wheel would have lifted."""
    roll: float
    """The body's roll angle (rad), positive with the right side down."""
    centre_x: float
    """The distance from the rear wheels forward to the centre of mass (m)."""
    inclinations: NDArray[np.float64]
    """The angle by which each wheel leans to the right, relative to the ground (rad)."""
    bump_steers: NDArray[np.float64]
    """The angle by which suspension travel steers each wheel to the left (rad)."""


def body_equilibrium(
    theory: PointMass, lateral_acceleration: float, pitch_moment: float = 0.0
) -> BodyEquilibrium:
    """Solves the static equilibrium of the body on its suspension and tyres in a steady turn.

    The unknowns are heave, roll, pitch and the four suspension travels. `lateral_acceleration` is
    to the left (m/s²), and `pitch_moment` raises the nose (Nm).
    """
    vehicle, height = theory.vehicle, theory.height
    corners, (x, y, _) = vehicle.corners, vehicle.centre_of_mass
    wheel_x, wheel_y = np.array([corner.wheel.position[:2] for corner in corners]).T
    unladen_loads, radius = np.array(vehicle.unladen_loads), vehicle.loaded_radius
    linkages = [kinematics_of(corner) for corner in corners]
    # `contact` tyres have no wishbones.
    has_linkages = vehicle.tyres.model != "contact"

    def wheel_motions(travels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Returns each wheel's lateral shift (m), camber change and steer angle (rad)."""
        return has_linkages * np.array(
            [linkage.at(travel) for linkage, travel in zip(linkages, travels, strict=True)]
        )

    def loads_at(travels: NDArray[np.float64], roll: float) -> NDArray[np.float64]:
        forces = []
        for wheel, (corner, travel) in enumerate(zip(corners, travels, strict=True)):
            strut = corner.strut
            stop_compression = max(0.0, (abs(travel) - strut.travel) / strut.stop_length + 1)
            opposite_travel = travels[wheel ^ 1]  # of the other wheel of this axle
            bar_force = strut.anti_roll * (travel - opposite_travel) / vehicle.geometry.track**2
            stop_force = math.copysign(strut.stop_force * stop_compression**2, travel)
            # Jacking: the contact patch moves sideways with travel, so the side force also loads
            # the strut. Each tyre's side force is taken to be proportional to its load.
            scrub_rate = has_linkages * linkages[wheel].rates(travel) @ (1, radius, 0)
            jacking_factor = 1 + scrub_rate * (lateral_acceleration / GRAVITY + roll)
            strut_force = unladen_loads[wheel] + strut.wheel_rate * travel + bar_force + stop_force
            forces.append(strut_force / jacking_factor)
        return np.array(forces)

    def residuals(unknowns: NDArray[np.float64]) -> list[float]:
        (heave, roll, pitch), travels = unknowns[:3], unknowns[3:]
        loads = loads_at(travels, roll)
        tyre_compliance = vehicle.tyre_deflection(1.0)
        compressions = travels + (loads - unladen_loads) * tyre_compliance
        centre_height = height - (heave - roll * y + pitch * x)
        load_fractions = loads / theory.weight
        contact_y = wheel_y + wheel_motions(travels) @ (1, radius, 0)
        # The loads' resultant must act at this point, to balance the roll and pitch moments. A
        # wheel touches the ground under its hub, so the body pitches about the hubs.
        resultant_y = y - centre_height * (roll + lateral_acceleration / GRAVITY)
        resultant_x = x + (centre_height - radius) * pitch - pitch_moment / theory.weight
        return [
            # Each corner's strut and tyre compress by as much as the rigid body moves there.
            *(compressions - (heave - roll * wheel_y + pitch * wheel_x)),
            load_fractions.sum() - 1,
            load_fractions @ contact_y - resultant_y,
            load_fractions @ wheel_x - resultant_x,
        ]

    solution = root(residuals, np.zeros(7)).x
    roll, travels = float(solution[1]), solution[3:]
    _, camber_changes, bump_steers = wheel_motions(travels).T
    loads = loads_at(travels, roll)
    centre_x = float(loads @ wheel_x + pitch_moment) / theory.weight
    return BodyEquilibrium(loads, roll, centre_x, roll + camber_changes, bump_steers)


def rigid_tip_angle(vehicle: Vehicle, side: int) -> float:
    """Returns the side slope (rad) that tips a rigid vehicle to its left (+1) or right (-1).

    This is the static rollover threshold, atan(t / 2h), corrected for an off-centre mass.
    """
    _, left, height = vehicle.centre_of_mass
    return math.atan2(vehicle.geometry.track / 2 - side * left, height)
