"""Opens RViz and the teleop's window. The simulation goes on if either of them ends."""

import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from launch.actions import ExecuteProcess, LogInfo
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from bringup_pkg.preparation.settings import SpawnSettings
from bringup_pkg.processes import (
    STOP_WITH_LAUNCH,
    is_expected_exit,
    is_installed,
    is_running,
    node,
    optional,
    run_when,
    was_stopped,
)
from launch import Action, LaunchContext
from panter_common.display import can_render, has_display
from panter_common.distribution import sourced_distribution
from panter_common.errors import InputError, warn

# The launch waits this long (s) for a window to appear.
_WINDOW_TIMEOUT = 60.0
# It maps each process that could cover the teleop to a regular expression of its window's title.
_VIEWERS: dict[ExecuteProcess, str] = {}


def register_viewer(process: ExecuteProcess, title: str) -> None:
    _VIEWERS[process] = title


def rviz(namespace: str, view: Callable[[], Path]) -> Node:
    """Returns the RViz node. `view` gives its configuration file, if RViz is able to open."""
    if not is_installed("rviz2"):
        install = sourced_distribution().install_command("rviz2")
        raise InputError(f"RViz is not installed. For it: {install}")
    if not can_render():
        raise InputError("RViz cannot open: there is no display with OpenGL.")
    again = "ros2 launch bringup_pkg rviz.launch.py" + f" namespace:={namespace}" * bool(namespace)
    process = node(
        "rviz2",
        "rviz2",
        namespace,
        arguments=["-d", str(view())],
        parameters=[{"use_sim_time": True}],
        on_exit=optional("rviz2", f"To open it again: {again}"),
    )
    register_viewer(process, "RViz$")
    return process


def teleop(spawn: SpawnSettings, program: str, parameters: dict[str, Any]) -> Node | None:
    """Returns the teleop `program` in an xterm, or warns and returns None if that cannot open."""
    by_hand = f"To drive, run this in another terminal: ros2 run control_pkg {program}"
    if spawn.namespace:
        by_hand += f" --ros-args -r __ns:=/{spawn.namespace}"
    if not has_display():
        warn(f"There is no display for the teleop's window. {by_hand}")
        return None
    if shutil.which("xterm") is None:
        warn(f"The teleop's window needs xterm (sudo apt install xterm). {by_hand}")
        return None
    if shutil.which("xdotool") is None:
        warn("Other windows may cover the teleop. To prevent that: sudo apt install xdotool")

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        return (
            []
            if is_expected_exit(event, context)
            else [LogInfo(msg=f"{program} has ended. {by_hand}")]
        )

    return node(
        "control_pkg",
        program,
        spawn.namespace,
        parameters=[parameters],
        prefix=f"{STOP_WITH_LAUNCH} xterm -T '{spawn.model} teleop' -geometry 76x21 -e",
        on_exit=on_exit,
    )


def open_in_front(terminal: Node) -> list[Action]:
    """Starts `terminal` after the viewers' windows have opened, and gives it the keyboard.

    A window manager puts each new window on top, and the viewers take seconds to open theirs.
    """
    if shutil.which("xdotool") is None:
        return [terminal]

    def viewers_are_open() -> bool:
        return all(
            _window(viewer, title) for viewer, title in _VIEWERS.items() if is_running(viewer)
        )

    def activate() -> bool:
        # Some desktops give a new window no focus while the user works in another.
        if window := _window(terminal, "teleop$"):
            _xdotool("windowactivate", window)
        return bool(window) or not is_running(terminal)

    def start() -> list[Action]:
        return [] if was_stopped(terminal) else [terminal, *run_when(_with_timeout(activate), list)]

    return run_when(_with_timeout(viewers_are_open), start)


def _with_timeout(condition: Callable[[], bool]) -> Callable[[], bool]:
    """Returns a condition that also becomes true _WINDOW_TIMEOUT after its first call."""
    first_call: list[float] = []

    def check() -> bool:
        first_call[:] = first_call or [time.monotonic()]
        return condition() or time.monotonic() > first_call[0] + _WINDOW_TIMEOUT

    return check


def _window(process: ExecuteProcess, title: str) -> str:
    """Returns the X identifier of the process's visible window with this title, or ""."""
    pid = (process.process_details or {}).get("pid")
    if pid is None:
        return ""
    found = _xdotool("search", "--all", "--onlyvisible", "--pid", str(pid), "--name", title)
    return found.partition("\n")[0]


def _xdotool(*arguments: str) -> str:
    command = ["xdotool", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout
