"""Drive the simulator with a log's commands or its speed, from the log's first state."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panter import rigs
from panter.calibration.commands import commands_of, is_driven, with_commands, without_old_driver
from panter.calibration.disturbances import DisturbanceSchedule
from panter.calibration.driving import BY_COMMANDS, follows_speed
from panter.calibration.recorded import CHARGE_KEY, recorded_surface, recorded_world
from panter.calibration.simulated import simulated_signals
from panter.calibration.start import Start, start_of
from panter.cycles.road import slope_of
from panter.cycles.speed_trace import SIGNALS, trace_of, with_true_steering
from panter.logs.log import Log, Signal, is_command
from panter.logs.vocabulary import ROAD_UNITS, UNITS
from panter.simulation.engines.choice import choose_engine, gazebo_only_feature
from panter.simulation.script import TRACE, Script
from panter.simulation.simulation import Simulation
from panter_common import names
from panter_common.arrays import Array
from panter_common.errors import InputError, warn
from panter_description.components.sensors import Imu
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import with_overrides
from panter_worlds.ground.terrain import Plane
from panter_worlds.world import World

# Each of these counts from wherever the logger's own zero was.
RELATIVE = ("x", "y", "z", "yaw", "energy", "state_of_charge")

STEERING_OFFSET, CHARGE = "steering_offset", "charge"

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
    driven_by: str | None = None

    def __post_init__(self) -> None:
        if self.drop is not None and not 0 < self.drop <= 10:
            raise InputError(f"--drop is {self.drop:g}. Give metres, above 0 and up to 10.")


@dataclass(frozen=True)
class Replay:
    name: str
    measured: Mapping[str, Signal]
    """The log's signals that the simulator gives too."""
    script: Script
    world: World
    surface: str
    step: float
    seed: int
    on_stand: bool
    pose: tuple[float, ...] | None
    start: Start
    disturbances: DisturbanceSchedule
    engine: str | None = None
    charge: float | None = None
    """The log's first, which replaces a vehicle's that is only assumed."""
    had_speed_control: bool = False
    """Its torques were a speed control's, under which `auto` has traction control on."""
    is_charge_guessed: bool = False
    """The log has no charge, but a voltage that depends on it."""
    steering_offset: float | None = None
    """This log's own, beyond the vehicle's. None where there is none to find."""

    @property
    def duration(self) -> float:
        return len(self.script) * names.CONTROL_PERIOD

    @property
    def follows_speed(self) -> bool:
        return bool(self.script["kind"][0] == TRACE)

    @property
    def unknowns(self) -> dict[str, float]:
        """What a sensor gave of this run, and a fit must therefore refine."""
        own = {} if self.follows_speed else dict(self.start.motion)
        if self.steering_offset is not None:
            own[STEERING_OFFSET] = self.steering_offset
        if self.charge is not None and self.is_charge_guessed:
            own[CHARGE] = self.charge
        return own

    def with_unknowns(self, values: Sequence[float]) -> "Replay":
        named = dict(zip(self.unknowns, values, strict=True))
        offset, charge = named.pop(STEERING_OFFSET, None), named.pop(CHARGE, self.charge)
        start = self.start if self.follows_speed else replace(self.start, motion=named)
        return replace(self, start=start, steering_offset=offset, charge=charge)

    def describe(self) -> str:
        ground = f"on {self.surface} in the world {self.world.name}"
        ground += ", on its own hills" * bool(self.script["slope"].any())
        return (
            f"{self.name} is replayed {'on a stand' if self.on_stand else ground}, at a step of "
            f"{self.step:g} s. It starts {self.start.describe()}"
            f"{', and a driver keeps to its speed' * self.follows_speed}."
            f"{self.disturbances.describe()}"
        )

    def run(self, vehicle: Vehicle) -> dict[str, Array]:
        """Each measured signal as the simulator has it, at the log's own times."""
        if self.charge is not None and vehicle.parameters[CHARGE_KEY].source == "assumed":
            vehicle = with_overrides(vehicle, {CHARGE_KEY: self.charge})
        if self.had_speed_control and vehicle.uses_traction_control(velocity_mode=True):
            vehicle = with_overrides(vehicle, {"motors.traction_control": True})
        script = self.script
        if self.follows_speed:
            offset = vehicle.steering.sensor_offset + (self.steering_offset or 0.0)
            script = with_true_steering(script, offset)
        with self._simulation(vehicle) as sim:
            self.start.apply(sim)
            rigs.incline(sim, script["slope"][0])
            return simulated_signals(sim, script, self.measured, self.disturbances)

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
    world = recorded_world(log, overrides.world, overrides.seed)
    start = start_of(log, vehicle, on_stand=on_stand, drop=overrides.drop)
    # Only a cycle's recording has a grade. Its torques are those of the cycle's driver.
    is_cycle = setup.is_recording and "grade" in log.signals
    if overrides.command_timeout is not None:
        log = replace(log, command_timeout=overrides.command_timeout or math.inf)
    if is_level := world.is_plane and world.ground == Plane() and not on_stand:
        log = _with_sound_road(log)
    as_recorded, log = log, without_old_driver(log)
    chosen = overrides.driven_by or (None if log is as_recorded else BY_COMMANDS)
    by_speed = not on_stand and follows_speed(log, vehicle, chosen, _shared(log))
    if by_speed:
        measured, script = _measured(log, start, signals), _speed_script(log, is_level)
    else:
        commanded = with_commands(log, vehicle)
        measured = _measured(commanded, start, signals)
        script = commands_of(commanded, vehicle, parked=not start.motion)
        if is_level and (slope := _slope(log)):
            script["slope"] = slope.at(np.arange(len(script)) * names.CONTROL_PERIOD)
        if not is_driven(commanded):
            warn(
                f"{log.path} has no speed command and no torque, so the vehicle coasts. If it was "
                "driven, name the column with --map command_torque=COLUMN, or give "
                "--driven-by speed."
            )
    charge = log.signals["state_of_charge"].values[0] if "state_of_charge" in log.signals else 0
    is_charge_guessed = not charge > 0 and vehicle.parameters[CHARGE_KEY].source == "assumed"
    is_charge_guessed &= "voltage" in measured and bool(np.ptp(measured["voltage"].values))
    charge = vehicle.battery.state_of_charge if is_charge_guessed else charge
    return Replay(
        name=str(log.path),
        measured=measured,
        script=script,
        world=world,
        surface=recorded_surface(log, overrides.surface, vehicle),
        step=names.check_step(setup.step if overrides.step is None else overrides.step),
        seed=seed,
        on_stand=on_stand,
        pose=_pose(log, world),
        start=start,
        disturbances=DisturbanceSchedule.of(log),
        steering_offset=0.0 if by_speed and np.isfinite(script["steering"][0]).sum() == 1 else None,
        # A logger that has no gauge often writes a zero.
        charge=min(float(charge), 1.0) if charge > 0 else None,
        is_charge_guessed=is_charge_guessed,
        had_speed_control=log is not as_recorded or is_cycle,
    )


def on_one_engine(
    replays: Sequence[Replay], vehicle: Vehicle, name: str | None, prefer: str
) -> list[Replay]:
    """That of this name, or else the preferred one if it can serve them all."""
    need = next(filter(None, (gazebo_only_feature(vehicle, each.world) for each in replays)), None)
    engine = choose_engine(name, need, prefer=prefer)
    return [replace(each, engine=engine) for each in replays]


def with_exact_imu(vehicle: Vehicle) -> Vehicle:
    """The log has its own noise, and the replay should add none."""
    imus = [name for name, sensor in vehicle.sensors.items() if isinstance(sensor, Imu)]
    return with_overrides(
        vehicle, {f"sensors.{name}.{error}": 0 for name in imus for error in _IMU_ERRORS}
    )


def _slope(log: Log) -> Signal | None:
    """A recording's z is a result, and says nothing of the road."""
    road = {name: log.signals[name] for name in ROAD_UNITS if name in log.signals}
    if "speed" not in log.signals:
        road.pop("elevation", None)
    speed = log.signals.get("speed") or road.get("grade")
    return speed and slope_of(replace(log, signals=road), speed)


def _with_sound_road(log: Log) -> Log:
    try:
        _slope(log)
    except InputError as error:
        warn(f"{error} It is replayed on the level.")
        return replace(log, signals={k: s for k, s in log.signals.items() if k not in ROAD_UNITS})
    return log


def _speed_script(log: Log, is_level: bool) -> Script:
    """A world that is not level has its own hills."""
    left_out = () if is_level else (*ROAD_UNITS, "z")
    given = {k: s for k, s in log.signals.items() if k in SIGNALS and k not in left_out}
    if "steering" not in given and "command_steering" in log.signals:
        given["steering"] = log.signals["command_steering"]
    trace = trace_of(replace(log, signals=given))
    late = round(log.signals["speed"].times[0] / names.CONTROL_PERIOD)
    return trace.script(-late, math.ceil(log.duration / names.CONTROL_PERIOD - 1e-3) - late)


def _shared(log: Log) -> set[str]:
    return {k for k in log.signals if k in UNITS and k not in ROAD_UNITS and not is_command(k)}


def _measured(log: Log, start: Start, chosen: Sequence[str]) -> dict[str, Signal]:
    measured, shared = {}, _shared(log)
    for name, signal in log.signals.items():
        if name in shared and (not chosen or name in chosen):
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
    if world.is_plane:
        return x, y, yaw
    pose = first.get("x", x), first.get("y", y), yaw
    # The height chooses among the floors of an SDF world, such as a bridge and the road under it.
    needs_height = world.unknown_ground or len(world.floors(*pose[:2])) > 1
    return (*pose, first["z"]) if needs_height and "z" in first else pose


def as_signals(replay: Replay, simulated: Mapping[str, Array]) -> dict[str, Signal]:
    """The replay's signals, with the RELATIVE ones moved to start where the log's do."""
    signals = {}
    for name, signal in replay.measured.items():
        early = signal.times <= signal.times[0] + 0.1
        offset = np.mean((signal.values - simulated[name])[early]) if name in RELATIVE else 0
        signals[name] = replace(signal, values=simulated[name] + offset)
    return signals
