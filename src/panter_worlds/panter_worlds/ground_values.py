"""What the force laws are told of the ground."""

from pathlib import Path
from typing import Any

import numpy as np

from panter_common.names import SURFACES
from panter_common.values import as_text
from panter_worlds.terrain import Plane, Terrain
from panter_worlds.world import World


def ground_values(world: World, surface: str, folder: Path | None) -> dict[str, str]:
    """A terrain's heights are written to `folder`, if there is one."""
    ground = world.ground or Plane()
    values = {
        "surfaces": SURFACES,
        "surface": SURFACES.index(surface),
        "is_known": world.ground is not None,
    }
    if isinstance(ground, Terrain):
        values |= _grid(ground) | ({"file": _written(ground, folder)} if folder else {})
    else:
        values |= {"slope": ground.grade / 100, "steepest": abs(ground.grade) / 100}
    return as_text({f"ground.{key}": value for key, value in values.items()})


def _written(ground: Terrain, folder: Path) -> str:
    path = folder / "ground.bin"
    with path.open("wb") as file:
        file.write(ground.heights.data)
        if ground.surfaces is not None:
            file.write(ground.surfaces.data)
    return str(path)


def _grid(ground: Terrain) -> dict[str, Any]:
    rises = [np.abs(np.diff(ground.heights, axis=axis)).max() for axis in (1, 0)]
    return {
        "nodes": ground.heights.shape[::-1],
        "origin": ground.origin,
        "cell": ground.cell,
        "bounds": ground.bounds,
        "slope": 0,
        "steepest": np.hypot(*np.divide(rises, ground.cell)),
    }
