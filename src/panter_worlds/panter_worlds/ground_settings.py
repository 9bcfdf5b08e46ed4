"""What the force laws are told of the ground."""

import math
from pathlib import Path
from typing import Any

from panter_common.values import as_text
from panter_worlds.ground.terrain import RUN_SURFACE, Plane, Terrain
from panter_worlds.ground.terrain_mesh import surface_codes
from panter_worlds.world import World

# What a stone or a log is like where it lies in soil.
STONE = "dry_concrete"
# Where there are only solids, a run ends this far (m) below them, far above the laws' plane.
_FALL, _ABYSS = 3.0, 1e6


def ground_values(world: World, surface: str, folder: Path | None) -> dict[str, str]:
    """A terrain's heights and the solids are written to `folder`, if there is one."""
    ground, solids, named = world.ground, world.solids, {RUN_SURFACE: surface}
    values: dict[str, Any] = {
        "is_known": world.unknown_ground is None,
        "has_terrain": ground is not None and solids is None,
        "friction": world.sdf_ground.friction,
        "stone": STONE,
        "bottom": -math.inf,
    }
    if isinstance(ground, Terrain):
        names = ground.surface_names(surface)
        named |= {code: names[code] for code in surface_codes(ground)}
        values |= _grid(ground) | ({"file": _written(ground, folder)} if folder else {})
    else:
        plane = ground or Plane(level=-_ABYSS)
        values |= {"slope": plane.grade / 100, "level": plane.level}
    if solids and ground is None:
        values["bottom"] = solids.bounds[0][2] - _FALL
    if solids and folder:
        solids.rows.tofile(path := folder / "solids.bin")
        values |= {"solids_file": str(path), "triangles": len(solids.rows)}
    values |= {"codes": named.keys(), "surfaces": named.values()}
    return as_text({f"ground.{key}": value for key, value in values.items()})


def _written(ground: Terrain, folder: Path) -> str:
    path = folder / "ground.bin"
    with path.open("wb") as file:
        file.write(ground.heights.data)
        if ground.surfaces is not None:
            file.write(ground.surfaces.data)
    return str(path)


def _grid(ground: Terrain) -> dict[str, Any]:
    return {
        "nodes": ground.heights.shape[::-1],
        "origin": ground.origin,
        "cell": ground.cell,
        "bounds": ground.bounds,
        "slope": 0,
        "level": 0,
    }
