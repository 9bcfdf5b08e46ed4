"""Estimates the standard errors of a fit whose residuals are correlated in time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.fft import dct
from scipy.special import stdtrit

from panter_common.arrays import Array

Z_95 = 1.96
"""The half-width of a 95 % confidence interval, in standard errors."""

_MIN_DEGREES_OF_FREEDOM, _MAX_FREQUENCIES = 4, 400
_BATCH_COUNT = 12


def autocorrelation_time(residuals: Array) -> float:
    """Returns the integrated autocorrelation time, in samples. It is 1 for white noise.

    The sum stops at the first lag whose autocorrelation is no larger than chance would give.
    """
    count = len(residuals)
    autocovariance = np.fft.irfft(np.abs(np.fft.rfft(residuals, 2 * count)) ** 2)[:count]
    if autocovariance[0] <= 0:
        return 1.0
    autocorrelation = np.r_[autocovariance[1:] / autocovariance[0], 0]
    return float(1 + 2 * autocorrelation[: np.argmax(autocorrelation < 1 / math.sqrt(count))].sum())


def long_run_variance(
    residuals: Array, jacobian: Array, covariance: Array, *, has_mean: bool
) -> float:
    """Returns the long-run variance of one signal's weighted residuals.

    This is their spectral density near zero frequency. Slow errors are the ones that move a fit's
    values. The method is the equal-weighted cosine (EWC) estimator: the mean square of the first
    coefficients of a discrete cosine transform. `has_mean` is false if the mean was subtracted.
    """
    first = 0 if has_mean else 1
    coefficients = dct(residuals, norm="ortho")[first:]
    transformed_jacobian = dct(jacobian, axis=0, norm="ortho")[first:][:_MAX_FREQUENCIES]
    # The fit has absorbed a part of each coefficient. That part is its leverage.
    leverages = np.einsum("ij,jk,ik->i", transformed_jacobian, covariance, transformed_jacobian)
    degrees_of_freedom = np.cumsum(1 - leverages)
    if not len(degrees_of_freedom) or degrees_of_freedom[-1] < 1:
        return 1.0
    # The spectrum is about flat over this many of the lowest frequencies.
    flat_count = int(len(residuals) / autocorrelation_time(residuals) / 2)
    min_count = 1 + int(np.sum(degrees_of_freedom < _MIN_DEGREES_OF_FREEDOM))
    count = min(len(degrees_of_freedom), max(flat_count, min_count))
    # With few degrees of freedom the interval must be wider, by Student's t distribution.
    widening = stdtrit(degrees_of_freedom[count - 1], 0.975) / Z_95
    return float(np.sum(coefficients[:count] ** 2) / degrees_of_freedom[count - 1] * widening**2)


def batch_means_errors(times: Sequence[Array], influences: Array) -> Array:
    """Returns each unknown's standard error, by batch means over 12 intervals of time.

    `influences[i, j]` is how far residual i moves unknown j. A batch holds all the signals, so this
    covers errors that several signals share, and errors that differ from one log to the next.
    """
    all_times = np.concatenate(times)
    edges = np.quantile(all_times, np.linspace(0, 1, _BATCH_COUNT + 1)[1:-1])
    sums = np.zeros((_BATCH_COUNT, influences.shape[1]))
    np.add.at(sums, np.searchsorted(edges, all_times), influences)
    return np.asarray(math.sqrt(_BATCH_COUNT) * sums.std(axis=0, ddof=1))
