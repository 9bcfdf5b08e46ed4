"""Triangle meshes, and the files that Gazebo and RViz load them from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CREASE = np.cos(np.radians(25))
_ROWS_PER_WRITE = 50_000


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: NDArray[np.float64]
    faces: NDArray[np.intp]
    """Three vertex indices a triangle, anticlockwise from outside."""

    @staticmethod
    def from_triangles(triangles: NDArray[np.float64]) -> Mesh:
        """From each one's three corners."""
        return Mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))

    @staticmethod
    def joined(parts: Iterable[Mesh]) -> Mesh:
        meshes = list(parts)
        offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
        return Mesh(
            np.concatenate([mesh.vertices for mesh in meshes]),
            np.concatenate([m.faces + offset for m, offset in zip(meshes, offsets, strict=True)]),
        )

    def transformed(self, matrix: ArrayLike, shift: ArrayLike = 0.0) -> Mesh:
        """Turned, scaled or mirrored by a 3 by 3 matrix, and then shifted."""
        linear = np.asarray(matrix, dtype=np.float64)
        faces = self.faces[:, ::-1] if np.linalg.det(linear) < 0 else self.faces
        return Mesh(self.vertices @ linear.T + np.asarray(shift), faces)

    def face_normals(self) -> NDArray[np.float64]:
        a, b, c = (self.vertices[self.faces[:, corner]] for corner in range(3))
        return _unit(np.cross(b - a, c - a))

    def write_stl(self, path: Path) -> None:
        """Binary STL: the quickest to write and to load, but with no texture coordinates."""
        records = np.zeros(len(self.faces), dtype=[("points", "<f4", (4, 3)), ("spare", "<u2")])
        records["points"][:, 0] = self.face_normals()
        records["points"][:, 1:] = self.vertices.astype(np.float32)[self.faces]
        path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())

    def write_obj(self, path: Path, tile: float, *, smooth: bool, material: str = "") -> None:
        """OBJ with a texture that repeats every `tile` m. Even if `smooth`, creases stay sharp.

        `material` names an MTL file beside it, whose one material is called paint.
        """
        face_normals = self.face_normals()
        normals = np.zeros_like(self.vertices)
        for axis in range(3):
            weights = np.repeat(face_normals[:, axis], 3)
            normals[:, axis] = np.bincount(self.faces.ravel(), weights, len(normals))
        normals = _unit(normals)
        creased = np.full(len(self.faces), not smooth)
        for corner in range(3):
            creased |= (normals[self.faces[:, corner]] * face_normals).sum(axis=1) < _CREASE

        # A creased face has vertices of its own. Its texture is projected along the axis that it
        # faces most, or a wall's would be smeared.
        faces = self.faces.copy()
        faces[creased] = len(normals) + np.arange(3 * creased.sum()).reshape(-1, 3)
        vertices = np.vstack([self.vertices, self.vertices[self.faces[creased].ravel()]])
        flat_normals = np.repeat(face_normals[creased], 3, axis=0)
        facing = np.concatenate([np.full(len(normals), 2), np.abs(flat_normals).argmax(axis=1)])
        across = np.array([[1, 2], [0, 2], [0, 1]])[facing]
        with path.open("w", encoding="ascii") as file:
            if material:
                file.write(f"mtllib {material}\nusemtl paint\n")
            _write_rows(file, "v %.4f %.4f %.4f\n", vertices)
            _write_rows(file, "vt %.3f %.3f\n", np.take_along_axis(vertices, across, 1) / tile)
            _write_rows(file, "vn %.3f %.3f %.3f\n", np.vstack([normals, flat_normals]))
            _write_rows(file, "f" + " %d/%d/%d" * 3 + "\n", np.repeat(faces + 1, 3, axis=1))


def _unit(vectors: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    units: NDArray[np.float64] = vectors / np.maximum(lengths, 1e-30)
    return units


def _write_rows(file: TextIO, line: str, rows: NDArray[Any]) -> None:
    # One format call for many rows is several times quicker than np.savetxt.
    for first in range(0, len(rows), _ROWS_PER_WRITE):
        block = rows[first : first + _ROWS_PER_WRITE]
        file.write(line * len(block) % tuple(block.ravel().tolist()))
