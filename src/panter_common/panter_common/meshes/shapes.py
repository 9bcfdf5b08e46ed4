"""Builds the simple solids from which the vehicle and the obstacles are drawn."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from panter_common.meshes.mesh import Mesh

Point = tuple[float, float, float]
Span = tuple[float, float]


def loft(sections: ArrayLike, *, capped: bool = True) -> Mesh:
    """Returns a surface through a series of convex outlines that have the same number of points."""
    rings = np.asarray(sections, dtype=np.float64)
    index = np.arange(rings.size // 3).reshape(rings.shape[:2])
    following = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], following[:-1], following[1:], index[1:]], axis=-1)
    faces: list[ArrayLike] = [quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
    if capped:
        for ring in (index[0, ::-1], index[-1]):
            faces.append(np.column_stack([np.full(len(ring) - 2, ring[0]), ring[1:-1], ring[2:]]))
    vertices, triangles = rings.reshape(-1, 3), np.vstack(faces)
    # The volume is negative if the outlines were listed the other way round.
    inside_out = np.linalg.det(vertices[triangles] - vertices.mean(axis=0)).sum() < 0
    return Mesh(vertices, triangles[:, ::-1] if inside_out else triangles)


def plate(outline: Sequence[Span], y: Span) -> Mesh:
    """Returns a convex outline in x and z, extruded along y."""
    return loft([[(x, side, z) for x, z in outline] for side in y])


def box(x: Span, y: Span, z: Span) -> Mesh:
    """Returns the box between the lower and the upper limit on each axis."""
    return plate([(x[0], z[0]), (x[1], z[0]), (x[1], z[1]), (x[0], z[1])], y)


def pod(*sections: tuple[float, float, float, float], bevel: float, y: float = 0.0) -> Mesh:
    """Returns a bevelled body centred on `y`. Each section is (x, half-width, bottom, top)."""

    def outline(x: float, half: float, bottom: float, top: float) -> list[Point]:
        side = [(half - bevel, bottom), (half, bottom + bevel / 2)]
        side += [(half, top - bevel / 2), (half - bevel, top)]
        return [(x, y + w, z) for w, z in side] + [(x, y - w, z) for w, z in reversed(side)]

    return loft([outline(*section) for section in sections])


def tube(path: ArrayLike, radius: ArrayLike, sides: int = 12) -> Mesh:
    """Returns a round bar along a path, with one radius or with one for each point."""
    points = np.asarray(path, dtype=np.float64)
    tangents = np.gradient(points, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * math.pi, sides, endpoint=False)[:, None]
    across = np.eye(3)[np.abs(tangents[0]).argmin()]
    rings = []
    radii = np.broadcast_to(radius, len(points))
    for point, tangent, size in zip(points, tangents, radii, strict=True):
        # Each ring starts in the direction of the previous one, so that the bar does not twist.
        across = across - tangent * (across @ tangent)
        across /= np.linalg.norm(across)
        circle = np.cos(angles) * across + np.sin(angles) * np.cross(tangent, across)
        rings.append(point + size * circle)
    return loft(rings)


def bent_tube(corners: Sequence[Point], radius: float, bend: float = 0.12) -> Mesh:
    """Returns a tube whose corners are rounded by Bézier curves, over `bend` metres each way."""
    points = np.array(corners, dtype=np.float64)
    path = [points[0]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (
            corner + (other - corner) * min(0.45, bend / math.dist(other, corner))
            for other in (before, after)
        )
        # The two extra points lie on the straight parts, so that the rings there are not tilted.
        path.append(start + (start - corner) * 0.05)
        for t in np.linspace(0, 1, 5):
            path.append((1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end)
        path.append(end + (end - corner) * 0.05)
    return tube([*path, points[-1]], radius)


def revolved(outline: Sequence[Span], sides: int = 40) -> Mesh:
    """Returns the solid of revolution of a closed outline of (radius, y), about the y axis."""
    angles = np.linspace(0, 2 * math.pi, sides + 1)
    rings = [[(r * math.cos(a), y, r * math.sin(a)) for r, y in outline] for a in angles]
    return loft(rings, capped=False)


# Each character is a list of strokes, separated by spaces. A stroke is a series of points on a grid
# that is 2 wide and 4 high, with one digit for x and one for y.
_GLYPHS = {
    "0": "0004242000",
    "2": "042422020020",
    "3": "04242000 0222",
    "4": "040222 2420",
    "5": "240402222000",
    "6": "240400202202",
    "7": "042410",
    "%": "0024 0403 2021",
    "A": "00042420 0222",
    "E": "24040020 0212",
    "N": "00042024",
    "P": "0004242202",
    "R": "0004242202 1220",
    "T": "0424 1410",
}


def lettering(text: str, centre: Point, right: Point, up: Point) -> Mesh:
    """Returns raised capital letters. The vectors `right` and `up` are one letter's height long."""
    along, above = np.array(right) / 4, np.array(up) / 4
    stroke_radius = float(np.linalg.norm(above)) * 0.3
    bars = []
    for index, letter in enumerate(text):
        corner = np.array(centre) + along * (3.2 * (index - len(text) / 2) + 0.6) - 2 * above
        for stroke in _GLYPHS[letter].split():
            grid = np.array([int(digit) for digit in stroke]).reshape(-1, 2)
            for start, end in itertools.pairwise(corner + grid @ np.array([along, above])):
                overlap = (end - start) * stroke_radius / math.dist(start, end)
                bars.append(tube([start - overlap, end + overlap], stroke_radius, sides=4))
    return Mesh.joined(bars)


def ball(radius: float, sides: int, length: float = 0.0) -> Mesh:
    """Returns a sphere, or a capsule along z if it has a `length`."""
    latitudes = np.linspace(0, math.pi / 2, sides // 4 + 1)
    heights, radii = radius * np.sin(latitudes) + length / 2, radius * np.cos(latitudes)
    # The lower half mirrors the upper one. A sphere's halves share the ring at the equator.
    lower = slice(None, None if length else 0, -1)
    rings = zip(np.r_[-heights[lower], heights], np.r_[radii[lower], radii], strict=True)
    around = np.exp(2j * math.pi * np.arange(sides) / sides)
    return loft(
        [[(r * point.real, r * point.imag, z) for point in around] for z, r in rings], capped=False
    )
