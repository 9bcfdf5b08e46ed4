"""The IMU of a lockstep run, worked out only when it is read."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_description.components.sensor_noise import SensorNoise
from panter_description.components.sensors import Imu
from panter_description.schema import Vector
from panter_description.vehicle import Vehicle

# A Batch's vehicles share the noise that has been drawn ahead.
_noise = functools.lru_cache(maxsize=16)(SensorNoise.for_imu)


@dataclass(frozen=True)
class ImuReading:
    acceleration: Vector
    """The specific force (m/s²): +g upward at rest."""
    angular_velocity: Vector


def onboard_imu_name(vehicle: Vehicle) -> str:
    """Returns the name of the first enabled IMU, or of the first IMU if none is enabled."""
    imus = (name for name, sensor in vehicle.sensors.items() if isinstance(sensor, Imu))
    return min(imus, key=lambda name: not vehicle.sensors[name].enabled)


class OnboardImu:
    """The one IMU that is simulated without ROS."""

    def __init__(self, vehicle: Vehicle, seed: int) -> None:
        name = onboard_imu_name(vehicle)
        imu = vehicle.sensors[name]
        assert isinstance(imu, Imu)
        self.position = imu.position
        self.footprint_height = vehicle.footprint_height
        self._rpy = imu.rpy
        self._noise = _noise(imu, seed, name)

    def read(self, time: float, force: Vector, rate: Vector) -> ImuReading:
        true = (*self._in_own_axes(force), *self._in_own_axes(rate))
        ax, ay, az, wx, wy, wz = (a + b for a, b in zip(true, self._noise.at(time), strict=True))
        return ImuReading((ax, ay, az), (wx, wy, wz))

    def read_all(self, times: Any, force: Any, rate: Any, rate_change: Any) -> NDArray[np.float64]:
        """Six rows, from the chassis' motion with a row an axis and a column a time."""
        x, y, z = self.position
        here = specific_force_at((x, y, z - self.footprint_height), force, rate, rate_change)
        true = np.array([*self._in_own_axes(here), *self._in_own_axes(rate)])
        if any(self._noise.variances):
            true += np.transpose([self._noise.at(time) for time in times.tolist()])
        return true

    def _in_own_axes(self, vector: Vector) -> Vector:
        (x, y, z), (roll, pitch, yaw) = vector, self._rpy
        x, y = _turned_back(x, y, yaw)
        z, x = _turned_back(z, x, pitch)
        y, z = _turned_back(y, z, roll)
        return x, y, z


def specific_force_at(lever: Vector, force: Vector, rate: Vector, rate_change: Vector) -> Vector:
    """Carry a rigid body's specific force along `lever`."""
    tangential, centripetal = _cross(rate_change, lever), _cross(rate, _cross(rate, lever))
    x, y, z = map(sum, zip(force, tangential, centripetal, strict=True))
    return x, y, z


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _turned_back(a: float, b: float, angle: float) -> tuple[float, float]:
    return a * math.cos(angle) + b * math.sin(angle), b * math.cos(angle) - a * math.sin(angle)
