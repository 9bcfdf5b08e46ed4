"""Defines a fit's least-squares problem: the residuals as a function of the unknowns."""

import copy
import itertools
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from panter.calibration.parameters import Unknown, with_values
from panter.calibration.residual_blocks import ResidualBlock
from panter.calibration.resimulation import CHARGE, STEERING_OFFSET, Replay, without_imu_noise
from panter.errors import SimulationError
from panter.workers import Mapper
from panter_common.arrays import Array
from panter_common.errors import InputError, PanterWarning
from panter_common.names import CONTROL_PERIOD
from panter_description.vehicle import Vehicle

_INITIAL_STATE_SCALES = {"height": 0.2, "roll": 0.1, "pitch": 0.1, STEERING_OFFSET: 0.03}

Simulated = Mapping[str, Array]
Failure = InputError | SimulationError
Variant = Callable[[Replay], Replay]
"""A change to the numerical settings of a replay, such as `Replay.with_half_step`."""


class LeastSquaresProblem:
    """The weighted differences between several logs and their replays.

    A "point" is a vector of all the unknowns. The vehicle's parameters come first. Then come each
    replay's own unknowns, such as its initial speed.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        replays: Sequence[Replay],
        parameters: Sequence[Unknown],
        map_trials: Mapper = map,
    ) -> None:
        self.vehicle, self.parameters, self._map_trials = vehicle, parameters, map_trials
        self.unknowns = list(parameters)
        self.replays: list[Replay] = []
        self.blocks: list[ResidualBlock] = []
        self.offset_blocks: set[ResidualBlock] = set()
        """The blocks whose sensor has an offset. Their mean residual is subtracted."""
        names = {each.name for each in parameters}
        for replay in replays:
            # A value that is fitted for the vehicle is not fitted again for each log.
            if "steering.sensor_offset" in names:
                replay = replace(replay, steering_offset=None)
            if "battery.state_of_charge" in names:
                replay = replace(replay, is_charge_guessed=False)
            self._add(replay)
        if not self.blocks:
            raise InputError(
                "The logs have nothing to compare but the speeds that drive them. Name another "
                "measurement with --map, or give --driven-by commands."
            )
        self.clear_cache()

    @property
    def start(self) -> Array:
        return np.array([unknown.start for unknown in self.unknowns], dtype=float)

    @property
    def bounds(self) -> Array:
        """The minimum of each unknown in the first row, and its maximum in the second."""
        return np.array([(unknown.minimum, unknown.maximum) for unknown in self.unknowns]).T

    def excerpt(self, seconds: float) -> "LeastSquaresProblem":
        """Returns the problem with the same unknowns, on the first `seconds` of each log."""
        excerpts = []
        for replay in self.replays:
            parts = {name: s.part(s.times <= seconds) for name, s in replay.measured.items()}
            measured = {name: signal for name, signal in parts.items() if len(signal.times) > 2}
            script = replay.script[: math.ceil(seconds / CONTROL_PERIOD)]
            excerpts.append(replace(replay, measured=measured, script=script))
        return LeastSquaresProblem(self.vehicle, excerpts, self.parameters, self._map_trials)

    def with_other_parameters(
        self, point: Array, others: Sequence[Unknown]
    ) -> "LeastSquaresProblem":
        """Returns a problem in which the parameters are fixed at `point`, and `others` are free."""
        problem, count = copy.copy(self), len(self.parameters)
        problem.vehicle = with_values(self.vehicle, self._by_name(point[:count]))
        at_point = [replace(u, start=x) for u, x in zip(self.unknowns, point, strict=True)]
        problem.parameters, problem.unknowns = others, [*others, *at_point[count:]]
        problem.clear_cache()
        return problem

    def clear_cache(self) -> None:
        self._cache: dict[tuple[object, ...], Simulated | Failure] = {}

    def cost(self, residuals: Array | Failure) -> float:
        """Returns the mean logarithm of the blocks' mean square errors.

        This is a concentrated negative log-likelihood. It needs no weights, so it can compare
        points that are far apart.
        """
        if isinstance(residuals, Exception):
            return math.inf
        squares = [np.mean(residuals[b.rows] ** 2) + b.resolution**2 for b in self.blocks]
        return float(np.mean(np.log(squares)))

    def scales(self, point: Array) -> Array:
        """Returns the size of each unknown, to which its steps and errors are relative."""
        return np.array(
            [max(abs(x), u.typical_size) for x, u in zip(point, self.unknowns, strict=True)]
        )

    def weights(self, residuals: Array) -> Array:
        return np.concatenate(
            [np.full(len(block.times), block.weight(residuals)) for block in self.blocks]
        )

    def residuals(
        self, points: Sequence[Array], variant: Variant | None = None
    ) -> list[Array | Failure]:
        """Returns, for each point, the replays minus the logs, or the error that stopped one."""
        return [
            runs if isinstance(runs, Exception) else self._residuals(runs)
            for runs in self.simulated(points, variant)
        ]

    def simulated(
        self, points: Sequence[Array], variant: Variant | None = None
    ) -> list[Sequence[Simulated] | Failure]:
        """Returns, for each point, the signals of every replay, or the error that stopped one.

        The replays of the previous call are cached. So a change to one replay's own unknown does
        not run the other replays again.
        """
        count = len(self.parameters)
        ends = itertools.accumulate((len(each.unknowns) for each in self.replays), initial=count)
        slices = [slice(start, end) for start, end in itertools.pairwise(ends)]
        keys = [
            [(i, tuple(point[:count]), tuple(point[own]), variant) for i, own in enumerate(slices)]
            for point in points
        ]
        new = list(dict.fromkeys(key for row in keys for key in row if key not in self._cache))
        jobs = [self._job(*key) for key in new]
        runs = self._cache | dict(zip(new, self._map_trials(_try_replay, jobs), strict=True))
        self._cache = {key: runs[key] for row in keys for key in row}
        return [_all_or_failure([runs[key] for key in row]) for row in keys]

    def _add(self, replay: Replay) -> None:
        index = len(self.replays)
        for name, value in replay.unknowns.items():
            when = "of" if name == STEERING_OFFSET else "at the start of"
            label = f"the {name.replace('_', ' ')} {when} {replay.name}"
            minimum, maximum = (0.02, 1.0) if name == CHARGE else (-math.inf, math.inf)
            self.unknowns.append(
                Unknown(label, value, _INITIAL_STATE_SCALES.get(name, 1.0), minimum, maximum)
            )
        blocks = [ResidualBlock.of(index, name, signal) for name, signal in replay.measured.items()]
        self.replays.append(replace(replay, measured={each.name: each.signal for each in blocks}))
        # The position integrates every small error of the speed, so it would dominate the fit.
        left_out = {"x", "y"} if "speed" in replay.measured or replay.follows_speed else set()
        for block in blocks:
            if block.name not in left_out and block.name not in replay.inputs:
                end = self.blocks[-1].rows.stop if self.blocks else 0
                self.blocks.append(replace(block, rows=slice(end, end + len(block.times))))

    def _by_name(self, values: Sequence[float] | Array) -> dict[str, float]:
        return {each.name: value for each, value in zip(self.parameters, values, strict=True)}

    def _job(
        self,
        index: int,
        parameter_values: Sequence[float],
        replay_values: Sequence[float],
        variant: Variant | None,
    ) -> tuple[Replay, Vehicle, dict[str, float]]:
        replay = self.replays[index].with_unknowns(replay_values)
        return variant(replay) if variant else replay, self.vehicle, self._by_name(parameter_values)

    def _residuals(self, runs: Sequence[Simulated]) -> Array:
        parts = []
        for block in self.blocks:
            errors = block.compared(runs[block.replay][block.name] - block.signal.values)
            parts.append(errors - errors.mean() if block in self.offset_blocks else errors)
        return np.concatenate(parts)


def _try_replay(job: tuple[Replay, Vehicle, dict[str, float]]) -> Simulated | Failure:
    replay, vehicle, values = job
    try:
        with warnings.catch_warnings():
            # The search tries many unrealistic vehicles, and their warnings would only confuse the
            # user.
            warnings.simplefilter("ignore", PanterWarning)
            return replay.run(without_imu_noise(with_values(vehicle, values)))
    except (InputError, SimulationError) as error:
        return type(error)(f"replaying {replay.name}: {error}")


def _all_or_failure(runs: Sequence[Simulated | Failure]) -> Sequence[Simulated] | Failure:
    failures = [run for run in runs if isinstance(run, Exception)]
    return failures[0] if failures else [run for run in runs if not isinstance(run, Exception)]
