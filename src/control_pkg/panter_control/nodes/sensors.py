"""The sensors node: turns what Gazebo gives into what the vehicle's own instruments would."""

import cmath
import functools
import json
import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Quaternion
from sensor_msgs import msg
from std_msgs.msg import Float64MultiArray

from panter_common.geography import MALAGA, GeoOrigin, wgs84
from panter_common.topics import MOTOR_TEMPERATURES, PLANT_BATTERY, PLANT_TEMPERATURES, exact_topic
from panter_control.nodes.process import Process, run, seconds
from panter_description.sensor_noise import Noise
from panter_description.sensors import Gnss, Imu
from panter_worlds.geoid import geoid_height

# ROS reads a covariance of all zeros as unknown, so what is exact gets this variance.
_EXACT = 1e-12


def _finish_imu(geo: GeoOrigin, noise: Noise, message: msg.Imu) -> None:
    # Fortress takes the world's heading off the IMU's yaw, where true east needs it added.
    q, turn = message.orientation, cmath.rect(1.0, geo.heading)
    upright, tilt = complex(q.w, q.z) * turn, complex(q.x, q.y) * turn
    q.w, q.z, q.x, q.y = upright.real, upright.imag, tilt.real, tilt.imag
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


def _finish_fix(
    geo: GeoOrigin, above_sea_level: bool, noise: Noise, message: msg.NavSatFix
) -> None:
    x, y, z = geo.on_tangent_plane(message.latitude, message.longitude, message.altitude)
    latitude, longitude = geo.to_geographic(x, y, z)
    # A map's heights follow the Earth's curve, so z is not measured from the tangent plane.
    if geo.map is not None or above_sea_level:
        message.altitude = z + (geoid_height(latitude, longitude) if above_sea_level else 0.0)
    east, north, up = noise.at(seconds(message.header.stamp))
    bearing, distance = math.degrees(math.atan2(east, north)), math.hypot(east, north)
    message.longitude, message.latitude, _ = wgs84().fwd(longitude, latitude, bearing, distance)
    message.altitude += up
    message.position_covariance[::4] = [max(variance, _EXACT) for variance in noise.variances]
    message.position_covariance_type = msg.NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
    message.status.status = msg.NavSatStatus.STATUS_FIX
    message.status.service = msg.NavSatStatus.SERVICE_GPS


def _relay_battery(process: Process) -> None:
    """Gazebo's message lacks these fields, and the bridge's zero would claim 0 °C."""
    publisher = process.node.create_publisher(msg.BatteryState, "battery", 10)

    def on_reading(message: msg.BatteryState) -> None:
        message.temperature, message.design_capacity = math.nan, message.capacity
        publisher.publish(message)

    process.node.create_subscription(msg.BatteryState, PLANT_BATTERY, on_reading, 10)


def _relay_temperatures(process: Process) -> None:
    publisher = process.node.create_publisher(Float64MultiArray, MOTOR_TEMPERATURES, 10)

    def on_reading(four: Quaternion) -> None:
        publisher.publish(Float64MultiArray(data=[four.x, four.y, four.z, four.w]))

    process.node.create_subscription(Quaternion, PLANT_TEMPERATURES, on_reading, 10)


def _relay(
    process: Process, name: str, kind: Any, noise: Noise, finish: Callable[[Noise, Any], None]
) -> None:
    publisher = process.node.create_publisher(kind, name, 10)
    last = None

    def on_reading(message: Any) -> None:
        # Gazebo sends a reading at every step until it has made up for the time before the spawn.
        nonlocal last
        previous, last = last, noise.reading_number(seconds(message.header.stamp))
        if last != previous:
            finish(noise, message)
            publisher.publish(message)

    process.node.create_subscription(kind, exact_topic(name), on_reading, 10)


def _sense(process: Process) -> None:
    seed = process.parameter("seed", 0)
    place = process.parameter("geo", "")
    geo = GeoOrigin.from_dict(json.loads(place)) if place else MALAGA
    finish_fix = functools.partial(_finish_fix, geo, process.parameter("above_sea_level", False))
    for name, sensor in process.vehicle().sensors.items():
        # The frame's name has the namespace in it, so two vehicles' errors differ.
        if sensor.enabled and isinstance(sensor, Imu):
            noise = Noise.of_imu(sensor, seed, process.frame(name))
            _relay(process, name, msg.Imu, noise, functools.partial(_finish_imu, geo))
        elif sensor.enabled and isinstance(sensor, Gnss):
            noise = Noise.of_gnss(sensor, seed, process.frame(name))
            _relay(process, name, msg.NavSatFix, noise, finish_fix)
    _relay_battery(process)
    _relay_temperatures(process)
    if process.parameter("map_tf", False):
        # Imported here so that the node also runs on a bare rclpy, which has no tf2.
        from panter_control.nodes.localization import Localization

        Localization(process)
    process.spin()


def main() -> int:
    return run("sensors", _sense)
