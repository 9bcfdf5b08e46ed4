"""The sensors node: turns what Gazebo gives into what the vehicle's own instruments would."""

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
from panter_control.nodes.process import Process, run, seconds
from panter_control.nodes.scan import Scan
from panter_description.components.sensor_noise import SensorNoise
from panter_description.components.sensors import Gnss, Imu, Lidar
from panter_description.vehicle import Vehicle
from panter_worlds.ground.geoid import geoid_height

# ROS reads a covariance of all zeros as unknown, so what is exact gets this variance.
_EXACT = 1e-12


def _turn(q: Quaternion, yaw: float) -> None:
    turn = cmath.rect(1.0, yaw / 2)
    upright, tilt = complex(q.w, q.z) * turn, complex(q.x, q.y) * turn
    q.w, q.z, q.x, q.y = upright.real, upright.imag, tilt.real, tilt.imag


def _finish_imu(geo: GeoOrigin, noise: SensorNoise, message: msg.Imu) -> None:
    # Fortress takes the world's heading off the IMU's yaw, where true east needs it added.
    _turn(message.orientation, 2 * geo.heading)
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
    message.position_covariance[::4] = [max(variance, _EXACT) for variance in noise.variances]
    message.position_covariance_type = msg.NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
    message.status.status = msg.NavSatStatus.STATUS_FIX


def _outage(process: Process, name: str) -> Bool:
    """Holds the last that a user said: whether this receiver has lost its satellites."""
    outage = Bool()

    def on_message(message: Bool) -> None:
        outage.data = message.data

    process.listen(Bool, f"{name}/outage", on_message)
    return outage


def _relay_drivetrain(process: Process, vehicle: Vehicle) -> None:
    node, reports = process.node, process.parameter("diagnostics", False)
    of_battery, of_motors = (reporter(process) if reports else None for _ in range(2))
    batteries = node.create_publisher(msg.BatteryState, "battery", 10)
    temperatures = node.create_publisher(Float64MultiArray, MOTOR_TEMPERATURES, 10)
    latest: list[float] = []

    def on_battery(message: msg.BatteryState) -> None:
        # Gazebo's message lacks these fields, and the bridge's zero would claim 0 °C.
        message.temperature, message.design_capacity = math.nan, message.capacity
        batteries.publish(message)
        if of_battery and of_motors and latest:
            electrics = message.percentage, message.voltage, -message.current
            of_battery(message.header.stamp, lambda: battery_health(*electrics))
            of_motors(message.header.stamp, lambda: motor_health(vehicle, latest))

    def on_temperatures(four: Quaternion) -> None:
        latest[:] = four.x, four.y, four.z, four.w
        temperatures.publish(Float64MultiArray(data=latest))

    node.create_subscription(msg.BatteryState, PLANT_BATTERY, on_battery, 10)
    node.create_subscription(Quaternion, PLANT_TEMPERATURES, on_temperatures, 10)


def _share_attitude(
    process: Process, geo: GeoOrigin, imu: Imu, scans: list[Scan]
) -> Callable[[msg.Imu], None]:
    """Of the first IMU: with the scans, and with a filter, in the map's axes."""
    in_map = process.node.create_publisher(msg.Imu, IMU_IN_MAP, 10) if geo.heading else None
    mount = rotation_matrix(*imu.rpy)

    def share(message: msg.Imu) -> None:
        q = message.orientation
        for scan in scans:
            scan.up = mount @ (
                2 * (q.x * q.z - q.w * q.y),
                2 * (q.y * q.z + q.w * q.x),
                1 - 2 * (q.x**2 + q.y**2),
            )
        if in_map and in_map.get_subscription_count():
            _turn(q, -geo.heading)
            in_map.publish(message)

    return share


def _relay(
    process: Process,
    name: str,
    kind: Any,
    noise: SensorNoise,
    finish: Callable[[SensorNoise, Any], None],
    then: Callable[[Any], None] | None = None,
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
            if then:
                then(message)

    process.node.create_subscription(kind, exact_topic(name), on_reading, 10)


def _sense(process: Process) -> None:
    seed = process.parameter("seed", 0)
    place = process.parameter("geo", "")
    geo = GeoOrigin.from_dict(json.loads(place)) if place else MALAGA
    above_sea_level = process.parameter("above_sea_level", False)
    vehicle = process.vehicle()
    sensors = {name: sensor for name, sensor in vehicle.sensors.items() if sensor.enabled}
    scans = [Scan(process, vehicle, name, s) for name, s in sensors.items() if isinstance(s, Lidar)]
    first_imu = next((name for name, sensor in sensors.items() if isinstance(sensor, Imu)), None)
    for name, sensor in sensors.items():
        # The frame's name has the namespace in it, so two vehicles' errors differ.
        if isinstance(sensor, Imu):
            noise = SensorNoise.for_imu(sensor, seed, process.frame(name))
            share = _share_attitude(process, geo, sensor, scans) if name == first_imu else None
            _relay(process, name, msg.Imu, noise, functools.partial(_finish_imu, geo), share)
        elif isinstance(sensor, Gnss):
            noise = SensorNoise.for_gnss(sensor, seed, process.frame(name))
            finish = functools.partial(_finish_fix, geo, above_sea_level, _outage(process, name))
            _relay(process, name, msg.NavSatFix, noise, finish)
    _relay_drivetrain(process, vehicle)
    if process.parameter("map_tf", False):
        # Imported here so that the node also runs on a bare rclpy, which has no tf2.
        from panter_control.nodes.localization import Localization

        Localization(process)
    process.spin()


def main() -> int:
    return run("sensors", _sense)
