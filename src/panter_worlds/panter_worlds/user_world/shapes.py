"""SDF's collision shapes as triangles, where Gazebo draws them."""

import xml.etree.ElementTree as ET
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from panter_common.errors import InputError
from panter_common.files.file_kinds import JPEG, PNG, kind_of, read_head
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.shapes import ball, box, tube
from panter_worlds.ground.mesh_file import MESH_SUFFIXES, read_triangles
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain
from panter_worlds.ground.terrain_mesh import ground_mesh
from panter_worlds.user_world.files import is_remote
from panter_worlds.user_world.models import numbers

_SOLIDS = ("box", "sphere", "ellipsoid", "capsule", "cylinder", "plane")
_SIDES = 32
# Gazebo's physics takes no notice of a plane's <size> either.
_FAR = 100_000.0


def shape_of(part: ET.Element) -> ET.Element | None:
    """That of a <collision> or a <visual>."""
    return part.find("geometry/*")


def is_readable(shape: ET.Element) -> bool:
    uri = shape.findtext("uri") or ""
    if shape.tag == "mesh":
        is_whole = shape.find("submesh") is None
        return is_whole and not is_remote(uri) and Path(uri).suffix.lower() in MESH_SUFFIXES
    return shape.tag in _SOLIDS or (shape.tag == "heightmap" and not is_remote(uri))


def mesh_of(shape: ET.Element, file: Path, read: Callable[[Path], Mesh]) -> Mesh:
    """In the collision's own frame. `read` is `file_mesh`, or remembers what that gave."""
    if shape.tag == "heightmap":
        return ground_mesh(heightmap(shape, file), RUN_SURFACE)
    if shape.tag == "mesh":
        scale = numbers(shape, "scale", "1 1 1", file)
        return read(Path(shape.findtext("uri") or "")).transformed(np.diag(scale))
    if shape.tag == "box":
        unit = box((-0.5, 0.5), (-0.5, 0.5), (-0.5, 0.5))
        return unit.transformed(np.diag(numbers(shape, "size", "1 1 1", file)))
    if shape.tag == "ellipsoid":
        return ball(1.0, _SIDES).transformed(np.diag(numbers(shape, "radii", "1 1 1", file)))
    if shape.tag == "plane":
        return _plane(numbers(shape, "normal", "0 0 1", file))
    (radius,) = numbers(shape, "radius", "0.5" if shape.tag == "capsule" else "1", file)
    (length,) = [0] if shape.tag == "sphere" else numbers(shape, "length", "1", file)
    if shape.tag == "cylinder":
        return tube([(0, 0, -0.5), (0, 0, 0.5)], 1.0, _SIDES).transformed(
            np.diag([radius, radius, length])
        )
    return ball(radius, _SIDES, length)


def file_mesh(path: Path) -> Mesh:
    """Gazebo takes a file's z as up, whatever the file says."""
    return Mesh.from_triangles(read_triangles(path)[0])


def heightmap(shape: ET.Element, file: Path) -> Terrain:
    """As in Gazebo, black is at its base, and its brightest pixel is as high as its <size>."""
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
            f"{file}: the heightmap {picture} is not a picture that Gazebo Fortress can read."
            f"{cause} Give a PNG file. `panter terrain` makes a world of an elevation file."
        )
    size, place = numbers(shape, "size", "1 1 1", file), numbers(shape, "pos", "0 0 0", file)
    if size[:2].min() <= 0:
        raise InputError(f"{file}: the heightmap {picture} needs a <size> above zero.")
    heights = place[2] + pixels * abs(size[2]) / (pixels.max() or 1)
    (west, south), (east, north) = (
        place[:2] - size[:2] / 2,
        size[:2] / np.subtract(pixels.shape[::-1], 1),
    )
    return Terrain(
        heights, (float(west), float(south)), (float(east), float(north)), name=file.stem
    )


def _plane(normal: NDArray[np.float64]) -> Mesh:
    up = normal / np.linalg.norm(normal) if normal.any() else np.array([0.0, 0.0, 1.0])
    across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    across /= np.linalg.norm(across)
    corners = _FAR * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ [across, np.cross(up, across)]
    return Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))
