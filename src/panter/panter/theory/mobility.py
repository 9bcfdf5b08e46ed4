"""The steepest ground that a vehicle can use, from statics."""

import math
from dataclasses import dataclass

from scipy.optimize import brentq

from panter.theory.cornering import rigid_tip_angle
from panter.theory.point_mass import PointMass
from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class GradeLimits:
    """In percent. They are upper bounds: the vehicle is rigid, and uses all of its grip."""

    climb: float
    traverse: float

    @classmethod
    def of(cls, vehicle: Vehicle, surface: str) -> "GradeLimits":
        theory = PointMass.of(vehicle, surface)
        # Beyond this the front wheels lift.
        climb = 100 * vehicle.centre_of_mass[0] / theory.height
        if theory.climbing_reserve(0.0) <= 0:
            climb = 0.0
        elif theory.climbing_reserve(climb) < 0:
            climb = brentq(theory.climbing_reserve, 0.0, climb)
        tipping = math.tan(min(rigid_tip_angle(vehicle, side) for side in (1, -1)))
        # A slide that has started does not stop above the sliding friction.
        return cls(climb, 100 * min(tipping, theory.surface.sliding_friction))
