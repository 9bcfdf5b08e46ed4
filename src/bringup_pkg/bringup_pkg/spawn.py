"""Starts one vehicle in a running world: its model, controllers, bridge, nodes and windows."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from launch.actions import LogInfo, OpaqueFunction, SetLaunchConfiguration
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from bringup_pkg.navigation import navigation_actions
from bringup_pkg.preparation.files import VehicleFiles, write_vehicle
from bringup_pkg.preparation.rviz import navigation_view
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Arguments, SpawnSettings, flag
from bringup_pkg.preparation.view_files import persistent_view, user_view
from bringup_pkg.processes import (
    is_running,
    node,
    on_success,
    required_node,
    run_when,
    stop,
    string_parameter,
)
from bringup_pkg.windows import open_in_front, rviz, teleop
from bringup_pkg.world import CONFIG, bridge
from launch import Action
from panter_common.errors import InputError, warn
from panter_common.topics import PLANT_JOINT_STATES


def spawn_actions(
    arguments: Arguments,
    session: Session,
    spawn: SpawnSettings,
    maybe_paused: bool,
    *,
    navigates: bool = False,
    can: Mapping[str, Any] | None = None,
) -> list[Action]:
    """Returns the actions that start the vehicle. `can` has the drive node's bus, if it has one."""
    wants_rviz, wants_teleop = flag(arguments, "rviz"), flag(arguments, "teleop")
    if (view := user_view(arguments)) and not wants_rviz:
        raise InputError("rviz_config:= needs RViz. Leave out rviz:=false.")
    files = write_vehicle(session, spawn, CONFIG)
    x, y, _, _, _, yaw = files.pose
    namespace, world = spawn.namespace, session.world_settings.world
    vehicle = {"vehicle": string_parameter(spawn.vehicle_file)}
    model = {
        "robot_description": string_parameter(files.description),
        "frame_prefix": string_parameter(spawn.frame_prefix),
        # This passes every second joint state, so the transforms have the odometry's 50 Hz.
        "publish_frequency": 60.0,
    }
    drive = {
        "mode": spawn.mode,
        "command_timeout": spawn.command_timeout,
        "odom_tf": spawn.odom_tf,
        "start": [x, y, yaw],
        "diagnostics": True,
    }
    for name, value in (can or {}).items():
        drive[name] = string_parameter(value) if isinstance(value, str) else value
    sensors = {
        "seed": session.world_settings.seed,
        "geo": string_parameter(json.dumps(dataclasses.asdict(world.geo))),
        "above_sea_level": world.is_above_sea_level,
        "map_tf": spawn.map_tf,
        "diagnostics": True,
    }
    # The drive node takes its time from the joint states. It reads them on a private topic, so
    # that a bag that plays /joint_states cannot disturb that time.
    joint_remappings = [("joint_states", PLANT_JOINT_STATES)]
    takes = "on the CAN bus" if can else f"in {spawn.mode} mode"
    when_ready: list[Action] = [LogInfo(msg=f"{spawn.model} is ready, {takes}.")]
    fitted_view = files.rviz.read_text("utf-8")
    if navigates:
        when_ready += navigation_actions(arguments, session, spawn, files.pose)
        fitted_view = navigation_view(fitted_view, spawn, files.pose)
        files.rviz.write_text(fitted_view, "utf-8")
    nodes = [action for action in when_ready if isinstance(action, Node)]
    windows = []
    if wants_rviz:
        try:
            windows.append(
                rviz(namespace, lambda: view or persistent_view(spawn.model, fitted_view))
            )
        except InputError as error:
            warn(str(error))
    # If RViz started earlier, it would show errors about frames that are not published yet.
    when_ready += windows
    keyboard = "can" if can else "torque" if spawn.mode == "torque" else "velocity"
    if wants_teleop and (terminal := teleop(spawn, f"teleop_{keyboard}", vehicle)):
        windows.append(terminal)
        when_ready += open_in_front(terminal)
    controllers = _controllers(spawn, maybe_paused, when_ready)
    wait_for_world, create = _create(session, spawn, files, controllers[0])
    first = [
        required_node("robot_state_publisher", "robot_state_publisher", namespace, model),
        wait_for_world,
        bridge("vehicle_bridge", files.bridge, namespace),
        required_node(
            "control_pkg", "drive", namespace, vehicle | drive, remappings=joint_remappings
        ),
        required_node("control_pkg", "sensors", namespace, vehicle | sensors),
    ]
    # The world's own launch keeps its windows, for the vehicle that may be spawned in its place.
    nodes += [*first, create, *controllers, *([] if session.owns_world else windows)]
    return [*first, *_end_with_model(session, spawn.model, nodes)]


def _end_with_model(session: Session, model: str, nodes: list[Node]) -> list[Action]:
    """Stops the nodes when Gazebo no longer has the model, and then frees the vehicle's name."""
    vehicle = session.vehicle(model)

    def release() -> list[Action]:
        session.release(model)
        return []

    def end() -> list[Action]:
        if failure := vehicle.failure:
            raise RuntimeError(
                f"{failure}. Install what is missing, and build the workspace again: "
                "rosdep install --from-paths src --ignore-src && colcon build"
            )
        cause = f"{model} has been removed" if vehicle.is_removed else "The simulation has ended"
        return [
            LogInfo(msg=f"{cause}, so the nodes of {model} end."),
            stop(nodes),
            *run_when(lambda: not any(map(is_running, nodes)), release),
        ]

    return run_when(lambda: vehicle.is_removed or session.has_world_ended(model), end)


def _create(
    session: Session, spawn: SpawnSettings, files: VehicleFiles, afterwards: Action
) -> list[Node]:
    """Returns the nodes that wait for the world and then add the model. The first starts the next.

    Without the world's name, `create` uses the first Gazebo that answers, which may be another
    one. With the name, it waits for only 5 s. It exits with status 0 even when it fails. In that
    case start_controllers reports the failure.
    """
    pose = [f"-{axis}={value!r}" for axis, value in zip("xyzRPY", files.pose, strict=True)]
    world = ["-world=", LaunchConfiguration("gazebo_world")]
    create = node(
        "ros_gz_sim",
        "create",
        spawn.namespace,
        arguments=[world, f"-file={files.model}", f"-name={spawn.model}", *pose],
        on_exit=on_success("create", afterwards),
    )
    # Another launch may still be writing the world's file, so the name is read after the wait.
    read_name = OpaqueFunction(
        function=lambda _: [SetLaunchConfiguration("gazebo_world", session.gazebo_world_name())]
    )
    wait = node(
        "control_pkg",
        "wait_for_clock",
        spawn.namespace,
        name="wait_for_world",
        parameters=[{"accept_paused": True}],
        on_exit=on_success("wait_for_world", read_name, create),
    )
    return [wait, create]


def _controllers(spawn: SpawnSettings, maybe_paused: bool, afterwards: list[Action]) -> list[Node]:
    """Returns the nodes that start the controllers. The first of them starts the next."""
    names = ["joint_state_broadcaster"]
    if spawn.mode != "ideal":
        names += ["effort_controller", "steering_controller"]
    start = node(
        "control_pkg",
        "start_controllers",
        spawn.namespace,
        parameters=[{"controllers": " ".join(names)}],
        on_exit=on_success("start_controllers", *afterwards),
    )
    if not maybe_paused:
        return [start]
    on_exit = on_success("wait_for_clock", start)
    return [node("control_pkg", "wait_for_clock", spawn.namespace, on_exit=on_exit), start]
