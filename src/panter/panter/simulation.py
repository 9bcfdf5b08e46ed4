"""The simulator in lockstep with a Python program."""

import math
import numbers
import os
import tempfile
import weakref
import xml.etree.ElementTree as ET
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from panter.engines import window
from panter.engines.gazebo import engine, private_network, server_environment, wait_for_discovery
from panter.engines.scene import scene_sdf
from panter.errors import DivergedError, LeftTerrainError, SimulationError
from panter.imu import OnboardImu
from panter.recording.recorder import Recorder
from panter.recording.run_setup import FORMAT_VERSION, RunSetup
from panter.state import State
from panter.worlds import resolve_world
from panter_common import names
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command, Course, Torque, Velocity
from panter_control.control.driver import Driver
from panter_description.plant import plant_values, vehicle_for
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import load_vehicle
from panter_worlds.ground_values import ground_values
from panter_worlds.placement import Pose, start_pose
from panter_worlds.terrain import Terrain
from panter_worlds.world import World
from panter_worlds.world_sdf import resource_paths

_PERIODS_A_SECOND = round(1 / CONTROL_PERIOD)
# The vehicle has settled once nothing has moved faster than this (m/s) for so many periods.
_SETTLED_SPEED, _SETTLED_PERIODS = 2e-4, 10
_MOST_SETTLING_PERIODS = 3 * _PERIODS_A_SECOND
# In a user's SDF world the edge is unknown, but nothing on the ground sinks this fast (m/s).
_FALLING_SPEED = 30.0


class Simulation:
    """One vehicle in one world. It starts at rest, and moves only inside `run`."""

    # Overridden by the rig that holds the wheels in the air.
    _ON_STAND = False

    def __init__(
        self,
        vehicle: Vehicle | None = None,
        *,
        world: str | os.PathLike[str] | Terrain | World = "flat",
        surface: str = names.DEFAULT_SURFACE,
        pose: Sequence[float] | None = None,
        step: float | None = None,
        seed: int = 0,
        record: str | os.PathLike[str] | None = None,
        gui: bool = False,
    ) -> None:
        if not isinstance(vehicle, Vehicle | None):
            raise InputError(f"The vehicle is {vehicle!r}. Give what panter.load_vehicle returns.")
        self.surface = names.check_surface(surface)
        self.step = names.check_step(step)
        self.seed = names.check_seed(seed)
        self.world = resolve_world(world, self.seed)
        self.vehicle = vehicle_for(vehicle or load_vehicle(), self.world.sdf_file)
        self._driver = Driver(self.vehicle)
        self._imu = OnboardImu(self.vehicle, self.seed)
        self._periods, self._periods_owed = 0, 0.0
        self._brake = 1.0
        self._state: State | None = None
        self._recorder: Recorder | None = None
        self._open_stepper: engine.Stepper | None = None
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        try:
            place = start_pose(self.vehicle.stance, self.world, pose)
            self._start(place, gui)
            self._settle(place)
            if record is not None:
                rig = "stand" if self._ON_STAND else "none"
                setup = RunSetup(FORMAT_VERSION, None, self.surface, self.step, self.seed, rig)
                self._recorder = Recorder(Path(record), setup, self.vehicle, self.world)
                self._resources.callback(self._recorder.close)
        except BaseException:
            self._open_stepper = None
            self._resources.close()
            raise

    @property
    def state(self) -> State:
        if self._state is None:
            time = self._periods / _PERIODS_A_SECOND
            self._state = State(time, *self._stepper.read(), self._brake, self._imu)  # type: ignore[call-arg]
        return self._state

    def run(
        self,
        command: Command | Callable[[State], Command],
        seconds: float,
        until: Callable[[State], bool] | None = None,
    ) -> State:
        """Drive for `seconds`, to the nearest 10 ms, or `until` that says so.

        `command` may be a function of the state. It and `until` are called at 100 Hz.
        """
        if not (isinstance(seconds, numbers.Real) and 0 <= float(seconds) < math.inf):
            raise InputError(f"seconds is {seconds!r}. Give a finite number, zero or more.")
        stepper, driver, motors = self._stepper, self._driver, self.vehicle.motors
        limits_slip = {mode: motors.limits_slip(velocity_mode=mode) for mode in (False, True)}
        # What rounding leaves over counts towards the next run, so that short runs add up.
        due = seconds * _PERIODS_A_SECOND + self._periods_owed
        self._periods_owed = due - round(due)
        for _ in range(round(due)):
            now = command(self.state) if callable(command) else command
            if not isinstance(now, (Velocity, Torque)):
                raise InputError(
                    f"The command is {now!r}. Give a panter.Velocity or panter.Torque."
                )
            course = Course(*stepper.course())
            request = driver.request(now, stepper.wheel_speeds(), CONTROL_PERIOD, None, course)
            if self._recorder is not None:
                self._recorder.write(now, request, self.state)
            sound = stepper.advance(*request, limits_slip[isinstance(now, Velocity)])
            self._periods += 1
            self._brake, self._state = request.brake, None
            if not sound or (
                self.world.ground is None and self.state.velocity[2] < -_FALLING_SPEED
            ):
                raise self._failure()
            if until is not None and until(self.state):
                break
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
    def _stepper(self) -> engine.Stepper:
        if self._open_stepper is None:
            raise InputError("This Simulation is closed. Make a new one.")
        return self._open_stepper

    def _rig(self) -> engine.Stepper:
        """The stepper, for `rigs` to change the state through."""
        self._state = None
        return self._stepper

    def _start(self, place: Pose, gui: bool) -> None:
        if gui:
            window.check_window_can_open()
        setting = (self.vehicle, self.world, self.surface)
        variables = server_environment(resource_paths(self.world))
        # Only a window, or the models and systems of a user's own world, need a whole server.
        served = gui or self.world.sdf_file is not None
        with ExitStack() as loading:
            # Only a window reads the files after the start.
            keeper = self._resources if gui else loading
            folder = Path(keeper.enter_context(tempfile.TemporaryDirectory(prefix="panter-")))
            values = plant_values(self.vehicle, self.world.surfaces(self.surface), self.step)
            values |= ground_values(self.world, self.surface, folder)
            sdf = scene_sdf(
                *setting, folder, pose=place, step=self.step, gui=gui, on_stand=self._ON_STAND
            )
            if served:
                loading.enter_context(private_network(variables))
            try:
                self._open_stepper = engine.Stepper(sdf, served, names.MODEL, values)
            except RuntimeError as error:
                raise SimulationError(f"{self.world.name}: {error}.") from None
            if served:
                wait_for_discovery()
            # The first step loads the meshes, and opens a server's topics.
            self._stepper.settle()
        # Gazebo would keep each terrain's mesh for ever, though the engine has its own copy by now.
        if self.world.ground is not None:
            for mesh in ET.fromstring(sdf).iterfind(".//collision/geometry/mesh/uri"):
                engine.forget_mesh(mesh.text or "")
        if gui:
            self._resources.callback(window.close_window, window.open_window(variables))

    def _settle(self, place: Pose) -> None:
        quiet = 0
        for _ in range(_MOST_SETTLING_PERIODS):
            quiet = quiet + 1 if self._stepper.settle() < _SETTLED_SPEED else 0
            if quiet == _SETTLED_PERIODS:
                return
        if self._stepper.has_diverged():
            raise self._failure()
        if self.world.ground is None and max(self.state.wheel_loads) < 1:
            raise InputError(
                f"{self.world.sdf_file} has no ground just under the start. Give the ground's "
                "height as z in the pose (x, y, yaw, z)."
            )
        # It is falling, or sliding down ground too steep to hold it. It starts from rest, where it
        # was put, all the same.
        if self.world.ground is not None and math.dist(self.state.position, place[:3]) > 0.1:
            self._rig().set_pose(place[:3], place[3:])
        self._rig().set_velocity((0, 0, 0), (0, 0, 0), (0, 0, 0, 0))

    def _failure(self) -> SimulationError:
        state = self.state
        if self._stepper.has_diverged():
            return DivergedError(
                f"The simulation diverged at {state.time:.2f} s. Take a smaller step than "
                f"{self.step:g} s, or check the vehicle's values."
            )
        x, y, _ = state.position
        return LeftTerrainError(
            f"The vehicle left the terrain of {self.world.name} at x = {x:.1f} m, y = {y:.1f} m, "
            f"after {state.time:.2f} s. Turn or stop sooner, or use a larger world."
        )
