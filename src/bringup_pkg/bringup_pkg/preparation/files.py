"""Writes the files that a launch's processes read."""

import dataclasses
import xml.etree.ElementTree as ET
from pathlib import Path
from string import Template

import yaml

from bringup_pkg.preparation.bridge import new_sensor_prefix, sensor_outputs, wheel_entries
from bringup_pkg.preparation.rviz import drive_view
from bringup_pkg.preparation.session import VIEW, Session
from bringup_pkg.preparation.settings import SpawnSettings
from panter_common import names
from panter_common.errors import InputError
from panter_common.meshes.elements import element
from panter_common.settings_text import settings_as_text
from panter_description.export.model_settings import (
    MODEL_NAMES,
    vehicle_for_ground,
    vehicle_settings,
)
from panter_description.export.urdf import robot_urdf
from panter_description.extent import extent_of
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.ground_settings import ground_settings
from panter_worlds.placement import start_pose
from panter_worlds.running_vehicles import BoundingBox
from panter_worlds.sdf.world_sdf import world_sdf

_SYSTEMS = ("physics", "user_commands", "scene_broadcaster", "force_torque", "imu", "navsat")
# Gazebo's real-time factor is the user's times this, so that it can catch up after a slow step.
# The pacer system slows it down at other times. The number is not round, so that the pacer can
# tell it from a factor that a user sets later.
_CATCH_UP_FACTOR = 2**0.5
# With more grid points than this, the ground's meshes cost seconds and gigabytes. They are then
# left out where possible: the force tyre model reads the heights, and needs no collision mesh.
_LARGE_TERRAIN = 300_000
# This empty file in the session's folder tells a later spawn that the ground has no collision mesh.
_NOT_SOLID = "ground_is_not_solid"


@dataclasses.dataclass(frozen=True)
class VehicleFiles:
    description: str  # the URDF for robot_state_publisher
    model: Path  # the URDF for Gazebo
    bridge: Path
    rviz: Path
    pose: tuple[float, ...]  # x, y, z, roll, pitch, yaw


def write_world(session: Session, first: SpawnSettings | None, real_time_factor: float) -> Path:
    settings, vehicle = session.world_settings, first.vehicle if first else load_vehicle()
    ground, surfaces = settings.world.ground, settings.world.surfaces(settings.surface)
    for name in surfaces if first else ():
        names.check_surface(name, vehicle.surfaces)
    # A surface that the stock vehicle does not define gets SDF's default friction, which is 1.
    frictions = dict.fromkeys(surfaces, 1.0) | vehicle.peak_frictions
    large = isinstance(ground, Terrain) and ground.heights.size > _LARGE_TERRAIN
    solid = not large or vehicle.tyres.model == "contact"
    if not solid:
        (session.folder / _NOT_SOLID).touch()
    root = world_sdf(
        settings.world,
        frictions,
        settings.surface,
        session.folder,
        step=settings.step,
        real_time_factor=real_time_factor * _CATCH_UP_FACTOR,
        scenery=session.renders or not large,
        solid_ground=solid,
        systems=(*_SYSTEMS, "sensors") if session.renders else _SYSTEMS,
        pose=first.pose if first else None,
        model=first.model if first else names.MODEL,
    )
    (world,) = root.findall("world")
    world.insert(0, element("plugin", filename="panter_undo_reset", name="panter::UndoReset"))
    if real_time_factor:
        pace = {"real_time_factor": real_time_factor}
        world.append(element("plugin", pace, filename="panter_pacer", name="panter::Pacer"))
    world.append(
        element("plugin", filename="panter_simulation_control", name="panter::SimulationControl")
    )
    return _write(session.world_file, ET.tostring(root, encoding="unicode"))


def write_vehicle(session: Session, spawn: SpawnSettings, config: Path) -> VehicleFiles:
    """Claims the vehicle's name and writes its files. `config` is the folder of the templates."""
    if spawn.vehicle.tyres.model == "contact" and (session.folder / _NOT_SOLID).exists():
        raise InputError(
            f"{spawn.vehicle_file}: contact tyres would fall through this large terrain, which was "
            "started for force tyres. Start it with this vehicle, by velocity.launch.py or "
            "torque.launch.py, and spawn the others."
        )
    with session.new_vehicle(spawn.model) as folder:
        return _write_vehicle(session, spawn, config, folder)


def _write_vehicle(
    session: Session, spawn: SpawnSettings, config: Path, folder: Path
) -> VehicleFiles:
    settings = session.world_settings
    vehicle = vehicle_for_ground(spawn.vehicle, settings.world.unknown_ground)
    names.check_surface(settings.surface, vehicle.surfaces)
    pose = start_pose(vehicle.stance, settings.world, spawn.pose)
    sensor_prefix = new_sensor_prefix(spawn.model)
    outputs = sensor_outputs(spawn, session.renders, sensor_prefix)
    # The start pose is written before it is checked, so that two launches at once see each other.
    running = session.vehicle(spawn.model)
    box = BoundingBox(*extent_of(vehicle), (*pose[:3], pose[5]))
    running.write_start(vehicle.stance, box)
    running.check_room(box, is_start=True)

    controllers = _filled_template(
        config / "controllers.yaml",
        wheel_joints=list(names.WHEEL_JOINTS),
        steering_joints=list(names.STEERING_JOINTS),
    )
    bridge = yaml.safe_load(_filled_template(config / "vehicle_bridge.yaml", model=spawn.model))
    bridge += wheel_entries(spawn.model)
    bridge += [entry for output in outputs.values() for entry in output.bridge]

    urdf = robot_urdf(
        vehicle,
        folder,
        mode=spawn.mode,
        namespace=spawn.namespace,
        surface=settings.surface,
        xacro_settings={
            "sensor_prefix": sensor_prefix,
            "controllers": str(_write(folder / "controllers.yaml", controllers)),
            "feeds": {name: dataclasses.asdict(output) for name, output in outputs.items()},
        },
    )
    # gz_ros2_control parses the robot description as YAML, and the <gazebo> elements could break
    # that. So the description for ROS leaves them out.
    description = ET.Element(urdf.tag, urdf.attrib)
    description.extend(element for element in urdf if element.tag != "gazebo")
    _add_system(urdf, vehicle, spawn, session, folder, sensor_prefix)
    _host_systems(urdf, folder)
    return VehicleFiles(
        ET.tostring(description, encoding="unicode"),
        _write(folder / "panter.urdf", ET.tostring(urdf, encoding="unicode")),
        _write(folder / "bridge.yaml", yaml.safe_dump(bridge)),
        _write(folder / VIEW, drive_view(spawn, outputs, settings.world.unknown_ground is None)),
        tuple(map(float, pose)),
    )


def _add_system(
    urdf: ET.Element,
    vehicle: Vehicle,
    spawn: SpawnSettings,
    session: Session,
    folder: Path,
    sensor_prefix: str,
) -> None:
    """Adds the vehicle system. It must follow gz_ros2_control, whose commands it limits."""
    settings = session.world_settings
    ros = {
        "is_ideal": spawn.mode == "ideal",
        "traction_control": vehicle.uses_traction_control(velocity_mode=spawn.mode == "velocity"),
        "seed": settings.seed,
        "steering_scale": names.STEERING_GAIN / names.ROS_CONTROL_GAIN,
        "topic_prefix": f"/model/{spawn.model}",
        "sensor_prefix": sensor_prefix,
        "wheel_names": names.WHEELS,
        "world_frame": names.WORLD_FRAME,
        "footprint_frame": f"{spawn.frame_prefix}base_footprint",
        "base_frame": f"{spawn.frame_prefix}base_link",
        "hub_frames": [spawn.frame_prefix + link for link in names.HUB_LINKS],
    }
    plant = {
        "vehicle": vehicle_settings(
            vehicle, settings.world.surfaces(settings.surface), settings.step
        ),
        "ground": ground_settings(settings.world, settings.surface, folder),
        "names": MODEL_NAMES,
    }
    values = settings_as_text(plant, "plant") | settings_as_text(ros, "ros")
    plugin = element("plugin", filename="panter_system", name="panter::VehicleSystem")
    plugin.extend([element("value", text, name=key) for key, text in values.items()])
    ET.SubElement(urdf, "gazebo").append(plugin)


def _host_systems(urdf: ET.Element, folder: Path) -> None:
    """Moves the model's plugins into VehicleHost, which unloads them when the model is removed."""
    host = element(
        "plugin",
        {"folder": str(folder)},
        filename="panter_vehicle_host",
        name="panter::VehicleHost",
    )
    for block in urdf.findall("gazebo[plugin]"):
        for plugin in block.findall("plugin"):
            block.remove(plugin)
            plugin.tag = "system"
            host.append(plugin)
        if len(block) == 0:
            urdf.remove(block)
    ET.SubElement(urdf, "gazebo").append(host)


def _filled_template(template: Path, **values: object) -> str:
    return Template(template.read_text(encoding="utf-8")).substitute(values)


def _write(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path
