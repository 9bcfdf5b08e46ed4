"""The triangles of an STL, OBJ or COLLADA file."""

import io
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panter_common.errors import InputError
from panter_common.text import encoding_of, read_bytes

MESH_SUFFIXES = (".stl", ".obj", ".dae")
MAX_BYTES = 120_000_000

Floats = NDArray[np.float64]


def read_triangles(path: Path) -> tuple[Floats, str | None]:
    """Each one's three corners in metres, and the axis that the file calls up, if it says."""
    data, kind = read_bytes(path, limit=MAX_BYTES), path.suffix.lower()[1:]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            triangles, up = _collada(data) if kind == "dae" else (_stl_or_obj(data, kind), None)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path}: reading it needs {error.name}, which is not installed. In a ROS workspace, "
            "run: rosdep install --from-paths src --ignore-src"
        ) from None
    except Exception:  # Neither library has one error for a bad file.
        triangles, up = np.empty((0, 3, 3)), None
    if not len(triangles) or triangles.shape[1:] != (3, 3) or not (np.abs(triangles) < 1e9).all():
        raise InputError(
            f"{path}: no triangles could be read. It is cut short, damaged, or not "
            f"{kind.upper()}: export it again."
        )
    return triangles, up


def _stl_or_obj(data: bytes, kind: str) -> Floats:
    import trimesh  # Slow to import, as is collada, and most worlds need neither.

    is_binary = kind == "stl" and len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")
    if not is_binary:
        # Only names and comments can be other than ASCII, and trimesh stumbles on those.
        data = data.decode(encoding_of(data), "ignore").encode("ascii", "ignore")
    mesh = trimesh.load(io.BytesIO(data), kind, force="mesh", process=False, skip_materials=True)
    assert isinstance(mesh, trimesh.Trimesh)
    return np.array(mesh.triangles, dtype=np.float64)


def _collada(data: bytes) -> tuple[Floats, str]:
    """Through pycollada itself, because trimesh drops the file's up axis."""
    import collada

    document = collada.Collada(io.BytesIO(data), ignore=[collada.common.DaeUnsupportedError])
    pieces = []
    for geometry in document.scene.objects("geometry"):
        for faces in geometry.primitives():
            if hasattr(faces, "triangleset"):
                faces = faces.triangleset()
            if isinstance(faces, collada.triangleset.BoundTriangleSet) and len(faces):
                pieces.append(faces.vertex[faces.vertex_index])
    asset = document.assetInfo
    return np.vstack(pieces).astype(np.float64) * (asset.unitmeter or 1.0), asset.upaxis
