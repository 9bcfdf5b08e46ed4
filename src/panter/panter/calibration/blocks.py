"""One signal of one log, as a fit compares it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from panter.calibration.resimulation import RELATIVE
from panter.calibration.scatter import correlation_length
from panter.logs.log import Signal
from panter_common.arrays import Array

# No signal is trusted to better than a very good sensor, by unit. Otherwise a clean log would
# "determine" a parameter from the last digits of a signal that has nothing to do with it.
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
_BIASED = ("imu_", "lateral_")
_MOST_SAMPLES = 6000
# In a log longer than this (s), a running sum such as the energy is compared by what it gains in
# each of so many stretches, of at most this long (s). Its errors would else pile up, and count anew
# at every sample.
_LONG, _STRETCHES, _LONGEST_STRETCH = 120.0, 30, 60.0
# A logger's energy is the sum of a noisy power, so its errors pile up from the start.
_LONG_FOR_ENERGY = 20.0


@dataclass(frozen=True, eq=False)
class Block:
    """`rows` is its place among all the residuals. `noise` is the sensor's white noise."""

    replay: int
    name: str
    signal: Signal
    noise: float
    gains: NDArray[np.intp] | None = None
    """The samples whose gain to the next is compared, in place of the values."""
    rows: slice = field(default_factory=lambda: slice(0))

    @classmethod
    def of(cls, replay: int, name: str, signal: Signal) -> "Block":
        """With few enough samples that hours of log stay small."""
        times, count = signal.times, len(signal.times)
        stride = math.ceil(count / _MOST_SAMPLES)
        long = _LONG_FOR_ENERGY if name == "energy" else _LONG
        if name in RELATIVE and (span := times[-1] - times[0]) > long:
            seconds = min(span / _STRETCHES, _LONGEST_STRETCH)
            kept = np.arange(0, count, max(1, round(seconds / signal.interval)))
            gaps = np.r_[0, np.cumsum(np.diff(times) > signal.longest_interval)]
            if len(gains := np.flatnonzero(np.diff(gaps[kept]) == 0)) > 2:
                part = replace(signal, times=times[kept], values=signal.values[kept])
                return cls(replay, name, part, math.sqrt(2) * signal.noise, gains)
        return cls(replay, name, signal.part(np.arange(count) % stride == 0), signal.noise)

    @property
    def times(self) -> Array:
        return self.signal.times if self.gains is None else self.signal.times[self.gains]

    @property
    def resolution(self) -> float:
        return _RESOLUTION[self.signal.unit]

    @property
    def has_unknown_zero(self) -> bool:
        return self.gains is None and (self.name in RELATIVE or self.name.startswith(_BIASED))

    def compared(self, values: Array) -> Array:
        """An unknown origin, or an IMU's bias, is one more unknown, whose best value is known."""
        if self.gains is not None:
            return np.diff(values)[self.gains]
        return values - values.mean() if self.has_unknown_zero else values

    def weight(self, residuals: Array) -> float:
        """Errors that last for many samples count as one, or a fast logger would seem certain."""
        errors = residuals[self.rows]
        return 1 / math.sqrt(np.mean(errors**2) * correlation_length(errors) + self.resolution**2)
