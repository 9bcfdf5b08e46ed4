"""Turns SDF's collision shapes into triangles, in the same places as Gazebo draws them."""

import xml.etree.ElementTree as ET
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.files.file_kinds import JPEG, PNG, kind_of, read_head
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.shapes import ball, box, tube
from panter_worlds.ground.mesh_file import MESH_SUFFIXES, read_triangles
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain
from panter_worlds.ground.terrain_mesh import ground_mesh
from panter_worlds.user_world.files import is_remote
from panter_worlds.user_world.models import read_numbers

_PRIMITIVES = ("box", "sphere", "ellipsoid", "capsule", "cylinder", "plane")
_SIDES = 32
# A plane reaches this far (m) each way. Gazebo's physics also ignores a plane's <size>.
_PLANE_HALF_WIDTH = 100_000.0


def shape_of(part: ET.Element) -> ET.Element | None:
    """Returns the shape element, such as <box>, of a <collision> or a <visual>."""
    return part.find("geometry/*")


def is_readable(shape: ET.Element) -> bool:
    """Returns whether `mesh_of` can turn this shape into triangles."""
    uri = shape.findtext("uri") or ""
    if shape.tag == "mesh":
        has_no_submesh = shape.find("submesh") is None
        return has_no_submesh and not is_remote(uri) and Path(uri).suffix.lower() in MESH_SUFFIXES
    return shape.tag in _PRIMITIVES or (shape.tag == "heightmap" and not is_remote(uri))


def mesh_of(shape: ET.Element, file: Path, read: Callable[[Path], Mesh]) -> Mesh:
    """Returns the shape in the collision's own frame. `read` is `file_mesh`, or a cache of it."""
    if shape.tag == "heightmap":
        return ground_mesh(heightmap(shape, file), RUN_SURFACE)
    if shape.tag == "mesh":
        scale = read_numbers(shape, "scale", "1 1 1", file)
        return read(Path(shape.findtext("uri") or "")).transformed(np.diag(scale))
    if shape.tag == "box":
        unit = box((-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5))
        return unit.transformed(np.diag(read_numbers(shape, "size", "1 1 1", file)))
    if shape.tag == "ellipsoid":
        return ball(1.0, _SIDES).transformed(np.diag(read_numbers(shape, "radii", "1 1 1", file)))
    if shape.tag == "plane":
        return _plane_mesh(read_numbers(shape, "normal", "0 0 1", file))
    (radius,) = read_numbers(shape, "radius", "0.5" if shape.tag == "capsule" else "1", file)
    (length,) = [0] if shape.tag == "sphere" else read_numbers(shape, "length", "1", file)
    if shape.tag == "cylinder":
        return tube([(0, 0, -0.5), (0, 0, 0.5)], 1.0, _SIDES).transformed(
            np.diag([radius, radius, length])
        )
    return ball(radius, _SIDES, length)


def file_mesh(path: Path) -> Mesh:
    """Returns a mesh file's triangles. As in Gazebo, z is up, whatever the file says."""
    return Mesh.from_triangles(read_triangles(path)[0])


def heightmap(shape: ET.Element, file: Path) -> Terrain:
    """Returns a <heightmap>. As in Gazebo, black is its base and the brightest pixel its top."""
    picture = Path(shape.findtext("uri") or "")
    try:
        with Image.open(picture) as image:
            is_elevation = image.mode == "F" or image.format == "TIFF"
            shades = image if image.mode.startswith("I") else image.convert("RGB").getchannel("R")
            pixels = np.asarray(shades, dtype=float)[::-1]
    except (OSError, Image.DecompressionBombError):
        is_elevation = True
    if is_elevation or min(pixels.shape) < 2:
        kind = kind_of(read_head(picture))
        cause = f" It is {kind.name}." if kind else ""
        if kind in (PNG, JPEG):
            cause = " It is damaged, or has too few or too many pixels."
        raise InputError(
            f"{file}: the heightmap {picture} is not a picture that Gazebo can read."
            f"{cause} Give a PNG file. `panter terrain` makes a world of an elevation file."
        )
    size, position = (
        read_numbers(shape, "size", "1 1 1", file),
        read_numbers(shape, "pos", "0 0 0", file),
    )
    if size[:2].min() <= 0:
        raise InputError(f"{file}: the heightmap {picture} needs a <size> above zero.")
    heights = position[2] + pixels * abs(size[2]) / (pixels.max() or 1)
    west, south = (position[:2] - size[:2] / 2).tolist()
    cell_x, cell_y = (size[:2] / np.subtract(pixels.shape[::-1], 1)).tolist()
    return Terrain(heights, (west, south), (cell_x, cell_y), name=file.stem)


def _plane_mesh(normal: Array) -> Mesh:
    up = normal / np.linalg.norm(normal) if normal.any() else np.array([0.0, 0.0, 1.0])
    across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    across /= np.linalg.norm(across)
    corners = (
        _PLANE_HALF_WIDTH
        * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        @ [across, np.cross(up, across)]
    )
    return Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))
