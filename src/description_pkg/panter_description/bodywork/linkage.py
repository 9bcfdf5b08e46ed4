"""Wishbones, coil-over and knuckle of a left corner, drawn between the vehicle's hard points.

They all ride on the vertical strut, so the wishbones translate rather than swing.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import Painted
from panter_common.meshes.shapes import tube
from panter_description.sections import Strut

_COILS, _COIL_RADIUS = 7, 0.045
# Thicknesses are those for a hub at this height, and grow with it.
_DRAWN_HUB = 0.343


def wishbones_and_spring(strut: Strut, hub: ArrayLike) -> Painted:
    """About the kingpin at hub height, which is `hub` in the hard points' frame."""
    origin = np.asarray(hub)
    size = origin[2] / _DRAWN_HUB
    arms, bush = [], np.array([0.03 * size, 0.0, 0.0])
    for inner, outer, span in (
        (strut.upper_inner, strut.upper_outer, strut.upper_span),
        (strut.lower_inner, strut.lower_outer, strut.lower_span),
    ):
        for along in (-span / 2, span / 2):
            pivot = np.add(inner, (along, 0, 0)) - origin
            arms.append(tube([pivot, outer - origin], 0.016 * size))
            arms.append(tube([pivot - bush, pivot + bush], 0.024 * size))
    bottom, top = strut.damper_bottom - origin, strut.damper_top - origin
    shaft = tube([(0, -origin[1], 0.15 * size), (0, 0, 0)], 0.014 * size)

    def damper(start: float, end: float, radius: float) -> Mesh:
        return tube([bottom + share * (top - bottom) for share in (start, end)], radius * size)

    seats = [damper(0.1, 0.13, 0.056), damper(0.89, 0.92, 0.056)]
    return {
        "steel": [*arms, shaft, damper(-0.1, 0.5, 0.012), damper(0.45, 1.0, 0.028), *seats],
        "yellow": [_coil(bottom + 0.13 * (top - bottom), bottom + 0.89 * (top - bottom), size)],
    }


def knuckle(strut: Strut, hub: ArrayLike, stub_axle: float) -> Painted:
    ball_joints = np.array([strut.lower_outer, strut.upper_outer]) - hub
    size = np.asarray(hub)[2] / _DRAWN_HUB
    stub = tube([(0, -0.04 * size, 0), (0, stub_axle, 0)], 0.045 * size)
    return {"frame": [tube(ball_joints, 0.028 * size), stub]}


def _coil(start: ArrayLike, end: ArrayLike, size: float) -> Mesh:
    axis = np.subtract(end, start)
    across = np.cross(axis, (1, 0, 0))
    ahead = np.cross(axis, across)
    share = np.linspace(0, 1, 12 * _COILS + 1)[:, None]
    angle = 2 * math.pi * _COILS * share
    circle = np.cos(angle) * across / np.linalg.norm(across)
    circle += np.sin(angle) * ahead / np.linalg.norm(ahead)
    return tube(
        np.asarray(start) + share * axis + _COIL_RADIUS * size * circle, 0.008 * size, sides=6
    )
