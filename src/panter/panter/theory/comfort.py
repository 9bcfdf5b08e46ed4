"""Whole-body vibration, weighted as in ISO 2631-1."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The upper end (m/s²) of each of the standard's overlapping reactions, Annex C.
_REACTIONS = (
    (0.315, "not uncomfortable"),
    (0.63, "a little uncomfortable"),
    (1.0, "fairly uncomfortable"),
    (1.6, "uncomfortable"),
    (2.5, "very uncomfortable"),
    (math.inf, "extremely uncomfortable"),
)


def vertical_weighting(frequencies: ArrayLike) -> NDArray[np.float64]:
    """Wk, at frequencies in Hz."""
    f = np.asarray(frequencies, dtype=float)
    step = _resonance(f, 2.37, 0.91) / _resonance(f, 3.35, 0.91) * (2.37 / 3.35) ** 2
    return _band(f, 12.5) * step


def horizontal_weighting(frequencies: ArrayLike) -> NDArray[np.float64]:
    """Wd, at frequencies in Hz."""
    return _band(np.asarray(frequencies, dtype=float), 2.0)


def weighted_acceleration(accelerations: ArrayLike, period: float) -> float:
    """The vibration total value (m/s² RMS) of rows of (x, y, z), for someone seated or lying."""
    samples = np.asarray(accelerations, dtype=float)
    frequencies = np.fft.rfftfreq(len(samples), period)
    horizontal = horizontal_weighting(frequencies)
    weights = np.column_stack([horizontal, horizontal, vertical_weighting(frequencies)])
    weighted = np.fft.irfft(np.fft.rfft(samples, axis=0) * weights, len(samples), axis=0)
    return math.sqrt(np.mean(weighted**2, axis=0).sum())


def reaction(acceleration: float) -> str:
    return next(words for limit, words in _REACTIONS if acceleration < limit)


def _band(f: NDArray[np.float64], transition: float) -> NDArray[np.float64]:
    """The limits at 0.4 and 100 Hz, and the turn from acceleration to velocity."""
    limits = (f / 0.4) ** 2 / _resonance(f, 0.4, 0.5**0.5) / _resonance(f, 100.0, 0.5**0.5)
    turn: NDArray[np.float64] = np.hypot(1, f / transition) / _resonance(f, transition, 0.63)
    return limits * turn


def _resonance(f: NDArray[np.float64], centre: float, quality: float) -> NDArray[np.float64]:
    size: NDArray[np.float64] = np.hypot(1 - (f / centre) ** 2, f / (quality * centre))
    return size
