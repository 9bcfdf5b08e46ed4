"""Restores the vehicle, the surface and the world that a log was recorded with."""

from dataclasses import replace

from panter.logs.log import Log
from panter.recording.ground import GROUND_SUFFIX, ground_digest, load_ground
from panter.recording.stored_vehicle import restore_vehicle
from panter.simulation.worlds import resolve_world
from panter_common import names
from panter_common.errors import InputError, prefix_errors
from panter_common.frozen import FrozenDict
from panter_description.vehicle import Vehicle
from panter_worlds.world import World

CHARGE_KEY = "battery.state_of_charge"


def recorded_vehicle(log: Log) -> Vehicle | None:
    """Returns the vehicle that a recording holds, or None."""
    if log.setup.vehicle is None:
        return None
    with prefix_errors(f"{log.path}: its vehicle"):
        vehicle = restore_vehicle(log.setup.vehicle)
    # A replay replaces an assumed charge with the log's first, which is lower after --from.
    charge = replace(vehicle.parameters[CHARGE_KEY], source="assumed")
    return replace(vehicle, parameters=FrozenDict({**vehicle.parameters, CHARGE_KEY: charge}))


def recorded_surface(log: Log, chosen: str | None, vehicle: Vehicle) -> str:
    """Returns the `chosen` surface, or else the log's, or else the default."""
    if chosen is not None:
        return names.check_surface(chosen, vehicle.surfaces)
    try:
        return names.check_surface(log.setup.surface or names.DEFAULT_SURFACE, vehicle.surfaces)
    except InputError as error:
        raise InputError(f"{log.path}: {error} Give one with --surface.") from None


def recorded_world(log: Log, chosen: str | None, chosen_seed: int | None = None) -> World:
    """Returns the log's world, unless the user chose another world or another seed.

    A world whose ground has changed since the recording is refused.
    """
    setup = log.setup
    seed = (setup.seed or 0) if chosen_seed is None else chosen_seed
    if chosen is not None:
        return resolve_world(chosen, seed)
    stored = setup.world or "flat"
    if stored.endswith(GROUND_SUFFIX):
        world = load_ground(log.path.parent / stored)
        fix = "Put the original file back, or give a world with --world."
    else:
        try:
            world = resolve_world(stored, seed)
        except InputError as error:
            raise InputError(f"{log.path}: {error} Give the world with --world.") from None
        fix = "Give --world a copy of the world as it was. To use it as it is now, name it there."
    if seed == setup.seed and setup.ground_digest not in (None, ground_digest(world)):
        raise InputError(
            f"{log.path} was recorded on other ground: {stored} has changed since then. {fix}"
        )
    return world
