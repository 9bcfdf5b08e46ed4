"""The client of the SimulationControl system in Gazebo, and the simulation services' errors."""

import contextlib
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from simulation_interfaces.msg import Result
from std_msgs.msg import String

from panter_common.errors import InputError
from panter_common.names import WORLD_FRAME
from panter_control.nodes.process import NodeProcess, xyz
from panter_description.schema import Vector

# Gazebo may take this long to answer (s of wall time).
REPLY_TIMEOUT = 30.0
MAX_MAGNITUDE = 1e6


class RefusedError(Exception):
    """A request that a service refuses. `code` is the result code of simulation_interfaces."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


@contextlib.contextmanager
def refused_as(code: int) -> Iterator[None]:
    """Turns an InputError into a refusal with this result code."""
    try:
        yield
    except InputError as error:
        raise RefusedError(code, str(error)) from None


def checked_pose(header: Any, pose: Any, invalid_code: int) -> tuple[Vector, list[float]]:
    """Returns the position and the quaternion (x, y, z, w) of a pose in the world's frame."""
    if header.frame_id not in ("", "world", WORLD_FRAME):
        raise RefusedError(
            Result.RESULT_FEATURE_UNSUPPORTED, f"Give the pose in the frame {WORLD_FRAME}."
        )
    position, quaternion = xyz(pose.position), [*xyz(pose.orientation), pose.orientation.w]
    is_finite = all(abs(each) < MAX_MAGNITUDE for each in position)
    if not (is_finite and abs(math.hypot(*quaternion) - 1) < 0.01):
        raise RefusedError(invalid_code, "Give finite numbers, and a quaternion of length 1.")
    return position, quaternion


class GazeboClient:
    """Sends requests to Gazebo. simulation_control.cc lists the requests and their replies.

    It has its own node and executor, so that a service's callback can wait for a reply.
    """

    def __init__(self, process: NodeProcess) -> None:
        self._ending, self._numbers = process.ending, itertools.count(time.monotonic_ns())
        self._replies: dict[str, str] = {}
        self._executor = SingleThreadedExecutor()
        node = Node("_gazebo_client", use_global_arguments=False, start_parameter_services=False)
        self._executor.add_node(node)
        self._requests = node.create_publisher(String, "/_plant/control/requests", 10)
        node.create_subscription(String, "/_plant/control/replies", self._on_reply, 10)
        self._is_connected = False

    def is_paused(self) -> bool:
        return self.request("state") == "ok paused"

    def models(self) -> list[str]:
        return self.request("list").split("\t")[1:]

    def request(self, *words: object, timeout: float = REPLY_TIMEOUT) -> str:
        """Sends one request, and returns its reply."""
        # Requests are lost until the bridge has started. "state" is safe to repeat until then.
        deadline = time.monotonic() + REPLY_TIMEOUT
        while not self._is_connected and time.monotonic() < deadline and not self._ending.is_set():
            self._is_connected = self._send_and_wait(("state",), 0.3) is not None
        if (reply := self._send_and_wait(words, timeout) if self._is_connected else None) is None:
            raise RefusedError(Result.RESULT_OPERATION_FAILED, "Gazebo does not answer.")
        return reply

    def _send_and_wait(self, words: Sequence[object], timeout: float) -> str | None:
        number, deadline = str(next(self._numbers)), time.monotonic() + timeout
        self._requests.publish(String(data=" ".join(map(str, (number, *words)))))
        while number not in self._replies and time.monotonic() < deadline:
            if self._ending.is_set():
                break
            self._executor.spin_once(timeout_sec=0.1)
        return self._replies.pop(number, None)

    def _on_reply(self, message: String) -> None:
        number, _, reply = message.data.partition(" ")
        self._replies = {number: reply}
