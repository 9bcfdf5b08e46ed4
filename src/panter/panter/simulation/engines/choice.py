"""Chooses the engine that runs a simulation."""

import importlib.util

from panter_common import gazebo
from panter_common.errors import InputError, unknown_choice
from panter_description.vehicle import Vehicle
from panter_worlds.world import World

GAZEBO, FAST = ENGINES = ("gazebo", "fast")
INSTALL_GAZEBO = (
    "Use ./run from the checkout, which installs it, or `conda install -c conda-forge "
    f"{gazebo.GAZEBO.conda_package}` and install this package again."
)


def has_gazebo() -> bool:
    """Returns whether Gazebo is installed. It is not loaded, because that is slow."""
    return importlib.util.find_spec("panter_gazebo") is not None


def gazebo_only_feature(vehicle: Vehicle, world: World, gui: bool = False) -> str | None:
    """Returns what this run needs that only Gazebo can do, such as "open a window", or None."""
    if gui:
        return "open a window"
    if world.sdf_ground.gazebo_only_shape:
        return f"collide with {world.sdf_ground.gazebo_only_shape} ({world.sdf_file})"
    if world.sdf_ground.has_own_gravity:
        return f"take a world's own <gravity> ({world.sdf_file})"
    if vehicle.tyres.model == "contact":
        return "run `contact` tyres (tyres.model), which are Gazebo's own contacts"
    return None


def choose_engine(name: str | None, need: str | None = None, *, prefer: str = FAST) -> str:
    """Returns the engine `name`, or by default the preferred one if that can do the run.

    `need` is the result of `gazebo_only_feature`. Raises InputError if the engine cannot be used.
    """
    if name is not None and name not in ENGINES:
        raise InputError(unknown_choice("engine", name, ENGINES))
    if name is None:
        name = GAZEBO if (need or prefer == GAZEBO) and has_gazebo() else FAST
    if name == GAZEBO and not has_gazebo():
        raise InputError(f"{gazebo.GAZEBO.title} is not installed. {INSTALL_GAZEBO}")
    if name == FAST and need:
        fix = "" if has_gazebo() else f" It is not installed. {INSTALL_GAZEBO}"
        raise InputError(f"The fast engine cannot {need}. Use the gazebo engine.{fix}")
    return name
