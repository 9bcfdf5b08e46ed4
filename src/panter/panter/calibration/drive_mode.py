"""Decides whether a replay is driven by the log's commands or follows the log's speed."""

import numpy as np

from panter.calibration.logged_commands import is_driven, with_inferred_commands
from panter.cycles.road import gaussian_smooth
from panter.logs.log import Log, Signal
from panter.recording.signals import per_wheel
from panter_common.errors import InputError, unknown_choice
from panter_description.vehicle import Vehicle

BY_COMMANDS, BY_SPEED = CHOICES = ("commands", "speed")
# A measured torque can drive a replay for this long (s). After that the speed drifts away.
_MAX_OPEN_LOOP_TIME = 120.0
# These signals follow from the speed. If a log has only these, a replay that followed its speed
# would have nothing to compare.
_KINEMATIC_SIGNALS = {"speed", "x", "y", "z", "wheel_speed", *per_wheel("wheel_speed")}
# A coasting vehicle never gains this much speed (m/s), and loses at least this fraction of it.
_MAX_COASTING_GAIN, _MIN_COASTING_LOSS = 0.3, 0.1


def follows_speed(log: Log, vehicle: Vehicle, chosen: str | None, measured: set[str]) -> bool:
    """Returns whether a simulated driver should follow the log's speed.

    `chosen` is the option --driven-by. `measured` names the log's signals that are simulated too.
    """
    if chosen not in (None, *CHOICES):
        raise InputError(f"--driven-by: {unknown_choice('choice', chosen, CHOICES)}")
    if chosen is not None:
        return chosen == BY_SPEED
    if is_driven(log) or "speed" not in log.signals or measured <= _KINEMATIC_SIGNALS:
        return False
    if is_driven(with_inferred_commands(log, vehicle)):
        return log.duration > _MAX_OPEN_LOOP_TIME
    return not _looks_like_coasting(log.signals["speed"], log.signals.get("power"))


def _looks_like_coasting(speed: Signal, power: Signal | None) -> bool:
    speeds = np.abs(gaussian_smooth(speed.values, min(0.5 / speed.interval, len(speed.values) / 8)))
    if speeds.max() < _MAX_COASTING_GAIN:
        return True
    gain = np.max(speeds - np.minimum.accumulate(speeds))
    is_powered = power is not None and np.ptp(power.values) > 10 * power.noise + 100
    return bool(
        gain < _MAX_COASTING_GAIN
        and speeds[-1] < (1 - _MIN_COASTING_LOSS) * speeds[0]
        and not is_powered
    )
