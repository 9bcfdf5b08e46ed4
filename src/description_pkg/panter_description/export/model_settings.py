"""Turns a Vehicle into the settings of the C++ models.

Each dict here fills one struct of panter_dynamics' parameters/ folder, which gives the units. A
section of the vehicle file is passed whole, and the struct takes the keys that it names.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from panter_common import names
from panter_common.errors import warn
from panter_common.settings_text import Settings
from panter_description import sections
from panter_description.components.rolling_radius import effective_rolling_radius
from panter_description.components.tir import TyreFile
from panter_description.mechanics.model_limits import check_rotors, check_stability, check_surfaces
from panter_description.mechanics.soil import SOIL_LAW
from panter_description.mechanics.tyre import camber_slip, tyre_of
from panter_description.mechanics.wishbones import kinematics_of
from panter_description.schema import Vector
from panter_description.vehicle import Body, Corner, Vehicle
from panter_description.vehicle_file.reader import with_overrides
from panter_description.vehicle_file.soil_keys import BEKKER_KEYS

MODEL_NAMES: Settings = {
    "wheel_links": names.WHEEL_LINKS,
    "knuckle_links": names.KNUCKLE_LINKS[:2],
    "wheel_joints": names.WHEEL_JOINTS,
    "strut_joints": names.STRUT_JOINTS,
    "steering_joints": names.STEERING_JOINTS,
}
"""The `ModelNames`, by which the Gazebo adapter finds the links and the joints."""

# Traction control allows its whole slip to a wheel whose force is this fraction of the mean load.
_FULL_SLIP_FRICTION = 0.5
# It always allows this much. In a hard turn the outer tyres' radius shrinks by about 4 %, which it
# cannot tell from slip.
_MIN_TRACTION_SLIP = 0.055
# A motor's torque falls to zero over this fraction of its speed limit, as in motor.hh.
_TAPER_SPAN = 0.05
# The torque settles at the voltage limit in about this time (s).
_VOLTAGE_LOOP_TIME = 0.1


def vehicle_for_ground(vehicle: Vehicle, unknown_ground: str | None) -> Vehicle:
    """Returns the vehicle for a world: with `contact` tyres, if only Gazebo knows the ground.

    `unknown_ground` is the sentence that says why the tyre models cannot know it, or None.
    """
    if unknown_ground is None or vehicle.tyres.model == "contact":
        return vehicle
    warn(
        f"{unknown_ground} So the tyres are Gazebo's contact friction (tyres.model: contact). "
        "If the ground at the start is not near height 0, give its height as z."
    )
    return with_overrides(vehicle, {"tyres.model": "contact"})


def vehicle_settings(vehicle: Vehicle, surfaces: Iterable[str], step: float) -> Settings:
    """Returns the `VehicleSettings` for a run on these surfaces, with this time step (s).

    Raises InputError if the model cannot simulate the vehicle.
    """
    check_rotors(vehicle)
    check_surfaces(vehicle, surfaces)
    check_stability(vehicle, step)
    return {
        "wheels": _wheel_settings(vehicle),
        "driveline": _driveline_settings(vehicle),
        "suspension": _suspension_settings(vehicle),
        "chassis": vehicle.chassis,
        "battery": _battery_settings(vehicle),
        "traction": _traction_settings(vehicle),
        "driver": driver_settings(vehicle),
        "surfaces": {name: _surface_settings(vehicle, name) for name in vehicle.surfaces},
        "timing": {
            "step": step,
            "steps_per_period": round(names.CONTROL_PERIOD / step),
            "periods_per_second": round(1 / names.CONTROL_PERIOD),
            "steering_gain": names.STEERING_GAIN / names.CONTROL_PERIOD,
        },
        "footprint_height": vehicle.footprint_height,
        "traction_control_in_torque_mode": vehicle.uses_traction_control(velocity_mode=False),
        "traction_control_in_velocity_mode": vehicle.uses_traction_control(velocity_mode=True),
    }


def driver_settings(vehicle: Vehicle) -> Settings:
    """Returns the `DriverSettings`, which are the same in every run."""
    return {
        "geometry": vehicle.geometry,
        "steering": vehicle.steering,
        "motor": _motor_settings(vehicle),
        "driven": vehicle.driven,
        "wheel_inertias": vehicle.wheel_inertias,
        "mass": vehicle.mass,
        "gravity": names.GRAVITY,
        "drag_factor": vehicle.air.density * vehicle.chassis.drag_area / 2,
        "rolling_radius": vehicle.rolling_radius,
        "max_wheel_torque": vehicle.max_wheel_torque,
        "max_motor_power": vehicle.motors.power,
        "total_brake_torque": 2 * (vehicle.brakes.front + vehicle.brakes.rear),
        "skid_track": vehicle.skid_track,
    }


def mass_settings(vehicle: Vehicle) -> Settings:
    """Returns the fast engine's `MassSettings`. Gazebo takes the same masses from the URDF."""

    def part(body: Body, inertia: Vector = (0, 0, 0)) -> Settings:
        centre = _from_footprint(vehicle, body.position)
        return {"mass": body.mass, "centre": centre, "inertia": inertia}

    corners = vehicle.corners
    return {
        "chassis": [
            part(vehicle.chassis_body, vehicle.chassis.inertia),
            part(Body(vehicle.payload.mass, vehicle.payload.position)),
            *(part(corner.inner_links) for corner in corners),
        ],
        "carriers": [
            [
                part(corner.outer_links, corner.links_inertia),
                part(corner.knuckle, corner.knuckle_inertia),
            ]
            for corner in corners
        ],
        "wheel_inertias": [corner.wheel_inertia for corner in corners],
        "knuckle_inertias": [corner.knuckle_inertia for corner in corners],
    }


def magic_formula_settings(tyre: TyreFile) -> Settings:
    return {"version": tyre.version, "coefficients": tyre.coefficients}


def _wheel_settings(vehicle: Vehicle) -> Settings:
    tyre, ratio, corners = tyre_of(vehicle), vehicle.motors.gear_ratio, vehicle.corners
    return {
        # The settings have the file's contents. Its path is left out, as it may not be valid XML.
        "tyre": replace(vehicle.tyres, file=None),
        "magic_formula": magic_formula_settings(tyre),
        "axles": [getattr(vehicle.wheels, corner.axle) for corner in corners],
        "is_mirrored": [(corner.side < 0) != tyre.measured_on_right for corner in corners],
        "hub_offsets": [
            np.subtract(corner.wheel.position, corner.knuckle.position).tolist()
            for corner in corners
        ],
        "radius": vehicle.wheels.radius,
        "patch_stiffness": vehicle.patch_stiffness,
        "camber_slip": camber_slip(vehicle),
        "excess_inertia": vehicle.motors.rotor_inertia * ratio * (ratio - 1),
        "wheelbase": vehicle.geometry.wheelbase,
    }


def _suspension_settings(vehicle: Vehicle) -> Settings:
    corners = vehicle.corners
    return {
        "struts": [corner.strut for corner in corners],
        "wishbones": [_wishbone_settings(corner) for corner in corners],
        # Each spring is preloaded to carry the unladen vehicle level, at ride height.
        "preloads": vehicle.unladen_strut_loads,
        "kingpins": [_from_footprint(vehicle, corner.knuckle.position) for corner in corners],
    }


def _motor_settings(vehicle: Vehicle) -> sections.Motors:
    return replace(vehicle.motors, efficiency_map=None)


def _battery_settings(vehicle: Vehicle) -> Settings:
    battery = vehicle.battery
    # At the voltage limit, more torque lowers the voltage, and that lowers the torque. The filter
    # must be slower than this loop's gain allows, or the two would oscillate.
    power = min(vehicle.motors.power, vehicle.max_wheel_torque * vehicle.max_wheel_speed)
    sag = battery.series_resistance * sum(vehicle.driven) * power / battery.voltage**2
    return {
        "capacity": battery.capacity,
        "state_of_charge": battery.state_of_charge,
        "voltage": battery.voltage,
        "voltage_swing": battery.voltage_swing,
        "resistance": battery.series_resistance,
        "max_current": battery.max_current,
        "max_charging_current": battery.max_charging_current,
        "filter_time": _VOLTAGE_LOOP_TIME * max(1.0, sag / _TAPER_SPAN),
        "auxiliary_power": battery.auxiliary_power,
    }


def _traction_settings(vehicle: Vehicle) -> Settings:
    has_contact_tyres = vehicle.tyres.model == "contact"
    slip = vehicle.tyres.contact_slip if has_contact_tyres else vehicle.motors.traction_slip
    mean_load = vehicle.mass * names.GRAVITY / 4
    return {
        "slip": slip,
        "min_slip": min(slip, _MIN_TRACTION_SLIP),
        "full_torque": _FULL_SLIP_FRICTION * mean_load * vehicle.rolling_radius,
        "delay": vehicle.motors.traction_delay,
        "rolling_radii": [
            effective_rolling_radius(vehicle.wheels.radius, vehicle.tyre_deflection(load))
            for load in vehicle.static_loads
        ],
    }


def _driveline_settings(vehicle: Vehicle) -> Settings:
    return {
        "motor": _motor_settings(vehicle),
        "efficiency_map": vehicle.efficiency_map,
        "friction": vehicle.driveline,
        "max_torques": [vehicle.max_wheel_torque * driven for driven in vehicle.driven],
        "max_power": vehicle.motors.power,
        "max_speed": vehicle.max_wheel_speed,
        "brake_torques": [getattr(vehicle.brakes, corner.axle) for corner in vehicle.corners],
    }


def _wishbone_settings(corner: Corner) -> Settings:
    kinematics = kinematics_of(corner)
    linear, quadratic, cubic = kinematics.coefficients.tolist()
    return {
        "linear": linear,
        "quadratic": quadratic,
        "cubic": cubic,
        "max_travel": kinematics.reach,
    }


def _surface_settings(vehicle: Vehicle, name: str) -> sections.Surface | Settings:
    surface = vehicle.surfaces[name]
    if surface.soil is None:
        return surface
    soil = {name: getattr(surface.soil, name) for name in BEKKER_KEYS}
    soil["friction"] = math.tan(soil.pop("friction_angle"))
    # The soil model computes the soil's own resistance, so only the tyre's part is given.
    return vars(surface) | {
        "rolling_resistance": vehicle.tyres.own_rolling_resistance,
        "soil": soil | SOIL_LAW.for_soil(surface.soil)._asdict(),
    }


def _from_footprint(vehicle: Vehicle, point: Vector) -> Vector:
    """Returns a point of the CAD frame in the frame of base_footprint."""
    x, y, z = point
    return x, y, z - vehicle.footprint_height
