"""A vehicle's Ackermann steering geometry."""

from panter_driver import Ackermann

from panter_description.vehicle import Vehicle


class SteeringGeometry(Ackermann):
    """A curvature (1/m) is that of the middle of the rear axle, and is positive to the left."""

    @classmethod
    def of(cls, vehicle: Vehicle) -> "SteeringGeometry":
        geometry = vehicle.geometry
        return cls(geometry.wheelbase, geometry.kingpin_width, vehicle.steering.max_angle)
