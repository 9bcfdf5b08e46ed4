"""Draws the wishbones, the spring and damper, and the knuckle of a left corner.

They are all fixed to the link that slides up and down, so the drawn wishbones do not swing.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import MeshesByColour
from panter_common.meshes.shapes import tube
from panter_description.sections import Strut

_COILS, _COIL_RADIUS = 7, 0.045
# The thicknesses below are for a hub at this height (m), and are scaled with it.
_DRAWN_HUB = 0.343


def wishbones_and_spring(strut: Strut, hub: ArrayLike) -> MeshesByColour:
    """Returns meshes whose origin is `hub`: the point of the kingpin at the wheel's centre."""
    origin = np.asarray(hub)
    scale = origin[2] / _DRAWN_HUB
    arms, bush = [], np.array([0.03 * scale, 0.0, 0.0])
    for inner, outer, span in (
        (strut.upper_inner, strut.upper_outer, strut.upper_span),
        (strut.lower_inner, strut.lower_outer, strut.lower_span),
    ):
        for along in (-span / 2, span / 2):
            pivot = np.add(inner, (along, 0, 0)) - origin
            arms.append(tube([pivot, outer - origin], 0.016 * scale))
            arms.append(tube([pivot - bush, pivot + bush], 0.024 * scale))
    bottom, top = strut.damper_bottom - origin, strut.damper_top - origin
    shaft = tube([(0, -origin[1], 0.15 * scale), (0, 0, 0)], 0.014 * scale)

    def damper(start: float, end: float, radius: float) -> Mesh:
        return tube(
            [bottom + fraction * (top - bottom) for fraction in (start, end)], radius * scale
        )

    seats = [damper(0.1, 0.13, 0.056), damper(0.89, 0.92, 0.056)]
    return {
        "steel": [*arms, shaft, damper(-0.1, 0.5, 0.012), damper(0.45, 1.0, 0.028), *seats],
        "yellow": [_coil(bottom + 0.13 * (top - bottom), bottom + 0.89 * (top - bottom), scale)],
    }


def knuckle(strut: Strut, hub: ArrayLike, stub_axle: float) -> MeshesByColour:
    """Returns the knuckle's meshes, about the same origin. `stub_axle` is a length (m)."""
    ball_joints = np.array([strut.lower_outer, strut.upper_outer]) - hub
    scale = np.asarray(hub)[2] / _DRAWN_HUB
    stub = tube([(0, -0.04 * scale, 0), (0, stub_axle, 0)], 0.045 * scale)
    return {"frame": [tube(ball_joints, 0.028 * scale), stub]}


def _coil(start: ArrayLike, end: ArrayLike, scale: float) -> Mesh:
    """Returns a coil spring between two points."""
    axis = np.subtract(end, start)
    across = np.cross(axis, (1, 0, 0))
    ahead = np.cross(axis, across)
    fraction = np.linspace(0, 1, 12 * _COILS + 1)[:, None]
    angle = 2 * math.pi * _COILS * fraction
    circle = np.cos(angle) * across / np.linalg.norm(across)
    circle += np.sin(angle) * ahead / np.linalg.norm(ahead)
    return tube(
        np.asarray(start) + fraction * axis + _COIL_RADIUS * scale * circle, 0.008 * scale, sides=6
    )
