"""The highest edge that a wheel can be driven over at a crawl, from statics."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from panter.theory.point_mass import PointMass


@dataclass(frozen=True)
class EdgeLimits:
    """In metres, for a vehicle with rigid wheels and no springs."""

    step: float
    ditch: float
    log: float

    @classmethod
    def of(cls, theory: PointMass) -> "EdgeLimits":
        vehicle, radius = theory.vehicle, theory.vehicle.wheels.radius
        belly = vehicle.chassis.centre[2] - vehicle.chassis.size[2] / 2 - vehicle.footprint_height
        # At a step the front wheels are up already when the rear ones reach it.
        stepped = min(_steepest(theory, 0), _steepest(theory, 1, is_pitched=True))
        level = min(_steepest(theory, 0), _steepest(theory, 1))
        return cls(
            radius * (1 - math.cos(stepped)),
            2 * radius * math.sin(level),
            min(2 * radius * math.tan(level / 2) ** 2, belly),
        )


def _steepest(theory: PointMass, axle: int, *, is_pitched: bool = False) -> float:
    """How far round from its lowest point (rad) an edge can meet this axle's wheels."""
    reserve = functools.partial(_reserve, theory, axle, is_pitched=is_pitched)
    angles = np.linspace(0, math.pi / 2, 46).tolist()
    failing = next((index for index, angle in enumerate(angles) if reserve(angle) < 0), None)
    if not failing:
        return 0.0 if failing == 0 else math.pi / 2
    return float(brentq(reserve, angles[failing - 1], angles[failing]))


def _reserve(theory: PointMass, axle: int, angle: float, is_pitched: bool) -> float:
    """The thrust (N) to spare at the edge as those wheels leave the ground, with the others pushing
    as hard as they can."""
    vehicle, surface = theory.vehicle, theory.surface
    radius, wheelbase = vehicle.wheels.radius, vehicle.geometry.wheelbase
    sin, cos, rolling = math.sin(angle), math.cos(angle), surface.rolling_resistance
    pitch = math.asin(is_pitched * radius * (1 - cos) / wheelbase)
    x, _, z = vehicle.centre_of_mass
    # Places are x + iz, from the rear hubs.
    hubs = (wheelbase * complex(math.cos(pitch), math.sin(pitch)), 0j)
    centre = complex(x, z - radius) * hubs[0] / wheelbase
    edge, road = hubs[axle] + radius * complex(sin, -cos), hubs[1 - axle] - radius * 1j
    most = [2 * torque / vehicle.rolling_radius for torque in theory.motor_torques(0.0)]

    def thrust(which: int, load: float) -> float:
        return min(most[which] - rolling * load, theory.traction * load)

    def at_edge(load: float) -> complex:
        return complex(-thrust(1 - axle, load), theory.weight - load)

    def moment(load: float) -> float:
        on_road = ((road - centre).conjugate() * complex(thrust(1 - axle, load), load)).imag
        return on_road + ((edge - centre).conjugate() * at_edge(load)).imag

    if moment(0) * moment(theory.weight) > 0:
        return -theory.weight
    force = at_edge(brentq(moment, 0, theory.weight)) / complex(cos, sin)
    return thrust(axle, force.imag) - force.real
