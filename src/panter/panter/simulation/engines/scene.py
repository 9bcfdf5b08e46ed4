"""Makes the SDF of a lockstep run in Gazebo: the world, with the vehicle in it."""

import functools
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

from panter.simulation.engines.gazebo import engine
from panter_common.geometry import Pose
from panter_description.export.urdf import robot_urdf
from panter_description.vehicle import Vehicle
from panter_worlds.sdf.world_sdf import world_sdf
from panter_worlds.world import World


def scene_sdf(
    vehicle: Vehicle,
    world: World,
    surface: str,
    folder: Path,
    *,
    pose: Pose,
    step: float,
    gui: bool = False,
    on_stand: bool = False,
) -> str:
    """Returns the SDF text. With no window, it has only the physics system, and no visuals."""
    x, y, z, _, _, yaw = pose
    root = world_sdf(
        world,
        vehicle.peak_frictions,
        surface,
        folder,
        step=step,
        real_time_factor=0,
        scenery=gui,
        solid_ground=vehicle.tyres.model == "contact",
        systems=("physics", "scene_broadcaster") if gui else ("physics",),
        pose=(x, y, yaw, z),
        has_controls=False,
    )
    text = (
        _model_sdf(vehicle, surface, folder, visuals=True)
        if gui
        else _model_sdf_without_visuals(vehicle, surface)
    )
    model = ET.fromstring(text).findall("model")[0]
    ET.SubElement(model, "pose").text = " ".join(map(repr, pose))
    if on_stand:
        stand = ET.SubElement(model, "joint", name="stand", type="fixed")
        ET.SubElement(stand, "parent").text = "world"
        ET.SubElement(stand, "child").text = "base_footprint"
    root.findall("world")[0].append(model)
    return ET.tostring(root, encoding="unicode")


def _model_sdf(vehicle: Vehicle, surface: str, folder: Path, *, visuals: bool) -> str:
    urdf = robot_urdf(vehicle, folder, visuals=visuals, surface=surface)
    return _cached_urdf_to_sdf(ET.tostring(urdf, encoding="unicode"))


@functools.lru_cache(maxsize=16)
def _model_sdf_without_visuals(vehicle: Vehicle, surface: str) -> str:
    with tempfile.TemporaryDirectory(prefix="panter-") as folder:
        return _model_sdf(vehicle, surface, Path(folder), visuals=False)


# Many keys, such as the spring rates, do not change the URDF, so a sweep can reuse the conversion.
_cached_urdf_to_sdf = functools.lru_cache(maxsize=16)(engine.urdf_to_sdf)
