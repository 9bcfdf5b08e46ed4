"""The topics of each wheel and each sensor, in Gazebo and in ROS."""

from dataclasses import dataclass
from typing import Any

from bringup_pkg.preparation.settings import Spawn
from panter_common.display import RENDERING_HELP
from panter_common.errors import InputError, warn
from panter_common.names import MODEL, WHEELS
from panter_common.topics import FORCE_TORQUE, exact_topic
from panter_description.components.sensors import Sensor

_RENDERED = ("lidar", "camera")
# A sensor's name becomes a topic, and with "_link" a frame.
_TAKEN = {
    *("ackermann_cmd", "base", "battery", "brake", "clock", "cmd_vel", "cmd_vel_stamped"),
    *("joint_states", "odom", "path", "points", "robot_description", "rosout", "tf", "tf_static"),
}


@dataclass(frozen=True)
class Feed:
    """How one sensor's readings leave Gazebo."""

    gazebo_type: str
    gazebo_topic: str
    frame: str
    bridge: tuple[dict[str, Any], ...]


def sensor_feeds(spawn: Spawn, renders: bool) -> dict[str, Feed]:
    """A feed for each enabled sensor that this Gazebo can run."""
    sensors = {name: sensor for name, sensor in spawn.vehicle.sensors.items() if sensor.enabled}
    for name in sorted(_TAKEN & sensors.keys()):
        raise InputError(
            f"{spawn.vehicle_file}: sensors.{name}: the vehicle has a topic or a frame of that "
            "name already. Give the sensor another name."
        )
    blind = [name for name, sensor in sensors.items() if sensor.type in _RENDERED and not renders]
    if blind:
        message = f"These sensors are off: {', '.join(blind)}. {RENDERING_HELP}"
        warn(message)
    return {name: _feed(spawn, name, s) for name, s in sensors.items() if name not in blind}


def wheel_entries(model: str) -> list[dict[str, Any]]:
    spinning = [
        _entry(topic, f"/{topic}".replace(MODEL, model, 1), "geometry_msgs/msg/Wrench", "Wrench")
        for topic in FORCE_TORQUE
    ]
    steady = [
        _entry(
            f"wheels/{topic}",
            f"/model/{model}/{topic}",
            "geometry_msgs/msg/WrenchStamped",
            "Wrench",
        )
        for topic in (f"{wheel}/wrench" for wheel in WHEELS)
    ]
    # Not lazy: the bridge then keeps asking ROS who listens, and aborts if Ctrl-C comes meanwhile.
    return spinning + steady


def _feed(spawn: Spawn, name: str, sensor: Sensor) -> Feed:
    topic, frame = f"/model/{spawn.model}/sensors/{name}", f"{spawn.frame_prefix}{name}"
    if sensor.type == "imu":
        entry = _entry(exact_topic(name), topic, "sensor_msgs/msg/Imu", "IMU")
        return Feed("imu", topic, f"{frame}_link", (entry,))
    if sensor.type == "gnss":
        entry = _entry(exact_topic(name), topic, "sensor_msgs/msg/NavSatFix", "NavSat")
        return Feed("navsat", topic, f"{frame}_link", (entry,))
    if sensor.type == "lidar":
        points = "points" if name == "lidar" else f"{name}/points"
        entry = _entry(points, f"{topic}/points", "sensor_msgs/msg/PointCloud2", "PointCloudPacked")
        return Feed("gpu_lidar", topic, f"{frame}_link", (entry,))
    entries = tuple(
        _entry(f"{name}/{part}", f"{topic}/{part}", f"sensor_msgs/msg/{kind}", kind)
        for part, kind in (("image", "Image"), ("camera_info", "CameraInfo"))
    )
    return Feed("camera", f"{topic}/image", f"{frame}_optical_frame", entries)


def _entry(ros_topic: str, gazebo_topic: str, ros_type: str, gazebo_type: str) -> dict[str, Any]:
    return {
        "ros_topic_name": ros_topic,
        "gz_topic_name": gazebo_topic,
        "ros_type_name": ros_type,
        "gz_type_name": f"ignition.msgs.{gazebo_type}",
        "direction": "GZ_TO_ROS",
    }
