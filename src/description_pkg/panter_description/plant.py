"""What the Gazebo system is told: every figure that it needs, as the wheel feels it."""

import warnings
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from panter_description import names
from panter_description.errors import PanterWarning
from panter_description.model_limits import check_rotors, check_stability, check_surfaces
from panter_description.terrain import Plane, Terrain
from panter_description.tyre import formula_figures, tyre_of
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file import with_overrides
from panter_description.world import World


def vehicle_for(vehicle: Vehicle, world: World) -> Vehicle:
    """The vehicle as it can run in this world: force tyres need to know the ground."""
    if world.ground is not None or vehicle.tyres.model == "contact":
        return vehicle
    warnings.warn(
        f"The ground of {world.sdf_file} is known only to Gazebo, so the tyres are its contact "
        "friction (tyres.model: contact). For the full tyre model, give the ground as a terrain. "
        "If the ground at the start is not near height 0, give its height as z.",
        PanterWarning,
        stacklevel=1,  # From one place, so that Python shows it once.
    )
    return with_overrides(vehicle, {"tyres.model": "contact"})


def add_plant(
    urdf: ET.Element,
    vehicle: Vehicle,
    world: World,
    surface: str,
    folder: Path,
    *,
    mode: str,
    namespace: str = "",
    seed: int = 0,
    step: float = names.DEFAULT_STEP,
) -> None:
    """Append the Gazebo system. It must come after every system whose commands it limits."""
    figures = plant_figures(vehicle, world, surface, folder, step) | _text(
        {
            "ideal": mode == "ideal",
            "traction_control": vehicle.motors.limits_slip(velocity_mode=mode == "velocity"),
            "seed": seed,
            "steering_scale": names.STEERING_GAIN / names.ROS_CONTROL_GAIN,
            "topic_prefix": f"/model/{namespace or names.MODEL}",
            "wheel_names": names.WHEELS,
            "world_frame": names.WORLD_FRAME,
            "hub_frames": names.HUB_LINKS,
            **({"frame_prefix": f"{namespace}/"} if namespace else {}),
        }
    )
    plugin = ET.SubElement(
        ET.SubElement(urdf, "gazebo"),
        "plugin",
        filename="panter_system",
        name="panter::VehicleSystem",
    )
    for name, text in figures.items():
        ET.SubElement(plugin, "figure", name=name).text = text


def plant_figures(
    vehicle: Vehicle, world: World, surface: str, folder: Path, step: float
) -> dict[str, str]:
    """The plant's figures as text. A terrain's heights are written to `folder`."""
    check_rotors(vehicle)
    check_surfaces(vehicle, world.surfaces(surface))
    check_stability(vehicle, step)
    tyre, chassis = tyre_of(vehicle), vehicle.chassis
    tyres, motors, corners = vehicle.tyres, vehicle.motors, vehicle.corners
    struts = [_strut(vehicle, index) for index in range(len(corners))]
    to_footprint = np.array([0, 0, vehicle.footprint_height])
    figures = {
        "gravity": names.GRAVITY,
        "steps_per_period": round(names.CONTROL_PERIOD / step),
        "wheel_links": names.WHEEL_LINKS,
        "wheel_joints": names.WHEEL_JOINTS,
        "strut_joints": names.STRUT_JOINTS,
        "steering_joints": names.STEERING_JOINTS,
        "steering_rate": vehicle.steering.max_rate,
        "steering_gain": names.STEERING_GAIN / names.CONTROL_PERIOD,
        "drag_factor": names.AIR_DENSITY * chassis.drag_area / 2,
        "hull_sizes": [chassis.size, chassis.cage_size],
        "hull_centres": [chassis.centre - to_footprint, chassis.cage_centre - to_footprint],
        "hull_friction": chassis.ground_friction,
        **{f"strut_{name}": [strut[name] for strut in struts] for name in struts[0]},
        "kingpins": [corner.knuckle.position - to_footprint for corner in corners],
        "wheel_offsets": [np.subtract(c.wheel.position, c.knuckle.position) for c in corners],
        "wheel_radius": vehicle.wheels.radius,
        "wheel_width": [corner.width for corner in corners],
        "tyre_model": tyres.model,
        "tyre_mirrored": [(corner.side < 0) != tyre.measured_on_right for corner in corners],
        "tyre_nominal_load": tyres.nominal_load,
        "tyre_relaxation_length": tyres.relaxation_length,
        "tyre_vertical_stiffness": tyres.vertical_stiffness,
        "tyre_vertical_damping": tyres.vertical_damping,
        "tyre_sidewall": tyres.sidewall,
        # A rim is softened to what the step can integrate; it only matters in a crash.
        "tyre_rim_stiffness": [min(tyres.rim_stiffness, c.wheel.mass / step**2) for c in corners],
        "contact_slip": tyres.contact_slip,
        "motor_torque": [vehicle.max_wheel_torque * driven for driven in vehicle.driven],
        "motor_power": motors.power,
        "motor_top_speed": motors.top_speed / vehicle.rolling_radius,
        "motor_lag": motors.lag,
        "motor_efficiency": motors.efficiency,
        "rotor_excess_inertia": motors.rotor_inertia * motors.gear_ratio * (motors.gear_ratio - 1),
        "viscous_friction": vehicle.driveline.viscous_friction,
        "coulomb_friction": vehicle.driveline.coulomb_friction,
        "brake_torque": [corner.brake_torque for corner in corners],
        "battery_capacity": vehicle.battery.capacity,
        "battery_state_of_charge": vehicle.battery.state_of_charge,
        "battery_voltage": vehicle.battery.voltage,
        "surfaces": [
            (figures.peak_friction, figures.sliding_friction, figures.rolling_resistance)
            for figures in map(vehicle.surfaces.__getitem__, names.SURFACES)
        ],
        "ground_surface": names.SURFACES.index(surface),
        "ground_is_known": world.ground is not None,
        **_ground(world.ground or Plane(), folder),
    }
    return _text(figures) | formula_figures(tyre)


def _strut(vehicle: Vehicle, index: int) -> dict[str, float]:
    corner = vehicle.corners[index]
    strut, leverage = corner.strut, corner.strut.motion_ratio**2
    return {
        # Each spring is wound up to carry the unladen vehicle level, at ride height.
        "preload": vehicle.unladen_strut_loads[index],
        "rate": strut.wheel_rate,
        "bump_damping": strut.bump_damping * leverage,
        "rebound_damping": strut.rebound_damping * leverage,
        "anti_roll_rate": strut.anti_roll / vehicle.geometry.track**2,
        "travel": strut.travel,
        "stop_length": strut.stop_length,
        "stop_force": strut.stop_force,
    }


def _ground(ground: Plane | Terrain, folder: Path) -> dict[str, Any]:
    if not isinstance(ground, Terrain):
        return {"ground_slope": ground.grade / 100}
    path = folder / "ground.bin"
    with path.open("wb") as file:
        file.write(ground.heights.data)
        if ground.surfaces is not None:
            file.write(ground.surfaces.data)
    rises = [np.abs(np.diff(ground.heights, axis=axis)).max() for axis in (1, 0)]
    return {
        "ground_file": str(path),
        "ground_nodes": ground.heights.shape[::-1],
        "ground_origin": ground.origin,
        "ground_cell": ground.cell,
        "ground_bounds": ground.bounds,
        "ground_steepest": np.hypot(*np.divide(rises, ground.cell)),
    }


def _text(figures: Mapping[str, Any]) -> dict[str, str]:
    def written(value: Any) -> str:
        if isinstance(value, str):
            return value
        return " ".join(map(written, value)) if isinstance(value, Iterable) else repr(float(value))

    return {name: written(value) for name, value in figures.items()}
