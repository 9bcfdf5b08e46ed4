"""Shows the vehicle in RViz, with a slider for each joint. It does not start Gazebo."""

import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from panter_common import launch_screen
from panter_common.display import can_render
from panter_common.distribution import sourced_distribution
from panter_common.networking import launch_actions
from panter_common.networking.loopback import preload_variables
from panter_description.export.urdf import RVIZ, robot_urdf
from panter_description.vehicle_file.reader import load_vehicle


def _can_open(package: str) -> bool:
    """Returns whether this package's window can open, and warns if it cannot."""
    if package not in get_packages_with_prefixes():
        install = sourced_distribution().install_command(package)
        get_logger("panter").warning(f"{package} is missing: {install}")
        return False
    if not can_render():
        get_logger("panter").warning(f"{package} cannot open: there is no display with OpenGL.")
        return False
    return True


def _node(package: str, **options: Any) -> Node:
    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if event.returncode != 0 and not context.is_shutdown:
            raise launch_screen.exit_error(package, event)
        return [Shutdown()] if package == "rviz2" else []

    options["additional_env"] = preload_variables()
    node = Node(package=package, executable=package, output="both", on_exit=on_exit, **options)
    launch_screen.register(node)
    return node


def _view(context: LaunchContext) -> list[Action]:
    launch_screen.install_filter(context)
    launch_actions.configure()
    vehicle = load_vehicle(context.launch_configurations["vehicle"] or None)
    folder = tempfile.TemporaryDirectory(prefix="panter-view-")
    urdf = ET.tostring(robot_urdf(vehicle, Path(folder.name)), encoding="unicode")
    sliders = "joint_state_publisher_gui"
    description = {"robot_description": ParameterValue(urdf, value_type=str)}
    actions = [
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())),
        _node("robot_state_publisher", parameters=[description]),
        _node(sliders if _can_open(sliders) else "joint_state_publisher"),
    ]
    if _can_open("rviz2"):
        actions.append(_node("rviz2", arguments=["-d", str(RVIZ / "view.rviz")]))
    return actions


def generate_launch_description() -> LaunchDescription:
    text = "A vehicle file, or rescue; by default the stock Panter"
    vehicle = DeclareLaunchArgument("vehicle", default_value="", description=text)
    return LaunchDescription([vehicle, OpaqueFunction(function=_view)])
