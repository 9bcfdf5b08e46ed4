"""The least-squares problem: replays as a function of the unknowns, and each signal's weight."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter.calibration.parameters import Unknown, with_values
from panter.calibration.replay import RELATIVE, Replay, with_exact_imu
from panter.errors import SimulationError
from panter.logs.log import Array, Signal
from panter.workers import Mapper
from panter_common.errors import InputError
from panter_common.names import SMALLEST_STEP
from panter_description.vehicle import Vehicle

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
_START_SIZES = {"height": 0.2, "roll": 0.1, "pitch": 0.1}

Simulated = Mapping[str, Array]
Failure = InputError | SimulationError


@dataclass(frozen=True)
class Block:
    """One signal of one log, and its place among all the residuals."""

    replay: int
    name: str
    signal: Signal
    rows: slice

    @property
    def resolution(self) -> float:
        return _RESOLUTION[self.signal.unit]

    def weight(self, residuals: Array) -> float:
        """Errors that last for many samples count as one, or a fast logger would seem certain."""
        errors = residuals[self.rows]
        variance = float(np.mean(errors**2))
        return 1 / math.sqrt(variance * _correlation_length(errors) + self.resolution**2)


class Problem:
    """The unknowns are the parameters, and then how each log that is not at rest starts."""

    def __init__(
        self,
        vehicle: Vehicle,
        replays: Sequence[Replay],
        parameters: Sequence[Unknown],
        map_trials: Mapper = map,
    ) -> None:
        self.vehicle, self.replays, self.parameters = vehicle, replays, parameters
        self._map_trials = map_trials
        self.unknowns = list(parameters)
        self._starts: list[slice] = []
        self.blocks: list[Block] = []
        rows = 0
        for index, replay in enumerate(replays):
            first = len(self.unknowns)
            for name, value in replay.start.motion.items():
                label = f"the {name.replace('_', ' ')} at the start of {replay.name}"
                size = _START_SIZES.get(name, 1.0)
                self.unknowns.append(Unknown(label, value, size, -math.inf, math.inf))
            self._starts.append(slice(first, len(self.unknowns)))
            for name, signal in replay.measured.items():
                # A position sums every small error of the speed, and would outweigh it.
                if name in ("x", "y") and "speed" in replay.measured:
                    continue
                end = rows + len(signal.times)
                self.blocks.append(Block(index, name, signal, slice(rows, end)))
                rows = end
        self._recent: dict[tuple[object, ...], Simulated | Failure] = {}

    def sizes(self, point: Array) -> Array:
        return np.array([max(abs(x), u.typical) for x, u in zip(point, self.unknowns, strict=True)])

    def weights(self, residuals: Array) -> Array:
        return np.concatenate(
            [np.full(len(block.signal.times), block.weight(residuals)) for block in self.blocks]
        )

    def residuals(self, points: Sequence[Array], *, finer: bool = False) -> list[Array | Failure]:
        """Replay less log at each point, or why there is no such vehicle or run."""
        return [
            runs if isinstance(runs, Exception) else self._residuals(runs)
            for runs in self.simulated(points, finer=finer)
        ]

    def simulated(
        self, points: Sequence[Array], *, finer: bool = False
    ) -> list[Sequence[Simulated] | Failure]:
        """`finer` halves the step. A replay that the last call made is not made again."""
        count = len(self.parameters)
        keys = [
            [
                (i, tuple(point[:count]), tuple(point[own]), finer)
                for i, own in enumerate(self._starts)
            ]
            for point in points
        ]
        new = list(dict.fromkeys(key for row in keys for key in row if key not in self._recent))
        jobs = [self._job(*key) for key in new]
        known = self._recent | dict(zip(new, self._map_trials(_attempt, jobs), strict=True))
        self._recent = {key: known[key] for row in keys for key in row}
        return [_all_or_failure([known[key] for key in row]) for row in keys]

    def _job(
        self, index: int, values: Sequence[float], motion: Sequence[float], finer: bool
    ) -> tuple[Replay, Vehicle, dict[str, float]]:
        replay = self.replays[index]
        start = replace(replay.start, motion=dict(zip(replay.start.motion, motion, strict=True)))
        step = replay.step / 2 if finer and replay.step >= 2 * SMALLEST_STEP else replay.step
        named = {each.name: value for each, value in zip(self.parameters, values, strict=True)}
        return replace(replay, start=start, step=step), self.vehicle, named

    def _residuals(self, runs: Sequence[Simulated]) -> Array:
        parts = []
        for block in self.blocks:
            errors = runs[block.replay][block.name] - block.signal.values
            # An unknown origin, or an IMU's bias, is one more unknown, whose best value is known.
            has_offset = block.name in RELATIVE or block.name.startswith("imu_")
            parts.append(errors - errors.mean() if has_offset else errors)
        return np.concatenate(parts)


def _attempt(job: tuple[Replay, Vehicle, dict[str, float]]) -> Simulated | Failure:
    replay, vehicle, values = job
    try:
        return replay.run(with_exact_imu(with_values(vehicle, values)))
    except (InputError, SimulationError) as error:
        return type(error)(f"replaying {replay.name}: {error}")


def _all_or_failure(runs: Sequence[Simulated | Failure]) -> Sequence[Simulated] | Failure:
    failures = [run for run in runs if isinstance(run, Exception)]
    return failures[0] if failures else [run for run in runs if not isinstance(run, Exception)]


def _correlation_length(errors: Array) -> float:
    """In samples: the autocorrelation summed both ways, until it is lost in its own noise."""
    count = len(errors)
    covariance = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * count)) ** 2)[:count]
    if covariance[0] <= 0:
        return 1.0
    correlation = np.r_[covariance[1:] / covariance[0], 0]
    return float(1 + 2 * correlation[: np.argmax(correlation < 1 / math.sqrt(count))].sum())
