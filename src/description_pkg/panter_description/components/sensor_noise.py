"""Seeded noise for the IMU and GNSS, under ROS and in lockstep alike.

Gazebo's own cannot be seeded per sensor, and Fortress adds the metres of GNSS noise to degrees.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from panter_description.components.sensors import Gnss, Imu

_BLOCK = 1024  # readings drawn at a time


class SensorNoise:
    """A fixed bias plus white noise on each axis.

    The error is a function of the seed, the sensor's name and the simulated time alone, so it is
    the same however late a listener starts and whichever messages it misses.
    """

    def __init__(
        self, seed: int, name: str, rate: float, noise: Sequence[float], bias: Sequence[float]
    ) -> None:
        self._key = (seed, zlib.crc32(name.encode()))
        self._rate = rate
        self._noise = np.array(noise)
        self._bias = np.random.default_rng([*self._key, 0]).normal(0.0, bias)
        self._drawn = -1, [[0.0]]
        self.variances: list[float] = (np.square(noise) + np.square(bias)).tolist()

    @classmethod
    def for_imu(cls, imu: Imu, seed: int, name: str) -> "SensorNoise":
        """Three accelerations (m/s²), then three angular velocities (rad/s)."""
        noise = [imu.acceleration_noise] * 3 + [imu.gyro_noise] * 3
        bias = [imu.acceleration_bias] * 3 + [imu.gyro_bias] * 3
        return cls(seed, name, imu.rate, noise, bias)

    @classmethod
    def for_gnss(cls, gnss: Gnss, seed: int, name: str) -> "SensorNoise":
        """East, north and up (m)."""
        noise = [gnss.horizontal_noise, gnss.horizontal_noise, gnss.vertical_noise]
        return cls(seed, name, gnss.rate, noise, [0.0] * 3)

    def reading_number(self, time: float) -> int:
        return int(time * self._rate + 1e-6)

    def at(self, time: float) -> list[float]:
        """The error of the reading taken at `time` (s)."""
        block, row = divmod(self.reading_number(time), _BLOCK)
        drawn, errors = self._drawn
        if block != drawn:
            generator = np.random.default_rng([*self._key, block + 1])
            errors = generator.normal(self._bias, self._noise, (_BLOCK, len(self._noise))).tolist()
            self._drawn = block, errors
        return errors[row]
