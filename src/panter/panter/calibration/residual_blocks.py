"""Prepares each signal of each log as one block of a fit's residuals."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from panter.calibration.resimulation import CUMULATIVE_SIGNALS
from panter.calibration.standard_errors import autocorrelation_time
from panter.logs.log import Signal
from panter_common.arrays import Array

# This is the resolution of a very good sensor, for each unit. No signal is trusted more than this.
# Otherwise a log with no noise would seem to determine a parameter from rounding errors.
_RESOLUTION = {
    "m": 2e-4,
    "m/s": 2e-3,
    "m/s²": 5e-3,
    "rad": 2e-4,
    "rad/s": 5e-4,
    "N": 2.0,
    "Nm": 0.1,
    "J": 10.0,
    "W": 5.0,
    "V": 0.02,
    "A": 0.1,
    "°C": 0.2,
    "": 1e-4,
}
# The signals whose names start like this may have a constant sensor bias.
_BIASED_PREFIXES = ("imu_", "lateral_")
_MAX_SAMPLES = 6000
# The errors of a cumulative signal, such as the distance, add up, and would be counted again at
# every sample. So in a long log, the signal's increments over intervals of time are compared.
_LONG_LOG = 120.0  # s
_INTERVAL_COUNT = 30
_MAX_INTERVAL = 60.0  # s
# A logger integrates a noisy power to get the energy, so these errors add up sooner (s).
_LONG_LOG_FOR_ENERGY = 20.0


@dataclass(frozen=True, eq=False)
class ResidualBlock:
    """The residuals of one signal in one log. They all have the same weight."""

    replay: int
    """The index of the log's replay in the problem."""
    name: str
    signal: Signal
    noise: float
    """The standard deviation of the sensor's white noise."""
    increment_indices: NDArray[np.intp] | None = None
    """If given, the increment from each of these samples to the next is compared, not its value."""
    rows: slice = field(default_factory=lambda: slice(0))
    """The position of this block in the vector of all residuals."""

    @classmethod
    def of(cls, replay: int, name: str, signal: Signal) -> "ResidualBlock":
        """Returns the signal's block, downsampled so that a log of hours needs little memory."""
        times, count = signal.times, len(signal.times)
        stride = math.ceil(count / _MAX_SAMPLES)
        long_log = _LONG_LOG_FOR_ENERGY if name == "energy" else _LONG_LOG
        if name in CUMULATIVE_SIGNALS and (span := times[-1] - times[0]) > long_log:
            seconds = min(span / _INTERVAL_COUNT, _MAX_INTERVAL)
            kept = np.arange(0, count, max(1, round(seconds / signal.interval)))
            # An increment that spans a gap in the log is left out.
            gaps = np.r_[0, np.cumsum(np.diff(times) > signal.gap_threshold)]
            if len(increment_indices := np.flatnonzero(np.diff(gaps[kept]) == 0)) > 2:
                part = replace(signal, times=times[kept], values=signal.values[kept])
                # The difference of two samples has √2 times the noise of one.
                return cls(replay, name, part, math.sqrt(2) * signal.noise, increment_indices)
        return cls(replay, name, signal.part(np.arange(count) % stride == 0), signal.noise)

    @property
    def times(self) -> Array:
        return (
            self.signal.times
            if self.increment_indices is None
            else self.signal.times[self.increment_indices]
        )

    @property
    def resolution(self) -> float:
        return _RESOLUTION[self.signal.unit]

    @property
    def has_unknown_offset(self) -> bool:
        return self.increment_indices is None and (
            self.name in CUMULATIVE_SIGNALS or self.name.startswith(_BIASED_PREFIXES)
        )

    def compared(self, values: Array) -> Array:
        """Returns the values in the form in which they are compared.

        An unknown origin or bias is removed by subtracting the mean, which is its least-squares
        estimate.
        """
        if self.increment_indices is not None:
            return np.diff(values)[self.increment_indices]
        return values - values.mean() if self.has_unknown_offset else values

    def weight(self, residuals: Array) -> float:
        """Returns one over the effective standard deviation of this block's residuals.

        The variance is multiplied by the autocorrelation time, so correlated samples count as one.
        Otherwise a faster logger would seem to give more certain values.
        """
        errors = residuals[self.rows]
        return 1 / math.sqrt(np.mean(errors**2) * autocorrelation_time(errors) + self.resolution**2)
