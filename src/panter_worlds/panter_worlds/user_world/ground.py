"""Turns the fixed collision shapes of a user's world into ground for our force model."""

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
from panter_worlds.user_world.models import Matrix, Model, read_numbers, world_of
from panter_worlds.user_world.shapes import file_mesh, heightmap, is_readable, mesh_of, shape_of

# Each triangle takes about 400 bytes while a run starts.
_MAX_TRIANGLES = 2_500_000
# With more shapes than this to collide, Gazebo runs slower than real time. Fortress's example
# world 3k_shapes takes 9 GB and 12 minutes to start, and then 150 s for each simulated second.
_MANY_SHAPES = 200


@dataclass(frozen=True)
class SdfGround:
    """What a user's SDF world has besides its plane or height grid."""

    solids: Solids | None = None
    friction: float = math.inf
    """The maximum friction of the plane or the height grid."""
    gazebo_only_shape: str = ""
    """A description of the first shape that only Gazebo can collide with, if there is one."""
    downloads: tuple[str, ...] = ()
    """The addresses of the models that Gazebo has not downloaded yet."""
    has_own_gravity: bool = False


@dataclass(frozen=True, eq=False)
class FixedShape:
    """A collision shape that does not move, and that our force model handles in Gazebo's place."""

    model: Model
    link: ET.Element
    collision: ET.Element
    shape: ET.Element

    @property
    def file(self) -> Path:
        return self.model.document.path

    @functools.cached_property
    def pose(self) -> Matrix:
        return self.model.collision_pose(self.link, self.collision)

    @property
    def friction(self) -> float:
        ode = self.collision.find("surface/friction/ode")
        if ode is None or ode.find("mu") is None:
            return math.inf
        return max(0.01, float(read_numbers(ode, "mu", "1", self.file)[0]))

    @property
    def mask(self) -> int:
        text = (self.collision.findtext("surface/contact/collide_bitmask") or "").strip() or "255"
        try:
            return int(text, 16 if text.lower().startswith("0x") else 10)
        except ValueError:
            raise InputError(
                f'{self.file}: <collide_bitmask> is "{text}". Give a number.'
            ) from None


def fixed_shapes(document: Document) -> list[FixedShape]:
    return [shape for shape in _classify_collisions(document) if isinstance(shape, FixedShape)]


def user_ground(document: Document) -> tuple[Plane | Terrain | None, SdfGround]:
    """Returns the world's plane or height grid, and its other shapes.

    If the ground may be in a shape that only Gazebo can collide with, the first value is None and
    the second has no solids.
    """
    found = list(_classify_collisions(document))
    fixed = [shape for shape in found if isinstance(shape, FixedShape) and shape.mask]
    descriptions = [shape for shape in found if isinstance(shape, str)]
    gazebo_only = next(iter(descriptions), "")
    if len(descriptions) > _MANY_SHAPES:
        warn(
            f"{document.path} has {len(descriptions)} shapes that Gazebo must collide itself, such "
            f"as {gazebo_only}. Each takes about 3 MB, and thousands take many minutes to start. "
            "Make those that need not move <static>."
        )
    gravity = read_numbers(world_of(document).element, "gravity", "0 0 -9.8", document.path)
    sdf_ground = SdfGround(
        has_own_gravity=not np.allclose(gravity, (0, 0, -GRAVITY), atol=0.02),
        gazebo_only_shape=gazebo_only,
        downloads=tuple(dict.fromkeys(_downloads(document))),
    )
    if not (fixed or gazebo_only):
        raise InputError(
            f"{document.path} has no ground: nothing in it has a <collision>. Add a static model "
            "with one, such as a <plane>."
        )
    read_mesh, count = functools.cache(file_mesh), 0
    base, ground = _base_ground(fixed)
    parts = []
    for shape in fixed:
        if shape is not base:
            mesh = mesh_of(shape.shape, shape.file, read_mesh).transformed(
                shape.pose[:3, :3], shape.pose[:3, 3]
            )
            if (count := count + len(mesh.faces)) > _MAX_TRIANGLES:
                too_many = f"its shapes, which have over {_MAX_TRIANGLES:,} triangles"
                return None, dataclasses.replace(sdf_ground, gazebo_only_shape=too_many)
            parts.append(Solids.from_mesh(mesh, friction=shape.friction))
    solids = Solids.joined(parts)
    if base and isinstance(ground, Terrain) and solids and not _contains(ground, solids):
        # The vehicle may drive off the heightmap onto the other shapes. A terrain's edge would end
        # the run, so the heightmap becomes triangles too.
        mesh = mesh_of(base.shape, base.file, read_mesh).transformed(np.eye(3), base.pose[:3, 3])
        solids = Solids.joined([solids, Solids.from_mesh(mesh, friction=base.friction)])
        base, ground = None, None
    if ground is None and gazebo_only and not (solids and solids.crossings(np.zeros((1, 2)))[0]):
        return None, sdf_ground
    return ground, dataclasses.replace(
        sdf_ground, solids=solids, friction=base.friction if base else math.inf
    )


def _classify_collisions(document: Document) -> Iterator[FixedShape | str]:
    """Yields each collision as a FixedShape, or as a description if only Gazebo handles it."""
    for model in world_of(document).with_descendants():
        for entry in model.element.findall("include"):
            if is_remote(uri := entry.findtext("uri") or ""):
                yield f"{uri}, which is not downloaded yet"
        for link, collision in model.collisions():
            if (shape := shape_of(collision)) is None or shape.tag == "empty":
                continue
            if not model.is_static:
                yield f'"{model.name}", which is not <static>'
            elif is_readable(shape):
                yield FixedShape(model, link, collision, shape)
            else:
                yield f'the <{shape.tag}> of "{model.name}", which only Gazebo can read'


def _downloads(document: Document) -> Iterator[str]:
    yield from (uri.text for uri in document.root.iter("uri") if uri.text and is_remote(uri.text))
    for included in document.included.values():
        yield from _downloads(included)


def _base_ground(fixed: list[FixedShape]) -> tuple[FixedShape | None, Plane | Terrain | None]:
    """Returns the highest level plane, or else a heightmap that is not rotated."""
    planes = [
        candidate for candidate in fixed if candidate.shape.tag == "plane" and _is_level(candidate)
    ]
    if planes:
        top = max(planes, key=lambda candidate: float(candidate.pose[2, 3]))
        return top, Plane(level=float(top.pose[2, 3]))
    for candidate in fixed:
        if candidate.shape.tag == "heightmap" and np.allclose(
            candidate.pose[:3, :3], np.eye(3), atol=1e-9
        ):
            terrain, (x, y, z) = (
                heightmap(candidate.shape, candidate.file),
                candidate.pose[:3, 3].tolist(),
            )
            origin = terrain.origin[0] + x, terrain.origin[1] + y
            return candidate, dataclasses.replace(
                terrain, heights=terrain.heights + z, origin=origin
            )
    return None, None


def _is_level(plane: FixedShape) -> bool:
    normal = plane.pose[:3, :3] @ read_numbers(plane.shape, "normal", "0 0 1", plane.file)
    return bool(np.abs(normal[:2]).max() < 1e-9 * normal[2])


def _contains(terrain: Terrain, solids: Solids) -> bool:
    return all(terrain.contains(x, y) for x, y, _ in solids.bounds)
