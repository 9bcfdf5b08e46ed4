"""Makes a log's measured wheel speeds the commands of its replay."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panter.logs.log import TIME_TOLERANCE, Log, Signal, is_command
from panter.recording.signals import (
    FAILURE_SIGNALS,
    PULL_SIGNAL,
    WHEEL_SPEED_COMMAND_UNITS,
    per_side,
    per_wheel,
)
from panter_common.errors import InputError, warn
from panter_common.names import CONTROL_PERIOD
from panter_description.vehicle import Vehicle

WHEEL_SPEEDS = per_wheel("wheel_speed")

_STEERING_COMMANDS = ("command_steering", *per_side("command_steering"))
_KEPT_COMMANDS = {*_STEERING_COMMANDS, PULL_SIGNAL, *FAILURE_SIGNALS.values()}
# A wheel on the ground follows its command about this much later (s), so it is given earlier.
_LOOP_DELAY = 0.03
# A logger that is faster than a sensor repeats each reading, for at most this long (s).
_MAX_REPEAT_TIME = 0.5
# The vehicle turns if its sides' speeds differ by this fraction of the wheels' speed (RMS).
_TURNING_FRACTION = 0.05
# Wheel speeds of this many times the motors' limit are in another unit, or of another vehicle.
_MAX_OVERSPEED = 1.2


def with_wheel_speed_commands(log: Log, spans: Sequence[tuple[float, float]]) -> Log:
    """Returns the log with its wheel speeds as commands, in place of those to drive or brake.

    A wheel's speed changes smoothly, so it is interpolated within each of the stretches `spans`.
    """
    if missing := [name for name in WHEEL_SPEEDS if name not in log.signals]:
        raise InputError(
            f"{log.path} has no {missing[0]}, and --driven-by wheel_speeds needs all four. Name "
            f"its column with --map {missing[0]}=COLUMN."
        )
    signals = {k: s for k, s in log.signals.items() if not is_command(k) or k in _KEPT_COMMANDS}
    periods = int((log.duration + TIME_TOLERANCE) / CONTROL_PERIOD) + 1
    times = np.arange(periods, dtype=np.float64) * CONTROL_PERIOD
    for name, command in zip(WHEEL_SPEEDS, WHEEL_SPEED_COMMAND_UNITS, strict=True):
        measured, values = log.signals[name], np.zeros(len(times))
        for first, last in spans:
            part = measured.part((measured.times >= first) & (measured.times <= last))
            readings = without_repeats(part if len(part.times) else measured)
            rows = slice(*np.searchsorted(times, (first - TIME_TOLERANCE, last + CONTROL_PERIOD)))
            values[rows] = readings.at(times[rows] + _LOOP_DELAY)
        signals[command] = Signal(times, values, measured.unit)
    return replace(log, signals=signals)


def without_repeats(signal: Signal) -> Signal:
    """Returns the signal without the samples that only repeat a slow sensor's last reading."""
    is_new = np.diff(signal.values, prepend=np.nan) != 0
    durations = np.diff(signal.times[is_new], append=signal.times[-1])
    return signal.part(is_new | (durations[np.cumsum(is_new) - 1] > _MAX_REPEAT_TIME))


def warn_of_unfit_vehicle(log: Log, vehicle: Vehicle) -> None:
    """Warns if the vehicle cannot do what the log's wheel speeds show."""
    times = log.signals[WHEEL_SPEEDS[0]].times
    speeds = np.array([log.signals[name].at(times) for name in WHEEL_SPEEDS])
    fastest = np.quantile(np.abs(speeds), 0.95)
    if fastest > _MAX_OVERSPEED * vehicle.max_wheel_speed:
        warn(
            f"The wheels in {log.path} reach {fastest:.3g} rad/s, and this vehicle's motors only "
            f'{vehicle.max_wheel_speed:.3g}. Give the unit, as in "wheel_speed_front_left (rpm)", '
            "or the log's own vehicle with --vehicle."
        )
    turns = np.linalg.norm(speeds[1::2] - speeds[::2]) > _TURNING_FRACTION * np.linalg.norm(speeds)
    steering = ("steering", *per_side("steering"), *_STEERING_COMMANDS)
    if turns and vehicle.steering.mode != "skid" and log.signals.keys().isdisjoint(steering):
        warn(
            f"{log.path} turns but has no steering angle, so the replay skids with its front "
            "wheels straight. Name the column with --map steering=COLUMN, or give a skid-steered "
            "vehicle with --vehicle."
        )
