"""Makes another four-wheeled vehicle from five numbers, by scaling the rest from Panter."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from panter_common.errors import InputError
from panter_common.names import AIR_DENSITY, DEFAULT_STEP, GRAVITY
from panter_description.components.inflation import MAX_PRESSURE, MIN_PRESSURE, pressure_for
from panter_description.components.rolling_radius import rated_radius
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.linked_keys import typical_motor_mass
from panter_description.vehicle_file.reader import load_vehicle, vehicle_keys, with_overrides

_MAX_GEAR_RATIO = 100
# The motors have this many times the power that top speed takes on dirt.
_POWER_MARGIN = 1.5
# The springs and tyres are made softer by each of these in turn, until the vehicle is stable.
_SOFTENING_FACTORS = 1.15 ** np.arange(12)


@dataclass(frozen=True)
class MainDimensions:
    """The five numbers, in SI units. The mass includes the battery, but no payload."""

    mass: float
    wheelbase: float
    track: float
    wheel_radius: float
    top_speed: float


def scaled_vehicle(dimensions: MainDimensions) -> Vehicle:
    """Returns a vehicle that climbs and rides as Panter does, for its size.

    Every scaled value has the source "assumed". A small vehicle's springs and tyres are softened
    until the default step can simulate them.
    """
    if dimensions.wheelbase < 2 * dimensions.wheel_radius:
        raise InputError(
            f"Wheels with a radius of {dimensions.wheel_radius:g} m overlap on a wheelbase of "
            f"{dimensions.wheelbase:g} m. Check the unit, and that it is not the diameter."
        )
    vehicles = (_scaled(dimensions, softening) for softening in _SOFTENING_FACTORS.tolist())
    try:
        return next(vehicle for vehicle in vehicles if longest_stable_step(vehicle) == DEFAULT_STEP)
    except InputError as error:
        cause = str(error).removeprefix("override: ")
    except StopIteration:
        cause = "it would be too stiff to simulate."
    raise InputError(
        f"These five numbers are too far from any vehicle like Panter. Check their units. {cause}"
    )


def _scaled(dimensions: MainDimensions, softening: float) -> Vehicle:
    stock = load_vehicle()
    rules_by_pattern, values = _scaling_rules(dimensions, stock, softening), dict[str, Any]()
    keys = vehicle_keys(stock)
    for key, parameter in stock.parameters.items():
        if key == "tyres.vertical_stiffness" or (keys[key].is_numeric and not parameter.is_derived):
            rules = (rule for names, rule in rules_by_pattern.items() if _matches_any(key, names))
            rule = next(rules, 1.0)
            value = rule(parameter.value) if callable(rule) else np.multiply(parameter.value, rule)
            values[key] = _rounded(value)

    # The motors keep their share of the mass, whatever their torque.
    typical_mass, _ = typical_motor_mass(values)
    values["motors.mass_factor"] = _rounded(values["motors.undriven_mass"] / typical_mass)
    # The chassis has the moments of inertia of a solid box.
    chassis_mass = stock.chassis.mass * dimensions.mass / stock.mass
    x2, y2, z2 = np.square(values["chassis.size"])
    values["chassis.inertia"] = _rounded(chassis_mass / 12 * np.array([y2 + z2, x2 + z2, x2 + y2]))
    tyre = values["tyres.nominal_load"], values["tyres.vertical_stiffness"]
    wheel_rpm = dimensions.top_speed / rated_radius(dimensions.wheel_radius, *tyre) * 60 / math.tau
    values["motors.max_rpm"] = float(f"{wheel_rpm * values['motors.gear_ratio']:.8g}")
    # A pressure gives that stiffness, unless the tyre must be softer than its carcass alone.
    pressure = pressure_for(tyre[1], values["wheels.front.width"], dimensions.wheel_radius)
    if MIN_PRESSURE <= pressure <= MAX_PRESSURE:
        del values["tyres.vertical_stiffness"]
        values["tyres.pressure"] = values["tyres.nominal_pressure"] = round(pressure)
    assumed = {key: {"value": value, "source": "assumed"} for key, value in values.items()}
    given = {
        "geometry.wheelbase": dimensions.wheelbase,
        "geometry.track": dimensions.track,
        "wheels.radius": dimensions.wheel_radius,
    }
    return with_mass(with_matching_voltage(with_overrides(stock, assumed | given)), dimensions.mass)


def with_matching_voltage(vehicle: Vehicle) -> Vehicle:
    """Returns the vehicle with motors that reach their top speed on its battery, at any current."""
    voltage = {"value": _rounded(vehicle.battery.voltage_at_peak_power), "source": "assumed"}
    return with_overrides(vehicle, {"motors.rated_voltage": voltage})


def with_mass(vehicle: Vehicle, unladen: float) -> Vehicle:
    """Returns the vehicle with this unladen mass (kg). Only the chassis' mass changes."""
    frame_mass = vehicle.chassis.frame_mass + unladen - vehicle.mass + vehicle.payload.mass
    if frame_mass < 0:
        raise InputError(
            f"Its battery, motors, wheels and suspension alone weigh over {unladen:g} kg."
        )
    mass = {"value": round(frame_mass, 6), "source": "assumed"}
    return with_overrides(vehicle, {"chassis.frame_mass": mass})


def _scaling_rules(dimensions: MainDimensions, stock: Vehicle, softening: float) -> dict[str, Any]:
    """Returns a factor or a function for each set of key patterns. A key takes its first match.

    Variables such as `mass` and `power` are ratios of the new vehicle's value to Panter's.
    """
    mass = dimensions.mass / stock.mass
    wheel = dimensions.wheel_radius / stock.wheels.radius
    length = dimensions.wheelbase / stock.geometry.wheelbase
    width = dimensions.track / stock.geometry.track
    height = min(length, width)
    speed = dimensions.top_speed / stock.motors.top_speed
    deflection = min(wheel, 1.2 * height) * softening
    gears = min(wheel / speed, _MAX_GEAR_RATIO / stock.motors.gear_ratio)
    drag_force = (
        AIR_DENSITY * stock.chassis.drag_area * width * height * dimensions.top_speed**2 / 2
    )
    rolling_force = stock.surfaces["dry_dirt"].rolling_resistance * dimensions.mass * GRAVITY
    watts_per_motor = _POWER_MARGIN * (drag_force + rolling_force) * dimensions.top_speed / 4
    power = max(mass * min(speed, 1), watts_per_motor / stock.motors.nominal_power)

    def scale_z(z: float, ratio: float = height) -> float:
        """Scales a height about the hubs."""
        return dimensions.wheel_radius + (z - stock.wheels.radius) * ratio

    def scale_point(point: Any, z_ratio: float = height) -> list[float]:
        return [point[0] * length, point[1] * width, scale_z(point[2], z_ratio)]

    return {
        "chassis.centre_of_mass.height": scale_z,
        "suspension.*_inner suspension.*_outer": lambda point: scale_point(point, wheel),
        "*centre *.seat *.stretcher *.position *.damper_top *.damper_bottom": scale_point,
        "chassis.*size": lambda size: np.multiply(size, (length, width, height)),
        "*.wheelbase *.behind_front_axle *_span": length,
        "*.track *.kingpin_width *.left": width,
        "*.min_range": max(length, width),
        "wheels.*.width": min(wheel, 1.5 * width),
        "wheels.radius tyres.sidewall tyres.tread_depth *.steering_arm": wheel,
        "*.travel *.stop_length": min(deflection, 1.5 * wheel),
        "tyres.relaxation_length": wheel * softening,
        "chassis.drag_area": width * height,
        "*mass *_load *.capacity_kwh": mass,
        "battery.auxiliary_power": mass,
        "*.stop_force": mass / softening,
        "*.spring_rate tyres.vertical_stiffness tyres.rim_stiffness": mass / deflection,
        "*_damping": mass / math.sqrt(deflection),
        "*.anti_roll": mass / deflection * width**2,
        "steering.max_torque": mass * max(width, wheel),
        "brakes.* driveline.coulomb_friction": mass * wheel,
        "driveline.viscous_friction": mass * wheel**2,
        "motors.gear_ratio": gears,
        "motors.*_torque": mass * wheel / gears,
        "motors.rotor_inertia": mass * (wheel / gears) ** 2,
        "motors.*_power": power,
        "battery.max_*c_rate": max(1.0, power / mass),
    }


def _matches_any(key: str, patterns: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns.split())


def _rounded(value: Any) -> Any:
    """Returns a number, or each number of a list, rounded to four significant digits."""
    return [_rounded(number) for number in value] if np.ndim(value) else float(f"{value:.4g}")
