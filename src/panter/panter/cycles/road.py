"""The slope of the road under a log, from its elevation or its grade."""

import math

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d

from panter.logs.log import Log, Signal
from panter_common.arrays import Array
from panter_common.errors import InputError

# Rows that are further apart than this (s), or fewer than this, were typed.
_TYPED_INTERVAL, _TYPED_ROWS = 1.5, 30
# But heights whose every rise is undone by the next, to this correlation, are a receiver's.
_JITTER = -0.25
_STEEPEST = 1.5
# Heights are smoothed over a length (m) that doubles, between these, for as long as that takes away
# more than this share of the slope's root mean square. Noise and steps lose far more than hills.
_LEAST_SPAN, _MOST_SPAN, _NOISE_SHARE = 0.5, 200.0, 0.1
_MOST_NODES = 200_000


def slope_of(log: Log, speed: Signal) -> Signal | None:
    """In rad, and positive with the nose up."""
    signals = log.signals
    if "elevation" not in signals and "grade" in signals:
        name, rises = "grade", signals["grade"]
    elif (name := "elevation" if "elevation" in signals else "z") in signals:
        rises = _grade(signals[name], speed)
    else:
        return None
    for at in np.flatnonzero(np.abs(rises.values) > _STEEPEST)[:1]:
        raise InputError(
            f"{log.path}: {rises.times[at]:.1f} s after the start, its {name} makes a grade of "
            f"over {100 * _STEEPEST:.0f} %. Check the values there, and the units of {name} and "
            "speed."
        )
    return Signal(rises.times, np.arctan(rises.values), "rad")


def is_typed(signal: Signal) -> bool:
    count = len(signal.times)
    return bool(count < _TYPED_ROWS or np.ptp(signal.times) > _TYPED_INTERVAL * (count - 1))


def smoothed(values: Array, width: float) -> Array:
    """By a bell curve of so many samples. The ends, and a steady rise through them, are kept."""
    pad = math.ceil(4 * width)
    padded = np.pad(values, pad, "reflect", reflect_type="odd")
    return np.asarray(gaussian_filter1d(padded, width)[pad:-pad]) if width > 0.2 else values


def _grade(height: Signal, speed: Signal) -> Signal:
    """Height is taken along the road, and not in time, since a receiver drifts while it stands."""
    times = np.union1d(speed.times, np.arange(speed.times[0], speed.times[-1], 0.1))
    speeds = speed.at(times)
    travelled = cumulative_trapezoid(np.abs(speeds), times, initial=0)
    if travelled[-1] < 2 * _LEAST_SPAN or len(height.times) < 2:
        return Signal(times, np.zeros(len(times)), "")
    span, is_measured = _LEAST_SPAN, not is_typed(height) or _jitters(height)
    if is_measured:
        pace = np.average(np.abs(speeds), weights=np.abs(speeds))
        span = max(span, pace * max(1.0, height.interval) / 2)
    count = min(_MOST_NODES, math.ceil(4 * travelled[-1] / span))
    places, spacing = np.linspace(0, travelled[-1], count + 2, retstep=True)
    heights = np.interp(places, np.interp(height.times, times, travelled), height.values)

    def sines(length: float) -> Array:
        return np.asarray(np.gradient(smoothed(heights, length / spacing), spacing))

    sine = sines(span)
    while is_measured and span < _MOST_SPAN:
        span *= 2
        if np.linalg.norm(smoother := sines(span)) >= (1 - _NOISE_SHARE) * np.linalg.norm(sine):
            break
        sine = smoother
    # In reverse, a road that rises has the nose down. At rest the last way holds.
    moving = np.abs(speeds) > min(0.2, np.abs(speeds).max() / 2)
    way = np.sign(speeds[moving])[np.maximum(np.cumsum(moving) - 1, 0)]
    sine = way * np.clip(np.interp(travelled, places, sine), -0.99, 0.99)
    return Signal(times, np.tan(np.arcsin(sine)), "")


def _jitters(height: Signal) -> bool:
    rises = np.diff(height.values)
    rises -= rises.mean()
    return bool(len(rises) >= _TYPED_ROWS / 2 and rises[1:] @ rises[:-1] < _JITTER * rises @ rises)
