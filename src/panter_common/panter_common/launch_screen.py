"""Filters what a launch prints, so that its user sees only what matters. The log has it all."""

import logging
import re
from collections import deque

from launch.actions import ExecuteProcess
from launch.events.process import ProcessExited
from launch.logging import launch_config

from launch import LaunchContext

# This matches the errors of ROS, Gazebo and the C++ runtime. Two harmless ones are left out.
# gz_ros2_control reports a short wait as an error. robot_localization takes the vehicle to be near
# the pole if a GNSS fix arrives before the datum is set, and drops that fix.
_ERROR = re.compile(r"(\[(ERROR|FATAL|Err)\]|what\(\):)(?!.*(waiting again|20d from N pole))")
# Cyclone DDS prints this in every process that stays on loopback, where it needs no multicast.
_CYCLONE_NOTICE = 'selected interface "lo" is not multicast-capable'
_KEPT_LINES = 12


class _ScreenFilter(logging.Filter):
    """Filters only our own processes, because another launch file may include ours."""

    def __init__(self) -> None:
        super().__init__()
        self.context: LaunchContext | None = None
        self.shows_all: dict[ExecuteProcess, bool] = {}
        self.hidden_lines: dict[ExecuteProcess, deque[str]] = {}
        self.stopped: set[ExecuteProcess] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        name = record.name.removesuffix("-stdout").removesuffix("-stderr")
        process = next(
            (p for p in self.shows_all if (p.process_details or {}).get("name") == name), None
        )
        if process is None or launch_config.level <= logging.DEBUG:
            return True
        # What a process prints while it is being stopped does not matter to the user.
        if process in self.stopped or (self.context is not None and self.context.is_shutdown):
            return False
        if name == record.name:
            # This is the launch's own note that the process started or ended.
            return False
        if _CYCLONE_NOTICE in record.getMessage():
            return False
        if self.shows_all[process] or _ERROR.search(record.getMessage()):
            return True
        self.hidden_lines[process].append(record.getMessage())
        return False


_FILTER = _ScreenFilter()


def install_filter(context: LaunchContext) -> None:
    """Starts to filter the screen's output for this launch."""
    _FILTER.context = context
    launch_config.get_screen_handler().addFilter(_FILTER)


def register(process: ExecuteProcess, shows_all: bool = False) -> None:
    """Shows only this process's errors, or everything that it prints if `shows_all`."""
    _FILTER.shows_all[process] = shows_all
    _FILTER.hidden_lines[process] = deque(maxlen=_KEPT_LINES)


def mute(process: ExecuteProcess) -> None:
    """Shows nothing more from a process that is being stopped."""
    _FILTER.stopped.add(process)


def exit_error(name: str, event: ProcessExited) -> RuntimeError:
    """Returns the error to raise when a process dies. Only that makes `ros2 launch` fail."""
    return RuntimeError(exit_report(name, event, ", so the launch ends."))


def exit_report(name: str, event: ProcessExited, consequence: str) -> str:
    """Returns a message that a process died, with its last hidden lines."""
    lines = [
        f"{name} died with status {event.returncode}{consequence}",
        *_FILTER.hidden_lines.get(event.action, ()),
        f"The whole log: {launch_config.get_log_file_path()}",
    ]
    return "\n".join(lines)
