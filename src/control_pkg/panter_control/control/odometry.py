"""Dead reckoning from the rear wheels' rotation and the steering angles."""

import math
from collections.abc import Sequence

import numpy as np

from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

# Assumed errors, as from slip on firm ground. The pose's variances grow with each metre driven.
_DISTANCE_VARIANCE = 0.05**2  # m² a metre, along and across
_HEADING_VARIANCE = 0.01**2  # rad² a metre
_SLIP = 0.02  # standard deviation of the speed, as a share of it
_CURVATURE_ERROR = 0.003  # 1/m
_SKID_ERROR = 0.3  # as a share of the turn
# A filter cannot invert a covariance of zero.
_LEAST_VARIANCE = 1e-6


class WheelOdometry:
    """The pose of the middle of the rear axle on a level plane, and how uncertain it is."""

    def __init__(self, vehicle: Vehicle, start: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        self._geometry = SteeringGeometry.of(vehicle)
        self._radius = vehicle.rolling_radius
        self._skids = vehicle.steering.mode != "ackermann"
        self._track, self._skid_track = vehicle.geometry.track, vehicle.skid_track
        self._angles: Sequence[float] | None = None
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
        curvature = self._geometry.curvature_of_wheels(steering[0], steering[1])
        self.speed, self.yaw_rate = self._motion(wheel_speeds[2], wheel_speeds[3], curvature)
        # Angles, not speeds, give the distance, so a lost message loses none of it.
        left, right = np.subtract(wheel_angles, self._angles or wheel_angles)[2:].tolist()
        distance, turn = self._motion(left, right, curvature)
        self._angles = list(wheel_angles)

        heading = self.yaw + turn / 2
        east, north = distance * math.cos(heading), distance * math.sin(heading)
        self.x, self.y = self.x + east, self.y + north
        self.yaw = math.remainder(self.yaw + turn, math.tau)

        lever = np.array([[1.0, 0.0, -north], [0.0, 1.0, east], [0.0, 0.0, 1.0]])
        growth = np.diag([_DISTANCE_VARIANCE, _DISTANCE_VARIANCE, _HEADING_VARIANCE])
        self.pose_covariance = lever @ self.pose_covariance @ lever.T + growth * abs(distance)
        self.pose_covariance[2, 2] += self._skids * _SKID_ERROR**2 * abs(turn)

    def _motion(self, left: float, right: float, curvature: float) -> tuple[float, float]:
        """How far it goes, and how far it turns, as the rear wheels turn so far."""
        distance = (left + right) / 2 * self._radius
        skid = (right - left) * self._radius - distance * curvature * self._track
        return distance, distance * curvature + self._skids * skid / self._skid_track

    @property
    def twist_variances(self) -> tuple[float, float]:
        """Of the speed (along and across alike) and of the yaw rate."""
        share = _SKID_ERROR if self._skids else _SLIP
        yaw_rate = (share * self.yaw_rate) ** 2 + (_CURVATURE_ERROR * self.speed) ** 2
        return (_SLIP * self.speed) ** 2 + _LEAST_VARIANCE, yaw_rate + _LEAST_VARIANCE
