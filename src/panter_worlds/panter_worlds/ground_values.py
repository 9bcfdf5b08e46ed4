"""What the force laws are told of the ground."""

from pathlib import Path
from typing import Any

import numpy as np

from panter_common.names import SURFACES
from panter_common.values import as_text
from panter_worlds.terrain import Plane, Terrain
from panter_worlds.world import World


def ground_values(world: World, surface: str, folder: Path) -> dict[str, str]:
    """A terrain's heights are written to `folder`."""
    ground = world.ground or Plane()
    values = {
        "surfaces": SURFACES,
        "surface": SURFACES.index(surface),
        "is_known": world.ground is not None,
    }
    if isinstance(ground, Terrain):
        values |= _grid(ground, folder / "ground.bin")
    else:
        values |= {"slope": ground.grade / 100, "steepest": abs(ground.grade) / 100}
    return as_text({f"ground.{key}": value for key, value in values.items()})


def _grid(ground: Terrain, path: Path) -> dict[str, Any]:
    with path.open("wb") as file:
        file.write(ground.heights.data)
        if ground.surfaces is not None:
            file.write(ground.surfaces.data)
    rises = [np.abs(np.diff(ground.heights, axis=axis)).max() for axis in (1, 0)]
    return {
        "file": str(path),
        "nodes": ground.heights.shape[::-1],
        "origin": ground.origin,
        "cell": ground.cell,
        "bounds": ground.bounds,
        "slope": 0,
        "steepest": np.hypot(*np.divide(rises, ground.cell)),
    }
