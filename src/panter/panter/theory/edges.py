"""The largest step, ditch and log that a vehicle crosses at a crawl, from a static force balance.

This is the obstacle-climbing analysis of a rigid 4×4 (Rettig and Bekker), with limited torque.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from panter.theory.point_mass import PointMass

_FRONT, _REAR = 0, 1


@dataclass(frozen=True)
class EdgeLimits:
    """The step's height, the ditch's width and the log's diameter (m), for a rigid vehicle."""

    step: float
    ditch: float
    log: float

    @classmethod
    def of(cls, theory: PointMass) -> "EdgeLimits":
        vehicle, radius = theory.vehicle, theory.vehicle.wheels.radius
        ground_clearance = (
            vehicle.chassis.centre[2] - vehicle.chassis.size[2] / 2 - vehicle.footprint_height
        )
        # At a step the front wheels are up already when the rear ones reach it.
        step_angle = min(
            _max_contact_angle(theory, _FRONT), _max_contact_angle(theory, _REAR, is_pitched=True)
        )
        level_angle = min(_max_contact_angle(theory, _FRONT), _max_contact_angle(theory, _REAR))
        return cls(
            step=radius * (1 - math.cos(step_angle)),
            ditch=2 * radius * math.sin(level_angle),
            log=min(2 * radius * math.tan(level_angle / 2) ** 2, ground_clearance),
        )


def _max_contact_angle(theory: PointMass, axle: int, *, is_pitched: bool = False) -> float:
    """Returns the largest angle (rad) at which an edge can meet this axle's wheels and be climbed.

    The angle is measured at the hub, from the lowest point of the wheel to the edge.
    """
    surplus = functools.partial(_surplus_thrust, theory, axle, is_pitched=is_pitched)
    angles = np.linspace(0, math.pi / 2, 46).tolist()
    failing = next((index for index, angle in enumerate(angles) if surplus(angle) < 0), None)
    if not failing:
        return 0.0 if failing == 0 else math.pi / 2
    return float(brentq(surplus, angles[failing - 1], angles[failing]))


def _surplus_thrust(theory: PointMass, axle: int, angle: float, is_pitched: bool) -> float:
    """Returns the available thrust minus the required thrust (N) at the edge.

    This axle's wheels are just leaving the ground, and the other axle pushes as hard as it can.
    """
    vehicle, surface = theory.vehicle, theory.surface
    radius, wheelbase = vehicle.wheels.radius, vehicle.geometry.wheelbase
    sin, cos, rolling_resistance = math.sin(angle), math.cos(angle), surface.rolling_resistance
    pitch = math.asin(is_pitched * radius * (1 - cos) / wheelbase)
    x, _, z = vehicle.centre_of_mass
    # Points and forces are complex numbers x + iz. The origin is at the rear hubs.
    hubs = (wheelbase * complex(math.cos(pitch), math.sin(pitch)), 0j)
    centre = complex(x, z - radius) * hubs[0] / wheelbase
    edge, ground_contact = hubs[axle] + radius * complex(sin, -cos), hubs[1 - axle] - radius * 1j
    max_thrusts = [2 * torque / vehicle.rolling_radius for torque in theory.motor_torques(0.0)]

    def thrust(index: int, load: float) -> float:
        return min(max_thrusts[index] - rolling_resistance * load, theory.net_traction * load)

    def edge_force(load: float) -> complex:
        return complex(-thrust(1 - axle, load), theory.weight - load)

    def moment(load: float) -> float:
        """Returns the pitch moment about the centre of mass, for this load on the other axle."""
        ground_moment = _cross(ground_contact - centre, complex(thrust(1 - axle, load), load))
        return ground_moment + _cross(edge - centre, edge_force(load))

    if moment(0) * moment(theory.weight) > 0:
        return -theory.weight
    # The division rotates the force, so that its real part is along the tread at the edge.
    force = edge_force(brentq(moment, 0, theory.weight)) / complex(cos, sin)
    return thrust(axle, force.imag) - force.real


def _cross(lever: complex, force: complex) -> float:
    """Returns the cross product of two vectors in the plane."""
    return (lever.conjugate() * force).imag
