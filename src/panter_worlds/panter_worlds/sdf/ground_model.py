"""The ground as an SDF model."""

import dataclasses
import functools
import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from panter_common.meshes.cache import cached_file, source_digest
from panter_common.meshes.elements import element
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import rviz_material
from panter_common.names import DEFAULT_SURFACE, GROUND_MASK
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import RUN_SURFACE, Plane, Terrain
from panter_worlds.ground.terrain_mesh import ground_mesh, surface_codes
from panter_worlds.sdf.textures import LOOKS, TILE, write_texture

# SDF's <plane> is only 2.1 km wide in DART, which the vehicle leaves in about a minute.
_SLAB = (200_000.0, 200_000.0, 100.0)
_PACKAGE = Path(__file__).parents[1]
_DRAWN_PLANE = 10_000.0
_MOST_VIEWED_NODES = 300_000
_FACETED = 1000  # ground of so few triangles is made of planes, and is shaded as such


def ground_collisions(
    ground: Plane | Terrain, surface: str, friction: Mapping[str, float], folder: Path
) -> list[ET.Element]:
    """One collision a surface, with that surface's entry of `friction`."""
    if isinstance(ground, Plane):
        angle, depth = math.atan(ground.grade / 100), _SLAB[2] / 2
        pose = (depth * math.sin(angle), 0, ground.level - depth * math.cos(angle), 0, -angle, 0)
        slab = {"pose": pose, "geometry": {"box": {"size": _SLAB}}}
        return [_collision("ground", slab, friction[surface])]
    return [
        _collision(
            f"ground_{code}",
            {"geometry": {"mesh": {"uri": mesh_file(ground, code, ".stl", folder)}}},
            friction[ground.surface_names(surface)[code]],
        )
        for code in surface_codes(ground)
    ]


def ground_visuals(
    ground: Plane | Terrain, obstacles: Sequence[Obstacle], surface: str, folder: Path
) -> list[ET.Element]:
    terrain = ground if isinstance(ground, Terrain) else _drawn_part(ground)
    return [
        element(
            "visual",
            {
                "geometry": {"mesh": {"uri": write("")}},
                "material": _material(name, folder),
                # Each shadow map draws the mesh again, and this is the largest by far.
                "cast_shadows": False,
            },
            name=f"ground_{number}_visual",
        )
        for number, (name, write) in enumerate(_pieces(terrain, obstacles, surface, folder))
    ]


def textured_meshes(
    ground: Plane | Terrain, obstacles: Sequence[Obstacle], surface: str, folder: Path
) -> list[Path]:
    """OBJ files that name their own textures, as RViz needs, of at most so many nodes together."""
    terrain = _thinned(ground) if isinstance(ground, Terrain) else _drawn_part(ground)
    return [
        write(rviz_material(name, (1, 1, 1), folder, _texture(name, folder).name))
        for name, write in _pieces(terrain, obstacles, surface, folder)
    ]


def _pieces(
    terrain: Terrain, obstacles: Sequence[Obstacle], surface: str, folder: Path
) -> Iterator[tuple[str, Callable[[str], Path]]]:
    """Each one's look, and what writes its OBJ file with a material."""
    looks = {
        code: name if name in LOOKS else DEFAULT_SURFACE
        for code, name in terrain.surface_names(surface).items()
    }
    for code in surface_codes(terrain):
        yield looks[code], functools.partial(mesh_file, terrain, code, ".obj", folder)
    if earth := [each.mesh for each in obstacles if each.kind == "earth"]:
        yield looks[RUN_SURFACE], functools.partial(_earth_file, Mesh.joined(earth), folder)


def _earth_file(mesh: Mesh, folder: Path, material: str) -> Path:
    write = functools.partial(mesh.write_obj, tile=TILE, smooth=False, material=material)
    return cached_file("earth.obj", mesh.vertices.tobytes() + material.encode(), write, folder)


def _thinned(terrain: Terrain) -> Terrain:
    stride = math.ceil(math.sqrt(terrain.heights.size / _MOST_VIEWED_NODES))
    if stride == 1:
        return terrain
    x, y = (np.linspace(a[0], a[-1], max(len(a) // stride, 2)) for a in terrain.nodes())
    nearest = terrain.nearest_node(x[None, :], y[:, None])
    return dataclasses.replace(
        terrain,
        heights=terrain.heights_at(x[None, :], y[:, None]),
        cell=(x[1] - x[0], y[1] - y[0]),
        surfaces=None if terrain.surfaces is None else terrain.surfaces[nearest],
    )


def _collision(name: str, shape: Mapping[str, object], friction: float) -> ET.Element:
    surface = {
        "friction": {"ode": {"mu": friction, "mu2": friction}},
        "contact": {"collide_bitmask": GROUND_MASK},
    }
    return element("collision", {**shape, "surface": surface}, name=name)


def _drawn_part(plane: Plane) -> Terrain:
    x = np.linspace(-_DRAWN_PLANE, _DRAWN_PLANE, 3)
    heights = np.tile(plane.level + x * plane.grade / 100, (3, 1))
    return Terrain(heights, (-_DRAWN_PLANE, -_DRAWN_PLANE), (_DRAWN_PLANE, _DRAWN_PLANE))


def mesh_file(terrain: Terrain, code: int, suffix: str, folder: Path, material: str = "") -> Path:
    def write(path: Path) -> None:
        mesh = ground_mesh(terrain, code)
        if suffix == ".stl":
            mesh.write_stl(path)
        else:
            mesh.write_obj(path, TILE, smooth=len(mesh.faces) > _FACETED, material=material)

    layout = (terrain.heights.shape, terrain.origin, terrain.cell, terrain.margin, code, material)
    surfaces = b"" if terrain.surfaces is None else terrain.surfaces.tobytes()
    key = source_digest(_PACKAGE) + repr(layout).encode() + terrain.heights.tobytes() + surfaces
    return cached_file(f"ground{suffix}", key, write, folder)


def _texture(surface: str, folder: Path) -> Path:
    write = functools.partial(write_texture, surface)
    return cached_file(f"{surface}.png", source_digest(_PACKAGE), write, folder)


def _material(surface: str, folder: Path) -> dict[str, object]:
    texture = _texture(surface, folder)
    finish = {"albedo_map": texture, "roughness": LOOKS[surface].roughness, "metalness": 0}
    return {
        "ambient": (1, 1, 1, 1),
        "diffuse": (1, 1, 1, 1),
        "specular": (0.1, 0.1, 0.1, 1),
        "pbr": {"metal": finish},
    }
