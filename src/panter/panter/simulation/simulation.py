"""The simulator in lockstep with a Python program."""

import functools
import os
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import panter_dynamics

from panter.errors import DivergedError, LeftTerrainError, SimulationError
from panter.recording.recorder import Recorder
from panter.recording.run_setup import FORMAT_VERSION, RunSetup
from panter.simulation import arguments
from panter.simulation.engines.choice import FAST, beyond_fast, choose_engine
from panter.simulation.engines.fast import fast_stepper
from panter.simulation.engines.setup import Setup
from panter.simulation.worlds import resolve_world
from panter.state.imu import OnboardImu
from panter.state.vehicle_state import DIVERGED, State
from panter.version import version
from panter_common import names
from panter_common.errors import InputError
from panter_common.files.fingerprint import fingerprint
from panter_control.control.commands import Command, Request, Velocity
from panter_description.export.model_settings import vehicle_for
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose
from panter_worlds.world import World, is_generated

if TYPE_CHECKING:
    from panter_dynamics import _AnyStepper

# Ctrl-C is heard between calls into C++.
_MOST_PERIODS_A_CALL = 100
# A vehicle that ends this far (m) above or below its start has fallen, or been thrown.
_ADRIFT = 3.0


@dataclass(frozen=True)
class Snapshot:
    """A moment of a run, for `Simulation.restore`."""

    time: float
    seed: int
    _owed: float = field(repr=False)
    _made_from: str = field(repr=False)
    _memory: bytes = field(repr=False)


class Simulation:
    """One vehicle in one world. It starts at rest, and moves only inside `run`."""

    # Overridden by the rig that holds the wheels in the air.
    _ON_STAND = False

    _open_stepper: "_AnyStepper | None"
    _state: State | None
    _owed: float

    def __init__(
        self,
        vehicle: Vehicle | None = None,
        *,
        world: str | os.PathLike[str] | Terrain | World = "flat",
        surface: str | None = None,
        pose: Sequence[float] | None = None,
        step: float | None = None,
        seed: int = 0,
        record: str | os.PathLike[str] | None = None,
        gui: bool = False,
        engine: str | None = None,
    ) -> None:
        vehicle = load_vehicle() if vehicle is None else arguments.check_vehicle(vehicle)
        self.step = names.check_step(step)
        self.seed = names.check_seed(seed)
        self.world = resolve_world(world, self.seed)
        surface = self.world.default_surface if surface is None else surface
        self.surface = names.check_surface(surface, vehicle.surfaces)
        self.engine = choose_engine(engine, beyond_fast(vehicle, self.world, gui))
        self.vehicle = vehicle_for(vehicle, self.world.unknown_ground)
        self._generated = world if isinstance(world, str) and is_generated(world) else None
        self._first = (pose, self.seed)
        self._record, self._gui = record, gui
        self._recorder: Recorder | None = None
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        self._begin(self.world, pose, self.seed)

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = State.of(self._stepper.read(), self._imu)
        return self._state

    def run(
        self,
        command: Command | Callable[[State], Command],
        seconds: float,
        until: Callable[[State], bool] | None = None,
    ) -> State:
        """Drives for `seconds`, or until `until` returns true.

        Time advances in periods of 10 ms. What is left over counts in the next call.
        `command` may be a function of the state. It and `until` are called at 100 Hz.
        """
        left, owed = arguments.periods_in(seconds, self._owed)
        is_watched = callable(command) or until is not None or self._recorder is not None
        now = command if callable(command) else _for_one(command)
        self._check_open()
        while left > 0:
            periods = 1 if is_watched else min(left, _MOST_PERIODS_A_CALL)
            self._drive(_for_one(now(self.state)) if callable(now) else now, periods)
            left -= periods
            if until is not None and until(self.state):
                break
        self._owed = owed
        return self.state

    def reset(self, pose: Sequence[float] | None = None, seed: int | None = None) -> State:
        """Start again, as if newly made. Each argument is by default the one it was made with."""
        self._check_open()
        if self._recorder is not None and self.state.time > 0:
            raise self._recording_error("reset")
        first_pose, first_seed = self._first
        seed = first_seed if seed is None else names.check_seed(seed)
        self._begin(self._world_of(seed), first_pose if pose is None else pose, seed)
        return self.state

    def fail(self, part: str) -> None:
        """From now until `reset`, a motor turns freely, a brake holds nothing, or the steering
        sticks where it is. The driver is not told."""
        self._stepper.fail(arguments.part_number(part))
        if self._recorder is not None:
            self._recorder.add_failure(part)

    def snapshot(self) -> Snapshot:
        memory = self._fast("take a snapshot").save()
        return Snapshot(self.state.time, self.seed, self._owed, _digest(self._setup), memory)

    def restore(self, snapshot: Snapshot) -> State:
        """Go back, or on, to a snapshot of this simulation or of one that was made alike."""
        self._fast("restore a snapshot")
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"The snapshot is {snapshot!r}. Give what sim.snapshot() returns.")
        if self._recorder is not None:
            raise self._recording_error("restored")
        is_reseeded = snapshot.seed != self.seed
        setup = self._setup
        if is_reseeded:
            setup = replace(setup, world=self._world_of(snapshot.seed))
        if snapshot._made_from != _digest(setup):
            raise InputError(
                "The snapshot is of another vehicle, world, surface or step, or from another "
                "version. Restore it in a Simulation that was made as its own was."
            )
        if is_reseeded:
            self._begin(setup.world, self._first[0], snapshot.seed)
        self._fast("restore a snapshot").load(snapshot._memory)
        self._owed, self._state = snapshot._owed, None
        return self.state

    def close(self) -> None:
        """Free the world and finish the recording. `state` keeps its last value."""
        if self._open_stepper is not None:
            self._state, self._open_stepper = self.state, None
        self._resources.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _stepper(self) -> "_AnyStepper":
        return self._check_open()

    def _check_open(self) -> "_AnyStepper":
        if self._open_stepper is None:
            raise InputError("This Simulation is closed. Make a new one.")
        return self._open_stepper

    def _rig(self) -> "_AnyStepper":
        """The stepper, for `rigs` to change the state through."""
        self._state = None
        return self._stepper

    def _fast(self, deed: str) -> panter_dynamics.Stepper:
        if not isinstance(stepper := self._stepper, panter_dynamics.Stepper):
            raise InputError(f'Gazebo cannot {deed}. Make the Simulation with engine="fast".')
        return stepper

    def _world_of(self, seed: int) -> World:
        return resolve_world(self._generated, seed) if self._generated else self.world

    def _begin(self, world: World, pose: Sequence[float] | None, seed: int) -> None:
        """Nothing changes unless the new start succeeds."""
        setup = Setup(self.vehicle, world, self.surface, self.step, self._ON_STAND)
        place, imu = start_pose(self.vehicle.stance, world, pose), OnboardImu(self.vehicle, seed)
        with ExitStack() as resources:
            stepper: _AnyStepper
            if self.engine == FAST:
                stepper = fast_stepper(setup, place)
            else:
                from panter.simulation.engines.gazebo_start import (
                    gazebo_stepper,  # It loads Gazebo.
                )

                stepper = gazebo_stepper(setup, place, self._gui, resources)
            if not stepper.settle(place):
                _check_start(setup, place[2], stepper.fault(), State.of(stepper.read(), imu))
            if self._record is not None:
                rig = "stand" if self._ON_STAND else "none"
                about = RunSetup(
                    FORMAT_VERSION, None, self.surface, self.step, seed, rig, self.engine
                )
                recorder = Recorder(Path(self._record), about, self.vehicle, world)
                resources.callback(recorder.close)
                if self._recorder is not None:
                    self._recorder.discard()  # After a reset, the first recording has no rows.
                self._recorder = recorder
            self._resources.close()
            self._resources.push(resources.pop_all())
        self.world, self.seed, self._setup, self._imu = world, seed, setup, imu
        self._open_stepper, self._state = stepper, None
        self._owed = 0.0

    def _drive(self, command: Command, periods: int) -> None:
        stepper = self._stepper
        before = self.state if self._recorder is not None else None
        self._state = None
        if isinstance(command, Velocity):
            fault = stepper.drive_velocity(command.speed, command.yaw_rate, periods)
        else:
            fault = stepper.drive_torque(*command.spelt_out(), periods)
        if self._recorder is not None and before is not None:
            self._recorder.write(command, Request(*stepper.demand(), self.state.brake), before)
        self._check_fault(fault)

    def _check_fault(self, fault: int) -> None:
        if fault:
            raise _failure(self._setup, fault, self.state)

    def _recording_error(self, deed: str) -> InputError:
        return InputError(
            f"A recording holds one run, so this Simulation cannot be {deed}. Make a new one for "
            "each recording."
        )


@functools.lru_cache(maxsize=2)
def _digest(setup: Setup) -> str:
    return fingerprint((setup, version()))


def _for_one(given: object) -> Command:
    command = arguments.check_command(given)
    if command.has_rows:
        # An array of one number is a number, and a column of four is one vehicle's wheels.
        command = type(command)(*map(np.squeeze, vars(command).values()))
    if command.has_rows:
        raise InputError(
            "The command has a row for each of several vehicles. Give one vehicle's finite "
            "numbers, or use a panter.Batch."
        )
    return command


def _check_start(setup: Setup, z: float, fault: int, state: State) -> None:
    if fault:
        raise _failure(setup, fault, state)
    is_adrift = max(state.wheel_loads) < 1 or abs(state.position[2] - z) > _ADRIFT
    if setup.world.unknown_ground and is_adrift:
        raise InputError(
            f"{setup.world.sdf_file} has no ground just under the start. Add a static model as "
            "ground or, if it has one, give its height as z in the pose (x, y, yaw, z)."
        )


def _failure(setup: Setup, fault: int, state: State) -> SimulationError:
    if fault == DIVERGED:
        return DivergedError(
            f"The simulation diverged at {state.time:.2f} s. Take a smaller step than "
            f"{setup.step:g} s, or check the vehicle's values."
        )
    x, y, _ = state.position
    where = f"{setup.world.name} at x = {x:.1f} m, y = {y:.1f} m, after {state.time:.2f} s"
    return LeftTerrainError(
        f"The vehicle left the terrain of {where}. Turn or stop sooner, or use a larger world."
    )
