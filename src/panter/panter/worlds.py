"""Every kind of world, including those that only the importers can read."""

from __future__ import annotations

import os

from panter_description.terrain import Terrain
from panter_description.world import World, load_world


def resolve_world(spec: str | os.PathLike[str] | Terrain | World, seed: int = 0) -> World:
    return load_world(spec, seed)
