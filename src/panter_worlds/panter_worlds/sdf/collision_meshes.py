"""Replaces the collision meshes that would crash Gazebo.

Gazebo's physics engine does not load a part of a mesh that has no normals, but then uses it.
"""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

from panter_common.files.text import read_bytes
from panter_worlds.ground.mesh_file import MAX_BYTES
from panter_worlds.user_world.files import Document
from panter_worlds.user_world.models import world_of
from panter_worlds.user_world.shapes import file_mesh

# In an OBJ file, a corner with a normal is written as v//vn or v/vt/vn.
_FACE_WITHOUT_NORMAL = re.compile(rb"^[ \t]*f[ \t]+-?\d+(/-?\d*)?/?\s", re.MULTILINE)
_COLLADA_PRIMITIVE = re.compile(rb"<(triangles|polylist|polygons|lines)\b")
_COLLADA_NORMALS = re.compile(rb"semantic=.NORMAL")


def replace_meshes_without_normals(document: Document, folder: Path) -> set[int]:
    """Gives each such collision an STL file in `folder`, with the same triangles.

    Returns the id of each document that was changed.
    """
    replacements: dict[Path, Path] = {}
    changed = set()
    for owner, uri in _collision_mesh_uris(document):
        file = Path(uri.text or "")
        if file not in replacements:
            replacements[file] = file
            if _lacks_normals(file):
                replacements[file] = folder / f"collision_{len(replacements)}.stl"
                file_mesh(file).write_stl(replacements[file])
        if replacements[file] != file:
            uri.text = str(replacements[file])
            changed.add(id(owner))
    return changed


def _collision_mesh_uris(document: Document) -> Iterator[tuple[Document, ET.Element]]:
    for model in world_of(document).with_descendants():
        for _, collision in model.collisions():
            if (uri := collision.find("geometry/mesh/uri")) is not None:
                yield model.document, uri


def _lacks_normals(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix not in (".obj", ".dae") or not file.is_file():
        return False
    data = read_bytes(file, limit=MAX_BYTES)
    if suffix == ".obj":
        return _FACE_WITHOUT_NORMAL.search(data) is not None
    primitives = _COLLADA_PRIMITIVE.findall(data)
    return b"lines" in primitives or len(_COLLADA_NORMALS.findall(data)) < len(primitives)
