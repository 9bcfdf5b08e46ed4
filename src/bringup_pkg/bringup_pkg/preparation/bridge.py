"""The entries of ros_gz_bridge's configuration for each wheel and each sensor."""

import uuid
from dataclasses import dataclass
from typing import Any

from bringup_pkg.preparation.settings import SpawnSettings
from panter_common.display import RENDERING_HELP
from panter_common.errors import InputError, warn
from panter_common.names import MODEL, WHEELS
from panter_common.topics import FORCE_TORQUE, exact_topic
from panter_description.components.sensors import Sensor

_RENDERED_TYPES = ("lidar", "camera")
# A sensor's name gives its topic and its frame, NAME_link. So it cannot be one of these names.
_RESERVED_NAMES = {
    *("ackermann_cmd", "base", "battery", "brake", "clock", "cmd_vel", "cmd_vel_stamped"),
    *("joint_states", "odom", "path", "points", "robot_description", "rosout", "tf", "tf_static"),
}


@dataclass(frozen=True)
class SensorOutput:
    """One sensor's type, topic and frame in Gazebo, and the bridge entries that take it to ROS."""

    gazebo_type: str
    gazebo_topic: str
    frame: str
    bridge: tuple[dict[str, Any], ...]


def new_sensor_prefix(model: str) -> str:
    """Returns a prefix for Gazebo's topics that no earlier vehicle of this name has had.

    Gazebo forgets to remove a force-torque, IMU or GNSS sensor if no reading is due in the step
    that removes its model. The old sensor then repeats its last reading on its topic for ever.
    """
    return f"/model/{model}/spawn_{uuid.uuid4().hex[:8]}"


def sensor_outputs(
    spawn: SpawnSettings, renders: bool, sensor_prefix: str
) -> dict[str, SensorOutput]:
    """Returns the output of each enabled sensor. Lidars and cameras need Gazebo to render."""
    sensors = {name: sensor for name, sensor in spawn.vehicle.sensors.items() if sensor.enabled}
    for name in sorted(_RESERVED_NAMES & sensors.keys()):
        raise InputError(
            f"{spawn.vehicle_file}: sensors.{name}: the vehicle has a topic or a frame of that "
            "name already. Give the sensor another name."
        )
    disabled = [
        name for name, sensor in sensors.items() if sensor.type in _RENDERED_TYPES and not renders
    ]
    if disabled:
        warn(f"These sensors are off: {', '.join(disabled)}. {RENDERING_HELP}")
    return {
        name: _sensor_output(spawn, name, sensor, sensor_prefix)
        for name, sensor in sensors.items()
        if name not in disabled
    }


def wheel_entries(model: str) -> list[dict[str, Any]]:
    """Returns the bridge entries of each wheel's wrench, in the wheel's and in the hub's frame."""
    in_wheel_frame = [
        _entry(topic, f"/{topic}".replace(MODEL, model, 1), "geometry_msgs/msg/Wrench", "Wrench")
        for topic in FORCE_TORQUE
    ]
    in_hub_frame = [
        _entry(
            f"wheels/{topic}",
            f"/model/{model}/{topic}",
            "geometry_msgs/msg/WrenchStamped",
            "Wrench",
        )
        for topic in (f"{wheel}/wrench" for wheel in WHEELS)
    ]
    # No entry has `lazy: true`. A lazy bridge polls for subscribers, and can abort on Ctrl-C.
    return in_wheel_frame + in_hub_frame


def _sensor_output(spawn: SpawnSettings, name: str, sensor: Sensor, prefix: str) -> SensorOutput:
    topic, frame = f"{prefix}/sensors/{name}", f"{spawn.frame_prefix}{name}"
    if sensor.type == "imu":
        entry = _entry(exact_topic(name), topic, "sensor_msgs/msg/Imu", "IMU")
        # The default queue holds only ten readings, which is a tenth of a second.
        entry["publisher_queue"] = 100
        return SensorOutput("imu", topic, f"{frame}_link", (entry,))
    if sensor.type == "gnss":
        entry = _entry(exact_topic(name), topic, "sensor_msgs/msg/NavSatFix", "NavSat")
        return SensorOutput("navsat", topic, f"{frame}_link", (entry,))
    if sensor.type == "lidar":
        points = "points" if name == "lidar" else f"{name}/points"
        entry = _entry(points, f"{topic}/points", "sensor_msgs/msg/PointCloud2", "PointCloudPacked")
        return SensorOutput("gpu_lidar", topic, f"{frame}_link", (entry,))
    entries = tuple(
        _entry(f"{name}/{part}", f"{topic}/{part}", f"sensor_msgs/msg/{kind}", kind)
        for part, kind in (("image", "Image"), ("camera_info", "CameraInfo"))
    )
    return SensorOutput("camera", f"{topic}/image", f"{frame}_optical_frame", entries)


def _entry(ros_topic: str, gazebo_topic: str, ros_type: str, gazebo_type: str) -> dict[str, Any]:
    return {
        "ros_topic_name": ros_topic,
        "gz_topic_name": gazebo_topic,
        "ros_type_name": ros_type,
        # Humble's bridge takes this name too, in place of Fortress's own.
        "gz_type_name": f"gz.msgs.{gazebo_type}",
        "direction": "GZ_TO_ROS",
    }
