"""The teleop nodes, which drive the vehicle from the keyboard in velocity or in torque mode."""

import math
import time
from functools import partial

from geometry_msgs.msg import Twist, Wrench
from std_msgs.msg import Float64, Float64MultiArray

from panter_common.topics import BRAKE, EFFORTS, FORCE_TORQUE, STEERING, TWIST
from panter_control.control.commands import Torque, Velocity
from panter_control.nodes.process import NodeProcess, run_in_terminal
from panter_control.teleop.keys import MOTIONS, QUIT, STOP, Mode, TeleopState
from panter_control.teleop.panel import panel
from panter_control.teleop.terminal import Terminal

_PERIOD = 0.05  # s
_PANEL_PERIODS = 4
# A stop command is repeated for some periods. The brake is released a few periods later, so that
# the release cannot arrive before the stop.
_STOP_PERIODS, _QUIET_PERIODS = 5, 2


class Teleop:
    def __init__(self, process: NodeProcess, mode: Mode) -> None:
        self._process, node = process, process.node
        self._keys = TeleopState.of(process.vehicle(), mode)
        self._stopping = 0  # The number of periods until the node stops publishing.
        self._brake: float | None = None
        self._wrenches: list[Wrench | None] = [None] * len(FORCE_TORQUE)
        for index, topic in enumerate(FORCE_TORQUE):
            node.create_subscription(Wrench, topic, partial(self._on_wrench, index), 1)
        if mode == "velocity":
            self._twist = node.create_publisher(Twist, TWIST, 10)
        else:
            self._efforts = node.create_publisher(Float64MultiArray, EFFORTS, 10)
            self._steering = node.create_publisher(Float64MultiArray, STEERING, 10)
            self._brakes = node.create_publisher(Float64, BRAKE, 10)

    def run(self, terminal: Terminal) -> None:
        due, period = time.monotonic(), 0
        while self._stopping or not self._keys.finished:
            due = max(due + _PERIOD, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0.0))
            for key in QUIT[0] if self._process.ending.is_set() else terminal.read():
                self._press(key)
            self._publish()
            if period % _PANEL_PERIODS == 0:
                # Each subscription keeps only its newest message, so one callback each is enough.
                for _ in FORCE_TORQUE:
                    self._process.executor.spin_once(timeout_sec=0.0)
                terminal.show(self._panel())
            period += 1

    def _press(self, key: str) -> None:
        before, self._keys = self._keys, self._keys.press(key)
        # Exiting while no motion key is active sends no stop, because another node may be driving.
        if (before.moving and not self._keys.moving) or (
            key.lower() == STOP and not before.finished
        ):
            self._stopping = _STOP_PERIODS + _QUIET_PERIODS
        elif key.lower() in MOTIONS and self._keys.moving:
            self._stopping = 0

    def _publish(self) -> None:
        if self._keys.moving or self._stopping > _QUIET_PERIODS:
            self._send(self._keys.command)
        elif self._stopping == 1 and self._keys.mode == "torque":
            self._send_brake(0.0)
        self._stopping = max(self._stopping - 1, 0)

    def _send(self, command: Velocity | Torque) -> None:
        if isinstance(command, Velocity):
            twist = Twist()
            twist.linear.x, twist.angular.z = float(command.speed), float(command.yaw_rate)
            self._twist.publish(twist)
            return
        self._send_brake(float(command.brake))
        self._efforts.publish(Float64MultiArray(data=list(command.wheels)))
        # A stop leaves the wheels pointing where they were.
        if self._keys.moving and isinstance(command.steering, float):
            geometry = self._keys.geometry
            angles = geometry.wheel_angles(geometry.curvature_of_angle(command.steering))
            self._steering.publish(Float64MultiArray(data=list(angles)))

    def _send_brake(self, brake: float) -> None:
        # A release is sent once, so that it does not undo a brake that the user sets elsewhere.
        if brake or brake != self._brake:
            self._brake = brake
            self._brakes.publish(Float64(data=brake))

    def _on_wrench(self, index: int, wrench: Wrench) -> None:
        self._wrenches[index] = wrench

    def _panel(self) -> list[str]:
        rows: dict[str, list[float | None]] = {
            "force size, N": [
                math.hypot(w.force.x, w.force.y, w.force.z) if w else None for w in self._wrenches
            ]
        }
        for part, unit in (("force", "N"), ("torque", "Nm")):
            for axis in "xyz":
                rows[f"{part} {axis}, {unit}"] = [
                    getattr(getattr(w, part), axis) if w else None for w in self._wrenches
                ]
        heard = any(self._wrenches)
        note = "In each wheel's spinning frame." if heard else "No data from the simulation yet."
        return panel(self._keys, rows, [note])


def _main(mode: Mode) -> int:
    def drive_by_keys(process: NodeProcess, terminal: Terminal) -> None:
        teleop = Teleop(process, mode)
        with terminal:
            teleop.run(terminal)

    return run_in_terminal(f"teleop_{mode}", drive_by_keys)


def velocity_main() -> int:
    return _main("velocity")


def torque_main() -> int:
    return _main("torque")
