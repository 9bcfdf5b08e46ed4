"""Brixius's empirical relation for a tyre's pull on soil, as in the standard ASABE D497."""

import math

from panter_description.vehicle import Vehicle


def brixius_pull(vehicle: Vehicle, cone_index: float, load: float, slip: float) -> float:
    """Returns a front tyre's pull divided by its load (N), on a soil of this cone index (Pa)."""
    width, diameter = vehicle.wheels.front.width, 2 * vehicle.wheels.radius
    # The sidewall stands for the height of the tyre's section.
    relative_deflection = load / vehicle.patch_stiffness / vehicle.tyres.sidewall
    wheel_numeric = cone_index * width * diameter / load
    mobility = wheel_numeric * (1 + 5 * relative_deflection) / (1 + 3 * width / diameter)
    thrust = 0.88 * math.expm1(-0.1 * mobility) * math.expm1(-7.5 * slip)
    return thrust - 1 / mobility - 0.5 * slip / math.sqrt(mobility)
