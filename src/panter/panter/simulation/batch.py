"""Simulates many vehicles at once, on the fast engine."""

import copy
import functools
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import panter_dynamics
from numpy.typing import ArrayLike, NDArray

from panter.simulation import arguments
from panter.simulation.engines.choice import FAST, choose_engine, gazebo_only_feature
from panter.simulation.engines.fast import fast_model
from panter.simulation.engines.setup import Setup
from panter.state.batch_state import BatchState
from panter.state.imu import OnboardImu
from panter.version import version
from panter_common import names
from panter_common.errors import InputError, prefix_errors
from panter_common.geometry import Pose
from panter_control.control.commands import Command, Velocity, WheelSpeeds
from panter_description.vehicle import Vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose
from panter_worlds.world import World, load_world

# Python handles Ctrl-C only between calls into C++, so each call is kept short.
_VEHICLE_PERIODS_PER_CALL = 50_000


class Batch:
    """Vehicles in one world, which never collide. Each runs as it would in its own `Simulation`."""

    engine = FAST

    def __init__(
        self,
        vehicles: Iterable[Vehicle],
        *,
        world: str | os.PathLike[str] | Terrain | World = "flat",
        surface: str | None = None,
        poses: ArrayLike | None = None,
        seed: int = 0,
        threads: int | None = None,
        step: float | None = None,
    ) -> None:
        self.vehicles = tuple(vehicles) if isinstance(vehicles, Iterable) else ()
        if not self.vehicles:
            raise InputError("A Batch takes a list of vehicles, such as [load_vehicle()] * 100.")
        self.step = names.check_step(step)
        self.seed = names.check_seed(seed)
        # With the seeds seed + 1, seed + 2 and so on, two batches would share most of their noise.
        other_seeds = np.random.SeedSequence(self.seed).generate_state(len(self) - 1)
        self.seeds: tuple[int, ...] = (self.seed, *other_seeds.tolist())
        self.threads = len(os.sched_getaffinity(0)) if threads is None else threads
        if not (isinstance(self.threads, numbers.Integral) and self.threads >= 1):
            raise InputError(f"threads is {threads!r}. Give a whole number, 1 or more.")
        self.world: World = load_world(world, self.seed)
        surface = self.world.default_surface if surface is None else surface
        self.surface: str = names.check_surface_name(surface)
        models = self._models()
        self._imus: list[OnboardImu] = list(map(OnboardImu, self.vehicles, self.seeds))
        self._starts: dict[int, Pose] = self._start_poses(range(len(self)), poses)
        self._batch: panter_dynamics.Batch = self._settled_batch(models)
        self._leftover_periods: float = 0.0
        self._state: BatchState | None = None

    def __len__(self) -> int:
        return len(self.vehicles)

    @property
    def state(self) -> BatchState:
        if self._state is None:
            self._state = BatchState(self._batch.read(), self._imus)
        return self._state

    def run(
        self,
        command: Command | Callable[[BatchState], Command],
        seconds: float,
        until: Callable[[BatchState], bool] | None = None,
    ) -> BatchState:
        """Works as `Simulation.run`. A vehicle with a fault stops, and the others go on."""
        remaining, leftover = arguments.periods_in(seconds, self._leftover_periods)
        needs_every_period = callable(command) or until is not None
        constant_drive = None if callable(command) else self._bind_command(command)
        while remaining > 0:
            periods = (
                1
                if needs_every_period
                else min(remaining, 1 + _VEHICLE_PERIODS_PER_CALL // len(self))
            )
            drive = constant_drive or self._bind_command(command(self.state))  # type: ignore[operator]
            self._state = None
            drive(periods)
            remaining -= periods
            if until is not None and np.all(until(self.state)):
                break
        self._leftover_periods = leftover
        return self.state

    def reset(self, mask: ArrayLike | None = None, poses: ArrayLike | None = None) -> BatchState:
        """Resets all the vehicles, or those where `mask` is true, to their initial state.

        `poses` has a row for each vehicle that is reset. They are its start from now on.
        """
        selected = self._mask(mask)
        if poses is not None:
            starts = self._start_poses(np.flatnonzero(selected).tolist(), poses)
            # A copy of the batch shares the old dict, so that must not change.
            self._starts = self._starts | starts
            for index, start in starts.items():
                self._batch.set_start(index, start)
        self._batch.reset(selected)
        self._state = None
        if selected.all():
            self._leftover_periods = 0.0
        return self.state

    def fail(self, part: str, mask: ArrayLike | None = None) -> None:
        """Works as `Simulation.fail`, on all the vehicles or those where `mask` is true."""
        self._batch.fail(arguments.part_number(part), self._mask(mask))

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        """A batch holds only memory, so there is nothing to close."""

    def __getstate__(self) -> tuple[str, dict[str, Any], list[bytes]]:
        """Returns the version, the Python attributes, and a snapshot of each vehicle."""
        return version(), vars(self) | {"_batch": None, "_state": None}, self._batch.save()

    def __setstate__(self, saved: tuple[str, dict[str, Any], list[bytes]]) -> None:
        saved_version, attributes, snapshots = saved
        if saved_version != version():
            raise InputError(
                f"This Batch was pickled by version {saved_version} of Panter, and this is "
                f"version {version()}. Load it with the version that made it."
            )
        vars(self).update(attributes)
        self._batch = self._settled_batch(self._models())
        self._batch.load(snapshots)

    def __deepcopy__(self, _memo: object) -> "Batch":
        """Returns an independent batch. It shares the vehicles and the world, which are frozen."""
        return copy.copy(self)

    def _settled_batch(self, models: list[panter_dynamics.Model]) -> panter_dynamics.Batch:
        """Returns the C++ batch, with each vehicle at rest at its start."""
        starts = list(self._starts.values())
        return panter_dynamics.Batch(models, starts, min(self.threads, len(self)))

    def _models(self) -> list[panter_dynamics.Model]:
        """Returns each vehicle's model. A vehicle that is repeated gets the same model."""
        models: dict[int, panter_dynamics.Model] = {}
        for index, vehicle in enumerate(self.vehicles):
            if id(vehicle) in models:
                continue
            arguments.check_vehicle(vehicle, f"vehicles[{index}]")
            with prefix_errors(f"vehicles[{index}]", InputError):
                choose_engine(FAST, gazebo_only_feature(vehicle, self.world))
                setup = Setup(vehicle, self.world, self.surface, self.step)
                models[id(vehicle)] = fast_model(setup)
        return [models[id(vehicle)] for vehicle in self.vehicles]

    def _start_poses(self, indices: Sequence[int], poses: Any) -> dict[int, Pose]:
        """Returns the start on the ground of each of these vehicles."""
        count = len(indices)
        poses = [None] * count if poses is None else poses
        if not isinstance(poses, Sequence | np.ndarray) or len(poses) != count:
            raise InputError(f"poses needs one (x, y, yaw) for each of the {count} vehicles.")
        starts = {}
        for index, pose in zip(indices, poses, strict=True):
            with prefix_errors(f"vehicles[{index}]", InputError):
                starts[index] = start_pose(self.vehicles[index].stance, self.world, pose)
        return starts

    def _bind_command(self, argument: object) -> Callable[[int], None]:
        """Returns a function that drives every vehicle by this command, for a number of periods."""
        command = arguments.check_command(argument)
        if isinstance(command, Velocity):
            speeds = self._rows("speed", command.speed, 1)
            yaw_rates = self._rows("yaw_rate", command.yaw_rate, 1)
            return functools.partial(self._batch.drive_velocity, speeds, yaw_rates)
        wheels = self._rows("wheels", command.wheels, 4)
        steering = self._rows("steering", command.steering, 2)
        is_pair = isinstance(command.steering, tuple) or np.shape(command.steering)[1:] == (2,)
        if isinstance(command, WheelSpeeds):
            return functools.partial(self._batch.drive_wheel_speeds, wheels, steering, not is_pair)
        brakes = self._rows("brake", command.brake, 4)
        return functools.partial(self._batch.drive_torque, wheels, steering, not is_pair, brakes)

    def _rows(self, name: str, value: Any, width: int) -> NDArray[np.float64]:
        """Returns the value as an array with `width` numbers for each vehicle."""
        if isinstance(value, np.ndarray):
            if len(value) != len(self):
                raise InputError(
                    f"{name} has {len(value)} rows, but the batch has {len(self)} vehicles. "
                    "Give a row for each, or one number for all."
                )
            if value.size == len(self) * width:
                return value
            value = value.reshape(len(self), -1)
        rows = np.empty((len(self), width))
        rows[:] = value
        return rows

    def _mask(self, mask: ArrayLike | None) -> NDArray[np.bool_]:
        selected = np.ones(len(self), bool) if mask is None else np.asarray(mask)
        if selected.dtype != bool or selected.shape != (len(self),):
            raise InputError(
                f"The mask has the shape {selected.shape} and the type {selected.dtype}. Give "
                f"True or False for each of the {len(self)} vehicles, as in "
                "~batch.state.running."
            )
        return selected
