"""Seeded noise for hills and textures."""

import numpy as np
from numpy.typing import NDArray


def band_noise(
    random: np.random.RandomState, size: int, shortest: float, longest: float
) -> NDArray[np.float64]:
    """A square that tiles, of unit deviation, with wavelengths between the two given (in samples).

    RandomState's stream is frozen, so a seed gives the same ground with every NumPy.
    """
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)[None, :])
    in_band = (frequency >= 1 / longest) & (frequency <= 1 / shortest)
    # 1/f gives each octave the same share, as natural ground has.
    gain = in_band / np.maximum(frequency, 1 / longest)
    noise = np.fft.irfft2(np.fft.rfft2(random.standard_normal((size, size))) * gain, (size, size))
    scaled: NDArray[np.float64] = noise / noise.std()
    return scaled


def smoothstep(value: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """0 below `low`, 1 above `high`, and a smooth rise between."""
    t = np.clip((value - low) / (high - low), 0.0, 1.0)
    return t * t * (3 - 2 * t)
