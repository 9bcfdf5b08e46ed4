"""The model in RViz, with a slider for each joint, and no Gazebo."""

import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from panter_description.display import can_render
from panter_description.launching.files import RVIZ
from panter_description.robot import robot_urdf
from panter_description.vehicle_file import load_vehicle


def _can_open(package: str) -> bool:
    if package not in get_packages_with_prefixes():
        name = package.replace("_", "-")
        get_logger("panter").warning(f"{package} is missing: sudo apt install ros-humble-{name}")
        return False
    if not can_render():
        get_logger("panter").warning(f"{package} cannot open: there is no display with OpenGL.")
        return False
    return True


def _view(context: LaunchContext) -> list[Action]:
    vehicle = load_vehicle(context.launch_configurations["vehicle"] or None)
    folder = tempfile.TemporaryDirectory(prefix="panter-view-")
    urdf = ET.tostring(robot_urdf(vehicle, Path(folder.name)), encoding="unicode")
    sliders = "joint_state_publisher_gui"
    joints = sliders if _can_open(sliders) else "joint_state_publisher"
    actions = [
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())),
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": ParameterValue(urdf, value_type=str)}],
        ),
        Node(package=joints, executable=joints),
    ]
    if _can_open("rviz2"):
        view = ["-d", str(RVIZ / "view.rviz")]
        actions.append(
            Node(package="rviz2", executable="rviz2", arguments=view, on_exit=Shutdown())
        )
    return actions


def generate_launch_description() -> LaunchDescription:
    text = "A vehicle file, or rescue; by default the stock Panter"
    vehicle = DeclareLaunchArgument("vehicle", default_value="", description=text)
    return LaunchDescription([vehicle, OpaqueFunction(function=_view)])
