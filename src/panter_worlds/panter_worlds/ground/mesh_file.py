"""Reads the triangles of an STL, OBJ or COLLADA file.

STL and OBJ are read here, because rosdep has no apt package of trimesh.
"""

import io
import re
import warnings
from array import array
from pathlib import Path

import numpy as np

from panter_common.arrays import Array
from panter_common.errors import InputError, importing
from panter_common.files.file_kinds import TEXT_KINDS, refuse_other_kind
from panter_common.files.text import decode_text, read_bytes

MESH_SUFFIXES = (".stl", ".obj", ".dae")
MAX_BYTES = 120_000_000


_STL_HEADER_BYTES = 84
_STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
# The name of a solid is skipped, because it may hold the word "vertex".
_STL_STATEMENT = re.compile(r"(end)?solid[^\n]*|vertex\s+(\S+)\s+(\S+)\s+(\S+)")


def read_triangles(path: Path) -> tuple[Array, str | None]:
    """Returns each triangle's three corners in metres, and the file's up axis if it names one."""
    data, kind = read_bytes(path, limit=MAX_BYTES), path.suffix[1:].upper()
    up_axis = None
    try:
        if not data:
            raise ValueError("the file is empty")
        if kind == "DAE":
            triangles, up_axis = _read_collada(data)
        else:
            triangles = _read_stl(data) if kind == "STL" else _read_obj(data)
        if not len(triangles):
            raise ValueError("it has none")
        if triangles.shape[1:] != (3, 3) or not (np.abs(triangles) < 1e9).all():
            raise ValueError("a vertex is not three numbers of a usual size")
    except ValueError as error:
        refuse_other_kind(path, data, f"a mesh in {kind}", TEXT_KINDS if kind == "DAE" else ())
        raise InputError(
            f"{path}: no triangles could be read ({str(error)[:200]}). It is cut short, damaged, "
            f"or not {kind}: export it again."
        ) from None
    return triangles, up_axis


def _read_stl(data: bytes) -> Array:
    # A binary file may start with "solid" too, so only its length tells it from a text file.
    count = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    if len(data) == _STL_HEADER_BYTES + count * _STL_RECORD.itemsize:
        records = np.frombuffer(data, _STL_RECORD, count, _STL_HEADER_BYTES)
        with np.errstate(invalid="ignore"):
            return records["corners"].astype(np.float64)
    coordinates, is_complete = array("d"), False
    for statement in _STL_STATEMENT.finditer(decode_text(data).lower()):
        is_complete = statement[1] is not None
        if statement[2] is not None:
            coordinates.extend(map(float, statement.group(2, 3, 4)))
    if not is_complete or len(coordinates) % 9:
        raise ValueError("its last triangle or its end is missing")
    return np.array(coordinates).reshape(-1, 3, 3)


def _read_obj(data: bytes) -> Array:
    """Returns the triangles. A larger face becomes a fan of them round its first vertex."""
    coordinates, indices = array("d"), array("q")
    continued = ""
    for number, line in enumerate(decode_text(data).split("\n"), start=1):
        if line.endswith("\\"):
            continued += line[:-1]
            continue
        keyword, *words = (continued + line).partition("#")[0].split() or [""]
        continued = ""
        try:
            if keyword == "v":
                x, y, z = map(float, words[:3])
                coordinates.extend((x, y, z))
            elif keyword == "f":
                face = [int(word.partition("/")[0]) for word in words]
                # Vertices count from 1. A negative number counts back from the latest vertex.
                face = [i + len(coordinates) // 3 if i < 0 else i - 1 for i in face]
                for corner in range(2, len(face)):
                    indices.extend((face[0], face[corner - 1], face[corner]))
        except (ValueError, OverflowError):
            raise ValueError(f"line {number} is not a vertex or a face") from None
    vertices, faces = np.array(coordinates).reshape(-1, 3), np.array(indices).reshape(-1, 3)
    if not ((faces >= 0) & (faces < len(vertices))).all():
        raise ValueError("a face names a vertex that is missing")
    return np.asarray(vertices[faces])


def _read_collada(data: bytes) -> tuple[Array, str]:
    with importing("pycollada"):
        import collada  # It is slow to import, and most worlds do not need it.

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            document = collada.Collada(
                io.BytesIO(data), ignore=[collada.common.DaeUnsupportedError]
            )
            pieces = [np.empty((0, 3, 3))]
            for geometry in document.scene.objects("geometry"):
                for faces in geometry.primitives():
                    if hasattr(faces, "triangleset"):
                        faces = faces.triangleset()
                    if isinstance(faces, collada.triangleset.BoundTriangleSet) and len(faces):
                        pieces.append(faces.vertex[faces.vertex_index])
            asset = document.assetInfo
            return np.vstack(pieces) * (asset.unitmeter or 1.0), asset.upaxis
    except ImportError:
        raise
    except Exception as error:  # pycollada raises many kinds of error for a bad file.
        raise ValueError(error) from None
