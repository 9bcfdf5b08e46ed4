"""How the launch starts a node, and what follows when one of its processes ends."""

import shutil
from collections.abc import Callable, Sequence
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import LogInfo, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext
from panter_common import launch_screen
from panter_worlds.running import network_environment

OnExit = Callable[[ProcessExited, LaunchContext], Sequence[Action]]

# A launch that is killed outright cannot end its processes, so the kernel is asked to.
TIED_TO_LAUNCH = "setpriv --pdeathsig TERM" if shutil.which("setpriv") else ""


def installed(package: str) -> bool:
    return package in get_packages_with_prefixes()


def text(value: str) -> ParameterValue:
    """A parameter that is not read as YAML."""
    return ParameterValue(value, value_type=str)


def node(package: str, executable: str, namespace: str = "", **options: Any) -> Node:
    usual = {"exec_name": options.get("name", executable), "prefix": TIED_TO_LAUNCH}
    made = Node(
        package=package,
        executable=executable,
        namespace=f"/{namespace}",
        additional_env=network_environment(),
        output="both",
        **usual | options,
    )
    launch_screen.register(made, speaks=package == "control_pkg")
    return made


def service(
    package: str, executable: str, namespace: str, parameters: dict[str, Any], **options: Any
) -> Node:
    """A node that runs for as long as the launch does."""
    on_exit = required(options.get("name", executable))
    return node(package, executable, namespace, parameters=[parameters], on_exit=on_exit, **options)


def then(name: str, *actions: Action) -> OnExit:
    """After a clean exit, run `actions`. After any other, end the launch and name the process."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if context.is_shutdown:
            return []
        if event.returncode != 0:
            raise launch_screen.death(name, event)
        return actions

    return on_exit


def required(name: str) -> OnExit:
    """The launch does not go on without this process."""
    return then(name, LogInfo(msg=f"{name} has ended, so the launch ends."), Shutdown())
