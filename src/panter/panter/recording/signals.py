"""Defines the signals of a recording: their names, their units, and their order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from panter_dynamics import PARTS

from panter.state.vehicle_state import State
from panter_common.names import WHEELS
from panter_control.control.commands import Command, Torque


def per_wheel(name: str) -> tuple[str, ...]:
    """Returns the four signal names, such as `wheel_speed_front_left` for `wheel_speed`."""
    return tuple(f"{name}_{wheel}" for wheel in WHEELS)


def per_side(name: str) -> tuple[str, ...]:
    return f"{name}_left", f"{name}_right"


def per_axis(name: str) -> tuple[str, ...]:
    return tuple(f"{name}_{axis}" for axis in "xyz")


COMMAND_UNITS = {
    "command_speed": "m/s",
    "command_yaw_rate": "rad/s",
    **dict.fromkeys(per_wheel("command_torque"), "Nm"),
    **dict.fromkeys(per_side("command_steering"), "rad"),
    "command_brake": "",
}
# These are written only when the four brakes differ. command_brake is then the largest of them.
BRAKE_UNITS = dict.fromkeys(per_wheel("command_brake"), "")
WHEEL_SPEED_COMMAND_UNITS = dict.fromkeys(per_wheel("command_wheel_speed"), "rad/s")
STATE_UNITS = {
    **dict.fromkeys(("x", "y", "z"), "m"),
    **dict.fromkeys(("roll", "pitch", "yaw"), "rad"),
    "speed": "m/s",
    "yaw_rate": "rad/s",
    **dict.fromkeys(per_side("steering"), "rad"),
    **dict.fromkeys(per_wheel("wheel_speed"), "rad/s"),
    **dict.fromkeys(per_wheel("wheel_torque"), "Nm"),
    **dict.fromkeys(per_wheel("wheel_load"), "N"),
    **dict.fromkeys(per_wheel("suspension_travel"), "m"),
    "energy": "J",
    "power": "W",
    "state_of_charge": "",
    **dict.fromkeys(per_axis("imu_acceleration"), "m/s²"),
    **dict.fromkeys(per_axis("imu_angular_velocity"), "rad/s"),
    **dict.fromkeys(per_wheel("motor_temperature"), "°C"),
    "voltage": "V",
    "current": "A",
}

# An MCAP recording has these topics, which a ROS launch does not publish.
SETUP_TOPIC = "recording"
BRAKES_TOPIC = "wheel_brakes"
LOADS_TOPIC = "wheel_loads"
ENERGY_TOPIC = "energy"
GRADE_TOPIC = "grade_percent"
PULL_TOPIC = "drawbar_pull_command"
FAILURES_TOPIC = "failed_parts"

PULL_SIGNAL = "command_drawbar_pull"
# In a log, each of these signals begins at the time when its part fails.
FAILURE_SIGNALS = {part: f"command_failure_{part.replace('.', '_')}" for part in PARTS}


@dataclass(frozen=True)
class Disturbances:
    """What acts on the vehicle in one control period, besides the command and the ground."""

    grade: float | None = None
    """The grade of a cycle's road (%)."""
    pull: float | None = None
    """The force with which a drawbar holds the vehicle back (N)."""
    failed_parts: tuple[str, ...] = ()


def uneven_brakes(command: Command) -> tuple[float, ...] | None:
    """Returns the four brake commands, or None if they are all equal."""
    return command.brakes if isinstance(command, Torque) and len(set(command.brakes)) > 1 else None


def state_values(state: State) -> list[float]:
    """Returns the state's values, in the order of STATE_UNITS."""
    imu = state.imu
    return _in_order(lambda name: getattr(state, name), (*imu.acceleration, *imu.angular_velocity))


def state_columns(states: object, imu: Iterable[Any]) -> list[Any]:
    """Returns a `BatchState`'s arrays in the order of STATE_UNITS. `imu` has the IMU's six."""
    return _in_order(lambda name: getattr(states, name).T, imu)


def _in_order(field: Callable[[str], Any], imu: Iterable[Any]) -> list[Any]:
    return [
        *field("position"),
        *map(field, ("roll", "pitch", "yaw", "speed", "yaw_rate")),
        *field("steering"),
        *field("wheel_speeds"),
        *field("wheel_torques"),
        *field("wheel_loads"),
        *field("suspension_travel"),
        *map(field, ("energy", "power", "state_of_charge")),
        *imu,
        *field("motor_temperatures"),
        *map(field, ("voltage", "current")),
    ]
