"""Builds the vehicle's URDF, by expanding the xacro files in `urdf/`."""

import dataclasses
import threading
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xacro
import yaml

from panter_common import names
from panter_common.gazebo import GAZEBO
from panter_description.bodywork.parts import vehicle_parts
from panter_description.schema import nested
from panter_description.vehicle import Vehicle

RVIZ = Path(__file__).parents[1] / "rviz"
_XACRO = Path(__file__).parents[1] / "urdf" / "panter.urdf.xacro"
# xacro keeps its state in globals.
_XACRO_LOCK = threading.Lock()
_COLLIDE_WITH_ALL = 0xFFFF


def robot_urdf(
    vehicle: Vehicle,
    folder: Path,
    *,
    visuals: bool = True,
    mode: str | None = None,
    namespace: str = "",
    surface: str = names.DEFAULT_SURFACE,
    xacro_settings: Mapping[str, Any] | None = None,
) -> ET.Element:
    """Returns the URDF, without comments. With a `mode` it has the ROS plugins and sensors.

    The files that it needs are written to `folder`. `surface` sets the friction of the wheels'
    collision shapes.
    """
    has_contact_tyres = vehicle.tyres.model == "contact"
    run = {
        "visuals": visuals,
        "parts": vehicle_parts(vehicle, folder) if visuals else None,
        "mode": mode,
        "namespace": namespace,
        "collision_mask": _COLLIDE_WITH_ALL if has_contact_tyres else names.FORCE_TYRE_MASK,
        "friction": vehicle.surfaces[surface].peak_friction,
        "ackermann_system": GAZEBO.system("ackermann-steering", "AckermannSteering"),
        **(xacro_settings or {}),
    }
    inputs = folder / "xacro_inputs.yaml"
    inputs.write_text(
        yaml.dump({"vehicle": _as_plain_data(vehicle), "run": run}, Dumper=yaml.CSafeDumper)
    )
    with _XACRO_LOCK:
        document = xacro.process_file(str(_XACRO), mappings={"inputs": str(inputs)})
    return ET.fromstring(document.toxml())


def _as_plain_data(vehicle: Vehicle) -> dict[str, Any]:
    """Returns the vehicle's keys and derived values for xacro, without any user's file path."""
    tree = nested({key: parameter.value for key, parameter in vehicle.parameters.items()})
    del tree["tyres"]["file"], tree["motors"]["efficiency_map"], tree["surfaces"]
    tree["footprint_height"] = vehicle.footprint_height
    tree["rolling_radius"] = vehicle.rolling_radius
    tree["chassis_body"] = dataclasses.asdict(vehicle.chassis_body)
    tree["corners"] = [
        {
            **dataclasses.asdict(corner),
            "name": names.WHEELS[index],
            "wheel_inertia": corner.wheel_inertia,
            "knuckle_inertia": corner.knuckle_inertia,
            "links_inertia": corner.links_inertia,
            "strut_joint": names.STRUT_JOINTS[index],
            "knuckle_link": names.KNUCKLE_LINKS[index],
            "hub_link": names.HUB_LINKS[index],
            "wheel_link": names.WHEEL_LINKS[index],
        }
        for index, corner in enumerate(vehicle.corners)
    ]
    return tree
