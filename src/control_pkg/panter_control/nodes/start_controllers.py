"""Starts a vehicle's controllers, and exits.

It replaces controller_manager's spawner. DDS can lose the first reply to a new client. The spawner
then waits for its whole timeout, repeats the request, and fails because that step is done already.
This node reads the controllers' states before each request, so a lost reply does no harm.
"""

from time import monotonic
from typing import Any

from builtin_interfaces.msg import Duration
from controller_manager_msgs.srv import (
    ConfigureController,
    ListControllers,
    LoadController,
    SwitchController,
)

from panter_common.errors import InputError
from panter_control.nodes.process import NodeProcess, run

# These are in seconds. The second is long because a camera's first frame can stall Gazebo.
_REPLY_TIMEOUT, _START_TIMEOUT = 2.0, 120.0
_MAX_REFUSALS = 3
_SERVICES = {
    "list_controllers": ListControllers,
    "load_controller": LoadController,
    "configure_controller": ConfigureController,
    "switch_controller": SwitchController,
}


class _ControllerManagerClient:
    def __init__(self, process: NodeProcess) -> None:
        self._process = process
        self._clients: dict[str, Any] = {
            name: process.node.create_client(service_type, f"controller_manager/{name}")
            for name, service_type in _SERVICES.items()
        }

    def call(self, service: str, **fields: Any) -> Any:
        """Calls a service, and returns its reply, or None if no reply comes in time."""
        client = self._clients[service]
        if not client.wait_for_service(timeout_sec=0.2):
            return None
        future, deadline = (
            client.call_async(_SERVICES[service].Request(**fields)),
            monotonic() + _REPLY_TIMEOUT,
        )
        while not (future.done() or monotonic() > deadline or self._process.ending.is_set()):
            self._process.executor.spin_once(timeout_sec=0.1)
        return future.result()

    def advance(self, states: dict[str, str | None]) -> Any:
        """Requests the next step: to load, to configure or to activate. None means not loaded."""
        for name, state in states.items():
            if state is None:
                return self.call("load_controller", name=name)
            if state == "unconfigured":
                return self.call("configure_controller", name=name)
        return self.call(
            "switch_controller",
            activate_controllers=[name for name, state in states.items() if state != "active"],
            strictness=SwitchController.Request.STRICT,
            timeout=Duration(sec=round(_START_TIMEOUT)),
        )


def _start(process: NodeProcess) -> None:
    wanted = process.parameter("controllers", "").split()
    manager, deadline, refusals = _ControllerManagerClient(process), monotonic() + _START_TIMEOUT, 0
    while not process.ending.is_set():
        if monotonic() > deadline:
            raise InputError(f"Gazebo has not started the controllers in {_START_TIMEOUT:g} s.")
        if (listed := manager.call("list_controllers")) is None:
            continue
        states = dict.fromkeys(wanted) | {
            each.name: each.state for each in listed.controller if each.name in wanted
        }
        if set(states.values()) == {"active"}:
            return
        reply = manager.advance(states)
        refusals += reply is not None and not reply.ok
        if refusals == _MAX_REFUSALS:
            stuck = ", ".join(name for name, state in states.items() if state != "active")
            raise InputError(
                f"controller_manager cannot start {stuck}. Install what is missing: "
                "rosdep install --from-paths src --ignore-src"
            )


def main() -> int:
    return run("start_controllers", _start)
