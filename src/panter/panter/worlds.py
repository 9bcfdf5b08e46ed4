"""Every kind of world, including those that only the importers can read."""

import functools
import os
from pathlib import Path

from panter.importers.terrain import load_terrain
from panter_description.terrain import Terrain
from panter_description.world import World, file_to_import, load_world


def resolve_world(spec: str | os.PathLike[str] | Terrain | World, seed: int = 0) -> World:
    """`load_world`, and elevation files too."""
    path = file_to_import(spec)
    if path is None:
        return load_world(spec, seed)
    status = path.stat()
    return _imported(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=1)
def _imported(path: Path, version: tuple[int, ...]) -> World:
    """An experiment makes many simulations on one file."""
    return load_world(load_terrain(path))
