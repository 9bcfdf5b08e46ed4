"""The gradeability and the side-slope limit of a rigid vehicle, from statics."""

import math
from dataclasses import dataclass

from scipy.optimize import brentq

from panter.theory.cornering import rigid_tip_angle
from panter.theory.point_mass import PointMass
from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class GradeLimits:
    """The steepest grades (%) that the vehicle can climb and drive across.

    They are upper bounds, because the vehicle is taken to be rigid and to use all of its grip.
    """

    climb: float
    traverse: float

    @classmethod
    def of(cls, vehicle: Vehicle, surface: str) -> "GradeLimits":
        theory = PointMass.of(vehicle, surface)
        # On a steeper grade the front wheels lift.
        climb = 100 * vehicle.centre_of_mass[0] / theory.height
        if theory.surplus_force(0.0) <= 0:
            climb = 0.0
        elif theory.surplus_force(climb) < 0:
            climb = brentq(theory.surplus_force, 0.0, climb)
        tipping = math.tan(min(rigid_tip_angle(vehicle, side) for side in (1, -1)))
        # On a grade above the sliding friction, a slide that has started does not stop.
        return cls(climb, 100 * min(tipping, theory.surface.sliding_friction))
