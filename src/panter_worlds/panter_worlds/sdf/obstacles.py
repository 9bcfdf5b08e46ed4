"""Builds obstacles for Gazebo: a simple shape to collide with, and coloured meshes to look at."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from panter_common.meshes.elements import element
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import Part, write_parts
from panter_common.meshes.shapes import tube
from panter_common.names import GROUND_MASK
from panter_worlds.ground.obstacle import Obstacle, unit_shape


def obstacle_collisions(obstacles: Sequence[Obstacle]) -> list[ET.Element]:
    """Returns a <collision> for each obstacle."""
    collisions = []
    for number, obstacle in enumerate(obstacles):
        (x, y, z), (roll, pitch, yaw) = obstacle.size, obstacle.rpy
        geometry: dict[str, object] = {"box": {"size": (x, y, z)}}
        if obstacle.kind == "rock":
            geometry = {"sphere": {"radius": x / 2}}
        elif obstacle.kind == "log":
            geometry, roll = {"cylinder": {"radius": x / 2, "length": y}}, roll + math.pi / 2
        shape = {
            "pose": (*obstacle.centre, roll, pitch, yaw),
            "geometry": geometry,
            "surface": {"contact": {"collide_bitmask": GROUND_MASK}},
        }
        collisions.append(element("collision", shape, name=f"{obstacle.kind}_{number}"))
    return collisions


def obstacle_parts(obstacles: Sequence[Obstacle], folder: Path) -> list[Part]:
    """Writes the obstacles' meshes, one file for each colour, and returns them."""
    random = np.random.RandomState(0)
    meshes_by_colour: dict[str, list[Mesh]] = {}
    for obstacle in obstacles:
        for colour, mesh in _drawing(obstacle.kind, random):
            meshes_by_colour.setdefault(colour, []).append(obstacle.placed(mesh))
    return write_parts("obstacles", meshes_by_colour, folder)


def _drawing(kind: str, random: np.random.RandomState) -> Iterator[tuple[str, Mesh]]:
    """Yields the colours and meshes of an obstacle of size 1. A trunk is 8 widths tall."""
    if kind == "rock":
        yield "stone", unit_shape(kind)
    elif kind in ("concrete", "brick", "log"):
        yield "bark" if kind == "log" else kind, unit_shape(kind)
    elif kind != "earth":
        yield "bark", tube([(0, 0, -0.5), (0, 0, -0.3), (0, 0, 0.6)], (0.65, 0.52, 0.45), 8)
    if kind == "pine":
        for low, radius in ((0.35, 4.8), (0.7, 3.9), (1.05, 3.0), (1.4, 2.0)):
            cone = tube([(0, 0, low), (0, 0, low + 0.62)], (radius, 0.05), 9)
            yield "needles", _roughened(cone, (0.25, 0.25, 0.03), random)
    if kind == "oak":
        for x, y, z in ((0, 0, 1.05), (2.4, 0.5, 0.72), (-1.6, 2.0, 0.76), (-1.2, -2.2, 0.7)):
            yield "leaves", _foliage(random).transformed(np.diag([6.5, 6.5, 0.66]), (x, y, z))


def _foliage(random: np.random.RandomState) -> Mesh:
    latitudes = np.linspace(-1.35, 1.35, 6)
    ball = tube([(0, 0, z) for z in np.sin(latitudes) / 2], np.cos(latitudes) / 2, 8)
    return _roughened(ball, (0.06, 0.06, 0.05), random)


def _roughened(
    mesh: Mesh, amplitudes: tuple[float, float, float], random: np.random.RandomState
) -> Mesh:
    return Mesh(mesh.vertices + random.uniform(-1, 1, mesh.vertices.shape) * amplitudes, mesh.faces)
