"""Refuses an option of `compare` or `fit` that would do nothing in the replays of these logs."""

from collections.abc import Sequence

from panter.calibration.drive_mode import BY_COMMANDS
from panter.calibration.logged_commands import is_driven, with_inferred_commands
from panter.calibration.parameters import Unknown, with_values
from panter.calibration.resimulation import Replay
from panter.cli.options import Arguments
from panter.cli.unused import check_options
from panter.logs import Log
from panter.logs.signal_names import ROAD_UNITS
from panter.simulation.key_usage import Feature, Run
from panter.simulation.script import VELOCITY
from panter_common.errors import InputError
from panter_description.vehicle import Vehicle
from panter_worlds.ground.terrain import Plane


def checked_replays(
    arguments: Arguments,
    logs: Sequence[Log],
    replays: Sequence[Replay],
    vehicle: Vehicle,
    *,
    parameters: Sequence[Unknown] = (),
    has_noise: bool = False,
) -> list[Run]:
    """Returns how the replays run the vehicle. `has_noise` says that the IMU keeps its noise."""
    if reason := _unused_replay_option(arguments, logs, replays, vehicle):
        raise InputError(f"{reason}. Leave it out.")
    vehicles = [vehicle, _during_fit(vehicle, parameters)] if parameters else [vehicle]
    runs = [
        Run(
            each,
            None if replay.on_stand else replay.world,
            replay.surface,
            _features(replay, has_noise),
        )
        for each in vehicles
        for replay in replays
    ]
    check_options(arguments, runs, varied=[each.name for each in parameters], flag="--parameters")
    return runs


def _unused_replay_option(
    arguments: Arguments, logs: Sequence[Log], replays: Sequence[Replay], vehicle: Vehicle
) -> str | None:
    """Returns why one of the options would do nothing, or None."""
    if all(replay.on_stand for replay in replays):
        for name in ("world", "drop", "driven_by"):
            if arguments[name] not in (None, BY_COMMANDS):
                return f"--{name.replace('_', '-')} would do nothing: the wheels are on a stand"
    pairs = list(zip(logs, replays, strict=True))
    if arguments["command_timeout"] is not None and not any(
        not replay.inputs and is_driven(with_inferred_commands(log, vehicle))
        for log, replay in pairs
    ):
        return "--command-timeout would do nothing: no command drives this replay"
    for name in ROAD_UNITS:
        mapped = [replay for log, replay in pairs if name in log.mapped]
        if mapped and not any(map(_is_on_level_ground, mapped)):
            return f"--map {name} would do nothing: only a level world takes its hills from a log"
    return None


def _is_on_level_ground(replay: Replay) -> bool:
    return not replay.on_stand and replay.world.is_plane and replay.world.ground == Plane()


def _features(replay: Replay, has_noise: bool) -> Feature:
    """Returns the features of the vehicle that this replay uses."""
    has_imu = any(name.startswith("imu_") for name in replay.measured)
    has_speed_control = replay.had_speed_control or (replay.script["kind"] == VELOCITY).any()
    features = Feature.NONE
    for feature, is_present in (
        (Feature.VELOCITY_MODE, has_speed_control),
        (Feature.SPEED_TRACE, replay.follows_speed),
        (Feature.LOGGED_STEERING, replay.steering_offset is not None),
        (Feature.LOGGED_WHEEL_SPEEDS, replay.follows_wheel_speeds),
        (Feature.IMU, has_imu),
        (Feature.IMU_NOISE, has_imu and has_noise),
    ):
        if is_present:
            features |= feature
    return features


def _during_fit(vehicle: Vehicle, parameters: Sequence[Unknown]) -> Vehicle:
    """Returns a vehicle that the fit can reach, in which one parameter may enable another.

    A fitted payload has a position, and a fitted peak friction can rise above the sliding one.
    """
    values = {each.name: each.start for each in parameters}
    for each in parameters:
        if each.name == "payload.mass":
            values[each.name] = each.start or each.typical_size / 100
        elif each.name.endswith(".peak_friction"):
            values[each.name] = each.maximum
    return with_values(vehicle, values)
