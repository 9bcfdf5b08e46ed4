"""One vehicle in a running world: its model, controllers, bridge and nodes, RViz and teleop."""

import dataclasses
import json
import shutil
from pathlib import Path
from typing import Any

from launch.actions import LogInfo
from launch_ros.actions import Node

from bringup_pkg.navigation import navigation_actions
from bringup_pkg.preparation.files import VehicleFiles, write_vehicle
from bringup_pkg.preparation.rviz import navigation_view
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Arguments, Spawn, flag
from bringup_pkg.processes import TIED_TO_LAUNCH, installed, node, service, text, then
from bringup_pkg.world import CONFIG, bridge, control_package
from launch import Action
from panter_common.display import can_render, has_display
from panter_common.errors import InputError, warn
from panter_common.topics import PLANT_JOINT_STATES


def spawn_actions(
    arguments: Arguments,
    session: Session,
    spawn: Spawn,
    maybe_paused: bool,
    *,
    navigates: bool = False,
) -> list[Action]:
    # Read first, so that a bad one does not use up the vehicle's name in the session.
    wants_rviz, teleop = flag(arguments, "rviz"), flag(arguments, "teleop")
    files = write_vehicle(session, spawn, CONFIG, control_package())
    x, y, _, _, _, yaw = files.pose
    namespace, world = spawn.namespace, session.place.world
    vehicle = {"vehicle": text(spawn.vehicle_file)}
    model = {
        "robot_description": text(files.description),
        "frame_prefix": text(spawn.frame_prefix),
        # Every second joint state, in step with the odometry.
        "publish_frequency": 60.0,
    }
    drive = {
        "mode": spawn.mode,
        "command_timeout": spawn.command_timeout,
        "odom_tf": spawn.odom_tf,
        "start": [x, y, yaw],
        "diagnostics": True,
    }
    sensors = {
        "seed": session.place.seed,
        "geo": text(json.dumps(dataclasses.asdict(world.geo))),
        "above_sea_level": world.is_above_sea_level,
        "map_tf": spawn.map_tf,
        "diagnostics": True,
    }
    # On a private topic, so that a bag that plays /joint_states cannot upset the node's clock.
    own_joints = [("joint_states", PLANT_JOINT_STATES)]
    when_ready: list[Action] = [LogInfo(msg=f"{spawn.model} is ready, in {spawn.mode} mode.")]
    if navigates:
        when_ready += navigation_actions(arguments, session, spawn, files.pose)
        files.rviz.write_text(
            navigation_view(files.rviz.read_text("utf-8"), spawn, files.pose), "utf-8"
        )
    if wants_rviz:
        try:
            # Any sooner, and it would open on errors about the frames that are still to come.
            when_ready.append(rviz(namespace, files.rviz))
        except InputError as error:
            warn(str(error))
    actions: list[Action] = [
        service("robot_state_publisher", "robot_state_publisher", namespace, model),
        _create(spawn, files, _controllers(spawn, maybe_paused, when_ready)),
        bridge("vehicle_bridge", files.bridge, namespace),
        service("control_pkg", "drive", namespace, vehicle | drive, remappings=own_joints),
        service("control_pkg", "sensors", namespace, vehicle | sensors),
    ]
    return actions + _teleop(spawn, vehicle) if teleop else actions


def rviz(namespace: str, view: Path) -> Node:
    if not installed("rviz2"):
        raise InputError("RViz is not installed. For it: sudo apt install ros-humble-rviz2")
    if not can_render():
        raise InputError("RViz cannot open: there is no display with OpenGL.")
    options = {"arguments": ["-d", str(view)], "parameters": [{"use_sim_time": True}]}
    return node("rviz2", "rviz2", namespace, on_exit=then("rviz2"), **options)


def _create(spawn: Spawn, files: VehicleFiles, afterwards: Action) -> Node:
    """`create` exits with 0 even when it fails. Then no controller starts, which is noticed."""
    pose = [f"-{axis}={value!r}" for axis, value in zip("xyzRPY", files.pose, strict=True)]
    return node(
        "ros_gz_sim",
        "create",
        spawn.namespace,
        arguments=[f"-file={files.model}", f"-name={spawn.model}", *pose],
        on_exit=then("create", afterwards),
    )


def _controllers(spawn: Spawn, maybe_paused: bool, afterwards: list[Action]) -> Node:
    names = ["joint_state_broadcaster"]
    if spawn.mode != "ideal":
        names += ["effort_controller", "steering_controller"]
    start = node(
        "control_pkg",
        "start_controllers",
        spawn.namespace,
        parameters=[{"controllers": " ".join(names)}],
        on_exit=then("start_controllers", *afterwards),
    )
    if not maybe_paused:
        return start
    on_exit = then("wait_for_clock", start)
    return node("control_pkg", "wait_for_clock", spawn.namespace, on_exit=on_exit)


def _teleop(spawn: Spawn, parameters: dict[str, Any]) -> list[Action]:
    program = "teleop_torque" if spawn.mode == "torque" else "teleop_velocity"
    by_hand = f"To drive, run this in another terminal: ros2 run control_pkg {program}"
    if spawn.namespace:
        by_hand += f" --ros-args -r __ns:=/{spawn.namespace}"
    if not has_display():
        warn(f"There is no display for the teleop's window. {by_hand}")
        return []
    if shutil.which("xterm") is None:
        warn(f"The teleop's window needs xterm (sudo apt install xterm). {by_hand}")
        return []
    return [
        node(
            "control_pkg",
            program,
            spawn.namespace,
            parameters=[parameters],
            prefix=f"{TIED_TO_LAUNCH} xterm -T '{spawn.model} teleop' -geometry 76x21 -e",
            on_exit=lambda _, context: (
                [] if context.is_shutdown else [LogInfo(msg=f"{program} has ended. {by_hand}")]
            ),
        )
    ]
