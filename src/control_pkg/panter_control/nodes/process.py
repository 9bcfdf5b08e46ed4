"""What every node's process needs: its start, its parameters, its signals and its exit status."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import SubscriptionEventCallbacks  # type: ignore[attr-defined]

from panter_common.errors import InputError
from panter_common.names import MODEL
from panter_common.networking import environment
from panter_common.networking.loopback import new_sockets_on_loopback
from panter_control.teleop.terminal import Terminal
from panter_description.schema import Vector
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle

Value = TypeVar("Value", bool, int, float, str, list[float])
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class NodeProcess:
    """One ROS node and its executor.

    A signal only sets the event `ending`, so that the node has time to stop the vehicle.
    """

    def __init__(self, name: str) -> None:
        self.ending = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.ending.set())
        # rclpy's own handlers would shut the publishers down before the last command is sent.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.node = Node(name)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)

    def parameter(self, name: str, default: Value) -> Value:
        """Declares a read-only parameter and returns it. An integer is accepted for a float."""
        descriptor = ParameterDescriptor(read_only=True, dynamic_typing=True)
        value: Any = self.node.declare_parameter(name, default, descriptor).value
        if isinstance(default, list):
            return list(value)
        if type(default) is float and type(value) is int:
            value = float(value)
        if type(value) is not type(default):
            raise InputError(f"parameter {name} is {value!r}. Give a value such as {default!r}.")
        return value

    def vehicle(self) -> Vehicle:
        return load_vehicle(self.parameter("vehicle", "") or None)

    def frame(self, name: str) -> str:
        """Returns the name of one of the vehicle's TF frames, with the namespace as its prefix."""
        return f"{self.node.get_namespace()}/{name}".lstrip("/")

    @property
    def model(self) -> str:
        """The vehicle's name in Gazebo."""
        return self.node.get_namespace().strip("/") or MODEL

    def listen(
        self,
        message_type: Any,
        topic: str,
        callback: Callable[[Any], None],
        *,
        is_repeated: bool = False,
    ) -> None:
        """Subscribes to a user's topic, whether its publishers are reliable or best effort.

        A best-effort subscription hears both kinds, but it may lose a message. So it is used only
        if the message `is_repeated`. Any other topic has a reliable subscription, and a best-effort
        one is added when a publisher needs it.
        """
        best_effort = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        has_best_effort = False

        def on_incompatible(event: Any) -> None:
            nonlocal has_best_effort
            if event.last_policy_kind == QoSPolicyKind.RELIABILITY and not has_best_effort:
                has_best_effort = True
                self.node.create_subscription(message_type, topic, callback, best_effort)

        events = SubscriptionEventCallbacks(incompatible_qos=on_incompatible)
        qos = best_effort if is_repeated else 10
        self.node.create_subscription(message_type, topic, callback, qos, event_callbacks=events)

    def on_moved(self, topic: str, callback: Callable[[PoseStamped], None]) -> None:
        """Calls `callback` when a service has moved this vehicle. `topic` is PLACED or RESET."""
        self.node.create_subscription(
            PoseStamped,
            topic,
            lambda m: callback(m) if m.header.frame_id == self.model else None,
            10,
        )

    def spin(self) -> None:
        """Runs the callbacks until `ending` is set."""
        while not self.ending.is_set():
            self.executor.spin_once(timeout_sec=0.1)


def seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def xyz(vector: Any) -> Vector:
    return vector.x, vector.y, vector.z


def report_input_error(name: str, error: InputError) -> int:
    print(f"{name}: {error}", file=sys.stderr)
    return 2


def run(name: str, body: Callable[[NodeProcess], None]) -> int:
    """Runs `body` as the node `name`, and returns the exit status."""
    for warning in environment.configure():
        print(f"{name}: {warning}", file=sys.stderr)
    with new_sockets_on_loopback():
        process = NodeProcess(name)
    try:
        body(process)
    except InputError as error:
        return report_input_error(name, error)
    finally:
        process.executor.shutdown()
        process.node.destroy_node()
        rclpy.shutdown()
        # Ctrl-C comes from the terminal and again from the launch. The second must not interrupt
        # Python's exit.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0


def run_in_terminal(name: str, body: Callable[[NodeProcess, Terminal], None]) -> int:
    """Does the same as `run`, for a node that reads keys. With no terminal, it does not start."""
    try:
        terminal = Terminal()
    except InputError as error:
        return report_input_error(name, error)
    return run(name, lambda process: body(process, terminal))
