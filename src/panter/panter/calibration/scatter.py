"""How far a fit's values may be off, when the errors of a log hang together in time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.fft import dct
from scipy.special import stdtrit

from panter_common.arrays import Array

Z_95 = 1.96
_LEAST_FREEDOM, _MOST_WAVES = 4, 400
_BATCHES = 12


def correlation_length(errors: Array) -> float:
    """In samples: the autocorrelation summed both ways, until it is lost in its own noise."""
    count = len(errors)
    covariance = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * count)) ** 2)[:count]
    if covariance[0] <= 0:
        return 1.0
    correlation = np.r_[covariance[1:] / covariance[0], 0]
    return float(1 + 2 * correlation[: np.argmax(correlation < 1 / math.sqrt(count))].sum())


def slow_variance(errors: Array, slopes: Array, covariance: Array, *, has_mean: bool) -> float:
    """The variance of one signal's slowest errors, which are those that mislead a fit.

    The fit has absorbed some of them, and few are left to judge by. So this takes the slowest
    cosine waves, counts what the fit used up, and widens the result by Student's t.
    """
    first = 0 if has_mean else 1
    waves, shapes = dct(errors, norm="ortho")[first:], dct(slopes, axis=0, norm="ortho")[first:]
    shapes = shapes[:_MOST_WAVES]
    freedom = np.cumsum(1 - np.einsum("ij,jk,ik->i", shapes, covariance, shapes))
    if not len(freedom) or freedom[-1] < 1:
        return 1.0
    flat = len(errors) / correlation_length(errors) / 2
    count = min(len(freedom), max(int(flat), 1 + int(np.sum(freedom < _LEAST_FREEDOM))))
    widening = stdtrit(freedom[count - 1], 0.975) / Z_95
    return float(np.sum(waves[:count] ** 2) / freedom[count - 1] * widening**2)


def batch_errors(times: Sequence[Array], pulls: Array) -> Array:
    """From how much each stretch of time pulls each unknown, in all its signals together.

    This covers errors that signals share, and those that differ from one log to the next.
    """
    moments = np.concatenate(times)
    edges = np.quantile(moments, np.linspace(0, 1, _BATCHES + 1)[1:-1])
    sums = np.zeros((_BATCHES, pulls.shape[1]))
    np.add.at(sums, np.searchsorted(edges, moments), pulls)
    return np.asarray(math.sqrt(_BATCHES) * sums.std(axis=0, ddof=1))
