"""Draws a left wheel with its treaded tyre, about its centre, with the axle along y."""

import math

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import MeshesByColour
from panter_common.meshes.shapes import loft, revolved, tube

_LUGS, _SPOKES = 18, 6


def wheel(radius: float, width: float) -> MeshesByColour:
    """Returns the wheel's meshes. They are drawn with radius and half-width 1, and then scaled."""
    sidewall = [(0.54, 0.78), (0.66, 0.97), (0.8, 0.98), (0.89, 0.84), (0.935, 0.5)]
    carcass = revolved([*sidewall, *((r, -y) for r, y in reversed(sidewall))])
    # Each lug sweeps from the crown over one shoulder; the two rows are half a pitch apart.
    sweep = [
        (0.04, 0.0, 0.92, 1.0),
        (0.55, 0.07, 0.9, 0.995),
        (0.92, 0.15, 0.78, 0.95),
        (1.03, 0.16, 0.77, 0.86),
    ]
    lug = loft(
        [
            [(x - 0.085, y, low), (x + 0.085, y, low), (x + 0.07, y, high), (x - 0.07, y, high)]
            for y, x, low, high in sweep
        ]
    )
    lugs = [
        *_circular_pattern(lug, _LUGS),
        *_circular_pattern(lug.transformed(np.diag([1, -1, 1])), _LUGS, 0.5),
    ]
    barrel = revolved([(0.5, -0.8), (0.56, -0.8), (0.56, 0.8), (0.5, 0.8)])
    bead_ring = revolved([(0.5, 0.8), (0.59, 0.8), (0.58, 0.92), (0.51, 0.92)])
    spoke = loft(
        [
            [(-w, y, r), (w, y, r), (w, y - 0.2, r), (-w, y - 0.2, r)]
            for r, w, y in ((0.1, 0.07, 0.62), (0.52, 0.045, 0.8))
        ]
    )
    hub = tube([(0, -0.5, 0), (0, 0.66, 0), (0, 0.8, 0)], (0.17, 0.17, 0.08), 16)
    disc = tube([(0, -0.1, 0), (0, 0.0, 0)], 0.42, 24)
    drawn = {
        "rubber": [carcass, *lugs, barrel, disc],
        "steel": [*_circular_pattern(spoke, _SPOKES), hub],
        "orange": [bead_ring],
    }
    scale = np.diag([radius, width / 2, radius])
    return {colour: [Mesh.joined(meshes).transformed(scale)] for colour, meshes in drawn.items()}


def _circular_pattern(mesh: Mesh, count: int, phase: float = 0.0) -> list[Mesh]:
    """Returns copies of the mesh round the axle, shifted by `phase` times their spacing."""
    angles = (np.arange(count) + phase) * 2 * math.pi / count
    return [mesh.transformed(rotation_matrix(0, angle, 0)) for angle in angles]
