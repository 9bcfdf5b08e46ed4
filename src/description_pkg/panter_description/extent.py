"""How much room the whole vehicle takes."""

from typing import NamedTuple

from panter_description.vehicle import Vehicle


class Extent(NamedTuple):
    """The limits (m) of the wheels, the chassis and the cage, measured from base_footprint."""

    rear: float
    front: float
    half_width: float
    height: float


def extent_of(vehicle: Vehicle) -> Extent:
    chassis, wheels = vehicle.chassis, vehicle.wheels
    over_wheels = (
        vehicle.geometry.wheelbase + 2 * wheels.radius,
        vehicle.geometry.track + max(wheels.front.width, wheels.rear.width),
        2 * wheels.radius,
    )
    # The chassis is described in the CAD frame, in which base_footprint has a height.
    between_hubs = (vehicle.geometry.wheelbase / 2, 0.0, vehicle.footprint_height + wheels.radius)
    boxes = [
        (between_hubs, over_wheels),
        (chassis.centre, chassis.size),
        (chassis.cage_centre, chassis.cage_size),
    ]
    return Extent(
        rear=min(centre[0] - size[0] / 2 for centre, size in boxes),
        front=max(centre[0] + size[0] / 2 for centre, size in boxes),
        half_width=max(abs(centre[1]) + size[1] / 2 for centre, size in boxes),
        height=max(centre[2] + size[2] / 2 for centre, size in boxes) - vehicle.footprint_height,
    )
