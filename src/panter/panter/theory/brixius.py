"""Brixius's empirical relation for a tyre's pull on soil, as in the standard ASABE D497."""

import math

from panter_description.vehicle import Vehicle


def brixius_pull(vehicle: Vehicle, cone_index: float, load: float, slip: float) -> float:
    """Returns a front tyre's pull divided by its load, on a soil of this cone index (Pa).

    The load is in newtons, and the slip is from 0 to 1. The constants are Brixius's. His thrust and
    his motion resistance each have a further constant term, and those cancel in the pull.
    """
    width, diameter = vehicle.wheels.front.width, 2 * vehicle.wheels.radius
    # The sidewall's height is used as the height of the tyre's section.
    relative_deflection = load / vehicle.patch_stiffness / vehicle.tyres.sidewall
    wheel_numeric = cone_index * width * diameter / load
    mobility_number = wheel_numeric * (1 + 5 * relative_deflection) / (1 + 3 * width / diameter)
    # This is 0.88 (1 − exp(−0.1 × mobility_number)) (1 − exp(−7.5 × slip)).
    thrust = 0.88 * math.expm1(-0.1 * mobility_number) * math.expm1(-7.5 * slip)
    return thrust - 1 / mobility_number - 0.5 * slip / math.sqrt(mobility_number)
