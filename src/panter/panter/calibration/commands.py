"""A log's commands, one for each control period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter.logs.log import SAME_TIME, Array, Log, Signal
from panter.recording.signals import BRAKE_UNITS, per_side, per_wheel
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command, Torque, Velocity
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

_TORQUES = ("command_torque", *per_wheel("command_torque"))
_DRIVE = ("command_speed", *_TORQUES)
_STEER = ("command_yaw_rate", "command_steering", *per_side("command_steering"))


@dataclass(frozen=True)
class _Held:
    """The value in force at each period, and when it was given: minus infinity if it never was."""

    values: Array
    given: Array


def with_commands(log: Log, vehicle: Vehicle) -> Log:
    """A measured torque or steering angle stands in for a command that the log lacks."""
    signals = dict(log.signals)
    for commands, measured, command, lag in (
        (_DRIVE, "wheel_torque", "command_torque", vehicle.motors.lag),
        (_STEER, "steering", "command_steering", CONTROL_PERIOD),
    ):
        if signals.keys().isdisjoint(commands):
            for name in {measured, *per_wheel(measured), *per_side(measured)} & signals.keys():
                signal = signals.pop(name)
                signals[name.replace(measured, command)] = replace(signal, times=signal.times - lag)
    return replace(log, signals=signals)


def is_driven(log: Log) -> bool:
    return not log.signals.keys().isdisjoint(_DRIVE)


def commands_of(log: Log, vehicle: Vehicle, *, parked: bool) -> list[Command]:
    """As the drive node takes them: the latest holds, and after a timeout the vehicle brakes.

    Until the first command a vehicle that starts `parked` stays so, and another already obeys it.
    """
    times = np.arange(math.ceil((log.duration - SAME_TIME) / CONTROL_PERIOD)) * CONTROL_PERIOD
    geometry = SteeringGeometry.of(vehicle)

    def held(*names: str) -> _Held:
        return _held([log.signals.get(name) for name in names], times, early=not parked)

    speed, yaw_rate = held("command_speed"), held("command_yaw_rate")
    brake = _held([log.signals.get("command_brake")], times, early=False)
    brakes = _held([log.signals.get(name) for name in BRAKE_UNITS], times, early=False)
    # Each wheel's own holds until there is a later one for all.
    own = (brakes.given > brake.given - SAME_TIME)[:, None]
    pedals = np.where(own, brakes.values, brake.values)
    centre, sides = held("command_steering"), held(*per_side("command_steering"))
    torques = held(*per_wheel("command_torque"))
    if "command_torque" in log.signals and np.isinf(torques.given[-1]):
        torques = held(*["command_torque"] * 4)
    # A pressure sensor reads a little past its ends.
    if not (pedals.min() > -0.1 and pedals.max() < 1.1):
        raise InputError(
            f"{log.path}: the brake goes from {pedals.min():g} to {pedals.max():g}. "
            'Give it from 0 to 1, or put its unit in the header, as in "brake (%)".'
        )

    commands: list[Command] = []
    steering: tuple[float, ...] = (0.0, 0.0)
    driven = is_driven(log)
    for now, time in enumerate(times):
        target, pedal = speed.values[now, 0], pedals[now].clip(0, 1)
        braking = pedal if own[now] else pedal[0]
        by_speed = speed.given[now] > torques.given[now] - SAME_TIME
        steered = max(centre.given[now], sides.given[now])
        turn = yaw_rate.values[now, 0]
        if by_speed and yaw_rate.given[now] > steered - SAME_TIME:
            steering = geometry.wheel_angles(turn / target) if target else steering
        elif centre.given[now] > sides.given[now]:
            curvature = geometry.curvature_of_angle(centre.values[now, 0])
            steering, turn = geometry.wheel_angles(curvature), target * curvature
        elif sides.given[now] > -math.inf:
            steering = tuple(sides.values[now])
            turn = target * geometry.curvature_of_wheels(steering[0], steering[1])

        age = time - max(speed.given[now], torques.given[now])
        if driven and (math.isinf(age) or age > log.command_timeout):
            commands.append(Torque(0, steering, brake=1))
        elif not by_speed:
            commands.append(Torque(torques.values[now], steering, braking))
        elif pedal.any() and torques.given[now] < speed.given[now] - SAME_TIME:
            # The user's own brake. Beside a torque it is a recording of the hill hold's.
            commands.append(Torque(0, steering, braking))
        else:
            commands.append(Velocity(target, turn))
    return commands


def _held(signals: Sequence[Signal | None], times: Array, *, early: bool) -> _Held:
    values, given = np.zeros((len(times), len(signals))), np.full(len(times), -math.inf)
    for column, signal in enumerate(signals):
        if signal is None:
            continue
        latest = signal.latest(times)
        if early and signal.times[0] <= min(1.0, 2 * signal.interval):
            latest = np.maximum(latest, 0)
        values[:, column] = np.where(latest < 0, 0, signal.values[latest])
        given = np.maximum(given, np.where(latest < 0, -math.inf, signal.times[latest]))
    return _Held(values, given)
