"""Set the vehicle down on the fast engine."""

import functools

from panter_dynamics import Model, Scenery, Stepper

from panter.simulation.engines.setup import Setup
from panter_common.geometry import Pose
from panter_common.values import as_text
from panter_description.export.model_settings import body_values
from panter_worlds.ground.terrain import Terrain
from panter_worlds.ground_settings import ground_values
from panter_worlds.world import World


def fast_values(setup: Setup) -> dict[str, str]:
    values = setup.plant_values() | body_values(setup.vehicle)
    values |= _ground_values(setup.world, setup.surface)
    return values | as_text({"on_stand": setup.on_stand})


def fast_model(setup: Setup) -> Model:
    return Model(fast_values(setup), _scenery(setup.world))


def fast_stepper(setup: Setup, place: Pose) -> Stepper:
    """Lowered for one period."""
    stepper = Stepper(fast_model(setup), place)
    stepper.lower()
    return stepper


# Many vehicles take turns on one terrain, which can be far more work than any of them.
@functools.lru_cache(maxsize=2)
def _ground_values(world: World, surface: str) -> dict[str, str]:
    return ground_values(world, surface, None)


@functools.lru_cache(maxsize=2)
def _scenery(world: World) -> Scenery:
    ground, triangles = world.ground, world.solids.rows if world.solids else ()
    if not isinstance(ground, Terrain):
        return Scenery((), (), triangles)
    return Scenery(ground.heights, () if ground.surfaces is None else ground.surfaces, triangles)
