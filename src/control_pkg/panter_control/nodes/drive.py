"""The drive node, which turns the user's commands into torques, steering angles and braking.

It is the only node that writes to the simulated vehicle (the plant), in every mode.
"""

import contextlib
from collections.abc import Callable
from math import isfinite
from time import monotonic
from typing import Any

from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import Twist, TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, String

from panter_common.errors import InputError, unknown_choice
from panter_common.names import STEERING_JOINTS, WHEEL_JOINTS
from panter_common.topics import (
    ACKERMANN,
    BRAKE,
    COMMAND_TIMEOUT,
    EFFORTS,
    MODES,
    RESET,
    STEERING,
    TWIST,
    TWIST_STAMPED,
    WHEEL_SPEEDS,
)
from panter_control.control.commands import MeasuredMotion
from panter_control.control.health import command_health
from panter_control.control.watchdog import Watchdog
from panter_control.nodes.diagnostics import reporter
from panter_control.nodes.odometry_publisher import OdometryPublisher
from panter_control.nodes.process import NodeProcess, run, seconds

_WARNING_PERIOD = 2.0  # s


class Drive:
    """Runs one control step for each joint state, so it follows simulated time without /clock."""

    def __init__(self, process: NodeProcess, stack: contextlib.ExitStack) -> None:
        self._process = process
        self._node = node = process.node
        self._mode = process.parameter("mode", "velocity")
        if self._mode not in MODES:
            raise InputError(unknown_choice("mode", self._mode, MODES))
        self._timeout = process.parameter("command_timeout", COMMAND_TIMEOUT)
        self._vehicle = vehicle = process.vehicle()
        self._watchdog = Watchdog(vehicle, self._timeout)
        self._odometry = OdometryPublisher(process, vehicle)
        self._report = reporter(process) if process.parameter("diagnostics", False) else None
        process.on_moved(RESET, self._on_reset)
        self._time: float | None = None
        self._motion: Twist | None = None

        self._heartbeat = node.create_publisher(Float64, "_plant/brake", 1)
        if self._mode == "ideal":
            self._twist = node.create_publisher(Twist, "_plant/cmd_vel", 1)
        else:
            self._efforts = node.create_publisher(Float64MultiArray, "_plant/efforts", 1)
            self._steering = node.create_publisher(Float64MultiArray, "_plant/steering", 1)
            self._wheel_speeds = node.create_publisher(String, "_plant/wheel_speeds", 1)
        self._has_sent_speeds = False
        self._can = None
        if interface := process.parameter("can_interface", ""):
            # The import is here because only a CAN bus needs its libraries.
            from panter_control.nodes.can_input import CanInput

            self._can = CanInput(process, vehicle, interface, stack)
        self._subscribe_to_commands()
        node.create_subscription(Twist, "_plant/course", self._on_course, 1)
        node.create_subscription(JointState, "joint_states", self._on_joint_states, 1)

    def _subscribe_to_commands(self) -> None:
        if self._can:
            self._listen(Float64, BRAKE, _only_from_can)
            self._listen(Twist, TWIST, _only_from_can)
            for topic in (EFFORTS, WHEEL_SPEEDS, STEERING):
                self._listen(Float64MultiArray, topic, _only_from_can)
            return
        self._listen(Float64, BRAKE, lambda message: self._watchdog.set_brake(message.data))
        if self._mode == "torque":
            self._listen(Float64MultiArray, EFFORTS, lambda m: self._watchdog.set_torques(m.data))
            self._listen(Float64MultiArray, STEERING, lambda m: self._watchdog.set_steering(m.data))
            self._listen(
                Float64MultiArray, WHEEL_SPEEDS, lambda m: self._watchdog.set_wheel_speeds(m.data)
            )
            self._listen(Twist, TWIST, lambda _: _wrong_mode("velocity"))
            return
        for topic in (EFFORTS, WHEEL_SPEEDS):
            self._listen(Float64MultiArray, topic, lambda _: _wrong_mode("torque"))
        self._listen(Twist, TWIST, self._on_twist)
        self._listen(TwistStamped, TWIST_STAMPED, lambda m: self._on_twist(m.twist))
        self._listen(
            AckermannDriveStamped,
            ACKERMANN,
            lambda m: self._watchdog.set_ackermann(m.drive.speed, m.drive.steering_angle),
        )

    def _listen(self, message_type: Any, topic: str, accept: Callable[[Any], None]) -> None:
        name = self._node.resolve_topic_name(topic)
        next_warning = 0.0

        def check(message: Any) -> None:
            nonlocal next_warning
            try:
                accept(message)
            except InputError as error:
                # rclpy's own throttling inspects the call stack, which is too slow for a flood.
                if monotonic() >= next_warning:
                    next_warning = monotonic() + _WARNING_PERIOD
                    self._node.get_logger().warning(f"Refused a message on {name}: {error}")

        # The brake and the steering hold their values, and so does every command with no timeout.
        is_repeated = self._timeout > 0 and topic not in (BRAKE, STEERING)
        self._process.listen(message_type, topic, check, is_repeated=is_repeated)

    def _on_twist(self, twist: Twist) -> None:
        self._watchdog.set_twist(twist.linear.x, twist.angular.z)

    def _on_reset(self, _: object) -> None:
        self._watchdog = Watchdog(self._vehicle, self._timeout)
        self._odometry.restart()
        if self._can:
            self._can.drives.switch_off_and_on()

    def _on_course(self, motion: Twist) -> None:
        self._motion = motion

    def _on_joint_states(self, message: JointState) -> None:
        try:
            wheels = [message.name.index(name) for name in WHEEL_JOINTS]
            angles = [message.position[index] for index in wheels]
            speeds = [message.velocity[index] for index in wheels]
            steering = [message.position[message.name.index(name)] for name in STEERING_JOINTS]
        except (ValueError, IndexError):
            return  # These are another robot's joints, or positions that have no speeds.
        if not all(map(isfinite, (*angles, *speeds, *steering))):
            return
        now = seconds(message.header.stamp)
        elapsed = 0.0 if self._time is None else max(now - self._time, 0.0)
        self._time = now
        if self._can:
            self._watchdog.set_from_drives(self._can.advance(elapsed))
        if self._watchdog.advance(elapsed):
            self._node.get_logger().warning(
                f"No command for {self._timeout:g} s (command_timeout), so the vehicle brakes. "
                "Repeat the command, as with `ros2 topic pub -r 10`, or launch with "
                "command_timeout:=0 to hold the last one.",
                once=True,
            )
        self._publish_commands(speeds, steering)
        self._odometry.update(message.header.stamp, angles, speeds, steering)
        if self._report:
            self._report(
                message.header.stamp, lambda: command_health(self._watchdog, self._timeout)
            )

    def _publish_commands(self, wheel_speeds: list[float], steering: list[float]) -> None:
        if self._mode == "ideal":
            command, twist = self._watchdog.ideal_twist(), Twist()
            twist.linear.x, twist.angular.z = float(command.speed), float(command.yaw_rate)
            self._twist.publish(twist)
            self._heartbeat.publish(Float64(data=0.0))
            return
        motion = self._motion
        course = (
            None if motion is None else MeasuredMotion(motion.linear.x, motion.angular.z, *steering)
        )
        request = self._watchdog.request(wheel_speeds, course)
        self._publish_wheel_speeds()
        self._efforts.publish(Float64MultiArray(data=[float(t) for t in request.torques]))
        self._steering.publish(Float64MultiArray(data=[float(a) for a in request.steering]))
        self._heartbeat.publish(Float64(data=float(request.brake)))

    def _publish_wheel_speeds(self) -> None:
        """Sends the text that panter_gazebo's wheel_speed_loops.hh describes."""
        if targets := self._watchdog.speed_targets:
            wheels = zip(targets.is_free, targets.speeds, strict=True)
            words = " ".join(f"{is_free:d} {speed:.9f}" for is_free, speed in wheels)
            self._wheel_speeds.publish(String(data=f"{targets.uses_brake:d} {words}"))
        elif self._has_sent_speeds:
            self._wheel_speeds.publish(String())
        self._has_sent_speeds = targets is not None


def _only_from_can(_: object) -> None:
    raise InputError("this vehicle takes its commands from the CAN bus.")


def _wrong_mode(needed: str) -> None:
    raise InputError(f"this vehicle is not in {needed} mode. Use {needed}.launch.py.")


def _drive(process: NodeProcess) -> None:
    with contextlib.ExitStack() as stack:
        Drive(process, stack)
        process.spin()


def main() -> int:
    return run("drive", _drive)
