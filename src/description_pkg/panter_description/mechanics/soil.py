"""Computes a vehicle's sinkage, resistance and thrust on a soil, at its static loads.

The formulas are Bekker's, and Janosi and Hanamoto's: see Wong, Theory of Ground Vehicles. The
soils themselves are in `data/vehicle.yaml`.
"""

import math
from dataclasses import dataclass

from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle

_BISECTIONS = 16


@dataclass(frozen=True)
class SoilContact:
    """The contact of one wheel with a soil, in metres and newtons."""

    soil: Soil
    sinkage: float
    length: float
    """The length of the contact, along which the soil is sheared."""
    resistance: float
    max_thrust: float
    """The soil's shear strength over the contact, by the Mohr-Coulomb criterion."""

    def thrust(self, slip: float) -> float:
        """Returns the thrust at this slip, by Janosi and Hanamoto's law at a uniform pressure."""
        relative_shear = max(slip, 1e-9) * self.length / self.soil.shear_modulus
        return self.max_thrust * (1 + math.expm1(-relative_shear) / relative_shear)


def soil_contacts(
    vehicle: Vehicle, soil: Soil, *, is_starting: bool = False
) -> tuple[SoilContact, SoilContact]:
    """Returns the contacts of a front wheel, and of a rear wheel that runs in its rut.

    A vehicle that `is_starting` has made no rut yet.
    """
    loads, wheels = vehicle.static_loads, vehicle.wheels
    front = _contact(vehicle, soil, wheels.front.width, sum(loads[:2]) / 2, 0.0, 0.0)
    in_rut = 0.0 if is_starting else min(1.0, wheels.front.width / wheels.rear.width)
    rear = _contact(vehicle, soil, wheels.rear.width, sum(loads[2:]) / 2, front.sinkage, in_rut)
    return front, rear


def soil_surface(vehicle: Vehicle, soil: Soil) -> Surface:
    """Returns the soil as a surface: its thrust at full slip and its resistance, per weight."""
    contacts, side_weight = soil_contacts(vehicle, soil), sum(vehicle.static_loads) / 2
    friction = sum(contact.thrust(1.0) for contact in contacts) / side_weight
    resistance = sum(contact.resistance for contact in contacts) / side_weight
    return Surface(friction, friction, resistance, soil)


def _contact(
    vehicle: Vehicle, soil: Soil, width: float, load: float, rut_depth: float, in_rut: float
) -> SoilContact:
    """Returns one wheel's contact. `in_rut` is the fraction of its width that is in the rut."""
    n, radius = soil.n, vehicle.wheels.radius
    # At a sinkage z, each metre of the contact's length carries modulus * z^n newtons.
    modulus = soil.kc + width * soil.kphi
    deflection = load / vehicle.tyres.vertical_stiffness
    patch_length = 1.6 * math.sqrt(radius * deflection) + 0.7 * deflection

    def rigid_length(depth: float, fresh_depth: float) -> float:
        """Returns the length on which the peak pressure would carry a rigid wheel's load."""
        if fresh_depth <= 0:
            return 0.0
        return (1 - n * fresh_depth / (3 * depth)) * math.sqrt(2 * radius * fresh_depth)

    def bearing_length(depth: float, minimum: float) -> float:
        """Returns the mean of that length over the tyre's width, beside the rut and in it."""
        length = (1 - in_rut) * max(rigid_length(depth, depth), minimum)
        if depth > rut_depth:
            length += in_rut * max(rigid_length(depth, depth - rut_depth), minimum)
        return length

    # On fresh soil the wheel sinks as a rigid one does, or less if its tyre flattens first.
    rigid_sinkage = (3 * load / ((3 - n) * modulus * math.sqrt(2 * radius))) ** (2 / (2 * n + 1))
    flattened_sinkage = (load / (modulus * patch_length)) ** (1 / n)
    sinkage = min(rigid_sinkage, flattened_sinkage)
    if in_rut:
        # There is no formula for a wheel in a rut, so bisection finds the depth that carries it.
        too_shallow, sinkage = 0.0, rut_depth + sinkage
        for _ in range(_BISECTIONS):
            middle = (too_shallow + sinkage) / 2
            if modulus * middle**n * bearing_length(middle, patch_length) > load:
                sinkage = middle
            else:
                too_shallow = middle

    # The compaction resistance is the work of pressing the soil down, less what the rut has had.
    compacted_depth = min(rut_depth, sinkage)
    compaction = modulus * (sinkage ** (n + 1) - in_rut * compacted_depth ** (n + 1)) / (n + 1)
    # The tyre has its own rolling resistance only as far as it is flattened.
    flattened = 1 - bearing_length(sinkage, 0.0) / max(bearing_length(sinkage, patch_length), 1e-12)
    fresh_depth = min(radius, sinkage - in_rut * compacted_depth)
    length = max(patch_length, math.sqrt(fresh_depth * (2 * radius - fresh_depth)))
    return SoilContact(
        soil,
        sinkage,
        length,
        resistance=compaction + flattened * vehicle.tyres.rolling_resistance * load,
        max_thrust=soil.cohesion * width * length + load * math.tan(soil.friction_angle),
    )
