"""Ackermann geometry. Curvature is that of the middle of the rear axle, positive to the left."""

from panter_driver import Ackermann

from panter_description.vehicle import Vehicle


class SteeringGeometry(Ackermann):
    @classmethod
    def of(cls, vehicle: Vehicle) -> "SteeringGeometry":
        geometry = vehicle.geometry
        return cls(geometry.wheelbase, geometry.kingpin_width, vehicle.steering.max_angle)
