"""A log's commands, one for each control period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from panter.logs.log import SAME_TIME, Log, Signal
from panter.recording.signals import BRAKE_UNITS, per_side, per_wheel
from panter.simulation.script import TORQUE, VELOCITY, Script, blank_script
from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD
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


def without_old_driver(log: Log) -> Log:
    """Release 1.0's speed control was not today's, so what it did stands for what it was told.

    A CSV recording has the torques and angles that it asked for, and an MCAP those that it got.
    """
    speed, torque = log.signals.get("command_speed"), log.signals.get(_TORQUES[1])
    if not log.setup.has_old_speed_control or speed is None:
        return log
    dropped: Sequence[str] = ("command_speed", "command_yaw_rate")
    if torque is None or not np.isin(speed.times, torque.times).all():
        if per_wheel("wheel_torque")[0] not in log.signals:
            return log
        dropped = (*_DRIVE, *_STEER)
    return replace(
        log, signals={k: signal for k, signal in log.signals.items() if k not in dropped}
    )


def is_driven(log: Log) -> bool:
    return not log.signals.keys().isdisjoint(_DRIVE)


def commands_of(log: Log, vehicle: Vehicle, *, parked: bool) -> Script:
    """As the drive node takes them: the latest holds, and after a timeout the vehicle brakes.

    Until the first command a vehicle that starts `parked` stays so, and another already obeys it.
    """
    times = np.arange(math.ceil((log.duration - SAME_TIME) / CONTROL_PERIOD)) * CONTROL_PERIOD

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

    by_speed = speed.given > torques.given - SAME_TIME
    age = times - np.maximum(speed.given, torques.given)
    is_stopped = is_driven(log) & (np.isinf(age) | (age > log.command_timeout))
    # The user's own brake. Beside a torque it is a recording of the hill hold's.
    is_braked = (pedals > 0).any(axis=1) & (torques.given < speed.given - SAME_TIME)

    script = blank_script(len(times), TORQUE)
    script["kind"][by_speed & ~is_stopped & ~is_braked] = VELOCITY
    script["speed"] = speed.values[:, 0]
    script["torques"] = np.where((by_speed | is_stopped)[:, None], 0, torques.values)
    script["brakes"] = np.where(is_stopped[:, None], 1, pedals.clip(0, 1))
    is_twist = by_speed & (yaw_rate.given > np.maximum(centre.given, sides.given) - SAME_TIME)
    _steer(script, SteeringGeometry.of(vehicle), is_twist, yaw_rate, centre, sides)
    return script


def _steer(
    script: Script,
    geometry: SteeringGeometry,
    is_twist: NDArray[np.bool_],
    yaw_rate: _Held,
    centre: _Held,
    sides: _Held,
) -> None:
    """Fill in both the yaw rate and the angles, from whichever was given last."""
    speed, turn, steering = script["speed"], script["yaw_rate"], script["steering"]
    by_centre = ~is_twist & (centre.given > sides.given)
    by_sides = ~is_twist & ~by_centre & (sides.given > -math.inf)
    by_twist = is_twist & (speed != 0)
    turn[:] = yaw_rate.values[:, 0]
    steering[by_twist, 0] = np.arctan(geometry.wheelbase * turn[by_twist] / speed[by_twist])
    steering[by_centre, 0], steering[by_sides] = centre.values[by_centre, 0], sides.values[by_sides]
    for chosen, width, curvature in (
        (by_centre, 1, geometry.curvature_of_angle),
        (by_sides, 2, geometry.curvature_of_wheels),
    ):
        rows = chosen & (script["kind"] == VELOCITY)
        turn[rows] = speed[rows] * [curvature(*each) for each in steering[rows, :width].tolist()]
    # With nothing to say where they should point, the wheels stay as they are.
    last = np.maximum.accumulate(np.where(np.isnan(steering[:, 0]), -1, np.arange(len(script))))
    steering[:] = np.where(last[:, None] < 0, 0, steering[last])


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
