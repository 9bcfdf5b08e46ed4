"""Keeps a launch's screen to what its user must read. The log file has everything."""

import logging
import re
from collections import deque

from launch.actions import ExecuteProcess
from launch.events.process import ProcessExited
from launch.logging import launch_config

from launch import LaunchContext

# Errors as ROS, Gazebo and the C++ runtime mark them. gz_ros2_control calls a short wait one too.
_ERROR = re.compile(r"(\[(ERROR|FATAL|Err)\]|what\(\):)(?!.*waiting again)")
_LAST_LINES = 12


class _Screen(logging.Filter):
    """It judges only our own processes, since another launch file may include ours."""

    def __init__(self) -> None:
        super().__init__()
        self.context: LaunchContext | None = None
        self.speaks: dict[ExecuteProcess, bool] = {}
        self.hidden: dict[ExecuteProcess, deque[str]] = {}
        self.stopped: set[ExecuteProcess] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        name = record.name.removesuffix("-stdout").removesuffix("-stderr")
        process = next(
            (p for p in self.speaks if (p.process_details or {}).get("name") == name), None
        )
        if process is None or launch_config.level <= logging.DEBUG:
            return True
        # Whatever a process does on its way out changes nothing for the user.
        if process in self.stopped or (self.context is not None and self.context.is_shutdown):
            return False
        if name == record.name:
            return False  # That it started or ended. An end that matters is reported by its cause.
        if self.speaks[process] or _ERROR.search(record.getMessage()):
            return True
        self.hidden[process].append(record.getMessage())
        return False


_SCREEN = _Screen()


def quieten(context: LaunchContext) -> None:
    _SCREEN.context = context
    launch_config.get_screen_handler().addFilter(_SCREEN)


def register(process: ExecuteProcess, speaks: bool = False) -> None:
    """Show only this process's errors or, if it `speaks` to the user, all that it prints."""
    _SCREEN.speaks[process] = speaks
    _SCREEN.hidden[process] = deque(maxlen=_LAST_LINES)


def mute(process: ExecuteProcess) -> None:
    """Show nothing more from a process that is being stopped."""
    _SCREEN.stopped.add(process)


def death(name: str, event: ProcessExited) -> RuntimeError:
    """What to raise, since only an exception gives `ros2 launch` a failing exit status."""
    return RuntimeError(death_report(name, event, ", so the launch ends."))


def death_report(name: str, event: ProcessExited, consequence: str) -> str:
    lines = [
        f"{name} died with status {event.returncode}{consequence}",
        *_SCREEN.hidden.get(event.action, ()),
        f"The whole log: {launch_config.get_log_file_path()}",
    ]
    return "\n".join(lines)
