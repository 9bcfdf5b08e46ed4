"""Ride comfort: the frequency weightings and the vibration total value of ISO 2631-1."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The comfort reactions of Annex C, each with the upper end of its range (m/s²).
_REACTIONS = (
    (0.315, "not uncomfortable"),
    (0.63, "a little uncomfortable"),
    (1.0, "fairly uncomfortable"),
    (1.6, "uncomfortable"),
    (2.5, "very uncomfortable"),
    (math.inf, "extremely uncomfortable"),
)


def vertical_weighting(frequencies: ArrayLike) -> NDArray[np.float64]:
    """Returns the gain of the weighting Wk at these frequencies (Hz)."""
    f = np.asarray(frequencies, dtype=float)
    upward_step = (
        _second_order_magnitude(f, 2.37, 0.91)
        / _second_order_magnitude(f, 3.35, 0.91)
        * (2.37 / 3.35) ** 2
    )
    return _band_and_transition(f, 12.5) * upward_step


def horizontal_weighting(frequencies: ArrayLike) -> NDArray[np.float64]:
    """Returns the gain of the weighting Wd at these frequencies (Hz)."""
    return _band_and_transition(np.asarray(frequencies, dtype=float), 2.0)


def weighted_acceleration(accelerations: ArrayLike, period: float) -> float:
    """Returns the vibration total value (m/s² RMS) for a person who sits or lies.

    `accelerations` has a row (x, y, z) for each sample, and the samples are `period` seconds apart.
    """
    samples = np.asarray(accelerations, dtype=float)
    frequencies = np.fft.rfftfreq(len(samples), period)
    horizontal = horizontal_weighting(frequencies)
    weights = np.column_stack([horizontal, horizontal, vertical_weighting(frequencies)])
    weighted = np.fft.irfft(np.fft.rfft(samples, axis=0) * weights, len(samples), axis=0)
    return math.sqrt(np.mean(weighted**2, axis=0).sum())


def comfort_reaction(acceleration: float) -> str:
    """Returns the standard's words for how a passenger feels this vibration total value (m/s²)."""
    return next(words for limit, words in _REACTIONS if acceleration < limit)


def _band_and_transition(f: NDArray[np.float64], transition: float) -> NDArray[np.float64]:
    """Returns the gain of two filters of Annex A, at the frequencies `f` (Hz).

    They are the band limits at 0.4 and 100 Hz, and the acceleration-velocity transition.
    """
    band_limits = (
        (f / 0.4) ** 2
        / _second_order_magnitude(f, 0.4, 0.5**0.5)
        / _second_order_magnitude(f, 100.0, 0.5**0.5)
    )
    transition_filter: NDArray[np.float64] = np.hypot(1, f / transition) / _second_order_magnitude(
        f, transition, 0.63
    )
    return band_limits * transition_filter


def _second_order_magnitude(
    f: NDArray[np.float64], centre: float, quality: float
) -> NDArray[np.float64]:
    """Returns |1 + s/(Qω) + (s/ω)²|, with ω at the `centre` frequency and Q the `quality`."""
    magnitude: NDArray[np.float64] = np.hypot(1 - (f / centre) ** 2, f / (quality * centre))
    return magnitude
