"""Simulates one vehicle in lockstep with a Python program: time passes only inside `run`."""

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
from panter.simulation.engines.choice import FAST, choose_engine, gazebo_only_feature
from panter.simulation.engines.fast import fast_stepper
from panter.simulation.engines.setup import Setup
from panter.state.imu import OnboardImu
from panter.state.vehicle_state import State
from panter.version import version
from panter_common import names
from panter_common.errors import InputError
from panter_common.files.fingerprint import fingerprint
from panter_control.control.commands import (
    Command,
    Demand,
    MotorSpeeds,
    SpeedTargets,
    Torque,
    Velocity,
    cpp_steering,
)
from panter_description.export.model_settings import vehicle_for_ground
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose
from panter_worlds.world import World, is_generated, load_world

if TYPE_CHECKING:
    from panter_dynamics import _AnyStepper

# Python handles Ctrl-C only between calls into C++, so each call is kept short.
_MAX_PERIODS_PER_CALL = 100
# A vehicle that settles this far (m) above or below its start has fallen, or has been thrown.
_MAX_SETTLING_HEIGHT = 3.0


@dataclass(frozen=True)
class Snapshot:
    """The complete state of a run at one moment, for `Simulation.restore`."""

    time: float
    seed: int
    leftover_periods: float = field(repr=False)
    setup_digest: str = field(repr=False)
    stepper_state: bytes = field(repr=False)


class Simulation:
    """One vehicle in one world. It starts at rest, and moves only inside `run`."""

    # panter.rigs.on_stand overrides this, to hold the wheels in the air.
    _ON_STAND = False

    _stepper: "_AnyStepper | None"
    _state: State | None
    _leftover_periods: float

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
        self.world = load_world(world, self.seed)
        surface = self.world.default_surface if surface is None else surface
        self.surface = names.check_surface(surface, vehicle.surfaces)
        self.engine = choose_engine(engine, gazebo_only_feature(vehicle, self.world, gui))
        self.vehicle = vehicle_for_ground(vehicle, self.world.unknown_ground)
        # A generated world is made again when the seed changes.
        self._generated_world_name = (
            world if isinstance(world, str) and is_generated(world) else None
        )
        self._first_pose, self._first_seed = pose, self.seed
        self._recording_path, self._gui = record, gui
        self.recorder: Recorder | None = None
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        self._begin(self.world, pose, self.seed)

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = State.from_fields(self._checked_stepper().read(), self.onboard_imu)
        return self._state

    def run(
        self,
        command: Command | MotorSpeeds | Callable[[State], Command | MotorSpeeds],
        seconds: float,
        until: Callable[[State], bool] | None = None,
    ) -> State:
        """Drives for `seconds`, or until `until` returns true.

        Time advances in periods of 10 ms. What is left over counts in the next call.
        `command` may be a function of the state. It and `until` are called at 100 Hz.
        """
        remaining, leftover = arguments.periods_in(seconds, self._leftover_periods)
        needs_every_period = callable(command) or until is not None or self.recorder is not None
        command = command if callable(command) else _single_command(command)
        self._checked_stepper()
        while remaining > 0:
            periods = 1 if needs_every_period else min(remaining, _MAX_PERIODS_PER_CALL)
            self._drive(
                _single_command(command(self.state)) if callable(command) else command, periods
            )
            remaining -= periods
            if until is not None and until(self.state):
                break
        self._leftover_periods = leftover
        return self.state

    def reset(self, pose: Sequence[float] | None = None, seed: int | None = None) -> State:
        """Returns to the initial state. Each argument defaults to its original value."""
        self._checked_stepper()
        if self.recorder is not None and self.state.time > 0:
            raise self._recording_error("reset")
        seed = self._first_seed if seed is None else names.check_seed(seed)
        self._begin(self._world_with_seed(seed), self._first_pose if pose is None else pose, seed)
        return self.state

    def fail(self, part: str) -> None:
        """Makes a part fail until the next `reset`. The driver does not know of the failure.

        A failed motor turns freely, a failed brake gives no torque, and failed steering sticks.
        """
        self._checked_stepper().fail(arguments.part_number(part))
        if self.recorder is not None:
            self.recorder.add_failure(part)

    def snapshot(self) -> Snapshot:
        """Returns the present moment, for `restore`. Only the fast engine can do this."""
        saved = self._fast_stepper("take a snapshot").save()
        return Snapshot(
            self.state.time, self.seed, self._leftover_periods, _digest(self._setup), saved
        )

    def restore(self, snapshot: Snapshot) -> State:
        """Goes to a snapshot of this simulation, or of one with the same vehicle and ground."""
        self._fast_stepper("restore a snapshot")
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"The snapshot is {snapshot!r}. Give what sim.snapshot() returns.")
        if self.recorder is not None:
            raise self._recording_error("restored")
        is_reseeded = snapshot.seed != self.seed
        setup = self._setup
        if is_reseeded:
            setup = replace(setup, world=self._world_with_seed(snapshot.seed))
        if snapshot.setup_digest != _digest(setup):
            raise InputError(
                "The snapshot is of another vehicle, world, surface or step, or from another "
                "version. Restore it in a Simulation that was made with the same arguments."
            )
        if is_reseeded:
            self._begin(setup.world, self._first_pose, snapshot.seed)
        self._fast_stepper("restore a snapshot").load(snapshot.stepper_state)
        self._leftover_periods, self._state = snapshot.leftover_periods, None
        return self.state

    def close(self) -> None:
        """Frees the world and finishes the recording. `state` keeps its last value."""
        if self._stepper is not None:
            self._state, self._stepper = self.state, None
        self._resources.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The next two methods are for panter.rigs, and for the users of panter.simulation.script.

    def stepper(self) -> "_AnyStepper":
        """Returns the C++ stepper, to be changed or run at once. `state` is then read again."""
        stepper = self._checked_stepper()
        self._state = None
        return stepper

    def raise_if_faulted(self) -> None:
        """Raises SimulationError if the stepper's last run diverged or left the terrain."""
        if fault := self._checked_stepper().fault():
            raise _fault_error(self._setup, fault, self.state)

    def _checked_stepper(self) -> "_AnyStepper":
        if self._stepper is None:
            raise InputError("This Simulation is closed. Make a new one.")
        return self._stepper

    def _fast_stepper(self, action: str) -> panter_dynamics.Stepper:
        if not isinstance(stepper := self._checked_stepper(), panter_dynamics.Stepper):
            raise InputError(f'Gazebo cannot {action}. Make the Simulation with engine="fast".')
        return stepper

    def _world_with_seed(self, seed: int) -> World:
        return (
            load_world(self._generated_world_name, seed)
            if self._generated_world_name
            else self.world
        )

    def _begin(self, world: World, pose: Sequence[float] | None, seed: int) -> None:
        """Starts the vehicle, and lets it settle. If that fails, the simulation is unchanged."""
        setup = Setup(self.vehicle, world, self.surface, self.step, self._ON_STAND)
        start, imu = start_pose(self.vehicle.stance, world, pose), OnboardImu(self.vehicle, seed)
        with ExitStack() as resources:
            stepper: _AnyStepper
            if self.engine == FAST:
                stepper = fast_stepper(setup, start)
            else:
                # This import loads Gazebo, which is slow.
                from panter.simulation.engines.gazebo_start import gazebo_stepper

                stepper = gazebo_stepper(setup, start, self._gui, resources)
            if not stepper.settle(start):
                state = State.from_fields(stepper.read(), imu)
                _check_start(setup, start.z, stepper.fault(), state)
            if self._recording_path is not None:
                rig = "stand" if self._ON_STAND else "none"
                run_setup = RunSetup(
                    FORMAT_VERSION, None, self.surface, self.step, seed, rig, self.engine
                )
                recorder = Recorder(Path(self._recording_path), run_setup, self.vehicle, world)
                resources.callback(recorder.close)
                if self.recorder is not None:
                    self.recorder.discard()  # After a reset, the first recording has no rows.
                self.recorder = recorder
            self._resources.close()
            self._resources.push(resources.pop_all())
        self.world, self.seed, self._setup, self.onboard_imu = world, seed, setup, imu
        self._stepper, self._state = stepper, None
        self._leftover_periods = 0.0

    def _drive(self, command: Command | MotorSpeeds, periods: int) -> None:
        stepper = self._checked_stepper()
        state_before = self.state if self.recorder is not None else None
        self._state = None
        if isinstance(command, Velocity):
            fault = stepper.drive_velocity(command.speed, command.yaw_rate, periods)
        elif isinstance(command, Torque):
            fault = stepper.drive_torque(*command.as_cpp_fields(), periods)
        else:
            speeds, is_free, uses_brake = SpeedTargets.of(command)
            steering = cpp_steering(command.steering)
            fault = stepper.drive_wheel_speeds(speeds, *steering, is_free, uses_brake, periods)
        if self.recorder is not None and state_before is not None:
            demand = Demand.from_cpp_fields(**stepper.demand())
            # A recording has no form for a free wheel, so it gets the drives' torques.
            recorded = Torque(*demand) if isinstance(command, MotorSpeeds) else command
            self.recorder.write(recorded, demand, state_before)
        if fault:
            raise _fault_error(self._setup, fault, self.state)

    def _recording_error(self, action: str) -> InputError:
        return InputError(
            f"A recording holds one run, so this Simulation cannot be {action}. Make a new one for "
            "each recording."
        )


@functools.lru_cache(maxsize=2)
def _digest(setup: Setup) -> str:
    return fingerprint((setup, version()))


def _single_command(argument: object) -> Command | MotorSpeeds:
    """Returns the checked command for one vehicle, with no arrays in it."""
    if isinstance(argument, MotorSpeeds):
        return argument
    command = arguments.check_command(argument)
    if command.has_rows:
        # An array with one number counts as a number, and a column of four as the four wheels.
        command = type(command)(*map(np.squeeze, vars(command).values()))
    if command.has_rows:
        raise InputError(
            "The command has a row for each of several vehicles. Give one vehicle's finite "
            "numbers, or use a panter.Batch."
        )
    return command


def _check_start(setup: Setup, z: float, fault: int, state: State) -> None:
    """Raises an error if a vehicle that did not settle has a fault, or has no ground under it."""
    if fault:
        raise _fault_error(setup, fault, state)
    has_no_ground = max(state.wheel_loads) < 1 or abs(state.position[2] - z) > _MAX_SETTLING_HEIGHT
    if setup.world.unknown_ground and has_no_ground:
        raise InputError(
            f"{setup.world.sdf_file} has no ground just under the start. Add a static model as "
            "ground or, if it has one, give its height as z in the pose (x, y, yaw, z)."
        )


def _fault_error(setup: Setup, fault: int, state: State) -> SimulationError:
    if fault == panter_dynamics.DIVERGED:
        return DivergedError(
            f"The simulation diverged at {state.time:.2f} s. Take a smaller step than "
            f"{setup.step:g} s, or check the vehicle's values."
        )
    x, y, _ = state.position
    where = f"{setup.world.name} at x = {x:.1f} m, y = {y:.1f} m, after {state.time:.2f} s"
    return LeftTerrainError(
        f"The vehicle left the terrain of {where}. Turn or stop sooner, or use a larger world."
    )
