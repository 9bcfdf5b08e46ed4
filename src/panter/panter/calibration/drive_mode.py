"""Decides whether a replay is driven by the log's commands, its speed or its wheel speeds."""

import numpy as np

from panter.calibration.logged_commands import is_driven, with_inferred_commands
from panter.calibration.wheel_speeds import WHEEL_SPEEDS
from panter.cycles.road import gaussian_smooth
from panter.logs.log import Log, Signal
from panter.logs.signal_names import ROAD_UNITS
from panter.recording.signals import BRAKE_UNITS
from panter_common.errors import InputError, unknown_choice
from panter_description.vehicle import Vehicle

BY_COMMANDS, BY_SPEED, BY_WHEEL_SPEEDS = CHOICES = ("commands", "speed", "wheel_speeds")
# A measured torque can drive a replay for this long (s). After that the speed drifts away.
_MAX_OPEN_LOOP_TIME = 120.0
# These signals follow from the speed. If a log has only these, a replay that followed its speed
# would have nothing to compare.
_KINEMATIC_SIGNALS = {"speed", "x", "y", "z", "wheel_speed", *WHEEL_SPEEDS}
# A coasting vehicle never gains this much speed (m/s), and loses at least this fraction of it.
_MAX_COASTING_GAIN, _MIN_COASTING_LOSS = 0.3, 0.1
# At a crawl, the gain that shows a drive is this fraction of the greatest speed, but not less than
# this speed (m/s).
_CRAWLING_GAIN_FRACTION, _STANDSTILL = 0.2, 0.05
# A brake sensor may read this much with the brake off.
_MIN_BRAKE = 0.02


def drive_mode(log: Log, vehicle: Vehicle, chosen: str | None, measured: set[str]) -> str:
    """Returns what drives the replay: one of CHOICES. A log with nothing to drive it coasts.

    `chosen` is the option --driven-by. `measured` names the log's signals that are simulated too.
    """
    if chosen not in (None, *CHOICES):
        raise InputError(f"--driven-by: {unknown_choice('choice', chosen, CHOICES)}")
    if chosen is not None:
        return chosen
    if is_driven(log):
        return BY_COMMANDS
    has_torque = is_driven(with_inferred_commands(log, vehicle))
    if not has_torque and _is_driven_by_wheel_speeds(log, vehicle, measured):
        return BY_WHEEL_SPEEDS
    if "speed" not in log.signals or measured <= _KINEMATIC_SIGNALS:
        return BY_COMMANDS
    if has_torque:
        return BY_SPEED if log.duration > _MAX_OPEN_LOOP_TIME else BY_COMMANDS
    coasts = _looks_like_coasting(log.signals["speed"], log.signals.get("power"))
    return BY_COMMANDS if coasts else BY_SPEED


def _is_driven_by_wheel_speeds(log: Log, vehicle: Vehicle, measured: set[str]) -> bool:
    """Returns whether a log with no command and no torque should follow its four wheel speeds."""
    signals = log.signals
    brakes = (signals[name] for name in ("command_brake", *BRAKE_UNITS) if name in signals)
    if not signals.keys() >= set(WHEEL_SPEEDS) or any(s.values.max() > _MIN_BRAKE for s in brakes):
        return False
    # A vehicle that coasts down a hill gains speed.
    if measured <= _KINEMATIC_SIGNALS and not signals.keys().isdisjoint(ROAD_UNITS):
        return False
    # Four motors that follow four noisy sensors work against each other, and waste energy. So a
    # car's energy is better found from its one speed.
    has_energy = not measured.isdisjoint(("power", "energy", "current"))
    if has_energy and "speed" in signals and vehicle.steering.mode == "ackermann":
        return False
    treads = [
        Signal(signals[name].times, signals[name].values * vehicle.rolling_radius, "m/s")
        for name in WHEEL_SPEEDS
    ]
    fastest = max(np.abs(tread.values).max() for tread in treads)
    max_gain = float(np.clip(_CRAWLING_GAIN_FRACTION * fastest, _STANDSTILL, _MAX_COASTING_GAIN))
    return not all(_looks_like_coasting(each, signals.get("power"), max_gain) for each in treads)


def _looks_like_coasting(
    speed: Signal, power: Signal | None, max_gain: float = _MAX_COASTING_GAIN
) -> bool:
    speeds = np.abs(gaussian_smooth(speed.values, min(0.5 / speed.interval, len(speed.values) / 8)))
    if speeds.max() < max_gain:
        return True
    gain = np.max(speeds - np.minimum.accumulate(speeds))
    is_powered = power is not None and np.ptp(power.values) > 10 * power.noise + 100
    return bool(
        gain < max_gain and speeds[-1] < (1 - _MIN_COASTING_LOSS) * speeds[0] and not is_powered
    )
