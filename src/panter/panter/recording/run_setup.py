"""What a recording says of its run, so that a replay needs no options."""

import contextlib
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from panter_common import names
from panter_common.errors import InputError, located, newer_format, unknown_choice
from panter_common.text import parse_number
from panter_worlds.terrain import Plane, Terrain
from panter_worlds.world import World, is_generated, load_world

FORMAT_VERSION = 1
GROUND_SUFFIX = ".ground.npz"
RIGS = ("none", "stand")


@dataclass(frozen=True)
class RunSetup:
    """A log that is not a recording may give any of these, or none."""

    format_version: int | None = None
    world: str | None = None
    surface: str | None = None
    step: float | None = None
    seed: int | None = None
    rig: str | None = None
    engine: str | None = None

    @classmethod
    def parse(cls, stored: Mapping[str, Any], path: Path) -> "RunSetup":
        texts = {key: str(stored.get(key) or "").strip() for key in SETUP_KEYS}
        with located(str(path)):
            version = int(parse_number(texts["format_version"] or "0"))
            if version > FORMAT_VERSION:
                raise ValueError(newer_format(version, FORMAT_VERSION))
            surface, rig = texts["surface"].lower().replace(" ", "_"), texts["rig"].lower()
            if rig and rig not in RIGS:
                raise ValueError(unknown_choice("rig", rig, RIGS))
            # In another program's log, a "step", a "seed" or an "engine" is something else.
            step, seed = (texts["step"], texts["seed"] or "0") if version else ("", "")
            world = _with_grade_unit(texts["world"]) if version else texts["world"]
            return cls(
                version or None,
                world or None,
                surface or None,
                names.check_step(parse_number(step.replace(",", "."))) if step else None,
                names.check_seed(int(parse_number(seed))) if seed else None,
                rig or None,
                (texts["engine"].lower() or None) if version else None,
            )


SETUP_KEYS = tuple(field.name for field in fields(RunSetup))


def world_name(world: World, seed: int) -> str | None:
    """What `load_world` makes this world from, or None if its ground must be stored."""
    if world.sdf_file is not None:
        return str(world.sdf_file)
    if isinstance(world.ground, Plane) and not (world.obstacles and is_generated(world.name)):
        return _with_grade_unit(f"slope:{world.ground.grade!r}") if world.ground.grade else "flat"
    # A terrain may be called anything, so the name alone proves nothing.
    with contextlib.suppress(InputError):
        if is_generated(world.name):
            ours, theirs = load_world(world.name, seed).ground, world.ground
            if isinstance(ours, Terrain) and isinstance(theirs, Terrain):
                same = ours.bounds == theirs.bounds and np.array_equal(ours.heights, theirs.heights)
                return world.name if same else None
            return world.name if ours == theirs else None
    return None


def _with_grade_unit(world: str) -> str:
    """Adds the unit that a grade under 1 % needs. Releases 1.0 and 1.1 stored it with none."""
    return re.sub(r"^slope:-?(0\.\d+|[\d.]+e-\d+)$", r"\g<0>%", world)


def save_ground(terrain: Terrain, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {
        name: value
        for name in ("heights", "origin", "cell", "margin", "surfaces", "own_surfaces")
        if (value := getattr(terrain, name)) is not None
    }
    np.savez_compressed(file, **arrays)


def load_ground(path: Path) -> Terrain:
    try:
        with np.load(path) as stored:
            origin, cell, margin = (tuple(stored[name]) for name in ("origin", "cell", "margin"))
            own = tuple(map(str, stored.get("own_surfaces", ())))
            return Terrain(
                stored["heights"], origin, cell, stored.get("surfaces"), margin, own_surfaces=own
            )
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path}, the ground that was saved with the recording, is missing or damaged. "
            "Keep it beside the recording, or give --world."
        ) from None
