"""The SDF of a lockstep run: the world, with the vehicle in it."""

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
    """With no window the world has nothing but the physics system, and no visuals."""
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
    )
    text = _model(vehicle, surface, folder, visuals=True) if gui else _bare_model(vehicle, surface)
    model = ET.fromstring(text).findall("model")[0]
    ET.SubElement(model, "pose").text = " ".join(map(repr, pose))
    if on_stand:
        stand = ET.SubElement(model, "joint", name="stand", type="fixed")
        ET.SubElement(stand, "parent").text = "world"
        ET.SubElement(stand, "child").text = "base_footprint"
    root.findall("world")[0].append(model)
    return ET.tostring(root, encoding="unicode")


def _model(vehicle: Vehicle, surface: str, folder: Path, *, visuals: bool) -> str:
    urdf = robot_urdf(vehicle, folder, visuals=visuals, surface=surface)
    return _converted(ET.tostring(urdf, encoding="unicode"))


@functools.lru_cache(maxsize=16)
def _bare_model(vehicle: Vehicle, surface: str) -> str:
    with tempfile.TemporaryDirectory(prefix="panter-") as folder:
        return _model(vehicle, surface, Path(folder), visuals=False)


# Many values, such as the springs', leave the URDF as it was.
_converted = functools.lru_cache(maxsize=16)(engine.urdf_to_sdf)
