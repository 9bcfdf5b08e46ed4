"""Builds the ground's collisions and visuals for Gazebo, and its meshes for RViz."""

import dataclasses
import functools
import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from panter_common.files.cache import cached_file, source_digest
from panter_common.meshes.elements import element
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import rviz_material
from panter_common.names import DEFAULT_SURFACE, GROUND_MASK
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import RUN_SURFACE, Plane, Terrain
from panter_worlds.ground.terrain_mesh import ground_mesh, surface_codes
from panter_worlds.sdf.textures import APPEARANCES, TILE, write_texture

# A plane is a box of this size (m). SDF's own <plane> is only 2.1 km wide in DART, and the vehicle
# would leave it in about a minute.
_SLAB_SIZE = (200_000.0, 200_000.0, 100.0)
_PACKAGE = Path(__file__).parents[1]
_DRAWN_HALF_WIDTH = 10_000.0
_MAX_RVIZ_NODES = 300_000
# Ground with no more triangles than this is shaded flat, and not smoothly.
_MAX_FLAT_SHADED_FACES = 1000


def ground_collisions(
    ground: Plane | Terrain, surface: str, friction: Mapping[str, float], folder: Path
) -> list[ET.Element]:
    """Returns a <collision> for each surface, with that surface's `friction`."""
    if isinstance(ground, Plane):
        angle, depth = math.atan(ground.grade / 100), _SLAB_SIZE[2] / 2
        pose = (depth * math.sin(angle), 0, ground.level - depth * math.cos(angle), 0, -angle, 0)
        slab = {"pose": pose, "geometry": {"box": {"size": _SLAB_SIZE}}}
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
    """Returns a textured <visual> for each surface."""
    terrain = ground if isinstance(ground, Terrain) else _plane_as_terrain(ground)
    return [
        element(
            "visual",
            {
                "geometry": {"mesh": {"uri": write("")}},
                "material": _material(name, folder),
                # A shadow needs the mesh to be drawn again, and this is by far the largest mesh.
                "cast_shadows": False,
            },
            name=f"ground_{number}_visual",
        )
        for number, (name, write) in enumerate(_surface_meshes(terrain, obstacles, surface, folder))
    ]


def textured_meshes(
    ground: Plane | Terrain, obstacles: Sequence[Obstacle], surface: str, folder: Path
) -> list[Path]:
    """Returns OBJ files that name their own textures, as RViz needs. Large ones are thinned."""
    terrain = _downsampled(ground) if isinstance(ground, Terrain) else _plane_as_terrain(ground)
    return [
        write(rviz_material(name, (1, 1, 1), folder, _texture(name, folder).name))
        for name, write in _surface_meshes(terrain, obstacles, surface, folder)
    ]


def _surface_meshes(
    terrain: Terrain, obstacles: Sequence[Obstacle], surface: str, folder: Path
) -> Iterator[tuple[str, Callable[[str], Path]]]:
    """Yields each surface's name, and a function that writes its OBJ file with a material.

    A surface of the user's own is drawn as the default one.
    """
    appearances = {
        code: name if name in APPEARANCES else DEFAULT_SURFACE
        for code, name in terrain.surface_names(surface).items()
    }
    for code in surface_codes(terrain):
        yield appearances[code], functools.partial(mesh_file, terrain, code, ".obj", folder)
    if earth := [obstacle.mesh for obstacle in obstacles if obstacle.kind == "earth"]:
        yield appearances[RUN_SURFACE], functools.partial(_earth_file, Mesh.joined(earth), folder)


def _earth_file(mesh: Mesh, folder: Path, material: str) -> Path:
    write = functools.partial(mesh.write_obj, tile=TILE, smooth=False, material=material)
    return cached_file("earth.obj", mesh.vertices.tobytes() + material.encode(), write, folder)


def _downsampled(terrain: Terrain) -> Terrain:
    stride = math.ceil(math.sqrt(terrain.heights.size / _MAX_RVIZ_NODES))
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


def _plane_as_terrain(plane: Plane) -> Terrain:
    x = np.linspace(-_DRAWN_HALF_WIDTH, _DRAWN_HALF_WIDTH, 3)
    heights = np.tile(plane.level + x * plane.grade / 100, (3, 1))
    return Terrain(
        heights, (-_DRAWN_HALF_WIDTH, -_DRAWN_HALF_WIDTH), (_DRAWN_HALF_WIDTH, _DRAWN_HALF_WIDTH)
    )


def mesh_file(terrain: Terrain, code: int, suffix: str, folder: Path, material: str = "") -> Path:
    """Returns the cached STL or OBJ file of the part of the terrain that has this surface code."""

    def write(path: Path) -> None:
        mesh = ground_mesh(terrain, code)
        if suffix == ".stl":
            mesh.write_stl(path)
        else:
            mesh.write_obj(
                path, TILE, smooth=len(mesh.faces) > _MAX_FLAT_SHADED_FACES, material=material
            )

    layout = (terrain.heights.shape, terrain.origin, terrain.cell, terrain.margin, code, material)
    surfaces = b"" if terrain.surfaces is None else terrain.surfaces.tobytes()
    key = source_digest(_PACKAGE) + repr(layout).encode() + terrain.heights.tobytes() + surfaces
    return cached_file(f"ground{suffix}", key, write, folder)


def _texture(surface: str, folder: Path) -> Path:
    write = functools.partial(write_texture, surface)
    return cached_file(f"{surface}.png", source_digest(_PACKAGE), write, folder)


def _material(surface: str, folder: Path) -> dict[str, object]:
    texture = _texture(surface, folder)
    finish = {"albedo_map": texture, "roughness": APPEARANCES[surface].roughness, "metalness": 0}
    return {
        "ambient": (1, 1, 1, 1),
        "diffuse": (1, 1, 1, 1),
        "specular": (0.1, 0.1, 0.1, 1),
        "pbr": {"metal": finish},
    }
