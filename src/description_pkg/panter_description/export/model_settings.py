"""What the force laws are told of the vehicle: its file's keys, and what follows from them."""

from collections.abc import Iterable

import numpy as np

from panter_common import names
from panter_common.errors import warn
from panter_common.values import as_text
from panter_description.mechanics.model_limits import check_rotors, check_stability, check_surfaces
from panter_description.mechanics.tyre import camber_slip, formula_values, tyre_of
from panter_description.mechanics.wishbones import kinematics_of
from panter_description.vehicle import Body, Vehicle
from panter_description.vehicle_file.reader import FILE_KEYS, with_overrides


def vehicle_for(vehicle: Vehicle, unknown_ground: str | None) -> Vehicle:
    """The vehicle as it can run. `unknown_ground` says why force tyres cannot, if so."""
    if unknown_ground is None or vehicle.tyres.model == "contact":
        return vehicle
    warn(
        f"{unknown_ground} So the tyres are Gazebo's contact friction (tyres.model: contact). "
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
    linkages = [kinematics_of(corner) for corner in corners]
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
        "limits_slip": [
            vehicle.uses_traction_control(velocity_mode=mode) for mode in (False, True)
        ],
        # Each spring is wound up to carry the unladen vehicle level, at ride height.
        "preloads": vehicle.unladen_strut_loads,
        "kingpins": [corner.knuckle.position - to_footprint for corner in corners],
        "wheel_offsets": [np.subtract(c.wheel.position, c.knuckle.position) for c in corners],
        "tyres_mirrored": [(corner.side < 0) != tyre.measured_on_right for corner in corners],
        "motors.power": motors.power,
        "motors.excess_inertia": motors.rotor_inertia * motors.gear_ratio * (motors.gear_ratio - 1),
        "battery.capacity": vehicle.battery.capacity,
        "camber_slip": camber_slip(vehicle),
        "wishbones.reach": [each.reach for each in linkages],
    }
    for row, power in enumerate(("linear", "square", "cube")):
        derived[f"wishbones.{power}"] = [each.coefficients[row] for each in linkages]
    for name, surface in vehicle.surfaces.items():
        derived[f"surfaces.{name}.peak_friction"] = surface.peak_friction
        derived[f"surfaces.{name}.sliding_friction"] = surface.sliding_friction
    if efficiency_map := vehicle.efficiency_map:
        derived |= {f"map.{name}": value for name, value in vars(efficiency_map).items()}
    # The laws have what the files hold, and a user's path need not be fit for XML.
    given = {key: each.value for key, each in vehicle.parameters.items() if key not in FILE_KEYS}
    return as_text(given | derived) | formula_values(tyre)


def body_values(vehicle: Vehicle) -> dict[str, str]:
    """The masses that Gazebo would take from the URDF."""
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
    return as_text(values)
