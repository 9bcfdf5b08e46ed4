"""Estimates the slope of the road under a log, from its elevation or its grade."""

import math

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d

from panter.logs.log import Log, Signal
from panter_common.arrays import Array
from panter_common.errors import InputError

# A signal is taken to be written by hand, and so exact, if its rows are further apart than this
# (s), or fewer than this.
_HANDWRITTEN_INTERVAL, _HANDWRITTEN_ROWS = 1.5, 30
# Heights are noisy if the lag-one autocorrelation of their differences is below this.
_NOISE_AUTOCORRELATION = -0.25
_MAX_GRADE = 1.5  # rise over run
# Heights are smoothed over a width (m) between these limits. The width doubles for as long as that
# removes more than this fraction of the slope's RMS. Smoothing removes far more of noise than of
# hills.
_MIN_WIDTH, _MAX_WIDTH, _MIN_NOISE_FRACTION = 0.5, 200.0, 0.1
_MAX_NODES = 200_000
# A Gaussian filter that is narrower than this (in samples) changes almost nothing.
_MIN_FILTER_WIDTH = 0.2


def road_slope(log: Log, speed: Signal) -> Signal | None:
    """Returns the slope (rad, positive uphill), or None if the log has no elevation, grade or z."""
    signals = log.signals
    if "elevation" not in signals and "grade" in signals:
        name, grade = "grade", signals["grade"]
    elif (name := "elevation" if "elevation" in signals else "z") in signals:
        grade = _grade_from_height(signals[name], speed)
    else:
        return None
    for index in np.flatnonzero(np.abs(grade.values) > _MAX_GRADE)[:1]:
        raise InputError(
            f"{log.path}: {grade.times[index]:.1f} s after the start, its {name} makes a grade of "
            f"over {100 * _MAX_GRADE:.0f} %. Check the values there, and the units of {name} and "
            "speed."
        )
    return Signal(grade.times, np.arctan(grade.values), "rad")


def is_handwritten(signal: Signal) -> bool:
    """Returns whether the signal is so sparse that it is a schedule, and not a measurement."""
    count = len(signal.times)
    return bool(
        count < _HANDWRITTEN_ROWS or np.ptp(signal.times) > _HANDWRITTEN_INTERVAL * (count - 1)
    )


def gaussian_smooth(values: Array, width: float) -> Array:
    """Returns the values after a Gaussian filter whose standard deviation is `width` samples.

    The ends are padded by odd reflection, so a straight line stays the same.
    """
    pad = math.ceil(4 * width)
    padded = np.pad(values, pad, "reflect", reflect_type="odd")
    return (
        np.asarray(gaussian_filter1d(padded, width)[pad:-pad])
        if width > _MIN_FILTER_WIDTH
        else values
    )


def _grade_from_height(height: Signal, speed: Signal) -> Signal:
    """Returns the rise over the run.

    The height is differentiated by distance and not by time, because a GNSS height drifts while the
    vehicle stands still.
    """
    times = np.union1d(speed.times, np.arange(speed.times[0], speed.times[-1], 0.1))
    speeds = speed.at(times)
    travelled = cumulative_trapezoid(np.abs(speeds), times, initial=0)
    if travelled[-1] < 2 * _MIN_WIDTH or len(height.times) < 2:
        return Signal(times, np.zeros(len(times)), "")
    width, is_measured = _MIN_WIDTH, not is_handwritten(height) or _is_noisy(height)
    if is_measured:
        mean_speed = np.average(np.abs(speeds), weights=np.abs(speeds))
        width = max(width, mean_speed * max(1.0, height.interval) / 2)
    count = min(_MAX_NODES, math.ceil(4 * travelled[-1] / width))
    distances, spacing = np.linspace(0, travelled[-1], count + 2, retstep=True)
    heights = np.interp(distances, np.interp(height.times, times, travelled), height.values)

    def sines(length: float) -> Array:
        """Returns the sine of the slope at each distance, after smoothing over `length` (m)."""
        return np.asarray(np.gradient(gaussian_smooth(heights, length / spacing), spacing))

    sine = sines(width)
    while is_measured and width < _MAX_WIDTH:
        width *= 2
        smoother = sines(width)
        if np.linalg.norm(smoother) >= (1 - _MIN_NOISE_FRACTION) * np.linalg.norm(sine):
            break
        sine = smoother
    # When the vehicle reverses uphill, its nose points down. At rest, the last direction is kept.
    moving = np.abs(speeds) > min(0.2, np.abs(speeds).max() / 2)
    direction = np.sign(speeds[moving])[np.maximum(np.cumsum(moving) - 1, 0)]
    sine = direction * np.clip(np.interp(travelled, distances, sine), -0.99, 0.99)
    return Signal(times, np.tan(np.arcsin(sine)), "")


def _is_noisy(height: Signal) -> bool:
    rises = np.diff(height.values)
    rises -= rises.mean()
    return bool(
        len(rises) >= _HANDWRITTEN_ROWS / 2
        and rises[1:] @ rises[:-1] < _NOISE_AUTOCORRELATION * rises @ rises
    )
