"""The sensors node, which adds noise and covariances to Gazebo's exact readings.

It also publishes the laser scans, the battery's state and the motors' temperatures.
"""

import cmath
import functools
import json
import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Quaternion
from sensor_msgs import msg
from std_msgs.msg import Bool, Float64MultiArray

from panter_common.geodesy.geography import MALAGA, GeoOrigin, wgs84
from panter_common.geometry import rotation_matrix
from panter_common.topics import (
    IMU_IN_MAP,
    MOTOR_TEMPERATURES,
    PLANT_BATTERY,
    PLANT_TEMPERATURES,
    exact_topic,
)
from panter_control.control.health import battery_health, motor_health
from panter_control.nodes.diagnostics import reporter
from panter_control.nodes.process import NodeProcess, run, seconds
from panter_control.nodes.scan import ScanPublisher
from panter_description.components.sensor_noise import SensorNoise
from panter_description.components.sensors import Gnss, Imu, Lidar
from panter_description.vehicle import Vehicle
from panter_worlds.ground.geoid import geoid_height

# ROS reads a covariance of all zeros as unknown, so an exact reading gets this variance.
_MIN_VARIANCE = 1e-12
# A queue holds a second of an IMU's readings, in case a node falls behind.
_QUEUE_DEPTH = 100


def _add_yaw(q: Quaternion, yaw: float) -> None:
    """Rotates the quaternion in place by `yaw` (rad) about the world's vertical axis."""
    rotation = cmath.rect(1.0, yaw / 2)
    w_z, x_y = complex(q.w, q.z) * rotation, complex(q.x, q.y) * rotation
    q.w, q.z, q.x, q.y = w_z.real, w_z.imag, x_y.real, x_y.imag


def _add_imu_errors(geo: GeoOrigin, noise: SensorNoise, message: msg.Imu) -> None:
    # Gazebo subtracts the world's heading from the IMU's yaw. For a yaw from true east it must
    # be added, so the correction is twice the heading.
    _add_yaw(message.orientation, 2 * geo.heading)
    errors = noise.at(seconds(message.header.stamp))
    for vector, covariance, first in (
        (message.linear_acceleration, message.linear_acceleration_covariance, 0),
        (message.angular_velocity, message.angular_velocity_covariance, 3),
    ):
        vector.x += errors[first]
        vector.y += errors[first + 1]
        vector.z += errors[first + 2]
        covariance[::4] = max(noise.variances[first], _MIN_VARIANCE)
    message.orientation_covariance[::4] = _MIN_VARIANCE


def _add_gnss_errors(
    geo: GeoOrigin, above_sea_level: bool, outage: Bool, noise: SensorNoise, message: msg.NavSatFix
) -> None:
    message.status.service = msg.NavSatStatus.SERVICE_GPS
    if outage.data:
        message.status.status = msg.NavSatStatus.STATUS_NO_FIX
        message.latitude = message.longitude = message.altitude = math.nan
        return
    x, y, z = geo.on_tangent_plane(message.latitude, message.longitude, message.altitude)
    latitude, longitude = geo.to_geographic(x, y, z)
    # A map's heights follow the Earth's curve, so z is not measured from the tangent plane.
    if geo.map is not None or above_sea_level:
        message.altitude = z + (geoid_height(latitude, longitude) if above_sea_level else 0.0)
    east, north, up = noise.at(seconds(message.header.stamp))
    bearing, distance = math.degrees(math.atan2(east, north)), math.hypot(east, north)
    message.longitude, message.latitude, _ = wgs84().fwd(longitude, latitude, bearing, distance)
    message.altitude += up
    message.position_covariance[::4] = [
        max(variance, _MIN_VARIANCE) for variance in noise.variances
    ]
    message.position_covariance_type = msg.NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
    message.status.status = msg.NavSatStatus.STATUS_FIX


def _outage(process: NodeProcess, name: str) -> Bool:
    """Returns a message that always holds the user's latest value of the topic NAME/outage."""
    outage = Bool()

    def on_message(message: Bool) -> None:
        outage.data = message.data

    process.listen(Bool, f"{name}/outage", on_message)
    return outage


def _relay_drivetrain(process: NodeProcess, vehicle: Vehicle) -> None:
    node, reports = process.node, process.parameter("diagnostics", False)
    report_battery, report_motors = (reporter(process) if reports else None for _ in range(2))
    batteries = node.create_publisher(msg.BatteryState, "battery", 10)
    temperatures = node.create_publisher(Float64MultiArray, MOTOR_TEMPERATURES, 10)
    latest_temperatures: list[float] = []

    def on_battery(message: msg.BatteryState) -> None:
        # Gazebo's message lacks these fields, and the bridge's zero would claim 0 °C.
        message.temperature, message.design_capacity = math.nan, message.capacity
        batteries.publish(message)
        if report_battery and report_motors and latest_temperatures:
            electrics = message.percentage, message.voltage, -message.current
            report_battery(message.header.stamp, lambda: battery_health(*electrics))
            report_motors(message.header.stamp, lambda: motor_health(vehicle, latest_temperatures))

    def on_temperatures(message: Quaternion) -> None:
        latest_temperatures[:] = message.x, message.y, message.z, message.w
        temperatures.publish(Float64MultiArray(data=latest_temperatures))

    node.create_subscription(msg.BatteryState, PLANT_BATTERY, on_battery, 10)
    node.create_subscription(Quaternion, PLANT_TEMPERATURES, on_temperatures, 10)


def _attitude_callback(
    process: NodeProcess, geo: GeoOrigin, imu: Imu, scans: list[ScanPublisher]
) -> Callable[[msg.Imu], None]:
    """Returns a callback for the first IMU's readings.

    It gives each scan the upward direction. If the map's x axis does not point east, it also
    publishes the reading in the map's axes, for robot_localization.
    """
    in_map = process.node.create_publisher(msg.Imu, IMU_IN_MAP, 10) if geo.heading else None
    mount = rotation_matrix(*imu.rpy)

    def on_attitude(message: msg.Imu) -> None:
        q = message.orientation
        for scan in scans:
            scan.up = mount @ (
                2 * (q.x * q.z - q.w * q.y),
                2 * (q.y * q.z + q.w * q.x),
                1 - 2 * (q.x**2 + q.y**2),
            )
        if in_map and in_map.get_subscription_count():
            _add_yaw(q, -geo.heading)
            in_map.publish(message)

    return on_attitude


def _relay(
    process: NodeProcess,
    name: str,
    message_type: Any,
    noise: SensorNoise,
    add_errors: Callable[[SensorNoise, Any], None],
    on_published: Callable[[Any], None] | None = None,
) -> None:
    """Publishes each exact reading on the topic `name`, after `add_errors` has changed it."""
    publisher = process.node.create_publisher(message_type, name, _QUEUE_DEPTH)
    last = None

    def on_reading(message: Any) -> None:
        # After a late spawn, Gazebo sends a reading at every step until it has sent as many as if
        # the sensor had existed from time zero. The extra readings are dropped.
        nonlocal last
        previous, last = last, noise.reading_number(seconds(message.header.stamp))
        if last != previous:
            add_errors(noise, message)
            publisher.publish(message)
            if on_published:
                on_published(message)

    process.node.create_subscription(message_type, exact_topic(name), on_reading, _QUEUE_DEPTH)


def _run_sensors(process: NodeProcess) -> None:
    seed = process.parameter("seed", 0)
    origin = process.parameter("geo", "")
    geo = GeoOrigin.from_dict(json.loads(origin)) if origin else MALAGA
    above_sea_level = process.parameter("above_sea_level", False)
    vehicle = process.vehicle()
    sensors = {name: sensor for name, sensor in vehicle.sensors.items() if sensor.enabled}
    scans = [
        ScanPublisher(process, vehicle, name, s)
        for name, s in sensors.items()
        if isinstance(s, Lidar)
    ]
    first_imu = next((name for name, sensor in sensors.items() if isinstance(sensor, Imu)), None)
    for name, sensor in sensors.items():
        # The frame's name has the namespace in it, so two vehicles' errors differ.
        if isinstance(sensor, Imu):
            noise = SensorNoise.for_imu(sensor, seed, process.frame(name))
            on_attitude = (
                _attitude_callback(process, geo, sensor, scans) if name == first_imu else None
            )
            _relay(
                process, name, msg.Imu, noise, functools.partial(_add_imu_errors, geo), on_attitude
            )
        elif isinstance(sensor, Gnss):
            noise = SensorNoise.for_gnss(sensor, seed, process.frame(name))
            add_errors = functools.partial(
                _add_gnss_errors, geo, above_sea_level, _outage(process, name)
            )
            _relay(process, name, msg.NavSatFix, noise, add_errors)
    _relay_drivetrain(process, vehicle)
    if process.parameter("map_tf", False):
        # The import is here because the node tests also run where tf2 is not installed.
        from panter_control.nodes.localization import Localization

        Localization(process)
    process.spin()


def main() -> int:
    return run("sensors", _run_sensors)
