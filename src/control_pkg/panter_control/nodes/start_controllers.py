"""Starts a vehicle's controllers, and exits.

DDS can lose the first reply to a new client. controller_manager's spawner then waits out its whole
timeout, and fails if the step that it asks for again has been done. This asks instead for whichever
step the controllers' present states call for.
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
from panter_control.nodes.process import Process, run

# In seconds: for one reply, and for the whole start. A camera's first frame can stall Gazebo.
_REPLY, _PATIENCE = 2.0, 120.0
_MOST_REFUSALS = 3
_SERVICES = {
    "list_controllers": ListControllers,
    "load_controller": LoadController,
    "configure_controller": ConfigureController,
    "switch_controller": SwitchController,
}


class _Manager:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._clients: dict[str, Any] = {
            name: process.node.create_client(kind, f"controller_manager/{name}")
            for name, kind in _SERVICES.items()
        }

    def ask(self, service: str, **fields: Any) -> Any:
        """The reply, or None if there is none soon."""
        client = self._clients[service]
        if not client.wait_for_service(timeout_sec=0.2):
            return None
        future, due = client.call_async(_SERVICES[service].Request(**fields)), monotonic() + _REPLY
        while not (future.done() or monotonic() > due or self._process.ending.is_set()):
            self._process.executor.spin_once(timeout_sec=0.1)
        return future.result()

    def advance(self, states: dict[str, str | None]) -> Any:
        """Ask for the next step, given each controller's state."""
        for name, state in states.items():
            if state is None:
                return self.ask("load_controller", name=name)
            if state == "unconfigured":
                return self.ask("configure_controller", name=name)
        return self.ask(
            "switch_controller",
            activate_controllers=[name for name, state in states.items() if state != "active"],
            strictness=SwitchController.Request.STRICT,
            timeout=Duration(sec=round(_PATIENCE)),
        )


def _start(process: Process) -> None:
    wanted = process.parameter("controllers", "").split()
    manager, deadline, refusals = _Manager(process), monotonic() + _PATIENCE, 0
    while not process.ending.is_set():
        if monotonic() > deadline:
            raise InputError(f"Gazebo has not started the controllers in {_PATIENCE:g} s.")
        if (listed := manager.ask("list_controllers")) is None:
            continue
        states = dict.fromkeys(wanted) | {
            each.name: each.state for each in listed.controller if each.name in wanted
        }
        if set(states.values()) == {"active"}:
            return
        reply = manager.advance(states)
        refusals += reply is not None and not reply.ok
        if refusals == _MOST_REFUSALS:
            stuck = ", ".join(name for name, state in states.items() if state != "active")
            raise InputError(
                f"controller_manager cannot start {stuck}. Install what is missing: "
                "rosdep install --from-paths src --ignore-src"
            )


def main() -> int:
    return run("start_controllers", _start)
