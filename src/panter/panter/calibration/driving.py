"""What drives a replay: the log's commands, or its speed, or nothing."""

import numpy as np

from panter.calibration.commands import is_driven, with_commands
from panter.cycles.road import smoothed
from panter.logs.log import Log, Signal
from panter.recording.signals import per_wheel
from panter_common.errors import InputError, unknown_choice
from panter_description.vehicle import Vehicle

BY_COMMANDS, BY_SPEED = CHOICES = ("commands", "speed")
# A measured torque is a fair command for this long (s). After that the speed drifts away.
_LONGEST_ON_TORQUE = 120.0
# These say no more than the speed does, so following it would leave nothing to compare.
_KINEMATIC = {"speed", "x", "y", "z", "wheel_speed", *per_wheel("wheel_speed")}
# A coast never gains this speed (m/s), and ends slower by this share of its speed.
_GAIN, _LOSS = 0.3, 0.1


def follows_speed(log: Log, vehicle: Vehicle, chosen: str | None, measured: set[str]) -> bool:
    """`measured` are the log's signals that the simulator gives too."""
    if chosen not in (None, *CHOICES):
        raise InputError(f"--driven-by: {unknown_choice('choice', chosen, CHOICES)}")
    if chosen is not None:
        return chosen == BY_SPEED
    if is_driven(log) or "speed" not in log.signals or measured <= _KINEMATIC:
        return False
    if is_driven(with_commands(log, vehicle)):
        return log.duration > _LONGEST_ON_TORQUE
    return not _may_coast(log.signals["speed"], log.signals.get("power"))


def _may_coast(speed: Signal, power: Signal | None) -> bool:
    speeds = np.abs(smoothed(speed.values, min(0.5 / speed.interval, len(speed.values) / 8)))
    if speeds.max() < _GAIN:
        return True
    gain = np.max(speeds - np.minimum.accumulate(speeds))
    is_powered = power is not None and np.ptp(power.values) > 10 * power.noise + 100
    return bool(gain < _GAIN and speeds[-1] < (1 - _LOSS) * speeds[0] and not is_powered)
