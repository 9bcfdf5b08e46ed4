"""The sensors node: gives Gazebo's exact IMU and GNSS readings their noise and covariances."""

from collections.abc import Callable
from typing import Any

from sensor_msgs import msg

from panter_control.nodes.process import Process, run, seconds
from panter_description.geography import GeoOrigin
from panter_description.sensor_noise import Noise
from panter_description.sensors import Gnss, Imu
from panter_description.topics import exact_topic

# ROS reads a covariance of all zeros as unknown, so what is exact gets this variance.
_EXACT = 1e-12


def _disturb_imu(noise: Noise, message: msg.Imu) -> None:
    errors = noise.at(seconds(message.header.stamp))
    for vector, covariance, first in (
        (message.linear_acceleration, message.linear_acceleration_covariance, 0),
        (message.angular_velocity, message.angular_velocity_covariance, 3),
    ):
        vector.x += errors[first]
        vector.y += errors[first + 1]
        vector.z += errors[first + 2]
        covariance[::4] = max(noise.variances[first], _EXACT)
    message.orientation_covariance[::4] = _EXACT


def _disturb_fix(noise: Noise, message: msg.NavSatFix) -> None:
    east, north, up = noise.at(seconds(message.header.stamp))
    here = GeoOrigin(message.latitude, message.longitude, message.altitude)
    message.latitude, message.longitude = here.to_geographic(east, north)
    message.altitude += up
    message.position_covariance[::4] = [max(variance, _EXACT) for variance in noise.variances]
    message.position_covariance_type = msg.NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
    message.status.status = msg.NavSatStatus.STATUS_FIX
    message.status.service = msg.NavSatStatus.SERVICE_GPS


def _relay(
    process: Process, name: str, kind: Any, noise: Noise, disturb: Callable[[Noise, Any], None]
) -> None:
    publisher = process.node.create_publisher(kind, name, 10)
    last = None

    def on_reading(message: Any) -> None:
        # Gazebo sends a reading at every step until it has made up for the time before the spawn.
        nonlocal last
        previous, last = last, noise.reading_number(seconds(message.header.stamp))
        if last != previous:
            disturb(noise, message)
            publisher.publish(message)

    process.node.create_subscription(kind, exact_topic(name), on_reading, 10)


def _sense(process: Process) -> None:
    seed = process.parameter("seed", 0)
    for name, sensor in process.vehicle().sensors.items():
        # The frame's name has the namespace in it, so two vehicles' errors differ.
        if sensor.enabled and isinstance(sensor, Imu):
            noise = Noise.of_imu(sensor, seed, process.frame(name))
            _relay(process, name, msg.Imu, noise, _disturb_imu)
        elif sensor.enabled and isinstance(sensor, Gnss):
            noise = Noise.of_gnss(sensor, seed, process.frame(name))
            _relay(process, name, msg.NavSatFix, noise, _disturb_fix)
    process.spin()


def main() -> int:
    return run("sensors", _sense)
