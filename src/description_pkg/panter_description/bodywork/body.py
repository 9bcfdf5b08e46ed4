"""Draws the frame, cage, panels and equipment of a rescue vehicle, in the CAD frame (m).

The layout is the usual one: the driver and an attendant on the left, a stretcher on the right.
"""

import itertools
import math

import numpy as np

from panter_common.geometry import rotation_matrix
from panter_common.meshes.mesh import Mesh
from panter_common.meshes.paint import MeshesByColour
from panter_common.meshes.shapes import bent_tube, box, lettering, loft, plate, pod, tube

# The drawing is made at this size, and stretched to the vehicle's.
_DRAWN_WHEELBASE, _DRAWN_TRACK, _DRAWN_FLOOR, _DRAWN_ROOF = 2.2, 1.36, 0.351, 1.899
_CAGE_RADIUS, _RAIL_RADIUS = 0.028, 0.02


def body(wheelbase: float, track: float, floor: float, roof: float) -> MeshesByColour:
    """Returns the body's meshes, stretched to these dimensions. `floor` and `roof` are heights."""
    height_ratio = (roof - floor) / (_DRAWN_ROOF - _DRAWN_FLOOR)
    stretch = np.diag([wheelbase / _DRAWN_WHEELBASE, track / _DRAWN_TRACK, height_ratio])
    lift = (0, 0, floor - height_ratio * _DRAWN_FLOOR)
    drawing: dict[str, list[Mesh]] = {}
    for group in (_frame(), _cage(), _nose(), _sides(), _cargo_bed(), _cockpit(), _stretcher()):
        for colour, meshes in group.items():
            drawing.setdefault(colour, []).extend(
                mesh.transformed(stretch, lift) for mesh in meshes
            )
    return drawing


def _both_sides(*left: Mesh) -> list[Mesh]:
    """Returns these meshes of the left side, and their mirror images."""
    return [*left, *(mesh.transformed(np.diag([1, -1, 1])) for mesh in left)]


def _frame() -> MeshesByColour:
    rails = _both_sides(
        bent_tube(
            [(-0.42, 0.17, 0.88), (-0.3, 0.17, 0.38), (2.4, 0.15, 0.38), (2.55, 0.15, 0.75)],
            _CAGE_RADIUS,
        ),
        bent_tube(
            [(0.46, 0.6, 0.4), (0.58, 0.79, 0.42), (1.58, 0.79, 0.42), (1.7, 0.6, 0.4)],
            _CAGE_RADIUS,
        ),
        tube([(-0.25, 0.19, 0.5), (0.5, 0.19, 0.5)], _RAIL_RADIUS),
        tube([(1.7, 0.19, 0.53), (2.42, 0.19, 0.57)], _RAIL_RADIUS),
        tube([(0.0, 0.19, 0.5), (0.0, 0.33, 0.9)], _RAIL_RADIUS),
        tube([(2.12, 0.19, 0.55), (2.12, 0.36, 0.92)], _RAIL_RADIUS),
    )
    battery_floor = pod(
        (0.46, 0.66, 0.4, 0.58),
        (0.55, 0.7, 0.35, 0.58),
        (1.62, 0.7, 0.35, 0.58),
        (1.74, 0.6, 0.42, 0.58),
        bevel=0.06,
    )
    bulkheads = [
        box((0.44, 0.48), (-0.66, 0.66), (0.5, 0.92)),
        plate([(1.7, 0.5), (1.74, 0.5), (1.8, 0.95), (1.76, 0.95)], (-0.62, 0.62)),
    ]
    motors = [tube([(x, -0.17, 0.52), (x, 0.17, 0.52)], 0.13, 20) for x in (0.0, 2.2)]
    return {"frame": [*rails, battery_floor, *bulkheads], "steel": motors}


def _cage() -> MeshesByColour:
    hoops = _both_sides(
        bent_tube(
            [
                (1.7, 0.66, 0.95),
                (1.66, 0.66, 1.16),
                (1.33, 0.58, 1.83),
                (0.0, 0.58, 1.83),
                (-0.45, 0.67, 1.1),
            ],
            _CAGE_RADIUS,
            0.16,
        ),
        bent_tube([(0.56, 0.68, 0.5), (0.52, 0.68, 1.2), (0.56, 0.58, 1.83)], _CAGE_RADIUS),
        tube([(0.52, 0.675, 1.25), (-0.16, 0.61, 1.6)], _RAIL_RADIUS),
    )
    crossbars = [
        tube([(x, -0.58, 1.83), (x, 0.58, 1.83)], _CAGE_RADIUS) for x in (0.15, 0.56, 1.18)
    ]
    mirrors = _both_sides(
        tube([(1.56, 0.635, 1.38), (1.58, 0.8, 1.4)], 0.01),
        pod((1.56, 0.07, 1.35, 1.46), (1.61, 0.055, 1.365, 1.445), bevel=0.025, y=0.84),
    )
    roof = pod(
        (0.08, 0.56, 1.84, 1.87),
        (0.25, 0.62, 1.84, 1.9),
        (1.15, 0.62, 1.84, 1.9),
        (1.4, 0.56, 1.82, 1.85),
        bevel=0.03,
    )
    lamps = [tube([(1.44, y, 1.8), (1.468, y, 1.8)], 0.036) for y in np.linspace(-0.4, 0.4, 8)]
    beacons = _both_sides(
        pod(
            (1.0, 0.14, 1.9, 1.95),
            (1.07, 0.15, 1.9, 1.96),
            (1.16, 0.14, 1.9, 1.94),
            bevel=0.02,
            y=0.4,
        )
    )
    light_bar = box((1.38, 1.46), (-0.47, 0.47), (1.75, 1.85))
    return {
        "frame": [*hoops, *crossbars, *mirrors, light_bar],
        "white": [roof, *lamps],
        "blue": beacons,
    }


def _nose() -> MeshesByColour:
    bonnet = pod(
        (1.62, 0.69, 0.88, 1.15),
        (2.25, 0.66, 0.88, 1.07),
        (2.5, 0.58, 0.78, 0.99),
        (2.6, 0.5, 0.76, 0.93),
        bevel=0.12,
    )
    stripes = _both_sides(
        loft(
            [
                [(x, 0.04, z), (x, 0.16, z), (x, 0.16, z - 0.02), (x, 0.04, z - 0.02)]
                for x, z in ((1.625, 1.154), (2.25, 1.074), (2.5, 0.994), (2.598, 0.935))
            ]
        )
    )
    grille = pod((2.42, 0.3, 0.5, 0.88), (2.612, 0.24, 0.66, 0.89), bevel=0.04)
    slats = [box((2.6, 2.62), (-0.19, 0.19), (z, z + 0.012)) for z in (0.76, 0.8, 0.84)]
    housings = _both_sides(
        pod((2.55, 0.125, 0.785, 0.905), (2.61, 0.115, 0.79, 0.9), bevel=0.03, y=0.365)
    )
    headlights = _both_sides(
        *(tube([(2.6, y, 0.845), (2.622, y, 0.845)], 0.043, 16) for y in (0.315, 0.415))
    )
    bull_bar = [
        bent_tube(
            [(2.58, -0.62, 0.68), (2.71, -0.4, 0.66), (2.71, 0.4, 0.66), (2.58, 0.62, 0.68)],
            _CAGE_RADIUS,
        ),
        bent_tube(
            [
                (2.42, -0.2, 0.38),
                (2.71, -0.24, 0.55),
                (2.7, -0.24, 0.93),
                (2.7, 0.24, 0.93),
                (2.71, 0.24, 0.55),
                (2.42, 0.2, 0.38),
            ],
            _RAIL_RADIUS,
            0.08,
        ),
    ]
    skid_plate = plate([(2.3, 0.35), (2.45, 0.36), (2.68, 0.52), (2.66, 0.535)], (-0.2, 0.2))
    winch = tube([(2.66, -0.13, 0.6), (2.66, 0.13, 0.6)], 0.05)
    return {
        "orange": [bonnet],
        "white": [*stripes, *headlights],
        "frame": [grille, *housings, *bull_bar],
        "steel": [*slats, skid_plate],
        "red": [winch],
    }


def _sides() -> MeshesByColour:
    skin = (0.68, 0.715)
    doors = _both_sides(
        plate([(0.56, 0.55), (1.64, 0.55), (1.69, 0.79), (0.47, 0.79)], skin),
        plate([(1.36, 0.79), (1.69, 0.79), (1.85, 0.93), (1.85, 1.03), (1.6, 1.08)], (0.66, 0.715)),
        plate([(0.47, 0.79), (0.86, 0.79), (0.6, 1.12), (0.47, 1.12)], skin),
    )
    names = [
        lettering("PANTER", (1.1, 0.715 * side, 0.675), (-0.13 * side, 0, 0), (0, 0, 0.13))
        for side in (1, -1)
    ]
    arch = [(-0.52, 0.56), (-0.44, 0.76), (-0.26, 0.9), (0.2, 0.9)]
    front, rear = (
        [(2.2 + x, z) for x, z in [*arch, (0.34, 0.83)]],
        [(-x, z) for x, z in [*arch, (0.44, 0.77)]],
    )
    mudguards = _both_sides(
        *(
            plate(
                [
                    (x0, z0),
                    (x1, z1),
                    (x1 + (x1 - axle) * 0.07, z1 + 0.03),
                    (x0 + (x0 - axle) * 0.07, z0 + 0.03),
                ],
                (0.5, 0.8),
            )
            for axle, outline in ((2.2, front), (0.0, rear))
            for (x0, z0), (x1, z1) in itertools.pairwise(outline)
        )
    )
    return {"orange": doors, "white": names, "frame": mudguards}


def _cargo_bed() -> MeshesByColour:
    walls = _both_sides(
        pod(
            (-0.56, 0.04, 0.92, 1.08),
            (-0.48, 0.04, 0.88, 1.12),
            (0.48, 0.04, 0.88, 1.12),
            bevel=0.015,
            y=0.675,
        )
    )
    tailgate = box((-0.57, -0.53), (-0.68, 0.68), (0.84, 1.02))
    marks = [
        box((x, x + 0.11), (0.7, 0.719), (z, z + 0.055))
        for n, x in enumerate(np.arange(-0.44, 0.4, 0.11).tolist())
        for z in [0.965 + 0.055 * (n % 2)]
    ]
    cross = [
        box((-0.575, -0.56), (-w, w), (0.93 - h, 0.93 + h))
        for w, h in ((0.07, 0.022), (0.022, 0.07))
    ]
    bumper = bent_tube(
        [(-0.35, -0.45, 0.88), (-0.58, -0.45, 0.68), (-0.58, 0.45, 0.68), (-0.35, 0.45, 0.88)],
        _CAGE_RADIUS,
    )
    return {
        "orange": [*walls, tailgate],
        "white": [*_both_sides(*marks), *cross],
        "frame": [box((-0.54, 0.48), (-0.65, 0.65), (0.87, 0.93)), bumper],
        "red": _both_sides(box((-0.585, -0.55), (0.44, 0.66), (0.9, 0.98))),
    }


def _seat(x: float, y: float, z: float, height: float) -> list[Mesh]:
    """Returns a seat whose cushion meets its back at x and z."""
    cushion = pod(
        (x - 0.05, 0.23, z - 0.16, z),
        (x + 0.36, 0.24, z - 0.16, z + 0.04),
        (x + 0.44, 0.21, z - 0.1, z + 0.01),
        bevel=0.05,
        y=y,
    )
    back = pod(
        (0.0, 0.22, -0.06, 0.06),
        (0.36, 0.25, -0.07, 0.06),
        (0.54, 0.2, -0.05, 0.05),
        (0.58, 0.11, -0.04, 0.04),
        (0.76, 0.12, -0.06, 0.04),
        (0.8, 0.08, -0.03, 0.03),
        bevel=0.04,
        y=y,
    )
    back = back.transformed(np.diag([height / 0.8, 1, 1]))
    reclined = rotation_matrix(0, math.radians(-100), 0)
    return [cushion, back.transformed(reclined, (x - 0.03, 0, z - 0.03))]


def _cockpit() -> MeshesByColour:
    hub, towards_driver = np.array([1.36, 0.33, 1.2]), np.array([-0.88, 0.0, 0.47])
    left, up = np.array([0.0, 0.17, 0.0]), np.array([0.08, 0.0, 0.15])
    angles = np.linspace(0, 2 * math.pi, 25)[:, None]
    wheel = [
        tube(hub + np.cos(angles) * left + np.sin(angles) * up, 0.017),
        tube([hub + 0.02 * towards_driver, hub - 0.35 * towards_driver], 0.03),
        *(tube([hub, hub + spoke], 0.012) for spoke in (left, -left, -up)),
    ]
    dashboard = pod(
        (1.5, 0.62, 0.98, 1.1), (1.58, 0.65, 0.9, 1.17), (1.68, 0.64, 0.9, 1.16), bevel=0.07
    )
    return {
        "seat": [*_seat(0.76, 0.33, 0.76, 0.8), *_seat(-0.08, 0.33, 1.04, 0.6)],
        "frame": [*wheel, dashboard],
    }


def _stretcher() -> MeshesByColour:
    y = -0.32
    basket = pod(
        (-0.6, 0.17, 1.08, 1.15),
        (-0.45, 0.26, 1.04, 1.15),
        (1.15, 0.27, 1.04, 1.15),
        (1.36, 0.18, 1.08, 1.15),
        bevel=0.05,
        y=y,
    )
    rim = [
        (0.4, y + 0.28, 1.19),
        (1.38, y + 0.28, 1.19),
        (1.38, y - 0.28, 1.19),
        (-0.62, y - 0.28, 1.19),
        (-0.62, y + 0.28, 1.19),
        (0.4, y + 0.28, 1.19),
    ]
    legs = [
        tube([(x, y + side, low), (x, y + side, 1.19)], 0.012)
        for x, low in ((-0.35, 0.92), (0.35, 0.92), (1.1, 0.57))
        for side in (-0.28, 0.28)
    ]
    mattress = pod(
        (-0.46, 0.19, 1.14, 1.19),
        (0.95, 0.21, 1.14, 1.2),
        (1.05, 0.2, 1.14, 1.25),
        (1.26, 0.16, 1.14, 1.24),
        bevel=0.03,
        y=y,
    )
    straps = [box((x, x + 0.05), (y - 0.23, y + 0.23), (1.14, 1.205)) for x in (-0.2, 0.25, 0.7)]
    return {
        "yellow": [basket],
        "steel": [bent_tube(rim, 0.014, 0.2), *legs],
        "red": [mattress],
        "frame": straps,
    }
