"""The copy of a user's world that Gazebo loads."""

import itertools
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

from panter_common.meshes.elements import element
from panter_common.names import FORCE_TYRE_MASK
from panter_worlds.ground.terrain import RUN_SURFACE
from panter_worlds.sdf.collision_meshes import replace_meshes_without_normals
from panter_worlds.sdf.ground_model import mesh_file
from panter_worlds.user_world.files import Document, read_user_world
from panter_worlds.user_world.ground import Fixed, fixed_shapes
from panter_worlds.user_world.shapes import heightmap, shape_of

# In a PNG file's header.
_BIT_DEPTH = 24


def world_copy(path: Path, folder: Path, *, solid_ground: bool) -> ET.Element:
    """Its fixed shapes let a vehicle on force tyres through, since the laws hold that up.

    With no `solid_ground` nothing else needs a heightmap, which is slow to load.
    """
    document = read_user_world(path)
    fixed = fixed_shapes(document)
    for each in fixed:
        mask = each.mask & ~FORCE_TYRE_MASK
        _child(each.collision, "surface/contact/collide_bitmask").text = str(mask)
        if each.shape.tag == "heightmap":
            _replace_heightmap(each, folder, solid_ground)
    changed = {id(each.model.document) for each in fixed}
    changed |= replace_meshes_without_normals(document, folder)
    names = (folder / f"included_{number}.sdf" for number in itertools.count())
    _write_included(document, changed, names)
    return document.root


def _replace_heightmap(fixed: Fixed, folder: Path, is_needed: bool) -> None:
    """Gazebo's own collision leaves out <pos>, lets wheels sink, and fails on 16 bits."""

    def as_mesh(part: ET.Element, shape: ET.Element, suffix: str) -> None:
        uri = mesh_file(heightmap(shape, fixed.file), RUN_SURFACE, suffix, folder)
        _child(part, "geometry")[:] = [element("mesh", {"uri": uri})]

    if is_needed:
        as_mesh(fixed.collision, fixed.shape, ".stl")
    else:
        fixed.link.remove(fixed.collision)
    for visual in fixed.link.findall("visual"):
        shape = shape_of(visual)
        if shape is not None and shape.tag == "heightmap" and not _can_be_drawn(shape):
            as_mesh(visual, shape, ".obj")
            _child(visual, "material/diffuse").text = "0.5 0.4 0.3 1"


def _can_be_drawn(shape: ET.Element) -> bool:
    picture = Path(shape.findtext("uri") or "")
    return not picture.is_file() or picture.read_bytes()[_BIT_DEPTH : _BIT_DEPTH + 1] != b"\x10"


def _write_included(document: Document, changed: set[int], names: Iterator[Path]) -> bool:
    """Returns whether the document differs from its file."""
    differs = id(document) in changed
    for entry, included in document.included.items():
        if _write_included(included, changed, names):
            differs, path = True, next(names)
            ET.ElementTree(included.root).write(path, encoding="utf-8")
            _child(entry, "uri").text = str(path)
    return differs


def _child(parent: ET.Element, path: str) -> ET.Element:
    for tag in path.split("/"):
        found = parent.find(tag)
        parent = ET.SubElement(parent, tag) if found is None else found
    return parent
