"""Builds the SDF of a world, which Gazebo loads."""

import math
import os
import shutil
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from pathlib import Path

from panter_common.display import can_render
from panter_common.gazebo import GAZEBO
from panter_common.geodesy.geography import GeoOrigin
from panter_common.meshes.elements import element, static_model
from panter_common.meshes.paint import write_parts
from panter_common.names import GRAVITY, MODEL
from panter_worlds.layers.meshes import layer_meshes
from panter_worlds.sdf.ground_model import ground_collisions, ground_visuals
from panter_worlds.sdf.obstacles import obstacle_collisions, obstacle_parts
from panter_worlds.sdf.user_world_copy import world_copy
from panter_worlds.sdf.window import daylight, window
from panter_worlds.user_world.files import search_paths
from panter_worlds.world import World

_GAZEBO_WORLD_NAME = "PanterWorld"

# For each Gazebo system, this gives the name in its library's file, and its C++ class.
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
    has_controls: bool = True,
) -> ET.Element:
    """Returns an <sdf> with one <world>, and no vehicle in it yet.

    A `real_time_factor` of 0 means as fast as possible. `scenery` adds the visuals and the window.
    Its camera looks at `pose` (x, y, yaw and perhaps z; by default the world's start), and then
    follows `model`. `solid_ground` adds the ground's collisions, with each surface's `friction`.
    Force tyres do not need them. `has_controls` gives the window buttons to pause and to step.
    """
    if world.sdf_file is None:
        root = element("sdf", version="1.9")
        root.append(element("world", {"gravity": (0, 0, -GRAVITY)}, name=_GAZEBO_WORLD_NAME))
    else:
        is_needed = solid_ground or bool(world.sdf_ground.gazebo_only_shape)
        root = world_copy(world.sdf_file, folder, solid_ground=is_needed)
    world_element = root.findall("world")[0]
    _set_step(world_element, step, real_time_factor)
    _add_systems(world_element, systems)
    if world_element.find("spherical_coordinates") is None:
        world_element.append(_spherical_coordinates(world.geo))
    if scenery and world_element.find("gui/plugin") is None:
        for camera_only in world_element.findall("gui"):
            world_element.remove(camera_only)
        view = tuple(pose or world.start)
        world_element.append(window(world.floors, view, model, has_controls=has_controls))
    if world.sdf_file is not None or world.ground is None:
        return root

    parts = ground_collisions(world.ground, surface, friction, folder) if solid_ground else []
    if scenery:
        world_element.extend(daylight())
        parts += ground_visuals(world.ground, world.obstacles, surface, folder)
        if world.markings:
            (paint,) = write_parts("markings", {"white": world.markings}, folder)
            parts.append(paint.visual(shadows=False))
        layers = write_parts("layers", layer_meshes(world.ground, world.layers), folder)
        parts += [part.visual(shadows=False) for part in layers]
    if parts:
        world_element.append(static_model("ground", parts))
    obstacles = obstacle_collisions(world.obstacles) if solid_ground else []
    if scenery:
        obstacles += [part.visual() for part in obstacle_parts(world.obstacles, folder)]
    if obstacles:
        world_element.append(static_model("obstacles", obstacles))
    return root


def resource_paths(world: World) -> list[Path]:
    """Returns the folders that Gazebo's resource path needs for the world's models."""
    return [] if world.sdf_file is None else search_paths(world.sdf_file)


def gui_environment() -> dict[str, str]:
    """Returns the variables that conda's Gazebo window needs to find its own QML files."""
    program = shutil.which(GAZEBO.program)
    if program is None:
        return {}
    plugins = Path(program).resolve().parents[1] / GAZEBO.gui_plugin_folder
    if not plugins.is_dir():
        return {}
    paths = [str(plugins), os.environ.get("QML2_IMPORT_PATH", "")]
    return {"QML2_IMPORT_PATH": os.pathsep.join(filter(None, paths))}


def _set_step(world_element: ET.Element, step: float, real_time_factor: float) -> None:
    # Gazebo uses the first <physics>. A user's other settings in it, such as the solver, are kept.
    physics = world_element.find("physics")
    if physics is None:
        physics = ET.SubElement(world_element, "physics", name="default", type="dart")
    for tag, value in (("max_step_size", step), ("real_time_factor", real_time_factor)):
        for old in physics.findall(tag):
            physics.remove(old)
        physics.append(element(tag, value))


def _add_systems(world_element: ET.Element, systems: Sequence[str]) -> None:
    present = {
        plugin.get("name", "").rpartition("::")[2]: plugin
        for plugin in world_element.findall("plugin")
    }
    # With no display, the Sensors system would abort Gazebo.
    if "Sensors" in present and "sensors" not in systems and not can_render():
        world_element.remove(present["Sensors"])
    for system in systems:
        library, name = _SYSTEMS[system]
        if name not in present:
            settings = {"render_engine": "ogre2"} if system == "sensors" else None
            world_element.append(element("plugin", settings, **GAZEBO.system(library, name)))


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
