"""A world's fixed collision shapes, as the ground of the force laws."""

import dataclasses
import functools
import math
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from panter_common.errors import InputError, warn
from panter_common.names import GRAVITY
from panter_worlds.ground.solids import Solids
from panter_worlds.ground.terrain import Plane, Terrain
from panter_worlds.user_world.files import Document, is_remote
from panter_worlds.user_world.models import Matrix, Model, numbers, world_of
from panter_worlds.user_world.shapes import file_mesh, heightmap, is_readable, mesh_of, shape_of

# Each takes about 400 bytes while a run starts.
_MOST_TRIANGLES = 2_500_000
# With more shapes than this to collide, Gazebo runs slower than real time.
_MANY_SHAPES = 200


@dataclass(frozen=True)
class SdfGround:
    solids: Solids | None = None
    friction: float = math.inf
    """The most on the plane or the terrain under them."""
    gazebo_only_shape: str = ""
    """The first thing that only Gazebo can collide with, in words."""
    downloads: tuple[str, ...] = ()
    has_own_gravity: bool = False


@dataclass(frozen=True, eq=False)
class Fixed:
    """A collision that the laws take over from Gazebo."""

    model: Model
    link: ET.Element
    collision: ET.Element
    shape: ET.Element

    @property
    def file(self) -> Path:
        return self.model.document.path

    @functools.cached_property
    def pose(self) -> Matrix:
        return self.model.place(self.link, self.collision)

    @property
    def friction(self) -> float:
        ode = self.collision.find("surface/friction/ode")
        if ode is None or ode.find("mu") is None:
            return math.inf
        return max(0.01, float(numbers(ode, "mu", "1", self.file)[0]))

    @property
    def mask(self) -> int:
        text = (self.collision.findtext("surface/contact/collide_bitmask") or "").strip() or "255"
        try:
            return int(text, 16 if text.lower().startswith("0x") else 10)
        except ValueError:
            raise InputError(
                f'{self.file}: <collide_bitmask> is "{text}". Give a number.'
            ) from None


def fixed_shapes(document: Document) -> list[Fixed]:
    return [each for each in _sorted(document) if isinstance(each, Fixed)]


def user_ground(document: Document) -> tuple[Plane | Terrain | None, SdfGround]:
    """Neither has any ground if it may all be in what is left to Gazebo."""
    found = list(_sorted(document))
    fixed = [each for each in found if isinstance(each, Fixed) and each.mask]
    others = [each for each in found if isinstance(each, str)]
    left = next(iter(others), "")
    if len(others) > _MANY_SHAPES:
        warn(
            f"{document.path} has {len(others)} shapes that Gazebo must collide itself, such as "
            f"{left}. Each takes about 3 MB, and thousands take many minutes to start. Make those "
            "that need not move <static>."
        )
    gravity = numbers(world_of(document).body, "gravity", "0 0 -9.8", document.path)
    own = SdfGround(
        has_own_gravity=not np.allclose(gravity, (0, 0, -GRAVITY), atol=0.02),
        gazebo_only_shape=left,
        downloads=tuple(dict.fromkeys(_downloads(document))),
    )
    if not (fixed or left):
        raise InputError(
            f"{document.path} has no ground: nothing in it has a <collision>. Add a static model "
            "with one, such as a <plane>."
        )
    read, count = functools.cache(file_mesh), 0
    base, ground = _base(fixed)
    parts = []
    for each in fixed:
        if each is not base:
            mesh = mesh_of(each.shape, each.file, read).transformed(
                each.pose[:3, :3], each.pose[:3, 3]
            )
            if (count := count + len(mesh.faces)) > _MOST_TRIANGLES:
                too_many = f"its shapes, which have over {_MOST_TRIANGLES:,} triangles"
                return None, dataclasses.replace(own, gazebo_only_shape=too_many)
            parts.append(Solids.from_mesh(mesh, friction=each.friction))
    solids = Solids.joined(parts)
    if base and isinstance(ground, Terrain) and solids and not _holds(ground, solids):
        # The vehicle may drive off it on to the rest, so it cannot be the world's edge.
        mesh = mesh_of(base.shape, base.file, read).transformed(np.eye(3), base.pose[:3, 3])
        solids = Solids.joined([solids, Solids.from_mesh(mesh, friction=base.friction)])
        base, ground = None, None
    if ground is None and left and not (solids and solids.crossings(0, 0)):
        return None, own
    return ground, dataclasses.replace(
        own, solids=solids, friction=base.friction if base else math.inf
    )


def _sorted(document: Document) -> Iterator[Fixed | str]:
    """Every collision: as a fixed shape, or in words if it is left to Gazebo."""
    for model in world_of(document).family():
        for entry in model.body.findall("include"):
            if is_remote(uri := entry.findtext("uri") or ""):
                yield f"{uri}, which is not downloaded yet"
        for link, collision in model.collisions():
            if (shape := shape_of(collision)) is None or shape.tag == "empty":
                continue
            if not model.is_static:
                yield f'"{model.name}", which is not <static>'
            elif is_readable(shape):
                yield Fixed(model, link, collision, shape)
            else:
                yield f'the <{shape.tag}> of "{model.name}", which only Gazebo can read'


def _downloads(document: Document) -> Iterator[str]:
    yield from (uri.text for uri in document.root.iter("uri") if uri.text and is_remote(uri.text))
    for included in document.included.values():
        yield from _downloads(included)


def _base(fixed: list[Fixed]) -> tuple[Fixed | None, Plane | Terrain | None]:
    """The highest level plane, or else a heightmap that is not turned."""
    planes = [each for each in fixed if each.shape.tag == "plane" and _is_level(each)]
    if planes:
        top = max(planes, key=lambda each: float(each.pose[2, 3]))
        return top, Plane(level=float(top.pose[2, 3]))
    for each in fixed:
        if each.shape.tag == "heightmap" and np.allclose(each.pose[:3, :3], np.eye(3), atol=1e-9):
            terrain, (x, y, z) = heightmap(each.shape, each.file), each.pose[:3, 3].tolist()
            origin = terrain.origin[0] + x, terrain.origin[1] + y
            return each, dataclasses.replace(terrain, heights=terrain.heights + z, origin=origin)
    return None, None


def _is_level(plane: Fixed) -> bool:
    normal = plane.pose[:3, :3] @ numbers(plane.shape, "normal", "0 0 1", plane.file)
    return bool(np.abs(normal[:2]).max() < 1e-9 * normal[2])


def _holds(terrain: Terrain, solids: Solids) -> bool:
    return all(terrain.contains(x, y) for x, y, _ in solids.bounds)
