"""Starts a world: Gazebo, its window, /clock, the simulation services and the ground for RViz."""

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
from bringup_pkg.preparation.settings import Arguments, SpawnSettings, flag, number
from bringup_pkg.processes import (
    KILL_WITH_LAUNCH,
    OnExit,
    end_launch,
    is_installed,
    optional,
    required,
    required_node,
    string_parameter,
)
from bringup_pkg.windows import register_viewer
from launch import Action
from panter_common import launch_screen
from panter_common.display import RENDERING_HELP
from panter_common.distribution import sourced_distribution
from panter_common.errors import InputError, warn
from panter_common.gazebo import GAZEBO
from panter_common.names import MODEL
from panter_common.topics import WORLD_DESCRIPTION
from panter_worlds.running import network_environment
from panter_worlds.sdf.window import window_command
from panter_worlds.sdf.world_sdf import gui_environment, resource_paths

CONFIG = get_package_share_path("bringup_pkg") / "config"
_SPAWN_COMMAND = "ros2 launch bringup_pkg spawn.launch.py rviz:=false teleop:=false"


def bridge(name: str, config: Path, namespace: str = "") -> Node:
    # The bridge reads its file only after one heartbeat period (ms), so a short one starts sooner.
    parameters = {"config_file": str(config), "subscription_heartbeat": 200}
    return required_node("ros_gz_bridge", "parameter_bridge", namespace, parameters, name=name)


def _ground_publisher(description: str) -> Node:
    return required_node(
        "robot_state_publisher",
        "robot_state_publisher",
        "",
        {"robot_description": string_parameter(description)},
        name="world_publisher",
        # The ground has no joints, so this node must not read a vehicle's joint states.
        remappings=[
            ("robot_description", WORLD_DESCRIPTION),
            ("joint_states", "_plant/no_joint_states"),
        ],
    )


def world_actions(
    arguments: Arguments, session: Session, first: SpawnSettings | None
) -> list[Action]:
    """Returns the actions that start the world.

    `first` is the vehicle that starts with it, if any. The window's camera looks at that vehicle,
    and the ground's collision shapes take their friction from that vehicle's file.
    """
    install_command = sourced_distribution().install_command
    if shutil.which(GAZEBO.program) is None:
        raise InputError(f"{GAZEBO.title} is missing. Run: {install_command('ros_gz_sim')}")
    for package in ("gz_ros2_control", "ackermann_msgs", "simulation_interfaces"):
        if not is_installed(package):
            raise InputError(f"{package} is missing. Run: {install_command(package)}")
    world_file = write_world(session, first, number(arguments, "real_time_factor", minimum=0.0))
    libraries = [Path(get_package_prefix("gz_ros2_control"), "lib")]
    environment = {
        **network_environment(),
        **_prepended(GAZEBO.plugin_path_variable, libraries),
        **_prepended(GAZEBO.resource_path_variable, resource_paths(session.world_settings.world)),
    }

    def gazebo(name: str, on_exit: OnExit, command: list[str], **variables: str) -> ExecuteProcess:
        # ros_gz_sim's own launch file uses a shell, which leaves Gazebo running after Ctrl-C.
        process = ExecuteProcess(
            cmd=command,
            name=name,
            additional_env={**environment, **variables},
            output="both",
            on_exit=on_exit,
            # With gz_ros2_control, Gazebo can hang while it exits. It has no data to save.
            prefix=KILL_WITH_LAUNCH,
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
            [*GAZEBO.command, "-s", *([] if paused else ["-r"]), str(world_file)],
        ),
        bridge("clock_bridge", CONFIG / "clock_bridge.yaml"),
        required_node(
            "control_pkg", "simulation", "", {"spawn_command": string_parameter(_SPAWN_COMMAND)}
        ),
    ]
    if ground := ground_description(session.world_settings, session.folder):
        actions.append(_ground_publisher(ground))
    if flag(arguments, "gui"):
        if session.renders:
            name = "gazebo_window"
            on_exit = optional(name, "Press Ctrl-C to end it.", *end_launch(name))
            command = window_command(first.model if first else MODEL)
            actions.append(window := gazebo(name, on_exit, command, **gui_environment()))
            register_viewer(window, f"^{GAZEBO.window_title}$")
        else:
            warn(f"The Gazebo window cannot open. {RENDERING_HELP}")
    if paused:
        actions.append(LogInfo(msg="The simulation is paused. Press Play in the Gazebo window."))
    return actions


def _prepended(variable: str, folders: Sequence[Path]) -> dict[str, str]:
    paths = [*map(str, folders), os.environ.get(variable, "")]
    return {variable: os.pathsep.join(filter(None, paths))}
