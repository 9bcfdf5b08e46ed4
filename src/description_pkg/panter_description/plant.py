"""What the force laws are told of the vehicle: its file's keys, and what follows from them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from panter_common import names
from panter_common.errors import warn
from panter_common.values import as_text
from panter_description.model_limits import check_rotors, check_stability, check_surfaces
from panter_description.tyre import formula_values, tyre_of
from panter_description.vehicle import Body, Vehicle
from panter_description.vehicle_file import FILE_KEYS, with_overrides


def vehicle_for(vehicle: Vehicle, sdf_file: Path | None) -> Vehicle:
    """The vehicle as it can run in a user's own world: force tyres need to know the ground."""
    if sdf_file is None or vehicle.tyres.model == "contact":
        return vehicle
    warn(
        f"The ground of {sdf_file} is known only to Gazebo, so the tyres are its contact "
        "friction (tyres.model: contact). For the full tyre model, give the ground as a terrain. "
        "If the ground at the start is not near height 0, give its height as z."
    )
    return with_overrides(vehicle, {"tyres.model": "contact"})


def plant_values(vehicle: Vehicle, surfaces: Iterable[str], step: float) -> dict[str, str]:
    """For a run on these surfaces. A vehicle that the model cannot simulate is refused."""
    check_rotors(vehicle)
    check_surfaces(vehicle, surfaces)
    check_stability(vehicle, step)
    stepping = {
        "step": step,
        "steps_per_period": round(names.CONTROL_PERIOD / step),
        "periods_a_second": round(1 / names.CONTROL_PERIOD),
        "steering_gain": names.STEERING_GAIN / names.CONTROL_PERIOD,
    }
    return vehicle_values(vehicle) | as_text(stepping)


def vehicle_values(vehicle: Vehicle) -> dict[str, str]:
    """Those that are the same in any run, which are all that the driver needs."""
    tyre, motors, corners = tyre_of(vehicle), vehicle.motors, vehicle.corners
    to_footprint = np.array([0, 0, vehicle.footprint_height])
    derived = {
        "gravity": names.GRAVITY,
        "air_density": vehicle.air.density,
        "wheel_links": names.WHEEL_LINKS,
        "knuckle_links": names.KNUCKLE_LINKS,
        "wheel_joints": names.WHEEL_JOINTS,
        "strut_joints": names.STRUT_JOINTS,
        "steering_joints": names.STEERING_JOINTS,
        "footprint_height": vehicle.footprint_height,
        "rolling_radius": vehicle.rolling_radius,
        "max_wheel_torque": vehicle.max_wheel_torque,
        "max_wheel_speed": vehicle.max_wheel_speed,
        "driven": vehicle.driven,
        "mass": vehicle.mass,
        "wheel_inertias": vehicle.wheel_inertias,
        "skid_track": vehicle.skid_track,
        "limits_slip": [vehicle.limits_slip(velocity_mode=mode) for mode in (False, True)],
        # Each spring is wound up to carry the unladen vehicle level, at ride height.
        "preloads": vehicle.unladen_strut_loads,
        "kingpins": [corner.knuckle.position - to_footprint for corner in corners],
        "wheel_offsets": [np.subtract(c.wheel.position, c.knuckle.position) for c in corners],
        "tyres_mirrored": [(corner.side < 0) != tyre.measured_on_right for corner in corners],
        "motors.power": motors.power,
        "motors.excess_inertia": motors.rotor_inertia * motors.gear_ratio * (motors.gear_ratio - 1),
        "battery.capacity": vehicle.battery.capacity,
        **{
            f"surfaces.{n}.sliding_friction": s.sliding_friction
            for n, s in vehicle.surfaces.items()
        },
    }
    if efficiency_map := vehicle.efficiency_map:
        derived |= {f"map.{name}": value for name, value in vars(efficiency_map).items()}
    # The laws have what the files hold, and a user's path need not be fit for XML.
    given = {key: each.value for key, each in vehicle.parameters.items() if key not in FILE_KEYS}
    return as_text(given | derived) | formula_values(tyre)


def body_values(vehicle: Vehicle) -> dict[str, str]:
    """The masses that Gazebo would take from the URDF, and the outline of the vehicle's shapes."""
    corners, to_footprint = vehicle.corners, np.array([0, 0, vehicle.footprint_height])
    points = [Body(vehicle.payload.mass, vehicle.payload.position)]
    points += [corner.inner_links for corner in corners]
    groups = {
        "chassis": [
            (vehicle.chassis_body, vehicle.chassis.inertia),
            *((point, (0, 0, 0)) for point in points),
        ],
        **{
            f"carrier{i}": [(c.outer_links, c.links_inertia), (c.knuckle, c.knuckle_inertia)]
            for i, c in enumerate(corners)
        },
    }
    values: dict[str, object] = {
        "bodies.wheel_inertias": [corner.wheel_inertia for corner in corners],
        "bodies.knuckle_inertias": [corner.knuckle_inertia for corner in corners],
    }
    for name, parts in groups.items():
        values[f"bodies.{name}.masses"] = [body.mass for body, _ in parts]
        values[f"bodies.{name}.centres"] = [body.position - to_footprint for body, _ in parts]
        values[f"bodies.{name}.inertias"] = [inertia for _, inertia in parts]

    chassis, diameter = vehicle.chassis, 2 * vehicle.wheels.radius
    boxes = [(chassis.centre, chassis.size), (chassis.cage_centre, chassis.cage_size)]
    boxes += [(c.wheel.position, (diameter, c.width, diameter)) for c in corners]
    centres, sizes = np.array(boxes).swapaxes(0, 1)
    least, most = (centres - sizes / 2).min(axis=0), (centres + sizes / 2).max(axis=0)
    return as_text(values | {"outline.centre": (least + most) / 2, "outline.size": most - least})
