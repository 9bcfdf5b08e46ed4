"""Starts a vehicle on the fast engine."""

import functools
import os

from panter_dynamics import INSTRUCTION_SETS, Model, Stepper, WorldData

from panter.simulation.engines.setup import Setup
from panter_common.errors import InputError
from panter_common.geometry import Pose
from panter_common.settings_text import Settings
from panter_description.export.model_settings import mass_settings
from panter_worlds.ground.terrain import Terrain
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import World

# Many vehicles run on one terrain, and preparing that can take far longer than preparing a vehicle.
_cached_ground_settings = functools.lru_cache(maxsize=2)(ground_settings)


def instruction_set() -> str:
    """Returns the fastest instruction set that can run here, unless the user has chosen another."""
    name = os.environ.get("PANTER_INSTRUCTION_SET") or INSTRUCTION_SETS[-1]
    if name not in INSTRUCTION_SETS:
        raise InputError(
            f'PANTER_INSTRUCTION_SET is "{name}", but this build and this processor can run only '
            f"{' and '.join(INSTRUCTION_SETS)}. Choose one of those, or unset the variable."
        )
    return name


def fast_engine_settings(setup: Setup) -> Settings:
    """Returns the C++ `FastEngineSettings`."""
    return {
        "vehicle": setup.vehicle_settings(),
        "masses": mass_settings(setup.vehicle),
        "ground": _cached_ground_settings(setup.world, setup.surface),
        "is_on_stand": setup.on_stand,
    }


def fast_model(setup: Setup) -> Model:
    """Returns all that is constant in a run. Many steppers can share it."""
    index = INSTRUCTION_SETS.index(instruction_set())
    return Model(fast_engine_settings(setup), _world_data(setup.world), index)


def fast_stepper(setup: Setup, pose: Pose) -> Stepper:
    """Returns a stepper that has run the first control period of its settling."""
    stepper = Stepper(fast_model(setup), pose)
    stepper.settle_one_period()
    return stepper


@functools.lru_cache(maxsize=2)
def _world_data(world: World) -> WorldData:
    ground, triangles = world.ground, world.solids.rows if world.solids else ()
    if not isinstance(ground, Terrain):
        return WorldData((), (), triangles)
    return WorldData(ground.heights, () if ground.surfaces is None else ground.surfaces, triangles)
