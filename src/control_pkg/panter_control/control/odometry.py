"""Dead reckoning from the rear wheels' rotation and the steering angles."""

import math
from collections.abc import Sequence

import numpy as np

from panter_control.control.steering import SteeringGeometry, curvature_of_wheels
from panter_description.vehicle import Vehicle

# Assumed errors, as from slip on firm ground. The pose's variances grow with each metre driven.
_DISTANCE_VARIANCE = 0.05**2  # m² a metre, along and across
_HEADING_VARIANCE = 0.01**2  # rad² a metre
_SLIP = 0.02  # standard deviation of the speed, as a share of it
_CURVATURE_ERROR = 0.003  # 1/m
# A filter cannot invert a covariance of zero.
_LEAST_VARIANCE = 1e-6


class WheelOdometry:
    """The pose of the middle of the rear axle on a level plane, and how uncertain it is."""

    def __init__(self, vehicle: Vehicle, start: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        self._geometry = SteeringGeometry.of(vehicle)
        self._radius = vehicle.rolling_radius
        self._wheel_angle: float | None = None
        self.x, self.y, self.yaw = start
        self.speed = self.yaw_rate = 0.0
        self.pose_covariance = np.eye(3) * _LEAST_VARIANCE  # of x, y and yaw

    def update(
        self,
        wheel_angles: Sequence[float],
        wheel_speeds: Sequence[float],
        steering: Sequence[float],
    ) -> None:
        """Take in four wheel angles and speeds, and the left and right steering angles."""
        angle = (wheel_angles[2] + wheel_angles[3]) / 2
        # Angles, not speeds, give the distance, so a lost message loses none of it.
        distance = 0.0 if self._wheel_angle is None else (angle - self._wheel_angle) * self._radius
        self._wheel_angle = angle
        curvature = curvature_of_wheels(steering[0], steering[1], self._geometry)
        self.speed = (wheel_speeds[2] + wheel_speeds[3]) / 2 * self._radius
        self.yaw_rate = self.speed * curvature

        turn = distance * curvature
        heading = self.yaw + turn / 2
        east, north = distance * math.cos(heading), distance * math.sin(heading)
        self.x, self.y = self.x + east, self.y + north
        self.yaw = math.remainder(self.yaw + turn, math.tau)

        lever = np.array([[1.0, 0.0, -north], [0.0, 1.0, east], [0.0, 0.0, 1.0]])
        growth = np.diag([_DISTANCE_VARIANCE, _DISTANCE_VARIANCE, _HEADING_VARIANCE])
        self.pose_covariance = lever @ self.pose_covariance @ lever.T + growth * abs(distance)

    @property
    def twist_variances(self) -> tuple[float, float]:
        """Of the speed (along and across alike) and of the yaw rate."""
        yaw_rate = (_SLIP * self.yaw_rate) ** 2 + (_CURVATURE_ERROR * self.speed) ** 2
        return (_SLIP * self.speed) ** 2 + _LEAST_VARIANCE, yaw_rate + _LEAST_VARIANCE
