"""Declares the keys of each type of sensor. Noise and bias are standard deviations."""

from dataclasses import dataclass
from typing import Annotated

from panter_description.schema import Point, Vector, choice, count, number, positive, vector


@dataclass(frozen=True)
class Sensor:
    type: Annotated[str, choice("imu", "gnss", "lidar", "camera")]
    enabled: Annotated[bool, choice(True, False)]
    position: Point
    rpy: Annotated[Vector, vector(number("rad", -6.3, 6.3))]
    rate: Annotated[float, positive("Hz", 1000)]


@dataclass(frozen=True)
class Imu(Sensor):
    acceleration_noise: Annotated[float, number("m/s²", 0, 100)]
    acceleration_bias: Annotated[float, number("m/s²", 0, 100)]
    gyro_noise: Annotated[float, number("rad/s", 0, 10)]
    gyro_bias: Annotated[float, number("rad/s", 0, 10)]


@dataclass(frozen=True)
class Gnss(Sensor):
    horizontal_noise: Annotated[float, number("m", 0, 1000)]
    vertical_noise: Annotated[float, number("m", 0, 1000)]


@dataclass(frozen=True)
class Lidar(Sensor):
    noise: Annotated[float, number("m", 0, 10)]
    columns: Annotated[int, count(4096)]
    rows: Annotated[int, count(128)]
    vertical_fov: Annotated[float, positive("rad", 3)]
    min_range: Annotated[float, positive("m", 100)]
    max_range: Annotated[float, positive("m", 1000)]


@dataclass(frozen=True)
class Camera(Sensor):
    noise: Annotated[float, number("", 0, 1)]
    width: Annotated[int, count(4096)]
    height: Annotated[int, count(4096)]
    horizontal_fov: Annotated[float, positive("rad", 3)]


SENSOR_TYPES: dict[str, type[Sensor]] = {"imu": Imu, "gnss": Gnss, "lidar": Lidar, "camera": Camera}
