"""Many vehicles at once, on the fast engine."""

import functools
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panter_dynamics import Fleet, Model

from panter.simulation import arguments
from panter.simulation.engines.choice import FAST, beyond_fast, choose_engine
from panter.simulation.engines.fast import fast_model
from panter.simulation.engines.setup import Setup
from panter.simulation.worlds import resolve_world
from panter.state.batch_state import BatchState
from panter.state.imu import OnboardImu
from panter_common import names
from panter_common.errors import InputError, prefix_errors
from panter_common.geometry import Pose
from panter_control.control.commands import Command, Velocity
from panter_description.vehicle import Vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose
from panter_worlds.world import World

# Ctrl-C is heard between calls into C++, each of about so many periods of one vehicle.
_WORK_A_CALL = 50_000


class Batch:
    """Vehicles in one world, which do not meet. Each runs as it would in a `Simulation` alone."""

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
        self.threads = len(os.sched_getaffinity(0)) if threads is None else threads
        if not (isinstance(self.threads, numbers.Integral) and self.threads >= 1):
            raise InputError(f"threads is {threads!r}. Give a whole number, 1 or more.")
        self.world: World = resolve_world(world, self.seed)
        surface = self.world.default_surface if surface is None else surface
        self.surface: str = names.check_surface_name(surface)
        models, places, imus = self._parts(poses)
        self._imus: list[OnboardImu] = imus
        self._fleet: Fleet = Fleet(models, places, min(self.threads, len(self)))
        self._owed: float = 0.0
        self._state: BatchState | None = None

    def __len__(self) -> int:
        return len(self.vehicles)

    @property
    def state(self) -> BatchState:
        if self._state is None:
            self._state = BatchState(self._fleet.read(), self._imus)
        return self._state

    def run(
        self,
        command: Command | Callable[[BatchState], Command],
        seconds: float,
        until: Callable[[BatchState], bool] | None = None,
    ) -> BatchState:
        """As `Simulation.run`. A vehicle that is marked stays as it is, and the rest go on."""
        left, owed = arguments.periods_in(seconds, self._owed)
        is_watched = callable(command) or until is not None
        drive = None if callable(command) else self._driving(command)
        while left > 0:
            periods = 1 if is_watched else min(left, 1 + _WORK_A_CALL // len(self))
            now = drive or self._driving(command(self.state))  # type: ignore[operator]
            self._state = None
            now(periods)
            left -= periods
            if until is not None and np.all(until(self.state)):
                break
        self._owed = owed
        return self.state

    def reset(self, mask: ArrayLike | None = None) -> BatchState:
        """Put back, as newly made, all the vehicles or those where `mask` is true."""
        chosen = self._mask(mask)
        self._fleet.reset(chosen)
        self._owed, self._state = 0.0 if chosen.all() else self._owed, None
        return self.state

    def fail(self, part: str, mask: ArrayLike | None = None) -> None:
        """As `Simulation.fail`, in all the vehicles or those where `mask` is true."""
        self._fleet.fail(arguments.part_number(part), self._mask(mask))

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        """It holds nothing but memory."""

    def _parts(self, poses: Any) -> tuple[list[Model], list[Pose], list[OnboardImu]]:
        """Whatever like vehicles can share is made once."""
        given = [None] * len(self) if poses is None else poses
        if not isinstance(given, Sequence | np.ndarray) or len(given) != len(self):
            raise InputError(f"poses needs one (x, y, yaw) for each of the {len(self)} vehicles.")
        made: dict[int, tuple[Model, OnboardImu]] = {}
        placed: dict[tuple[int, str], Pose] = {}
        parts = []
        for index, (vehicle, pose) in enumerate(zip(self.vehicles, given, strict=True)):
            arguments.check_vehicle(vehicle, f"vehicles[{index}]")
            key = id(vehicle), repr(pose.tolist() if isinstance(pose, np.ndarray) else pose)
            with prefix_errors(f"vehicles[{index}]", InputError):
                if id(vehicle) not in made:
                    choose_engine(FAST, beyond_fast(vehicle, self.world))
                    model = fast_model(Setup(vehicle, self.world, self.surface, self.step))
                    made[id(vehicle)] = model, OnboardImu(vehicle, self.seed)
                if key not in placed:
                    placed[key] = start_pose(vehicle.stance, self.world, pose)
            parts.append((*made[id(vehicle)], placed[key]))
        models, imus, places = zip(*parts, strict=True)
        return list(models), list(places), list(imus)

    def _driving(self, given: object) -> Callable[[int], None]:
        """What drives every vehicle by this command, for so many periods."""
        command, rows = arguments.check_command(given), self._rows
        if isinstance(command, Velocity):
            twist = rows("speed", command.speed, 1), rows("yaw_rate", command.yaw_rate, 1)
            return functools.partial(self._fleet.drive_velocity, *twist)
        steering = command.steering
        is_pair = isinstance(steering, tuple) or np.shape(steering)[1:] == (2,)
        return functools.partial(
            self._fleet.drive_torque,
            *(rows("wheels", command.wheels, 4), rows("steering", steering, 2)),
            *(not is_pair, rows("brake", command.brake, 4)),
        )

    def _rows(self, name: str, value: Any, width: int) -> NDArray[np.float64]:
        if isinstance(value, np.ndarray):
            if len(value) != len(self):
                raise InputError(
                    f"{name} has {len(value)} rows, but the batch has {len(self)} vehicles. "
                    "Give a row for each, or one number for all."
                )
            value = value.reshape(len(self), -1)
        rows = np.empty((len(self), width))
        rows[:] = value
        return rows

    def _mask(self, mask: ArrayLike | None) -> NDArray[np.bool_]:
        chosen = np.ones(len(self), bool) if mask is None else np.asarray(mask)
        if chosen.dtype != bool or chosen.shape != (len(self),):
            raise InputError(
                f"The mask has the shape {chosen.shape} and the type {chosen.dtype}. Give True or "
                f"False for each of the {len(self)} vehicles, as in ~batch.state.running."
            )
        return chosen
