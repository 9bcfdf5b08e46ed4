"""Ackermann geometry. Curvature is that of the middle of the rear axle, positive to the left."""

import math
from dataclasses import dataclass
from functools import cached_property

from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class SteeringGeometry:
    wheelbase: float
    kingpin_width: float
    max_angle: float

    @classmethod
    def of(cls, vehicle: Vehicle) -> "SteeringGeometry":
        geometry = vehicle.geometry
        return cls(geometry.wheelbase, geometry.kingpin_width, vehicle.steering.max_angle)

    @cached_property
    def max_curvature(self) -> float:
        """The tightest turn (1/m), with the inner wheel on its stop."""
        return 1 / (self.wheelbase / math.tan(self.max_angle) + self.kingpin_width / 2)

    @property
    def max_centre_angle(self) -> float:
        return math.atan(self.wheelbase * self.max_curvature)


def wheel_angles(curvature: float, geometry: SteeringGeometry) -> tuple[float, float]:
    """Left and right steering angles (rad) that share one turning centre, up to full lock."""
    curvature = max(-geometry.max_curvature, min(geometry.max_curvature, curvature))
    along, across = geometry.wheelbase * curvature, geometry.kingpin_width / 2 * curvature
    return math.atan2(along, 1 - across), math.atan2(along, 1 + across)


def curvature_of_angle(angle: float, geometry: SteeringGeometry) -> float:
    """The curvature that one wheel midway along the front axle would steer, up to full lock."""
    lock = geometry.max_centre_angle
    return math.tan(max(-lock, min(lock, angle))) / geometry.wheelbase


def curvature_of_wheels(left: float, right: float, geometry: SteeringGeometry) -> float:
    """The mean of the curvatures that the two front wheels steer."""
    half = geometry.kingpin_width / 2
    tangents = ((math.tan(left), half), (math.tan(right), -half))
    return sum(tangent / (geometry.wheelbase + y * tangent) for tangent, y in tangents) / 2
