"""What a vehicle finds on a soil at its static loads, by Bekker's closed forms."""

import math
from dataclasses import dataclass

from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle

_HALVINGS = 16


@dataclass(frozen=True)
class SoilContact:
    """One wheel's, in metres and newtons."""

    soil: Soil
    sinkage: float
    length: float
    resistance: float
    max_thrust: float
    """Coulomb's bound on its thrust."""

    def thrust(self, slip: float) -> float:
        """Janosi and Hanamoto's, under an even pressure."""
        sheared = max(slip, 1e-9) * self.length / self.soil.shear_modulus
        return self.max_thrust * (1 + math.expm1(-sheared) / sheared)


def soil_contacts(
    vehicle: Vehicle, soil: Soil, *, is_starting: bool = False
) -> tuple[SoilContact, SoilContact]:
    """Of a front wheel, and of a rear one in its rut. As the vehicle starts, there is no rut."""
    loads, wheels = vehicle.static_loads, vehicle.wheels
    front = _footing(vehicle, soil, wheels.front.width, sum(loads[:2]) / 2, 0.0, 0.0)
    in_rut = 0.0 if is_starting else min(1.0, wheels.front.width / wheels.rear.width)
    rear = _footing(vehicle, soil, wheels.rear.width, sum(loads[2:]) / 2, front.sinkage, in_rut)
    return front, rear


def soil_surface(vehicle: Vehicle, soil: Soil) -> Surface:
    """The greatest thrust and the resistance, as shares of the weight."""
    both, weight = soil_contacts(vehicle, soil), sum(vehicle.static_loads) / 2
    grip = sum(each.thrust(1.0) for each in both) / weight
    return Surface(grip, grip, sum(each.resistance for each in both) / weight, soil)


def _footing(
    vehicle: Vehicle, soil: Soil, width: float, load: float, rut: float, in_rut: float
) -> SoilContact:
    n, radius, modulus = soil.n, vehicle.wheels.radius, soil.kc + width * soil.kphi
    deflection = load / vehicle.tyres.vertical_stiffness
    patch = 1.6 * math.sqrt(radius * deflection) + 0.7 * deflection

    def rigid(depth: float, cut: float) -> float:
        return (1 - n * cut / (3 * depth)) * math.sqrt(2 * radius * cut) if cut > 0 else 0.0

    def bearing_length(depth: float, least: float) -> float:
        fresh = (1 - in_rut) * max(rigid(depth, depth), least)
        return fresh + in_rut * (depth > rut) * max(rigid(depth, depth - rut), least)

    # A rigid wheel on fresh soil, unless the tyre flattens first.
    sinkage = (3 * load / ((3 - n) * modulus * math.sqrt(2 * radius))) ** (2 / (2 * n + 1))
    sinkage = min(sinkage, (load / (modulus * patch)) ** (1 / n))
    if in_rut:
        low, sinkage = 0.0, rut + sinkage
        for _ in range(_HALVINGS):
            middle = (low + sinkage) / 2
            bears = modulus * middle**n * bearing_length(middle, patch) > load
            low, sinkage = (low, middle) if bears else (middle, sinkage)
    before = min(rut, sinkage)
    compaction = modulus * (sinkage ** (n + 1) - in_rut * before ** (n + 1)) / (n + 1)
    flat = 1 - bearing_length(sinkage, 0.0) / max(bearing_length(sinkage, patch), 1e-12)
    cut = min(radius, sinkage - in_rut * before)
    length = max(patch, math.sqrt(cut * (2 * radius - cut)))
    return SoilContact(
        soil,
        sinkage,
        length,
        compaction + flat * vehicle.tyres.rolling_resistance * load,
        soil.cohesion * width * length + load * math.tan(soil.friction_angle),
    )
