"""How the launch starts a node, and what follows when one of its processes ends."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import (
    EmitEvent,
    ExecuteProcess,
    LogInfo,
    OpaqueCoroutine,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.events.process import ProcessExited, ShutdownProcess
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, Event, EventHandler, LaunchContext
from panter_common import launch_screen
from panter_worlds.running import network_environment

OnExit = Callable[[ProcessExited, LaunchContext], Sequence[Action]]

# A launch that gets SIGKILL cannot stop its processes. With this prefix, the kernel stops them.
STOP_WITH_LAUNCH = "setpriv --pdeathsig TERM"
# This prefix is for a process that may not end on SIGTERM.
KILL_WITH_LAUNCH = "setpriv --pdeathsig KILL"
_POLL_PERIOD = 0.2  # s
_STOPPED: set[ExecuteProcess] = set()


def is_installed(package: str) -> bool:
    return package in get_packages_with_prefixes()


def string_parameter(value: str) -> ParameterValue:
    """Returns a parameter value that ROS keeps as a string, and does not parse as YAML."""
    return ParameterValue(value, value_type=str)


def node(package: str, executable: str, namespace: str = "", **options: Any) -> Node:
    """Returns a node with the launch's network settings. `options` go to launch_ros's Node."""
    defaults = {"exec_name": options.get("name", executable), "prefix": STOP_WITH_LAUNCH}
    made = Node(
        package=package,
        executable=executable,
        namespace=f"/{namespace}",
        additional_env=network_environment(),
        output="both",
        **defaults | options,
    )
    launch_screen.register(made, shows_all=package == "control_pkg")
    return made


def required_node(
    package: str, executable: str, namespace: str, parameters: dict[str, Any], **options: Any
) -> Node:
    """Returns a node that the launch needs: if the node ends, the launch ends."""
    on_exit = required(options.get("name", executable))
    return node(package, executable, namespace, parameters=[parameters], on_exit=on_exit, **options)


def on_success(name: str, *actions: Action) -> OnExit:
    """Returns an exit handler that runs `actions` on success, and ends the launch on failure."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if is_expected_exit(event, context):
            return []
        if event.returncode != 0:
            raise launch_screen.exit_error(name, event)
        return actions

    return on_exit


def required(name: str) -> OnExit:
    """Returns an exit handler that ends the launch, whatever the exit status is."""
    return on_success(name, *end_launch(name))


def end_launch(name: str) -> list[Action]:
    return [LogInfo(msg=f"{name} has ended, so the launch ends."), Shutdown()]


def optional(name: str, advice: str, *after_clean_exit: Action) -> OnExit:
    """Returns an exit handler that reports a failure, with `advice`, and lets the launch go on."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if is_expected_exit(event, context):
            return []
        if event.returncode == 0:
            return after_clean_exit
        consequence = f". The simulation goes on. {advice}"
        get_logger("panter").error(launch_screen.exit_report(name, event, consequence))
        return []

    return on_exit


def stop(processes: Sequence[ExecuteProcess]) -> Action:
    """Returns an action that stops these processes. Their exit handlers then do nothing."""
    _STOPPED.update(processes)
    for process in processes:
        launch_screen.mute(process)
    return EmitEvent(event=ShutdownProcess(process_matcher=lambda action: action in processes))


def was_stopped(process: ExecuteProcess) -> bool:
    return process in _STOPPED


def is_expected_exit(event: ProcessExited, context: LaunchContext) -> bool:
    """Returns whether the launch itself asked this process to end."""
    return context.is_shutdown or was_stopped(event.action)


def is_running(process: ExecuteProcess) -> bool:
    future = process.get_asyncio_future()
    return future is not None and not future.done()


def run_when(
    condition: Callable[[], bool], actions: Callable[[], Sequence[Action]]
) -> list[Action]:
    """Polls `condition` in a thread until it is true, and then runs what `actions` returns."""
    event = Event()

    async def poll(context: LaunchContext) -> None:
        # A shutdown cancels this task. If the task ended as cancelled, the launch would abort.
        with contextlib.suppress(asyncio.CancelledError):
            while not await asyncio.to_thread(condition):
                await asyncio.sleep(_POLL_PERIOD)
            await context.emit_event(event)

    react = OpaqueFunction(function=lambda context: [] if context.is_shutdown else list(actions()))
    handler = EventHandler(matcher=lambda each: each is event, entities=react, handle_once=True)
    return [RegisterEventHandler(handler), OpaqueCoroutine(coroutine=poll)]
