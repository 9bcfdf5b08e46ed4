"""Loads any kind of world, including an elevation file that needs the terrain importer."""

import functools
import glob
import operator
import os
from pathlib import Path

from panter.terrain_import.terrain import load_terrain
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World, load_world

_version = operator.attrgetter("st_ino", "st_mtime_ns", "st_size")


def resolve_world(spec: str | os.PathLike[str] | Terrain | World, seed: int = 0) -> World:
    """Returns the world as `load_world` does, but also accepts the path of an elevation file."""
    return load_world(spec, seed, lambda path: _import_terrain(path, _versions(path)))


def _versions(path: Path) -> object:
    """Returns a value that changes with the file, and with side files such as its .prj."""
    files = sorted({path, *path.parent.glob(f"{glob.escape(path.stem)}.*")})
    return tuple(_version(file.stat()) for file in files if file.exists())


@functools.lru_cache(maxsize=1)
def _import_terrain(path: Path, version: object) -> Terrain:
    """The result is cached, because an experiment makes many simulations on one file."""
    return load_terrain(path)
