"""What RViz is given: the ground as a URDF, and the view of one vehicle."""

import copy
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from bringup_pkg.preparation.bridge import Feed
from bringup_pkg.preparation.settings import Place, Spawn
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import write_parts
from panter_common.names import GRAVITY, WORLD_FRAME
from panter_description.export.urdf import RVIZ
from panter_worlds.sdf.ground_model import textured_meshes
from panter_worlds.sdf.obstacles import obstacle_parts

LEVEL_FRAME = "map_at_start_height"

# The type of sensor that each display of the ready view is the pattern for.
_SENSOR_DISPLAYS = {"IMU": "imu", "Lidar": "gpu_lidar", "Camera": "camera"}
# A wheel's arrows are so many wheel radii long: for its share of the weight, and at full torque.
_FORCE_ARROW, _TORQUE_ARROW = 4.5, 6.0
_CAMERA_DISTANCE = 4.0  # wheelbases
_MOST_TRIANGLES = 600_000
_HIGH_UP = 100.0
_PIXELS_A_WHEELBASE = 22.0


def ground_description(place: Place, folder: Path) -> str | None:
    """One link, the world's frame, that looks like the world. None if only Gazebo knows it."""
    world = place.world
    if world.unknown_ground:
        return None
    parts = obstacle_parts(world.obstacles, folder)
    if world.markings:
        parts += write_parts("markings", {"white": world.markings}, folder)
    if (solids := world.sdf_ground.solids) and len(solids.rows) <= _MOST_TRIANGLES:
        parts += write_parts(
            "solids", {"concrete": [Mesh.from_triangles(solids.triangles)]}, folder
        )
    meshes = [part.path for part in parts]
    if world.ground:
        meshes[:0] = textured_meshes(world.ground, world.obstacles, place.surface, folder)
    robot = ET.Element("robot", name="world")
    link = ET.SubElement(robot, "link", name=WORLD_FRAME)
    for mesh in meshes:
        geometry = ET.SubElement(ET.SubElement(link, "visual"), "geometry")
        ET.SubElement(geometry, "mesh", filename=mesh.as_uri())
    return ET.tostring(robot, encoding="unicode")


def drive_view(spawn: Spawn, feeds: Mapping[str, Feed], shows_ground: bool) -> str:
    """The ready view, fitted to this vehicle's namespace, size and sensors."""
    view = yaml.safe_load((RVIZ / "drive.rviz").read_text(encoding="utf-8"))
    manager, vehicle = view["Visualization Manager"], spawn.vehicle
    camera = manager["Views"]["Current"]
    camera["Target Frame"] = spawn.frame_prefix + camera["Target Frame"]
    camera["Focal Point"]["X"] = vehicle.geometry.wheelbase / 2
    camera["Distance"] = _CAMERA_DISTANCE * vehicle.geometry.wheelbase
    if not spawn.map_tf:
        manager["Global Options"]["Fixed Frame"] = f"{spawn.frame_prefix}odom"
    displays: list[dict[str, Any]] = []
    for display in manager["Displays"]:
        name, radius = display["Name"], vehicle.wheels.radius
        if name == "Panter":
            display["TF Prefix"] = spawn.namespace
        if name in ("Ground", "Ground truth", "Route"):
            _switch(display, spawn.map_tf and (shows_ground or name != "Ground"))
        if name == "Grid":
            _switch(display, not (spawn.map_tf and shows_ground))
        if "Force Arrow Scale" in display:
            display["Force Arrow Scale"] = _FORCE_ARROW * radius / (vehicle.mass * GRAVITY / 4)
            display["Torque Arrow Scale"] = _TORQUE_ARROW * radius / vehicle.max_wheel_torque
        displays += _for_each_sensor(display, feeds) if name in _SENSOR_DISPLAYS else [display]
    manager["Displays"] = displays
    return yaml.safe_dump(view)


def is_high_up(pose: Sequence[float]) -> bool:
    """RViz looks down from 500 m, and takes a click to be at the fixed frame's own height."""
    return abs(pose[2]) > _HIGH_UP


def navigation_view(driving: str, spawn: Spawn, pose: Sequence[float]) -> str:
    """The view for driving, from above, and with Nav2's map in place of the ground."""
    view = yaml.safe_load(driving)
    added = yaml.safe_load((RVIZ / "navigation.yaml").read_text(encoding="utf-8"))
    manager, vehicle = view["Visualization Manager"], spawn.vehicle
    frame = spawn.frame_prefix + LEVEL_FRAME if is_high_up(pose) else WORLD_FRAME
    manager["Global Options"]["Fixed Frame"] = frame
    for display in manager["Displays"]:
        _switch(display, display["Name"] in ("Panter", "Ground truth", "Camera"))
    for display in added["Displays"]:
        _switch(display, True)
    manager["Displays"][:0] = added["Displays"]
    manager["Tools"] += added["Tools"]
    above = {"X": pose[0], "Y": pose[1], "Scale": _PIXELS_A_WHEELBASE / vehicle.geometry.wheelbase}
    manager["Views"] = {"Current": added["View"] | above}
    return yaml.safe_dump(view)


def _switch(display: dict[str, Any], on: bool) -> None:
    display["Enabled"] = display["Value"] = on


def _for_each_sensor(pattern: dict[str, Any], feeds: Mapping[str, Feed]) -> list[dict[str, Any]]:
    displays = []
    for name, feed in feeds.items():
        if feed.gazebo_type == _SENSOR_DISPLAYS[pattern["Name"]]:
            display = copy.deepcopy(pattern)
            if name != pattern["Name"].lower():
                display["Name"] = name
                is_relayed = feed.gazebo_type == "imu"
                display["Topic"]["Value"] = name if is_relayed else feed.bridge[0]["ros_topic_name"]
            displays.append(display)
    return displays
