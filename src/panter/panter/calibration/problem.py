"""The least-squares problem: replays as a function of the unknowns, and each signal's weight."""

import copy
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from panter.calibration.blocks import Block
from panter.calibration.parameters import Unknown, with_values
from panter.calibration.resimulation import CHARGE, STEERING_OFFSET, Replay, with_exact_imu
from panter.cycles.speed_trace import SIGNALS
from panter.errors import SimulationError
from panter.workers import Mapper
from panter_common.arrays import Array
from panter_common.errors import InputError, PanterWarning
from panter_common.names import CONTROL_PERIOD, SMALLEST_STEP
from panter_description.vehicle import Vehicle

_START_SIZES = {"height": 0.2, "roll": 0.1, "pitch": 0.1, STEERING_OFFSET: 0.03}

Simulated = Mapping[str, Array]
Failure = InputError | SimulationError


class Problem:
    """The unknowns are the parameters, and then each replay's own."""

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
        self.blocks: list[Block] = []
        self.offset: set[Block] = set()
        """Those whose sensor was found to have an offset, which is left out."""
        self._own: list[slice] = []
        names = {each.name for each in parameters}
        for replay in replays:
            # What is fitted for the vehicle is not fitted again for each log.
            if "steering.sensor_offset" in names:
                replay = replace(replay, steering_offset=None)
            if "battery.state_of_charge" in names:
                replay = replace(replay, is_charge_guessed=False)
            self._add(replay)
        if not self.blocks:
            raise InputError(
                "The logs have nothing to compare but the speed that drives them. Name another "
                "measurement with --map, or give --driven-by commands."
            )
        self._recent: dict[tuple[object, ...], Simulated | Failure] = {}

    @property
    def start(self) -> Array:
        return np.array([unknown.start for unknown in self.unknowns], dtype=float)

    def excerpt(self, seconds: float) -> "Problem":
        """With the same unknowns, on the beginning of each log."""
        short = []
        for replay in self.replays:
            parts = {name: s.part(s.times <= seconds) for name, s in replay.measured.items()}
            measured = {name: signal for name, signal in parts.items() if len(signal.times) > 2}
            script = replay.script[: math.ceil(seconds / CONTROL_PERIOD)]
            short.append(replace(replay, measured=measured, script=script))
        return Problem(self.vehicle, short, self.parameters, self._map_trials)

    def about(self, point: Array, others: Sequence[Unknown]) -> "Problem":
        """With the same residuals at its start as this has at `point`, and other parameters."""
        problem = copy.copy(self)
        count, problem._recent = len(self.parameters), {}
        problem.vehicle = with_values(self.vehicle, self._named(point[:count]))
        own = [replace(u, start=x) for u, x in zip(self.unknowns, point, strict=True)][count:]
        problem.parameters, problem.unknowns = others, [*others, *own]
        shift = len(others) - count
        problem._own = [slice(each.start + shift, each.stop + shift) for each in self._own]
        return problem

    def cost(self, residuals: Array | Failure) -> float:
        """It needs no weights, so it can compare points that are far apart."""
        if isinstance(residuals, Exception):
            return math.inf
        squares = [np.mean(residuals[b.rows] ** 2) + b.resolution**2 for b in self.blocks]
        return float(np.mean(np.log(squares)))

    def sizes(self, point: Array) -> Array:
        return np.array([max(abs(x), u.typical) for x, u in zip(point, self.unknowns, strict=True)])

    def weights(self, residuals: Array) -> Array:
        return np.concatenate(
            [np.full(len(block.times), block.weight(residuals)) for block in self.blocks]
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
            [(i, tuple(point[:count]), tuple(point[own]), finer) for i, own in enumerate(self._own)]
            for point in points
        ]
        new = list(dict.fromkeys(key for row in keys for key in row if key not in self._recent))
        jobs = [self._job(*key) for key in new]
        known = self._recent | dict(zip(new, self._map_trials(_attempt, jobs), strict=True))
        self._recent = {key: known[key] for row in keys for key in row}
        return [_all_or_failure([known[key] for key in row]) for row in keys]

    def _add(self, replay: Replay) -> None:
        index, first = len(self.replays), len(self.unknowns)
        for name, value in replay.unknowns.items():
            when = "of" if name == STEERING_OFFSET else "at the start of"
            label = f"the {name.replace('_', ' ')} {when} {replay.name}"
            least, most = (0.02, 1.0) if name == CHARGE else (-math.inf, math.inf)
            self.unknowns.append(Unknown(label, value, _START_SIZES.get(name, 1.0), least, most))
        self._own.append(slice(first, len(self.unknowns)))
        blocks = [Block.of(index, name, signal) for name, signal in replay.measured.items()]
        self.replays.append(replace(replay, measured={each.name: each.signal for each in blocks}))
        # A position sums every small error of the speed, and would outweigh it.
        left_out = {"x", "y"} if "speed" in replay.measured or replay.follows_speed else set()
        for block in blocks:
            if block.name not in left_out and not (replay.follows_speed and block.name in SIGNALS):
                end = self.blocks[-1].rows.stop if self.blocks else 0
                self.blocks.append(replace(block, rows=slice(end, end + len(block.times))))

    def _named(self, values: Sequence[float] | Array) -> dict[str, float]:
        return {each.name: value for each, value in zip(self.parameters, values, strict=True)}

    def _job(
        self, index: int, values: Sequence[float], own: Sequence[float], finer: bool
    ) -> tuple[Replay, Vehicle, dict[str, float]]:
        replay = self.replays[index].with_unknowns(own)
        step = replay.step / 2 if finer and replay.step >= 2 * SMALLEST_STEP else replay.step
        return replace(replay, step=step), self.vehicle, self._named(values)

    def _residuals(self, runs: Sequence[Simulated]) -> Array:
        parts = []
        for block in self.blocks:
            errors = block.compared(runs[block.replay][block.name] - block.signal.values)
            parts.append(errors - errors.mean() if block in self.offset else errors)
        return np.concatenate(parts)


def _attempt(job: tuple[Replay, Vehicle, dict[str, float]]) -> Simulated | Failure:
    replay, vehicle, values = job
    try:
        with warnings.catch_warnings():
            # Most of the vehicles that a search tries are nobody's.
            warnings.simplefilter("ignore", PanterWarning)
            return replay.run(with_exact_imu(with_values(vehicle, values)))
    except (InputError, SimulationError) as error:
        return type(error)(f"replaying {replay.name}: {error}")


def _all_or_failure(runs: Sequence[Simulated | Failure]) -> Sequence[Simulated] | Failure:
    failures = [run for run in runs if isinstance(run, Exception)]
    return failures[0] if failures else [run for run in runs if not isinstance(run, Exception)]
