"""Simulates the IMU of a lockstep run. A reading is computed only when it is asked for."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_description.components.sensor_noise import SensorNoise
from panter_description.components.sensors import Imu
from panter_description.schema import Vector
from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class ImuReading:
    acceleration: Vector
    """The specific force (m/s²): +g upward at rest."""
    angular_velocity: Vector


class OnboardImu:
    """The one IMU that is simulated without ROS."""

    def __init__(self, vehicle: Vehicle, seed: int) -> None:
        name = vehicle.main_sensor("imu")
        imu = vehicle.sensors[name]
        assert isinstance(imu, Imu)
        self.vehicle, self.position = vehicle, imu.position
        self.footprint_height = vehicle.footprint_height
        self._rpy = imu.rpy
        self._noise = SensorNoise.for_imu(imu, seed, name)

    def read(self, time: float, force: Vector, angular_velocity: Vector) -> ImuReading:
        """Returns the reading, from the true motion at the IMU in the chassis' axes."""
        exact = (*self._in_sensor_axes(force), *self._in_sensor_axes(angular_velocity))
        ax, ay, az, wx, wy, wz = (a + b for a, b in zip(exact, self._noise.at(time), strict=True))
        return ImuReading((ax, ay, az), (wx, wy, wz))

    def read_all(
        self, times: Any, force: Any, angular_velocity: Any, angular_acceleration: Any
    ) -> NDArray[np.float64]:
        """Returns the six readings at many times, from the motion of base_footprint.

        The inputs and the result have one row for each axis, and one column for each time.
        """
        x, y, z = self.position
        force_at_imu = specific_force_at(
            (x, y, z - self.footprint_height), force, angular_velocity, angular_acceleration
        )
        readings = np.array(
            [*self._in_sensor_axes(force_at_imu), *self._in_sensor_axes(angular_velocity)]
        )
        if any(self._noise.variances):
            readings += np.transpose([self._noise.at(time) for time in times.tolist()])
        return readings

    def _in_sensor_axes(self, vector: Vector) -> Vector:
        (x, y, z), (roll, pitch, yaw) = vector, self._rpy
        x, y = _in_rotated_axes(x, y, yaw)
        z, x = _in_rotated_axes(z, x, pitch)
        y, z = _in_rotated_axes(y, z, roll)
        return x, y, z


def specific_force_at(
    lever: Vector, force: Vector, angular_velocity: Vector, angular_acceleration: Vector
) -> Vector:
    """Returns the specific force at `lever` (m) from the point of a rigid body that has `force`."""
    tangential, centripetal = (
        _cross(angular_acceleration, lever),
        _cross(angular_velocity, _cross(angular_velocity, lever)),
    )
    x, y, z = map(sum, zip(force, tangential, centripetal, strict=True))
    return x, y, z


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _in_rotated_axes(a: float, b: float, angle: float) -> tuple[float, float]:
    """Returns the components of (a, b) in axes that are rotated by `angle`."""
    return a * math.cos(angle) + b * math.sin(angle), b * math.cos(angle) - a * math.sin(angle)
