"""The mesh files of a vehicle, as urdf/visuals.xacro takes them."""

from pathlib import Path

import numpy as np

from panter_common.meshes.paint import Painted, write_parts
from panter_description.bodywork.body import body
from panter_description.bodywork.linkage import knuckle, wishbones_and_spring
from panter_description.bodywork.wheel import wheel
from panter_description.vehicle import Vehicle


def vehicle_parts(vehicle: Vehicle, folder: Path) -> dict[str, list[dict[str, str]]]:
    """The colour and URI of each mesh, under "chassis" and names such as "front_left_wheel"."""
    geometry, radius = vehicle.geometry, vehicle.wheels.radius
    hub = (0.0, geometry.kingpin_width / 2, radius)
    chassis = vehicle.chassis
    boxes = ((chassis.centre, chassis.size), (chassis.cage_centre, chassis.cage_size))
    ends = [centre[2] + side * size[2] / 2 for centre, size in boxes for side in (-1, 1)]
    drawings = {"chassis": body(geometry.wheelbase, geometry.track, min(ends), max(ends))}
    for axle in ("front", "rear"):
        strut = getattr(vehicle.suspension, axle)
        for piece, left in (
            ("strut", wishbones_and_spring(strut, hub)),
            ("knuckle", knuckle(strut, hub, geometry.track / 2 - hub[1])),
            ("wheel", wheel(radius, getattr(vehicle.wheels, axle).width)),
        ):
            drawings[f"{axle}_left_{piece}"] = left
            drawings[f"{axle}_right_{piece}"] = _mirrored(left)
    return {
        name: [
            {"colour": part.colour, "rgba": part.rgba, "uri": f"file://{part.path}"}
            for part in write_parts(name, painted, folder)
        ]
        for name, painted in drawings.items()
    }


def _mirrored(painted: Painted) -> Painted:
    return {
        colour: [mesh.transformed(np.diag([1, -1, 1])) for mesh in meshes]
        for colour, meshes in painted.items()
    }
