"""Makes seeded random noise for hills and textures."""

import numpy as np

from panter_common.arrays import Array


def band_noise(random: np.random.RandomState, size: int, shortest: float, longest: float) -> Array:
    """Returns a square of band-limited noise that tiles, with a standard deviation of 1.

    Its wavelengths are from `shortest` to `longest` samples. RandomState's numbers never change
    between NumPy versions, so a seed always gives the same ground.
    """
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)[None, :])
    in_band = (frequency >= 1 / longest) & (frequency <= 1 / shortest)
    # A gain of 1/f gives each octave the same variance, as natural ground has.
    gain = in_band / np.maximum(frequency, 1 / longest)
    noise = np.fft.irfft2(np.fft.rfft2(random.standard_normal((size, size))) * gain, (size, size))
    scaled: Array = noise / noise.std()
    return scaled


def smoothstep(value: Array, low: float, high: float) -> Array:
    """Returns 0 below `low`, 1 above `high`, and a smooth rise between them."""
    t = np.clip((value - low) / (high - low), 0.0, 1.0)
    return t * t * (3 - 2 * t)
