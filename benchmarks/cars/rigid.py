"""The closed forms and wheel commands of a car on rigid wheels with one friction value."""

import math

import panter
from cars import GRADE, RADIUS, SPEED
from panter_common.names import DEFAULT_SURFACE, GRAVITY
from panter_control.control.steering import SteeringGeometry

VEHICLE = panter.load_vehicle()
WHEEL_RADIUS = VEHICLE.wheels.radius
FRICTION = VEHICLE.surfaces[DEFAULT_SURFACE].peak_friction
SLOPE = math.atan(GRADE / 100)
# Level ground under tilted gravity is a slope.
SLOPE_GRAVITY = (-GRAVITY * math.sin(SLOPE), 0.0, -GRAVITY * math.cos(SLOPE))
HOLDING_TORQUE = VEHICLE.mass * GRAVITY * math.sin(SLOPE) * WHEEL_RADIUS / 4

CIRCLE_ANGLES = SteeringGeometry.of(VEHICLE).wheel_angles(1 / RADIUS)
CIRCLE_SPINS = [
    SPEED / RADIUS * math.hypot(x, RADIUS - y) / WHEEL_RADIUS
    for x, y, _ in (corner.wheel.position for corner in VEHICLE.corners)
]


def sliding_distance(speed: float) -> float:
    return speed**2 / (2 * FRICTION * GRAVITY)
