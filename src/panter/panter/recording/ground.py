"""Identifies a recording's ground by a name or a file, and by a digest of its content."""

import contextlib
import hashlib
import json
import zipfile
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from panter_common.errors import InputError
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import Plane, Terrain
from panter_worlds.world import World, is_generated, load_world

GROUND_SUFFIX = ".ground.npz"

_TERRAIN_FIELDS = ("heights", "origin", "cell", "margin", "surfaces", "own_surfaces")
# Lengths are rounded to 0.1 mm, because the last digits of generated ground differ between CPUs.
_DECIMALS = 4


def ground_digest(world: World) -> str:
    """Returns a digest of everything in the world that the vehicle can touch.

    It starts with letters, so that a spreadsheet never takes it for a number.
    """
    digest = hashlib.sha256()
    for part in _digest_input(world):
        digest.update(part + b"\0")
    return f"sha{digest.hexdigest()[:10]}"


def world_name(world: World, seed: int) -> str | None:
    """Returns what `load_world` makes this world from, or None if its ground must be saved."""
    if world.sdf_file is not None:
        return str(world.sdf_file)
    name = world.name
    if isinstance(world.ground, Plane) and not world.obstacles:
        name = f"slope:{float(world.ground.grade)!r}%" if world.ground.grade else "flat"
    # A terrain may be called anything, so the name alone proves nothing.
    with contextlib.suppress(InputError):
        if is_generated(name) and ground_digest(load_world(name, seed)) == ground_digest(world):
            return name
    return None


def save_ground(world: World, file: BinaryIO) -> None:
    """Writes the world's heights, surfaces and obstacles as a NumPy .npz archive."""
    ground = world.ground
    arrays: dict[str, Any] = {
        name: value
        for name in (_TERRAIN_FIELDS if isinstance(ground, Terrain) else ("grade", "level"))
        if (value := getattr(ground, name)) is not None
    }
    obstacles = json.dumps([astuple(each) for each in world.obstacles])
    np.savez_compressed(file, obstacles=obstacles, **arrays)


def load_ground(path: Path) -> World:
    """Returns the world that `save_ground` wrote."""
    subject, fix = f"{path}, the ground that was saved with the recording,", "or give --world."
    if not path.is_file():
        raise InputError(f"{subject} is missing. Keep it beside the recording, {fix}")
    try:
        with np.load(path) as stored:
            obstacles = tuple(
                Obstacle(kind, *map(tuple, vectors))
                for kind, *vectors in json.loads(str(stored.get("obstacles", "[]")))
            )
            return World("terrain", _stored_ground(stored), obstacles=obstacles)
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{subject} is damaged or was replaced. Copy it again, {fix}") from None


def _stored_ground(stored: Any) -> Plane | Terrain:
    if "grade" in stored:
        return Plane(float(stored["grade"]), float(stored["level"]))
    origin, cell, margin = (tuple(stored[name]) for name in ("origin", "cell", "margin"))
    own = tuple(map(str, stored.get("own_surfaces", ())))
    return Terrain(
        stored["heights"], origin, cell, stored.get("surfaces"), margin, own_surfaces=own
    )


def _digest_input(world: World) -> Iterator[bytes]:
    """Yields the bytes that are hashed.

    Stored recordings hold digests of these bytes, so any change needs a new format version.
    """
    ground = world.ground
    if isinstance(ground, Plane):
        yield _rounded([ground.grade, ground.level])
    elif ground is not None:
        yield _rounded([*ground.heights.shape, *ground.bounds])
        yield _rounded(ground.heights)
        yield b"" if ground.surfaces is None else ground.surfaces.tobytes()
        yield " ".join(ground.own_surfaces).encode()
    for obstacle in world.obstacles:
        yield obstacle.kind.encode() + _rounded([obstacle.centre, obstacle.size, obstacle.rpy])
    if world.sdf_file is not None:
        yield _rounded([world.sdf_ground.friction])
        yield _rounded(world.sdf_ground.solids.rows if world.sdf_ground.solids else [])
        if world.sdf_ground.gazebo_only_shape or world.sdf_ground.has_own_gravity:
            # Gazebo simulates part of this world, so all of its files count.
            yield world.sdf_digest.encode()


def _rounded(values: ArrayLike) -> bytes:
    # Adding zero turns -0.0 into 0.0.
    return bytes((np.round(np.asarray(values, dtype="<f8"), _DECIMALS) + 0.0).tobytes())
