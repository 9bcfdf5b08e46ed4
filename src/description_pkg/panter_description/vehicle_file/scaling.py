"""Another four-wheeler from five numbers, with all else scaled from Panter."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from panter_common.errors import InputError
from panter_common.names import AIR_DENSITY, DEFAULT_STEP, GRAVITY
from panter_description.components.rolling_radius import rated_radius
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle, with_overrides

_MOST_GEAR_RATIO = 100
# The motors have this many times the power that top speed takes on dirt.
_SPARE_POWER = 1.5
_SOFTENINGS = 1.15 ** np.arange(12)


@dataclass(frozen=True)
class MainDimensions:
    """The mass is the whole vehicle's, with its battery and no payload."""

    mass: float
    wheelbase: float
    track: float
    wheel_radius: float
    top_speed: float


def scaled_vehicle(outline: MainDimensions) -> Vehicle:
    """It climbs and rides as Panter does, for its size. Each value is assumed, but those given.

    A small vehicle's springs and tyres are softened until the default step can simulate them.
    """
    if outline.wheelbase < 2 * outline.wheel_radius:
        raise InputError(
            f"Wheels with a radius of {outline.wheel_radius:g} m overlap on a wheelbase of "
            f"{outline.wheelbase:g} m. Check the unit, and that it is not the diameter."
        )
    vehicles = (_scaled(outline, softer) for softer in _SOFTENINGS.tolist())
    try:
        return next(each for each in vehicles if longest_stable_step(each) == DEFAULT_STEP)
    except InputError as error:
        cause = str(error).removeprefix("override: ")
    except StopIteration:
        cause = "it would be too stiff to simulate."
    raise InputError(
        f"These five numbers are too far from any vehicle like Panter. Check their units. {cause}"
    )


def _scaled(outline: MainDimensions, softer: float) -> Vehicle:
    stock = load_vehicle()
    factors, values = _factors(outline, stock, softer), dict[str, Any]()
    for key, parameter in stock.parameters.items():
        if parameter.source and not parameter.is_derived:
            rules = (rule for names, rule in factors.items() if _is_among(key, names))
            rule = next(rules, 1.0)
            value = rule(parameter.value) if callable(rule) else np.multiply(parameter.value, rule)
            values[key] = _rounded(value)

    x, y, z = np.square(values["chassis.size"])
    values["chassis.inertia"] = _rounded(
        stock.chassis.mass * outline.mass / stock.mass / 12 * np.array([y + z, x + z, x + y])
    )
    tyre = values["tyres.nominal_load"], values["tyres.vertical_stiffness"]
    turns = outline.top_speed / rated_radius(outline.wheel_radius, *tyre) * 60 / math.tau
    values["motors.max_rpm"] = float(f"{turns * values['motors.gear_ratio']:.8g}")
    sourced = {key: {"value": value, "source": "assumed"} for key, value in values.items()}
    given = {
        "geometry.wheelbase": outline.wheelbase,
        "geometry.track": outline.track,
        "wheels.radius": outline.wheel_radius,
    }
    return with_mass(with_overrides(stock, sourced | given), outline.mass)


def with_mass(vehicle: Vehicle, unladen: float) -> Vehicle:
    """The chassis takes up the difference."""
    rest = vehicle.chassis.mass_without_battery + unladen - vehicle.mass + vehicle.payload.mass
    if rest < 0:
        raise InputError(f"Its battery, wheels and suspension alone weigh over {unladen:g} kg.")
    mass = {"value": round(rest, 6), "source": "assumed"}
    return with_overrides(vehicle, {"chassis.mass_without_battery": mass})


def _factors(outline: MainDimensions, stock: Vehicle, softer: float) -> dict[str, Any]:
    """What the keys that fit each pattern are multiplied by, or put through. The first holds."""
    mass, wheel = outline.mass / stock.mass, outline.wheel_radius / stock.wheels.radius
    long, wide = outline.wheelbase / stock.geometry.wheelbase, outline.track / stock.geometry.track
    tall, speed = min(long, wide), outline.top_speed / stock.motors.top_speed
    give = min(wheel, 1.2 * tall) * softer
    gears = min(wheel / speed, _MOST_GEAR_RATIO / stock.motors.gear_ratio)
    drag = AIR_DENSITY * stock.chassis.drag_area * wide * tall * outline.top_speed**2 / 2
    rolling = stock.surfaces["dry_dirt"].rolling_resistance * outline.mass * GRAVITY
    needed = _SPARE_POWER * (drag + rolling) * outline.top_speed / 4
    power = max(mass * min(speed, 1), needed / stock.motors.nominal_power)

    def height(z: float, scale: float = tall) -> float:
        return outline.wheel_radius + (z - stock.wheels.radius) * scale

    def point(at: Any, scale: float = tall) -> list[float]:
        return [at[0] * long, at[1] * wide, height(at[2], scale)]

    return {
        "chassis.centre_of_mass.height": height,
        "suspension.*_inner suspension.*_outer": lambda at: point(at, wheel),
        "*centre *.seat *.stretcher *.position *.damper_top *.damper_bottom": point,
        "chassis.*size": lambda size: np.multiply(size, (long, wide, tall)),
        "*.wheelbase *.behind_front_axle *_span": long,
        "*.track *.kingpin_width *.left": wide,
        "*.min_range": max(long, wide),
        "wheels.*.width": min(wheel, 1.5 * wide),
        "wheels.radius tyres.sidewall tyres.tread_depth *.steering_arm": wheel,
        "*.travel *.stop_length": min(give, 1.5 * wheel),
        "tyres.relaxation_length": wheel * softer,
        "chassis.drag_area": wide * tall,
        "*mass chassis.mass_without_battery *_load *.capacity_kwh": mass,
        "battery.auxiliary_power": mass,
        "*.stop_force": mass / softer,
        "*.spring_rate tyres.vertical_stiffness tyres.rim_stiffness": mass / give,
        "*_damping": mass / math.sqrt(give),
        "*.anti_roll": mass / give * wide**2,
        "steering.max_torque": mass * max(wide, wheel),
        "brakes.* driveline.coulomb_friction": mass * wheel,
        "driveline.viscous_friction": mass * wheel**2,
        "motors.gear_ratio": gears,
        "motors.*_torque": mass * wheel / gears,
        "motors.rotor_inertia": mass * (wheel / gears) ** 2,
        "motors.*_power": power,
        "battery.max_*c_rate": max(1.0, power / mass),
    }


def _is_among(key: str, patterns: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns.split())


def _rounded(value: Any) -> Any:
    return [_rounded(each) for each in value] if np.ndim(value) else float(f"{value:.4g}")
