"""Which engine runs a simulation."""

import importlib.util

from panter_common.errors import InputError, unknown_choice
from panter_description.vehicle import Vehicle
from panter_worlds.world import World

GAZEBO, FAST = ENGINES = ("gazebo", "fast")
INSTALL_GAZEBO = (
    "Use ./run from the checkout, which installs it, or `conda install -c conda-forge "
    "libignition-gazebo6` and install this package again."
)


def has_gazebo() -> bool:
    """Without loading it, which takes longer than most runs on the fast engine."""
    return importlib.util.find_spec("panter_gazebo") is not None


def beyond_fast(vehicle: Vehicle, world: World, gui: bool = False) -> str | None:
    """What this run needs that only Gazebo has."""
    if gui:
        return "open a window"
    if world.sdf_ground.gazebo_only_shape:
        return f"collide with {world.sdf_ground.gazebo_only_shape} ({world.sdf_file})"
    if world.sdf_ground.has_own_gravity:
        return f"take a world's own <gravity> ({world.sdf_file})"
    if vehicle.tyres.model == "contact":
        return "run `contact` tyres (tyres.model), which are Gazebo's own contacts"
    return None


def choose_engine(name: str | None, need: str | None = None, *, prefer: str = GAZEBO) -> str:
    """`name`, or else the one that is preferred if it can serve. `need` is from `beyond_fast`."""
    if name is not None and name not in ENGINES:
        raise InputError(unknown_choice("engine", name, ENGINES))
    if name is None:
        name = GAZEBO if (need or prefer == GAZEBO) and has_gazebo() else FAST
    if name == GAZEBO and not has_gazebo():
        raise InputError(f"Gazebo Fortress is not installed. {INSTALL_GAZEBO}")
    if name == FAST and need:
        fix = "" if has_gazebo() else f" It is not installed. {INSTALL_GAZEBO}"
        raise InputError(f"The fast engine cannot {need}. Use the gazebo engine.{fix}")
    return name
