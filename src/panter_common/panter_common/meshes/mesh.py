"""A triangle mesh, and the STL and OBJ files from which Gazebo and RViz load it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.arrays import Array

# A face that differs from its vertices' normals by more than this angle is shaded flat.
_COS_CREASE_ANGLE = np.cos(np.radians(25))
_ROWS_PER_WRITE = 50_000


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: NDArray[np.intp]
    """Each row holds one triangle's three vertex indices, anticlockwise as seen from outside."""

    @staticmethod
    def from_triangles(triangles: Array) -> Mesh:
        """Returns the mesh of an array that holds the three corners of each triangle."""
        return Mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))

    @staticmethod
    def joined(parts: Iterable[Mesh]) -> Mesh:
        """Returns one mesh that holds all the parts."""
        meshes = list(parts)
        offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
        return Mesh(
            np.concatenate([mesh.vertices for mesh in meshes]),
            np.concatenate([m.faces + offset for m, offset in zip(meshes, offsets, strict=True)]),
        )

    def transformed(self, matrix: ArrayLike, shift: ArrayLike = 0.0) -> Mesh:
        """Returns the mesh rotated, scaled or mirrored by a 3 by 3 matrix, and then shifted."""
        linear = np.asarray(matrix, dtype=np.float64)
        faces = self.faces[:, ::-1] if np.linalg.det(linear) < 0 else self.faces
        return Mesh(self.vertices @ linear.T + np.asarray(shift), faces)

    def face_normals(self) -> Array:
        a, b, c = (self.vertices[self.faces[:, corner]] for corner in range(3))
        return _normalised(np.cross(b - a, c - a))

    def write_stl(self, path: Path) -> None:
        """Writes binary STL, which is the quickest to load but has no texture coordinates."""
        records = np.zeros(len(self.faces), dtype=[("points", "<f4", (4, 3)), ("spare", "<u2")])
        records["points"][:, 0] = self.face_normals()
        records["points"][:, 1:] = self.vertices.astype(np.float32)[self.faces]
        path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())

    def write_obj(self, path: Path, tile: float, *, smooth: bool, material: str = "") -> None:
        """Writes OBJ, with a texture that repeats every `tile` metres.

        With `smooth`, each vertex has the mean normal of its faces, but sharp edges stay sharp.
        `material` names an MTL file in the same folder, whose one material is called paint.
        """
        face_normals = self.face_normals()
        normals = np.zeros_like(self.vertices)
        for axis in range(3):
            weights = np.repeat(face_normals[:, axis], 3)
            normals[:, axis] = np.bincount(self.faces.ravel(), weights, len(normals))
        normals = _normalised(normals)
        is_flat = np.full(len(self.faces), not smooth)
        for corner in range(3):
            cosines = (normals[self.faces[:, corner]] * face_normals).sum(axis=1)
            is_flat |= cosines < _COS_CREASE_ANGLE

        # A flat-shaded face gets vertices of its own. Its texture is projected along the axis that
        # is nearest to its normal, because a projection from above would stretch a wall's texture.
        faces = self.faces.copy()
        faces[is_flat] = len(normals) + np.arange(3 * is_flat.sum()).reshape(-1, 3)
        vertices = np.vstack([self.vertices, self.vertices[self.faces[is_flat].ravel()]])
        flat_normals = np.repeat(face_normals[is_flat], 3, axis=0)
        projection_axes = np.concatenate(
            [np.full(len(normals), 2), np.abs(flat_normals).argmax(axis=1)]
        )
        texture_axes = np.array([[1, 2], [0, 2], [0, 1]])[projection_axes]
        with path.open("w", encoding="ascii") as file:
            if material:
                file.write(f"mtllib {material}\nusemtl paint\n")
            _write_rows(file, "v %.4f %.4f %.4f\n", vertices)
            _write_rows(
                file, "vt %.3f %.3f\n", np.take_along_axis(vertices, texture_axes, 1) / tile
            )
            _write_rows(file, "vn %.3f %.3f %.3f\n", np.vstack([normals, flat_normals]))
            _write_rows(file, "f" + " %d/%d/%d" * 3 + "\n", np.repeat(faces + 1, 3, axis=1))


def _normalised(vectors: NDArray[np.floating[Any]]) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    units: Array = vectors / np.maximum(lengths, 1e-30)
    return units


def _write_rows(file: TextIO, line: str, rows: NDArray[Any]) -> None:
    # One format call for many rows is several times quicker than np.savetxt.
    for first in range(0, len(rows), _ROWS_PER_WRITE):
        block = rows[first : first + _ROWS_PER_WRITE]
        file.write(line * len(block) % tuple(block.ravel().tolist()))
