"""A world as the SDF that Gazebo loads."""

import math
import os
import shutil
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from pathlib import Path

from panter_common.display import can_render
from panter_common.geodesy.geography import GeoOrigin
from panter_common.meshes.elements import element, static_model
from panter_common.meshes.paint import write_parts
from panter_common.names import GRAVITY, MODEL
from panter_worlds.sdf.ground_model import ground_collisions, ground_visuals
from panter_worlds.sdf.obstacles import obstacle_collisions, obstacle_parts
from panter_worlds.sdf.user_world_copy import world_copy
from panter_worlds.sdf.window import daylight, window
from panter_worlds.user_world.files import search_paths
from panter_worlds.world import World

_GAZEBO_WORLD_NAME = "PanterWorld"

# Short name: the library's middle name, and the class.
_SYSTEMS = {
    "physics": ("physics", "Physics"),
    "user_commands": ("user-commands", "UserCommands"),
    "scene_broadcaster": ("scene-broadcaster", "SceneBroadcaster"),
    "force_torque": ("forcetorque", "ForceTorque"),
    "imu": ("imu", "Imu"),
    "navsat": ("navsat", "NavSat"),
    "sensors": ("sensors", "Sensors"),
}


def world_sdf(
    world: World,
    friction: Mapping[str, float],
    surface: str,
    folder: Path,
    *,
    step: float,
    real_time_factor: float,
    scenery: bool,
    solid_ground: bool,
    systems: Sequence[str],
    pose: Sequence[float] | None = None,
    model: str = MODEL,
) -> ET.Element:
    """An <sdf> with one <world>, and no vehicle in it yet.

    A `real_time_factor` of 0 is as fast as possible. `scenery` adds what is only seen, with the
    window's camera on `pose` (x, y, yaw and perhaps z; by default the world's start) and
    then on `model`. `solid_ground` gives the physics engine the ground, which force tyres do not
    need, with each surface's `friction`.
    """
    if world.sdf_file is None:
        root = element("sdf", version="1.9")
        root.append(element("world", {"gravity": (0, 0, -GRAVITY)}, name=_GAZEBO_WORLD_NAME))
    else:
        is_needed = solid_ground or bool(world.sdf_ground.gazebo_only_shape)
        root = world_copy(world.sdf_file, folder, solid_ground=is_needed)
    body = root.findall("world")[0]
    _set_step(body, step, real_time_factor)
    _add_systems(body, systems)
    if body.find("spherical_coordinates") is None:
        body.append(_spherical_coordinates(world.geo))
    if scenery and body.find("gui/plugin") is None:
        for camera_only in body.findall("gui"):
            body.remove(camera_only)
        body.append(window(world.floors, tuple(pose or world.start), model))
    if world.sdf_file is not None or world.ground is None:
        return root

    parts = ground_collisions(world.ground, surface, friction, folder) if solid_ground else []
    if scenery:
        body.extend(daylight())
        parts += ground_visuals(world.ground, world.obstacles, surface, folder)
        if world.markings:
            (paint,) = write_parts("markings", {"white": world.markings}, folder)
            parts.append(paint.visual(shadows=False))
    if parts:
        body.append(static_model("ground", parts))
    standing = obstacle_collisions(world.obstacles) if solid_ground else []
    if scenery:
        standing += [part.visual() for part in obstacle_parts(world.obstacles, folder)]
    if standing:
        body.append(static_model("obstacles", standing))
    return root


def resource_paths(world: World) -> list[Path]:
    """What IGN_GAZEBO_RESOURCE_PATH must hold for the world's models to find their own files."""
    return [] if world.sdf_file is None else search_paths(world.sdf_file)


def gui_environment() -> dict[str, str]:
    """The variables without which conda's Gazebo window cannot find its own QML."""
    program = shutil.which("ign")
    if program is None:
        return {}
    plugins = Path(program).resolve().parents[1] / "lib" / "ign-gazebo-6" / "plugins" / "gui"
    if not plugins.is_dir():
        return {}
    paths = [str(plugins), os.environ.get("QML2_IMPORT_PATH", "")]
    return {"QML2_IMPORT_PATH": os.pathsep.join(filter(None, paths))}


def _set_step(body: ET.Element, step: float, real_time_factor: float) -> None:
    # Gazebo runs the first profile, and the rest of a user's (a solver, say) is theirs to keep.
    physics = body.find("physics")
    if physics is None:
        physics = ET.SubElement(body, "physics", name="default", type="dart")
    for tag, value in (("max_step_size", step), ("real_time_factor", real_time_factor)):
        for old in physics.findall(tag):
            physics.remove(old)
        physics.append(element(tag, value))


def _add_systems(body: ET.Element, systems: Sequence[str]) -> None:
    present = {
        plugin.get("name", "").rpartition("::")[2]: plugin for plugin in body.findall("plugin")
    }
    # With no display it would abort Gazebo.
    if "Sensors" in present and "sensors" not in systems and not can_render():
        body.remove(present["Sensors"])
    for system in systems:
        library, name = _SYSTEMS[system]
        if name not in present:
            body.append(
                element(
                    "plugin",
                    {"render_engine": "ogre2"} if system == "sensors" else None,
                    filename=f"ignition-gazebo-{library}-system",
                    name=f"ignition::gazebo::systems::{name}",
                )
            )


def _spherical_coordinates(geo: GeoOrigin) -> ET.Element:
    return element(
        "spherical_coordinates",
        {
            "surface_model": "EARTH_WGS84",
            "world_frame_orientation": "ENU",
            "latitude_deg": geo.latitude,
            "longitude_deg": geo.longitude,
            "elevation": geo.elevation,
            "heading_deg": math.degrees(geo.heading),
        },
    )
