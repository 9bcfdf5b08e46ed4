"""One vehicle in a running world: its model, controllers, bridge and nodes, RViz and teleop."""

import shutil
import warnings
from pathlib import Path
from typing import Any

from launch.actions import LogInfo
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from bringup_pkg.processes import TIED_TO_LAUNCH, installed, required, then
from bringup_pkg.world import CONFIG, bridge, control_package
from launch import Action
from panter_description.display import has_display
from panter_description.errors import PanterWarning
from panter_description.launching.files import VehicleFiles, write_vehicle
from panter_description.launching.session import Session, network_environment
from panter_description.launching.settings import Arguments, Spawn, flag

# `create` exits with 0 even when it fails, so the spawner's patience (s) is what notices.
_PATIENCE = "120"


def spawn_actions(
    arguments: Arguments, session: Session, spawn: Spawn, maybe_paused: bool
) -> list[Action]:
    # Read first, so that a bad one does not use up the vehicle's name in the session.
    rviz, teleop = flag(arguments, "rviz"), flag(arguments, "teleop")
    files = write_vehicle(session, spawn, CONFIG, control_package())
    x, y, _, _, _, yaw = files.pose
    vehicle = {"vehicle": _text(spawn.vehicle_file)}
    model = {
        "robot_description": _text(files.description),
        "frame_prefix": _text(spawn.frame_prefix),
        # Every second joint state, in step with the odometry.
        "publish_frequency": 60.0,
    }
    drive = {
        "mode": spawn.mode,
        "command_timeout": spawn.command_timeout,
        "odom_tf": spawn.odom_tf,
        "start": [x, y, yaw],
    }
    sensors = {"seed": session.place.seed}
    actions = [
        _service(spawn, "robot_state_publisher", "robot_state_publisher", model),
        _create(spawn, files, _controllers(spawn, maybe_paused)),
        bridge("vehicle_bridge", files.bridge, spawn.namespace),
        _service(spawn, "control_pkg", "drive", vehicle | drive),
        _service(spawn, "control_pkg", "sensors", vehicle | sensors),
    ]
    if rviz:
        actions += _rviz(spawn, files.rviz, session.renders)
    if teleop:
        actions += _teleop(spawn, vehicle)
    return actions


def _text(value: str) -> ParameterValue:
    """A parameter that is not read as YAML."""
    return ParameterValue(value, value_type=str)


def _node(spawn: Spawn, package: str, executable: str, **options: Any) -> Node:
    return Node(
        package=package,
        executable=executable,
        exec_name=executable,
        namespace=f"/{spawn.namespace}",
        additional_env=network_environment(),
        **{"prefix": TIED_TO_LAUNCH, "output": "screen", **options},
    )


def _service(spawn: Spawn, package: str, executable: str, parameters: dict[str, Any]) -> Node:
    return _node(
        spawn,
        package,
        executable,
        parameters=[parameters],
        ros_arguments=["--log-level", "warn"],
        on_exit=required(executable),
    )


def _create(spawn: Spawn, files: VehicleFiles, afterwards: Action) -> Node:
    pose = [f"-{axis}={value!r}" for axis, value in zip("xyzRPY", files.pose, strict=True)]
    return _node(
        spawn,
        "ros_gz_sim",
        "create",
        arguments=[f"-file={files.model}", f"-name={spawn.model}", *pose],
        on_exit=then("create", afterwards),
    )


def _controllers(spawn: Spawn, maybe_paused: bool) -> Node:
    names = ["joint_state_broadcaster"]
    if spawn.mode != "ideal":
        names += ["effort_controller", "steering_controller"]
    spawner = _node(
        spawn,
        "controller_manager",
        "spawner",
        arguments=[
            *names,
            "--activate-as-group",
            f"--controller-manager-timeout={_PATIENCE}",
            # A camera's first frame can stall Gazebo, and a switch that is asked for twice fails.
            f"--service-call-timeout={_PATIENCE}",
            f"--switch-timeout={_PATIENCE}",
        ],
        on_exit=then("spawner", LogInfo(msg=f"{spawn.model} is ready, in {spawn.mode} mode.")),
    )
    if not maybe_paused:
        return spawner
    return _node(spawn, "control_pkg", "wait_for_clock", on_exit=then("wait_for_clock", spawner))


def _rviz(spawn: Spawn, config: Path, renders: bool) -> list[Action]:
    if not installed("rviz2"):
        return _warn("RViz is not installed. For it: sudo apt install ros-humble-rviz2")
    if not (renders and has_display()):
        return _warn("RViz cannot open: there is no display with OpenGL.")
    options = {"arguments": ["-d", str(config)], "parameters": [{"use_sim_time": True}]}
    return [_node(spawn, "rviz2", "rviz2", on_exit=then("rviz2"), **options)]


def _teleop(spawn: Spawn, parameters: dict[str, Any]) -> list[Action]:
    program = "teleop_torque" if spawn.mode == "torque" else "teleop_velocity"
    by_hand = f"To drive, run this in another terminal: ros2 run control_pkg {program}"
    if spawn.namespace:
        by_hand += f" --ros-args -r __ns:=/{spawn.namespace}"
    if not has_display():
        return _warn(f"There is no display for the teleop's window. {by_hand}")
    if shutil.which("xterm") is None:
        return _warn(f"The teleop's window needs xterm (sudo apt install xterm). {by_hand}")
    return [
        _node(
            spawn,
            "control_pkg",
            program,
            parameters=[parameters],
            prefix=f"{TIED_TO_LAUNCH} xterm -T '{spawn.model} teleop' -geometry 76x21 -e",
            on_exit=lambda _, context: (
                [] if context.is_shutdown else [LogInfo(msg=f"{program} has ended. {by_hand}")]
            ),
        )
    ]


def _warn(message: str) -> list[Action]:
    warnings.warn(message, PanterWarning, stacklevel=2)
    return []
