"""Makes the copy of a user's SDF world that Gazebo loads. The user's files are not changed."""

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
from panter_worlds.user_world.ground import FixedShape, fixed_shapes
from panter_worlds.user_world.shapes import heightmap, shape_of

# This byte of a PNG file's header holds its bit depth.
_BIT_DEPTH_OFFSET = 24


def world_copy(path: Path, folder: Path, *, solid_ground: bool) -> ET.Element:
    """Returns the world's SDF, in which fixed shapes do not collide with force tyres.

    Force tyres get their forces from our own model, and not from Gazebo's contacts. Without
    `solid_ground`, a heightmap's collision is removed, because it is slow to load.
    """
    document = read_user_world(path)
    shapes = fixed_shapes(document)
    for fixed in shapes:
        mask = fixed.mask & ~FORCE_TYRE_MASK
        _find_or_add(fixed.collision, "surface/contact/collide_bitmask").text = str(mask)
        if fixed.shape.tag == "heightmap":
            _replace_heightmap(fixed, folder, solid_ground)
    changed = {id(fixed.model.document) for fixed in shapes}
    changed |= replace_meshes_without_normals(document, folder)
    names = (folder / f"included_{number}.sdf" for number in itertools.count())
    _write_included(document, changed, names)
    return document.root


def _replace_heightmap(fixed: FixedShape, folder: Path, is_needed: bool) -> None:
    """Replaces a heightmap by a mesh.

    Gazebo's own heightmap ignores <pos>, lets wheels sink in, and fails on a 16-bit picture.
    """

    def as_mesh(part: ET.Element, shape: ET.Element, suffix: str) -> None:
        uri = mesh_file(heightmap(shape, fixed.file), RUN_SURFACE, suffix, folder)
        _find_or_add(part, "geometry")[:] = [element("mesh", {"uri": uri})]

    if is_needed:
        as_mesh(fixed.collision, fixed.shape, ".stl")
    else:
        fixed.link.remove(fixed.collision)
    for visual in fixed.link.findall("visual"):
        shape = shape_of(visual)
        if shape is not None and shape.tag == "heightmap" and not _can_be_drawn(shape):
            as_mesh(visual, shape, ".obj")
            _find_or_add(visual, "material/diffuse").text = "0.5 0.4 0.3 1"


def _can_be_drawn(shape: ET.Element) -> bool:
    """Returns False for a heightmap whose picture has 16 bits, which Gazebo cannot draw."""
    picture = Path(shape.findtext("uri") or "")
    return (
        not picture.is_file()
        or picture.read_bytes()[_BIT_DEPTH_OFFSET : _BIT_DEPTH_OFFSET + 1] != b"\x10"
    )


def _write_included(document: Document, changed: set[int], names: Iterator[Path]) -> bool:
    """Writes a copy of each included file that changed. Returns whether this document did."""
    differs = id(document) in changed
    for entry, included in document.included.items():
        if _write_included(included, changed, names):
            differs, path = True, next(names)
            ET.ElementTree(included.root).write(path, encoding="utf-8")
            _find_or_add(entry, "uri").text = str(path)
    return differs


def _find_or_add(parent: ET.Element, path: str) -> ET.Element:
    for tag in path.split("/"):
        found = parent.find(tag)
        parent = ET.SubElement(parent, tag) if found is None else found
    return parent
