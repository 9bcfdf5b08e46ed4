"""Drive the simulator with a log's commands, from the log's first state."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter import rigs
from panter.calibration.commands import commands_of, is_driven, with_commands
from panter.calibration.start import Start, start_of
from panter.engines.choice import GAZEBO, beyond_fast, choose_engine
from panter.logs.log import Array, Log, Signal, is_command
from panter.logs.vocabulary import ROAD_UNITS, UNITS
from panter.recording.run_setup import GROUND_SUFFIX, load_ground
from panter.recording.signals import STATE_UNITS, per_side, per_wheel, state_values
from panter.simulation import Simulation
from panter.worlds import resolve_world
from panter_common import names
from panter_common.errors import InputError, warn
from panter_control.control.commands import Command
from panter_description.sensors import Imu
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import with_overrides
from panter_worlds.terrain import Plane
from panter_worlds.world import World

# Each of these counts from wherever the logger's own zero was.
RELATIVE = ("x", "y", "z", "yaw", "energy", "state_of_charge")

_IMU_ERRORS = ("acceleration_noise", "acceleration_bias", "gyro_noise", "gyro_bias")
_LONGEST = 6 * 3600.0
# The heading of a log with no yaw is that of its first so many metres.
_HEADING_BASE = 5.0


@dataclass(frozen=True)
class Overrides:
    """What the user says of the runs. None leaves it to each log."""

    world: str | None = None
    surface: str | None = None
    step: float | None = None
    seed: int | None = None
    on_stand: bool = False
    drop: float | None = None
    command_timeout: float | None = None

    def __post_init__(self) -> None:
        if self.drop is not None and not 0 < self.drop <= 10:
            raise InputError(f"--drop is {self.drop:g}. Give metres, above 0 and up to 10.")


@dataclass(frozen=True)
class Replay:
    name: str
    measured: Mapping[str, Signal]
    """The log's signals that the simulator gives too."""
    commands: Sequence[Command]
    world: World
    surface: str
    step: float
    seed: int
    on_stand: bool
    pose: tuple[float, ...] | None
    start: Start
    engine: str | None = None

    def describe(self) -> str:
        ground = f"on {self.surface} in the world {self.world.name}"
        return (
            f"{self.name} is replayed {'on a stand' if self.on_stand else ground}, at a step of "
            f"{self.step:g} s. It starts {self.start.describe()}."
        )

    def run(self, vehicle: Vehicle) -> dict[str, Array]:
        """Each measured signal as the simulator has it, at the log's own times."""
        with self._simulation(vehicle) as sim:
            self.start.apply(sim)
            rows = np.empty((len(self.commands) + 1, len(STATE_UNITS)))
            rows[0] = state_values(sim.state)
            for row, command in enumerate(self.commands, 1):
                rows[row] = state_values(sim.run(command, names.CONTROL_PERIOD))
        columns = _with_derived(dict(zip(STATE_UNITS, rows.T, strict=True)), vehicle)
        times = np.arange(len(rows)) * names.CONTROL_PERIOD
        return {
            name: np.interp(signal.times, times, columns[name])
            for name, signal in self.measured.items()
        }

    def _simulation(self, vehicle: Vehicle) -> Simulation:
        if self.on_stand:
            return rigs.on_stand(vehicle, self.step, engine=self.engine)
        return Simulation(
            vehicle,
            world=self.world,
            surface=self.surface,
            pose=self.pose,
            step=self.step,
            seed=self.seed,
            engine=self.engine,
        )


def replay_of(
    log: Log,
    vehicle: Vehicle,
    overrides: Overrides = Overrides(),  # noqa: B008 (it is frozen)
    signals: Sequence[str] = (),
) -> Replay:
    """`signals`, if any are given, are the only ones to be scored."""
    if log.duration > _LONGEST:
        raise InputError(
            f"{log.path} lasts {log.duration / 3600:.3g} hours, too long to replay. Take a part "
            'with --from and --to, or give the time its unit, as in "time (ms)".'
        )
    setup = log.setup
    on_stand = overrides.on_stand or setup.rig == "stand"
    seed = (setup.seed or 0) if overrides.seed is None else overrides.seed
    world = _world(log, overrides.world, seed)
    start = start_of(log, vehicle, on_stand=on_stand, drop=overrides.drop)
    if overrides.command_timeout is not None:
        log = replace(log, command_timeout=overrides.command_timeout or math.inf)
    commanded = with_commands(log, vehicle)
    measured = _measured(commanded, start, signals)
    if not is_driven(commanded):
        warn(
            f"{log.path} has no speed command and no torque, so the vehicle coasts. If it was "
            "driven, name the column with --map command_torque=COLUMN."
        )
    return Replay(
        name=str(log.path),
        measured=measured,
        commands=commands_of(commanded, vehicle, parked=not start.motion),
        world=world,
        surface=_surface(log, overrides.surface),
        step=names.check_step(setup.step if overrides.step is None else overrides.step),
        seed=seed,
        on_stand=on_stand,
        pose=_pose(log, world),
        start=start,
    )


def on_one_engine(
    replays: Sequence[Replay], vehicle: Vehicle, name: str | None, prefer: str
) -> list[Replay]:
    """That of this name, or else the preferred one if it can serve them all."""
    need = next(filter(None, (beyond_fast(vehicle, each.world) for each in replays)), None)
    if any(each.world.obstacles for each in replays):
        prefer = GAZEBO
    engine = choose_engine(name, need, prefer=prefer)
    return [replace(each, engine=engine) for each in replays]


def with_exact_imu(vehicle: Vehicle) -> Vehicle:
    """The log has its own noise, and the replay should add none."""
    imus = [name for name, sensor in vehicle.sensors.items() if isinstance(sensor, Imu)]
    return with_overrides(
        vehicle, {f"sensors.{name}.{error}": 0 for name in imus for error in _IMU_ERRORS}
    )


def _measured(log: Log, start: Start, chosen: Sequence[str]) -> dict[str, Signal]:
    measured = {}
    for name, signal in log.signals.items():
        if (
            name in UNITS
            and name not in ROAD_UNITS
            and not is_command(name)
            and (not chosen or name in chosen)
        ):
            # The first reading has the jolt of the rig that sets the start.
            signal = signal.part(
                signal.times > (0.99 * names.CONTROL_PERIOD if start.motion else -1)
            )
            if len(signal.times) > 1:
                measured[name] = signal
    if not measured:
        raise InputError(
            f"{log.path} shares no signal with the simulator{' in --signals' * bool(chosen)}. It "
            f"has: {', '.join(log.signals)}. Name a measurement, as in --map speed=COLUMN."
        )
    return measured


def _surface(log: Log, chosen: str | None) -> str:
    if chosen is not None:
        return names.check_surface(chosen)
    try:
        return names.check_surface(log.setup.surface or names.DEFAULT_SURFACE)
    except InputError as error:
        raise InputError(f"{log.path}: {error} Give one with --surface.") from None


def _world(log: Log, chosen: str | None, seed: int) -> World:
    stored = log.setup.world or "flat"
    if chosen is not None:
        return resolve_world(chosen, seed)
    if stored.endswith(GROUND_SUFFIX):
        return resolve_world(load_ground(log.path.parent / stored), seed)
    try:
        return resolve_world(stored, seed)
    except InputError as error:
        raise InputError(f"{log.path}: {error} Give the world with --world.") from None


def _pose(log: Log, world: World) -> tuple[float, ...] | None:
    first = {name: float(signal.values[0]) for name, signal in log.signals.items()}
    x, y, yaw = world.start
    if "yaw" in first:
        yaw = first["yaw"]
    elif "x" in first and "y" in first:
        east = log.signals["x"].values - first["x"]
        north = log.signals["y"].at(log.signals["x"].times) - first["y"]
        for index in np.flatnonzero(np.hypot(east, north) > _HEADING_BASE)[:1]:
            yaw = math.atan2(north[index], east[index])
    # A plane is the same everywhere, and a map's coordinates may lie far from the origin.
    if isinstance(world.ground, Plane):
        return x, y, yaw
    pose = first.get("x", x), first.get("y", y), yaw
    return (*pose, first["z"]) if world.ground is None and "z" in first else pose


def _with_derived(columns: dict[str, Array], vehicle: Vehicle) -> dict[str, Array]:
    columns["yaw"] = np.asarray(np.unwrap(columns["yaw"]), float)
    for name in ("wheel_speed", "wheel_torque"):
        columns[name] = np.mean([columns[each] for each in per_wheel(name)], axis=0)
    # The centre angle's cotangent is the mean of the two wheels'.
    left, right = (np.tan(columns[side]) for side in per_side("steering"))
    centre = np.divide(2 * left * right, left + right, out=left.copy(), where=left * right > 0)
    columns["steering"] = np.arctan(centre)
    for wheel, corner in zip(names.WHEELS, vehicle.corners, strict=True):
        weight = corner.wheel.mass * names.GRAVITY
        columns[f"hub_load_{wheel}"] = columns[f"wheel_load_{wheel}"] - weight
    return columns


def as_signals(replay: Replay, simulated: Mapping[str, Array]) -> dict[str, Signal]:
    """The replay's signals, with the RELATIVE ones moved to start where the log's do."""
    signals = {}
    for name, signal in replay.measured.items():
        early = signal.times <= signal.times[0] + 0.1
        offset = np.mean((signal.values - simulated[name])[early]) if name in RELATIVE else 0
        signals[name] = replace(signal, values=simulated[name] + offset)
    return signals
