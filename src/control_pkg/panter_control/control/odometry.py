"""Dead reckoning from the rear wheels' rotation and the steering angles."""

import math
from collections.abc import Sequence

import numpy as np

from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

# These errors are assumed, for slip on firm ground. The pose's variances grow with the distance.
_DISTANCE_VARIANCE = 0.05**2  # m² per metre, longitudinal and lateral
_HEADING_VARIANCE = 0.01**2  # rad² per metre
_SLIP = 0.02  # standard deviation of the speed, as a fraction of it
_CURVATURE_ERROR = 0.003  # 1/m
_SKID_ERROR = 0.3  # as a fraction of the turn
# A filter cannot invert a covariance of zero.
_MIN_VARIANCE = 1e-6


class WheelOdometry:
    """The pose of the middle of the rear axle on a level plane, and how uncertain it is."""

    def __init__(self, vehicle: Vehicle, start: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        self._geometry = SteeringGeometry.of(vehicle)
        self._radius = vehicle.rolling_radius
        self._uses_skid = vehicle.steering.mode != "ackermann"
        self._track, self._skid_track = vehicle.geometry.track, vehicle.skid_track
        self._angles: Sequence[float] | None = None
        self.x, self.y, self.yaw = start
        self.speed = self.yaw_rate = 0.0
        self.pose_covariance = np.eye(3) * _MIN_VARIANCE  # of x, y and yaw

    def update(
        self,
        wheel_angles: Sequence[float],
        wheel_speeds: Sequence[float],
        steering: Sequence[float],
    ) -> None:
        """Integrates the pose, from four wheel angles and speeds, and the two steering angles."""
        curvature = self._geometry.curvature_of_wheels(steering[0], steering[1])
        self.speed, self.yaw_rate = self._motion(wheel_speeds[2], wheel_speeds[3], curvature)
        # The distance comes from the angles, so a lost message does not lose any distance.
        left, right = np.subtract(wheel_angles, self._angles or wheel_angles)[2:].tolist()
        distance, turn = self._motion(left, right, curvature)
        self._angles = list(wheel_angles)

        heading = self.yaw + turn / 2
        dx, dy = distance * math.cos(heading), distance * math.sin(heading)
        self.x, self.y = self.x + dx, self.y + dy
        self.yaw = math.remainder(self.yaw + turn, math.tau)

        # The covariance is propagated as in the prediction step of an extended Kalman filter.
        jacobian = np.array([[1.0, 0.0, -dy], [0.0, 1.0, dx], [0.0, 0.0, 1.0]])
        process_noise = np.diag([_DISTANCE_VARIANCE, _DISTANCE_VARIANCE, _HEADING_VARIANCE])
        self.pose_covariance = jacobian @ self.pose_covariance @ jacobian.T + process_noise * abs(
            distance
        )
        self.pose_covariance[2, 2] += self._uses_skid * _SKID_ERROR**2 * abs(turn)

    def _motion(self, left: float, right: float, curvature: float) -> tuple[float, float]:
        """Returns the distance (m) and the turn (rad) for these rotations of the rear wheels.

        For the wheels' speeds, it returns the speed and the yaw rate.
        """
        distance = (left + right) / 2 * self._radius
        skid = (right - left) * self._radius - distance * curvature * self._track
        return distance, distance * curvature + self._uses_skid * skid / self._skid_track

    @property
    def twist_variances(self) -> tuple[float, float]:
        """The variances of the speed (longitudinal and lateral alike), and of the yaw rate."""
        relative_error = _SKID_ERROR if self._uses_skid else _SLIP
        yaw_rate = (relative_error * self.yaw_rate) ** 2 + (_CURVATURE_ERROR * self.speed) ** 2
        return (_SLIP * self.speed) ** 2 + _MIN_VARIANCE, yaw_rate + _MIN_VARIANCE
