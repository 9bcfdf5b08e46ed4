"""Heading control: the steering that gives a path the curvature that was asked for."""

import math

from panter_control.control.commands import Course
from panter_control.control.steering import SteeringGeometry, curvature_of_wheels

# What the tyres lose is learnt over this many wheelbases, or this long (s) if that is further.
LEARNING_DISTANCE, LEARNING_TIME = 0.7, 1.0
# The most steering (rad) that is added to the geometry's. Past their peak the tyres give no more.
MOST_CORRECTION = 0.2
# Below this speed (m/s) the vehicle only rocks, and nothing is learnt from that.
CREEP_SPEED = 0.05


class HeadingControl:
    """It learns how much less the path curves than the wheels steer, and steers that much more.

    That integrates the error of the yaw rate, as a driver who watches the horizon does. It goes by
    the wheels' real angles, so neither the steering's lag nor its lock winds it up.
    """

    def __init__(self, geometry: SteeringGeometry) -> None:
        self._geometry = geometry
        self._most = MOST_CORRECTION / geometry.wheelbase
        self.reset()

    def reset(self) -> None:
        self._lost = 0.0

    def update(self, curvature: float, course: Course, dt: float) -> float:
        """The curvature to steer for."""
        speed, yaw_rate, left, right = course
        expected = speed * (curvature_of_wheels(left, right, self._geometry) - self._lost)
        distance = max(LEARNING_DISTANCE * self._geometry.wheelbase, LEARNING_TIME * abs(speed))
        lost = self._lost + (expected - yaw_rate) * math.tanh(speed / CREEP_SPEED) * dt / distance
        self._lost = max(-self._most, min(self._most, lost))
        return curvature + self._lost
