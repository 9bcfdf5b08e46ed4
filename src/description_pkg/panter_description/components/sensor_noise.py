"""Makes seeded noise for the IMU and the GNSS receiver, the same with ROS and without.

Gazebo's own noise cannot be seeded for each sensor, and Fortress adds the GNSS noise in metres to
degrees.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from panter_description.components.sensors import Gnss, Imu

# Each block of readings has a random generator of its own, so any time can be reached at once.
_READINGS_PER_BLOCK = 1024
# Only this many readings are kept, because a Batch has thousands of sensors.
_READINGS_PER_PAGE = 128


class SensorNoise:
    """A fixed bias plus white noise on each axis.

    The error is a function of the seed, the sensor's name and the simulated time alone, so it is
    the same however late a listener starts and whichever messages it misses.
    """

    def __init__(
        self, seed: int, name: str, rate: float, noise: Sequence[float], bias: Sequence[float]
    ) -> None:
        self._seed = (seed, zlib.crc32(name.encode()))
        self._rate = rate
        self._deviations = np.array(noise)
        self._bias = np.random.default_rng([*self._seed, 0]).normal(0.0, bias)
        self._cached_page = -1, np.empty(0)
        self.variances: list[float] = (np.square(noise) + np.square(bias)).tolist()

    @classmethod
    def for_imu(cls, imu: Imu, seed: int, name: str) -> "SensorNoise":
        """Returns the noise of three accelerations (m/s²) and three angular velocities (rad/s)."""
        noise = [imu.acceleration_noise] * 3 + [imu.gyro_noise] * 3
        bias = [imu.acceleration_bias] * 3 + [imu.gyro_bias] * 3
        return cls(seed, name, imu.rate, noise, bias)

    @classmethod
    def for_gnss(cls, gnss: Gnss, seed: int, name: str) -> "SensorNoise":
        """Returns the noise of a position east, north and up (m)."""
        noise = [gnss.horizontal_noise, gnss.horizontal_noise, gnss.vertical_noise]
        return cls(seed, name, gnss.rate, noise, [0.0] * 3)

    def reading_number(self, time: float) -> int:
        return int(time * self._rate + 1e-6)

    def at(self, time: float) -> list[float]:
        """Returns the error on each axis of the reading that is taken at `time` (s)."""
        page, row = divmod(self.reading_number(time), _READINGS_PER_PAGE)
        cached_page, errors = self._cached_page
        if page != cached_page:
            block, first = divmod(page * _READINGS_PER_PAGE, _READINGS_PER_BLOCK)
            generator = np.random.default_rng([*self._seed, block + 1])
            draws = generator.standard_normal((first + _READINGS_PER_PAGE, len(self._deviations)))
            errors = self._bias + self._deviations * draws[first:]
            self._cached_page = page, errors
        reading: list[float] = errors[row].tolist()
        return reading
