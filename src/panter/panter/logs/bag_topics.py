"""Maps each topic of a bag to the signals in its messages."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from panter.recording.signals import (
    BRAKES_TOPIC,
    ENERGY_TOPIC,
    FAILURE_SIGNALS,
    FAILURES_TOPIC,
    GRADE_TOPIC,
    LOADS_TOPIC,
    PULL_SIGNAL,
    PULL_TOPIC,
    per_axis,
    per_side,
    per_wheel,
)
from panter_common import names, topics

Values = Mapping[str, float]


@dataclass(frozen=True)
class Topic:
    """A topic's message type, and the function that returns a message's signals."""

    kind: str
    read: Callable[[Any], Values]

    def accepts(self, kind: str) -> bool:
        """Returns whether this message type can be read. A command may be stamped or not."""
        plain = self.kind.removesuffix("Stamped")
        is_command = plain in ("Twist", "AckermannDrive")
        return kind.removesuffix("Stamped") == plain if is_command else kind == self.kind


# These are the units of the signals that only bags have. A replay does not produce them.
BAG_UNITS = {
    "latitude": "deg",
    "longitude": "deg",
    **dict.fromkeys(per_wheel("axle_torque"), "Nm"),
    **dict.fromkeys(FAILURE_SIGNALS.values(), ""),
}

_JOINT_FIELDS = (
    (names.WHEEL_JOINTS, "velocity", per_wheel("wheel_speed")),
    (names.WHEEL_JOINTS, "effort", per_wheel("wheel_torque")),
    (names.STEERING_JOINTS, "position", per_side("steering")),
    (names.STRUT_JOINTS, "position", per_wheel("suspension_travel")),
)


def _twist(message: Any) -> Values:
    twist = getattr(message, "twist", message)
    return {"command_speed": twist.linear.x, "command_yaw_rate": twist.angular.z}


def _ackermann(message: Any) -> Values:
    drive = getattr(message, "drive", message)
    return {"command_speed": drive.speed, "command_steering": drive.steering_angle}


def _array(signals: tuple[str, ...]) -> Topic:
    def read(message: Any) -> Values:
        # The drive node ignores an array of the wrong length, so it did not act as a command.
        has_right_length = len(message.data) == len(signals)
        return dict(zip(signals, message.data, strict=True)) if has_right_length else {}

    return Topic("Float64MultiArray", read)


def _odometry(message: Any) -> Values:
    position, quaternion = message.pose.pose.position, message.pose.pose.orientation
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return {
        "x": position.x,
        "y": position.y,
        "z": position.z,
        "roll": math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        "pitch": math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x)))),
        "yaw": math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
        "speed": message.twist.twist.linear.x,
        "yaw_rate": message.twist.twist.angular.z,
    }


def _wheel_odometry(message: Any) -> Values:
    values = _odometry(message)
    return {name: values[name] for name in ("x", "y", "yaw", "speed", "yaw_rate")}


def _joints(message: Any) -> Values:
    values: dict[str, float] = {}
    for joints, field, signals in _JOINT_FIELDS:
        by_joint = dict(zip(message.name, getattr(message, field), strict=False))
        values |= {s: by_joint[j] for j, s in zip(joints, signals, strict=True) if j in by_joint}
    return values


def _imu(message: Any) -> Values:
    force, rate = message.linear_acceleration, message.angular_velocity
    signals = (*per_axis("imu_acceleration"), *per_axis("imu_angular_velocity"))
    return dict(zip(signals, (force.x, force.y, force.z, rate.x, rate.y, rate.z), strict=True))


def _battery(message: Any) -> Values:
    return {
        "power": -message.voltage * message.current,
        "state_of_charge": message.percentage,
        "voltage": message.voltage,
        "current": -message.current,
    }


def _failures(message: Any) -> Values:
    return {name: 1.0 for part, name in FAILURE_SIGNALS.items() if part in message.data.split()}


def _hub(signal: str) -> Topic:
    return Topic("WrenchStamped", lambda message: {signal: message.wrench.force.z})


def _axle(signal: str) -> Topic:
    return Topic("Wrench", lambda message: {signal: message.torque.y})


# If two topics give the same measurement, the earlier one in this table is used.
TOPICS = {
    topics.TWIST: Topic("Twist", _twist),
    topics.TWIST_STAMPED: Topic("TwistStamped", _twist),
    topics.ACKERMANN: Topic("AckermannDriveStamped", _ackermann),
    topics.EFFORTS: _array(per_wheel("command_torque")),
    topics.WHEEL_SPEEDS: _array(per_wheel("command_wheel_speed")),
    topics.STEERING: _array(per_side("command_steering")),
    topics.BRAKE: Topic("Float64", lambda m: {"command_brake": m.data} if 0 <= m.data <= 1 else {}),
    BRAKES_TOPIC: _array(per_wheel("command_brake")),
    topics.GROUND_TRUTH: Topic("Odometry", _odometry),
    "odom": Topic("Odometry", _wheel_odometry),
    "joint_states": Topic("JointState", _joints),
    "imu": Topic("Imu", _imu),
    "gnss": Topic("NavSatFix", lambda m: {"latitude": m.latitude, "longitude": m.longitude}),
    "battery": Topic("BatteryState", _battery),
    topics.MOTOR_TEMPERATURES: _array(per_wheel("motor_temperature")),
    GRADE_TOPIC: Topic("Float64", lambda message: {"grade": message.data / 100}),
    PULL_TOPIC: Topic("Float64", lambda message: {PULL_SIGNAL: message.data}),
    FAILURES_TOPIC: Topic("String", _failures),
    LOADS_TOPIC: _array(per_wheel("wheel_load")),
    ENERGY_TOPIC: Topic("Float64", lambda message: {"energy": message.data}),
    **{f"wheels/{wheel}/wrench": _hub(f"hub_load_{wheel}") for wheel in names.WHEELS},
    **dict(zip(topics.FORCE_TORQUE, map(_axle, per_wheel("axle_torque")), strict=True)),
}
