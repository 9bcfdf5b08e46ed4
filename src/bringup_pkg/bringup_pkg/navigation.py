"""Starts robot_localization and Nav2 for one vehicle."""

from collections.abc import Sequence
from typing import Any

from launch.actions import LogInfo
from launch.events.process import ProcessExited
from launch.logging import get_logger

from bringup_pkg.preparation.navigation import write_navigation
from bringup_pkg.preparation.rviz import LEVEL_FRAME, needs_level_frame
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Arguments, SpawnSettings, number
from bringup_pkg.processes import (
    is_expected_exit,
    is_installed,
    node,
    required_node,
    stop,
    string_parameter,
)
from bringup_pkg.world import CONFIG
from launch import Action, LaunchContext
from panter_common.distribution import sourced_distribution
from panter_common.errors import InputError
from panter_common.names import WORLD_FRAME

_NAV2 = {
    "nav2_controller": "controller_server",
    "nav2_planner": "planner_server",
    "nav2_behaviors": "behavior_server",
    "nav2_bt_navigator": "bt_navigator",
    "nav2_lifecycle_manager": "lifecycle_manager",
}
_REQUIRED_PACKAGES = {
    "navigation2": (
        *_NAV2,
        "nav2_smac_planner",
        "nav2_regulated_pure_pursuit_controller",
    ),
    "robot_localization": ("robot_localization",),
}


def check_installed() -> None:
    if missing := [
        name
        for name, packages in _REQUIRED_PACKAGES.items()
        if not all(map(is_installed, packages))
    ]:
        raise InputError(
            "navigation.launch.py needs Nav2 and robot_localization. Run: "
            + sourced_distribution().install_command(*missing)
        )


def navigation_actions(
    arguments: Arguments, session: Session, spawn: SpawnSettings, pose: tuple[float, ...]
) -> list[Action]:
    speed = number(arguments, "speed", minimum=0.1) if arguments["speed"] else None
    if speed and speed > spawn.vehicle.motors.top_speed:
        raise InputError(
            f"speed:={speed:g} is above the top speed, {spawn.vehicle.motors.top_speed:.3g} m/s."
        )
    files = write_navigation(session, spawn, pose, speed, CONFIG)
    stack: list[Action] = []

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        """Stops all of Nav2, or its controller would go on following the last path."""
        if is_expected_exit(event, context):
            return []
        get_logger("panter").error(
            f"{event.process_name.rpartition('-')[0]} has ended, so navigation stops and the "
            "vehicle brakes. The simulation goes on. To navigate, launch again."
        )
        return [stop(stack)]

    def add(package: str, program: str, *parameters: object, **options: Any) -> None:
        stack.append(
            node(
                package,
                program,
                spawn.namespace,
                parameters=[*parameters],
                on_exit=on_exit,
                **options,
            )
        )

    for name, output in (("odom_filter", "odometry/local"), ("map_filter", "odometry/filtered")):
        own = [(topic, f"{name}/{topic}") for topic in ("set_pose", "enable", "toggle", "reset")]
        add(
            "robot_localization",
            "ekf_node",
            files.localization,
            name=name,
            remappings=[("odometry/filtered", output), *own],
        )
    sensors = [("gps/fix", files.gnss), ("imu", "_plant/no_imu")]
    add(
        "robot_localization",
        "navsat_transform_node",
        files.localization,
        name="navsat_transform",
        remappings=sensors,
    )
    for package, program in _NAV2.items():
        add(package, program, *files.nav2)
    size = number(arguments, "map_size", minimum=10.0)
    add(
        "control_pkg",
        "navigation",
        {"vehicle": string_parameter(spawn.vehicle_file), "start": list(pose), "map_size": size},
    )
    actions = [*stack, LogInfo(msg="Starting Nav2.")]
    if needs_level_frame(pose):
        frames = ["--frame-id", WORLD_FRAME, "--child-frame-id", spawn.frame_prefix + LEVEL_FRAME]
        actions.append(
            required_node(
                "tf2_ros",
                "static_transform_publisher",
                spawn.namespace,
                {},
                name="level",
                arguments=["--z", repr(pose[2]), *frames],
            )
        )
    return actions
