"""Writes a vehicle's mesh files, and lists them for `urdf/visuals.xacro`."""

from pathlib import Path

import numpy as np

from panter_common.meshes.paint import MeshesByColour, write_parts
from panter_description.bodywork.body import body
from panter_description.bodywork.linkage import knuckle, wishbones_and_spring
from panter_description.bodywork.wheel import wheel
from panter_description.vehicle import Vehicle


def vehicle_parts(vehicle: Vehicle, folder: Path) -> dict[str, list[dict[str, str]]]:
    """Returns each mesh's colour and URI, under "chassis" and names like "front_left_wheel"."""
    geometry, radius = vehicle.geometry, vehicle.wheels.radius
    hub = (0.0, geometry.kingpin_width / 2, radius)
    chassis = vehicle.chassis
    boxes = ((chassis.centre, chassis.size), (chassis.cage_centre, chassis.cage_size))
    box_heights = [centre[2] + side * size[2] / 2 for centre, size in boxes for side in (-1, 1)]
    drawings = {
        "chassis": body(geometry.wheelbase, geometry.track, min(box_heights), max(box_heights))
    }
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
            for part in write_parts(name, drawing, folder)
        ]
        for name, drawing in drawings.items()
    }


def _mirrored(drawing: MeshesByColour) -> MeshesByColour:
    return {
        colour: [mesh.transformed(np.diag([1, -1, 1])) for mesh in meshes]
        for colour, meshes in drawing.items()
    }
