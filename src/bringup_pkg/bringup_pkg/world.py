"""Gazebo, its window, /clock, and the ground for RViz."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_package_share_path
from launch.actions import ExecuteProcess, LogInfo, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from bringup_pkg.preparation.files import write_world
from bringup_pkg.preparation.rviz import ground_description
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Arguments, Spawn, flag, number
from bringup_pkg.processes import (
    TIED_TO_LAUNCH,
    OnExit,
    ending_with,
    installed,
    optional,
    required,
    service,
    text,
)
from bringup_pkg.windows import register_viewer
from launch import Action
from panter_common import launch_screen
from panter_common.display import RENDERING_HELP
from panter_common.errors import InputError, warn
from panter_common.topics import WORLD_DESCRIPTION
from panter_worlds.running import network_environment
from panter_worlds.sdf.world_sdf import gui_environment, resource_paths

CONFIG = get_package_share_path("bringup_pkg") / "config"
_SPAWN = "ros2 launch bringup_pkg spawn.launch.py rviz:=false teleop:=false"


def bridge(name: str, config: Path, namespace: str = "") -> Node:
    # The bridge reads its file at its first beat (ms).
    parameters = {"config_file": str(config), "subscription_heartbeat": 200}
    return service("ros_gz_bridge", "parameter_bridge", namespace, parameters, name=name)


def _ground_publisher(description: str) -> Node:
    return service(
        "robot_state_publisher",
        "robot_state_publisher",
        "",
        {"robot_description": text(description)},
        name="world_publisher",
        # The ground has no joints, and has no use for a vehicle's.
        remappings=[
            ("robot_description", WORLD_DESCRIPTION),
            ("joint_states", "_plant/no_joint_states"),
        ],
    )


def world_actions(arguments: Arguments, session: Session, first: Spawn | None) -> list[Action]:
    """The window looks at the `first` vehicle, and solid ground has that one's frictions."""
    if shutil.which("ign") is None:
        raise InputError("Gazebo Fortress is missing. Run: sudo apt install ros-humble-ros-gz-sim")
    for package in ("gz_ros2_control", "ackermann_msgs", "simulation_interfaces"):
        if not installed(package):
            name = package.replace("_", "-")
            raise InputError(f"{package} is missing. Run: sudo apt install ros-humble-{name}")
    world_file = write_world(session, first, number(arguments, "real_time_factor", least=0.0))
    libraries = [Path(get_package_prefix("gz_ros2_control"), "lib")]
    environment = {
        **network_environment(),
        **_extended("IGN_GAZEBO_SYSTEM_PLUGIN_PATH", libraries),
        **_extended("IGN_GAZEBO_RESOURCE_PATH", resource_paths(session.place.world)),
    }

    def gazebo(name: str, on_exit: OnExit, *options: str, **variables: str) -> ExecuteProcess:
        # Not ros_gz_sim's own launch file: that goes through a shell, and Ctrl-C orphans Gazebo.
        process = ExecuteProcess(
            cmd=["ign", "gazebo", "--force-version", "6", *options],
            name=name,
            additional_env={**environment, **variables},
            prefix=TIED_TO_LAUNCH,
            output="both",
            on_exit=on_exit,
            # With gz_ros2_control in it Gazebo can hang on its way out, with nothing to save.
            sigterm_timeout="3",
            sigkill_timeout="1",
        )
        launch_screen.register(process)
        return process

    paused = flag(arguments, "paused")
    actions = [
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: session.close())),
        gazebo(
            "gazebo_server",
            required("gazebo_server"),
            "-s",
            *([] if paused else ["-r"]),
            str(world_file),
        ),
        bridge("clock_bridge", CONFIG / "clock_bridge.yaml"),
        service("control_pkg", "simulation", "", {"spawn_command": text(_SPAWN)}),
    ]
    if ground := ground_description(session.place, session.folder):
        actions.append(_ground_publisher(ground))
    if flag(arguments, "gui"):
        if session.renders:
            name = "gazebo_window"
            on_exit = optional(name, "Press Ctrl-C to end it.", *ending_with(name))
            actions.append(window := gazebo(name, on_exit, "-g", **gui_environment()))
            register_viewer(window, "^Gazebo$")
        else:
            message = f"The Gazebo window cannot open. {RENDERING_HELP}"
            warn(message)
    if paused:
        actions.append(LogInfo(msg="The simulation is paused. Press Play in the Gazebo window."))
    return actions


def _extended(variable: str, folders: Sequence[Path]) -> dict[str, str]:
    paths = [*map(str, folders), os.environ.get(variable, "")]
    return {variable: os.pathsep.join(filter(None, paths))}
