"""Converts a log's commands into a script, which has one command for each control period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from panter.logs.log import TIME_TOLERANCE, Log, Signal
from panter.recording.signals import BRAKE_UNITS, WHEEL_SPEED_COMMAND_UNITS, per_side, per_wheel
from panter.simulation.script import TORQUE, VELOCITY, WHEEL_SPEEDS, Script, blank_script
from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

_TORQUE_COMMANDS = ("command_torque", *per_wheel("command_torque"))
_DRIVE_COMMANDS = ("command_speed", *_TORQUE_COMMANDS, *WHEEL_SPEED_COMMAND_UNITS)
_STEERING_COMMANDS = ("command_yaw_rate", "command_steering", *per_side("command_steering"))


@dataclass(frozen=True)
class _HeldSignal:
    """The command that is in force in each control period."""

    values: Array
    issued_at: Array
    """The time (s) at which that command was issued. It is minus infinity before the first one."""


def with_inferred_commands(log: Log, vehicle: Vehicle) -> Log:
    """Returns the log with a measured torque or steering angle in place of a missing command.

    The measurement is moved earlier by the actuator's lag.
    """
    signals = dict(log.signals)
    for commands, measured, command, lag in (
        (_DRIVE_COMMANDS, "wheel_torque", "command_torque", vehicle.motors.lag),
        (_STEERING_COMMANDS, "steering", "command_steering", CONTROL_PERIOD),
    ):
        if signals.keys().isdisjoint(commands):
            for name in {measured, *per_wheel(measured), *per_side(measured)} & signals.keys():
                signal = signals.pop(name)
                signals[name.replace(measured, command)] = replace(signal, times=signal.times - lag)
    return replace(log, signals=signals)


def is_driven(log: Log) -> bool:
    """Returns whether the log has a command of speed, torque or wheel speeds."""
    return not log.signals.keys().isdisjoint(_DRIVE_COMMANDS)


def command_script(log: Log, vehicle: Vehicle, *, parked: bool) -> Script:
    """Returns the log's commands as the drive node would apply them.

    The latest command holds, and after a timeout the vehicle brakes. Before the first command, a
    vehicle that starts `parked` keeps its brakes on. A moving one already follows that command.
    """
    times = np.arange(math.ceil((log.duration - TIME_TOLERANCE) / CONTROL_PERIOD)) * CONTROL_PERIOD

    def held(*names: str) -> _HeldSignal:
        return _zero_order_hold(
            [log.signals.get(name) for name in names], times, extend_to_start=not parked
        )

    speed, yaw_rate = held("command_speed"), held("command_yaw_rate")
    brake = _zero_order_hold([log.signals.get("command_brake")], times, extend_to_start=False)
    brakes = _zero_order_hold(
        [log.signals.get(name) for name in BRAKE_UNITS], times, extend_to_start=False
    )
    # A command for each wheel's brake holds until there is a later command for all four.
    is_per_wheel = (brakes.issued_at > brake.issued_at - TIME_TOLERANCE)[:, None]
    pedals = np.where(is_per_wheel, brakes.values, brake.values)
    centre, sides = held("command_steering"), held(*per_side("command_steering"))
    torques = held(*per_wheel("command_torque"))
    if "command_torque" in log.signals and np.isinf(torques.issued_at[-1]):
        torques = held(*["command_torque"] * 4)
    _check_wheel_speed_commands(log, vehicle)
    wheels = held(*WHEEL_SPEED_COMMAND_UNITS)
    # A brake pressure sensor can read a little outside its range.
    if not (pedals.min() > -0.1 and pedals.max() < 1.1):
        raise InputError(
            f"{log.path}: the brake goes from {pedals.min():g} to {pedals.max():g}. "
            'Give it from 0 to 1, or put its unit in the header, as in "brake (%)".'
        )

    latest_speed = np.maximum(speed.issued_at, wheels.issued_at)
    latest = np.maximum(latest_speed, torques.issued_at)
    by_speed = speed.issued_at > latest - TIME_TOLERANCE
    by_wheels = ~by_speed & (wheels.issued_at > latest - TIME_TOLERANCE)
    age = times - latest
    is_stopped = is_driven(log) & (np.isinf(age) | (age > log.command_timeout))
    # The driver's brake overrides a speed command. A brake that was logged together with torques is
    # the speed controller's own hill hold, so it does not.
    is_braked = (pedals > 0).any(axis=1) & (torques.issued_at < latest_speed - TIME_TOLERANCE)

    script = blank_script(len(times), TORQUE)
    script["kind"][by_speed & ~is_stopped & ~is_braked] = VELOCITY
    script["kind"][by_wheels & ~is_stopped & ~is_braked] = WHEEL_SPEEDS
    script["speed"], script["wheels"] = speed.values[:, 0], wheels.values
    script["torques"] = np.where((by_speed | by_wheels | is_stopped)[:, None], 0, torques.values)
    script["brakes"] = np.where(is_stopped[:, None], 1, pedals.clip(0, 1))
    is_twist = by_speed & (
        yaw_rate.issued_at > np.maximum(centre.issued_at, sides.issued_at) - TIME_TOLERANCE
    )
    _fill_steering(script, SteeringGeometry.of(vehicle), is_twist, yaw_rate, centre, sides)
    return script


def _check_wheel_speed_commands(log: Log, vehicle: Vehicle) -> None:
    """Refuses a log that commands the speeds of only some motors. The others would be locked."""
    if log.signals.keys().isdisjoint(WHEEL_SPEED_COMMAND_UNITS):
        return
    for name, is_motorised in zip(WHEEL_SPEED_COMMAND_UNITS, vehicle.driven, strict=True):
        if is_motorised and name not in log.signals:
            raise InputError(
                f"{log.path} commands some wheels' speeds, but has no {name}. Name its column "
                f"with --map {name}=COLUMN."
            )


def _fill_steering(
    script: Script,
    geometry: SteeringGeometry,
    is_twist: NDArray[np.bool_],
    yaw_rate: _HeldSignal,
    centre: _HeldSignal,
    sides: _HeldSignal,
) -> None:
    """Fills in the script's yaw rate and steering angles, from whichever was commanded last."""
    speed, yaw_rates, steering = script["speed"], script["yaw_rate"], script["steering"]
    by_centre = ~is_twist & (centre.issued_at > sides.issued_at)
    by_sides = ~is_twist & ~by_centre & (sides.issued_at > -math.inf)
    by_twist = is_twist & (speed != 0)
    yaw_rates[:] = yaw_rate.values[:, 0]
    steering[by_twist, 0] = np.arctan(geometry.wheelbase * yaw_rates[by_twist] / speed[by_twist])
    steering[by_centre, 0], steering[by_sides] = centre.values[by_centre, 0], sides.values[by_sides]
    for chosen, width, curvature in (
        (by_centre, 1, geometry.curvature_of_angle),
        (by_sides, 2, geometry.curvature_of_wheels),
    ):
        rows = chosen & (script["kind"] == VELOCITY)
        yaw_rates[rows] = speed[rows] * [
            curvature(*each) for each in steering[rows, :width].tolist()
        ]
    # In a period with no steering command, the wheels keep their last angle.
    last = np.maximum.accumulate(np.where(np.isnan(steering[:, 0]), -1, np.arange(len(script))))
    steering[:] = np.where(last[:, None] < 0, 0, steering[last])


def _zero_order_hold(
    signals: Sequence[Signal | None], times: Array, *, extend_to_start: bool
) -> _HeldSignal:
    """Returns the latest value of each signal at these times, with one column for each signal.

    With `extend_to_start`, a first value that comes just after time zero also holds before it.
    """
    values, issued_at = np.zeros((len(times), len(signals))), np.full(len(times), -math.inf)
    for column, signal in enumerate(signals):
        if signal is None:
            continue
        latest_index = signal.latest_index(times)
        if extend_to_start and signal.times[0] <= min(1.0, 2 * signal.interval):
            latest_index = np.maximum(latest_index, 0)
        values[:, column] = np.where(latest_index < 0, 0, signal.values[latest_index])
        issued_at = np.maximum(
            issued_at, np.where(latest_index < 0, -math.inf, signal.times[latest_index])
        )
    return _HeldSignal(values, issued_at)
