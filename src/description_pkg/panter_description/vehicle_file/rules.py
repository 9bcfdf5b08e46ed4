"""Checks that span several keys of the vehicle file."""

import math
from collections.abc import Iterator, Mapping

from panter_common.errors import InputError, warn
from panter_description.components.sensors import Lidar
from panter_description.mechanics.wishbones import kinematics_of
from panter_description.vehicle import Vehicle

Faults = Iterator[tuple[tuple[str, ...], str]]
"""Each fault, with the starts of the keys that may be its cause."""

# A body is within these multiples of its wheelbase long, and of its track wide.
_SMALLEST_BODY, _LARGEST_BODY = 0.4, 2.5
# A spring that its load would compress by more than this (m) gives under 0.5 Hz, as no vehicle has.
_MOST_DEFLECTION = 1.0


# What a sprung mass follows from.
_MASSES = ("chassis.mass", "battery.capacity_kwh", "battery.mass_per_kwh")
# A map may stop this far short of the motor's torque or speed.
_MAP_SLACK = 1.1


class OverloadError(InputError):
    """The vehicle is too heavy for its tyres or its springs."""


def check_consistency(vehicle: Vehicle, places: Mapping[str, str]) -> None:
    """Refuse parameters that cannot hold together. `places` says where the user set each key."""
    for keys, message in _faults(vehicle):
        blamed = [f"{place}: {key}" for key, place in places.items() if key.startswith(keys)]
        kind = OverloadError if "chassis.mass" in keys else InputError
        raise kind(f"{blamed[-1] if blamed else keys[0]}: {message}")


def check_auxiliary_load(vehicle: Vehicle, places: Mapping[str, str]) -> None:
    """Refuses a given load that leaves the motors no power.

    The stock load is only assumed, so a file that does not state one still opens, with a warning.
    """
    battery = vehicle.battery
    blamed = [f"{place}: {key}" for key, place in places.items() if key.startswith("battery")]
    if not blamed or battery.auxiliary_power < battery.peak_power:
        return
    message = (
        f"{blamed[-1]}: battery.auxiliary_power ({battery.auxiliary_power:g} W) takes all that "
        f"this battery can give ({battery.peak_power:.3g} W), so the vehicle cannot drive. Lower "
        "it, or check battery.capacity_kwh, battery.max_c_rate and battery.resistance."
    )
    if "battery.auxiliary_power" in places:
        raise InputError(message)
    warn(message)


def warn_of_map_edges(vehicle: Vehicle, places: Mapping[str, str]) -> None:
    motors, grid = vehicle.motors, vehicle.efficiency_map
    if grid is None or not any(key.startswith("motors.") for key in places):
        return
    for reach, edge, unit in (
        (vehicle.max_wheel_torque / motors.gear_ratio, grid.torques[-1], "Nm"),
        (motors.max_rpm, grid.speeds[-1] * 60 / math.tau, "rpm"),
    ):
        if reach > _MAP_SLACK * edge:
            warn(
                f"{motors.efficiency_map} ends at {edge:.6g} {unit}, but the motors reach "
                f"{reach:.6g}. Beyond its edge the efficiency is taken to stay the same."
            )


def warn_of_linkages(vehicle: Vehicle, places: Mapping[str, str]) -> None:
    """Release 1.0 only drew the wishbones, so its files may have any hard points."""
    for corner in vehicle.corners[::2]:
        key = f"suspension.{corner.axle}"
        blamed = [at for name, at in places.items() if name.startswith((key, "geometry", "wheels"))]
        if blamed and not kinematics_of(corner).is_feasible:
            warn(
                f"{blamed[-1]}: the wishbones and the tie rod of {key} cannot guide its wheels "
                "through their travel, so they slide straight up. Check the hard points, or set "
                f"{key}.linkage to vertical."
            )


def _faults(vehicle: Vehicle) -> Faults:
    if min(*vehicle.static_loads, *vehicle.unladen_loads) <= 0:
        yield (
            ("payload", "chassis.centre_of_mass", "geometry"),
            "the centre of mass lies outside the wheels, so the vehicle cannot stand. "
            "Move the payload or the chassis' centre of mass between them.",
        )
    if 2 * max(vehicle.chassis.inertia) > sum(vehicle.chassis.inertia):
        yield (
            ("chassis.inertia",),
            "no solid has these moments of inertia. None may exceed the sum of the other two.",
        )
    if vehicle.tyres.sidewall >= vehicle.wheels.radius:
        yield (
            ("tyres.sidewall", "wheels.radius"),
            "tyres.sidewall must be less than wheels.radius.",
        )
    if vehicle.tyre_deflection(max(vehicle.static_loads)) > vehicle.tyres.sidewall:
        yield (
            ("tyres", "payload", *_MASSES),
            f"the weight presses a tyre flat: the vehicle weighs {vehicle.mass:.0f} kg. Lighten it "
            "(payload.mass, battery.mass_per_kwh or chassis.mass), or raise "
            "tyres.vertical_stiffness.",
        )
    if vehicle.tyre_file and vehicle.tyres.model in ("hsri", "linear"):
        yield (
            ("tyres.model", "tyres.file"),
            "a tyre file holds Magic Formula coefficients. Set tyres.model to magic_formula, or "
            "remove tyres.file.",
        )
    for axle, strut in (("front", vehicle.suspension.front), ("rear", vehicle.suspension.rear)):
        if strut.stop_length > strut.travel:
            yield (
                (f"suspension.{axle}.stop_length", f"suspension.{axle}.travel"),
                f"the stop ({strut.stop_length:g} m) is longer than the travel. "
                f"Shorten suspension.{axle}.stop_length.",
            )
    yield from _ratings(vehicle)
    yield from _drivetrain(vehicle)
    yield from _proportions(vehicle)
    yield from _springs(vehicle)
    for name, sensor in vehicle.sensors.items():
        if isinstance(sensor, Lidar) and sensor.min_range >= sensor.max_range:
            yield (f"sensors.{name}.m",), "min_range must be less than max_range."


def _ratings(vehicle: Vehicle) -> Faults:
    for quantity, unit in (("torque", "Nm"), ("power", "W")):
        keys = nominal, peak = f"motors.nominal_{quantity}", f"motors.peak_{quantity}"
        lasting, brief = (vehicle.parameters[key].value for key in keys)
        if lasting > brief:
            yield (
                keys,
                f"{nominal} ({lasting:g} {unit}) is above {peak} ({brief:g} {unit}). A motor's "
                "peak is at least what it gives for good, so set both.",
            )


def _drivetrain(vehicle: Vehicle) -> Faults:
    motors, thermal = vehicle.motors, vehicle.motors.thermal
    if (shares := motors.losses.copper + motors.losses.iron) > 1 + 1e-9:
        yield (
            ("motors.losses",),
            f"motors.losses.copper and motors.losses.iron are shares of one loss, but sum to "
            f"{shares:g}. Make that 1 or less: the rest is the gears' friction.",
        )
    if not thermal.rated_ambient < thermal.derate_from < thermal.cut_off:
        yield (
            ("motors.thermal",),
            f"under motors.thermal, rated_ambient ({thermal.rated_ambient:g} °C), derate_from "
            f"({thermal.derate_from:g}) and cut_off ({thermal.cut_off:g}) must rise in that order.",
        )
    if vehicle.chassis.mass <= 0:
        yield _MASSES, "the chassis and its battery weigh nothing. Give chassis.mass."


def _proportions(vehicle: Vehicle) -> Faults:
    geometry, chassis, wheels = vehicle.geometry, vehicle.chassis, vehicle.wheels
    for axis, key, word in ((0, "wheelbase", "long"), (1, "track", "wide")):
        between_wheels, body = getattr(geometry, key), chassis.size[axis]
        if not _SMALLEST_BODY <= body / between_wheels <= _LARGEST_BODY:
            yield (
                (f"geometry.{key}", "chassis.size"),
                f"geometry.{key} ({between_wheels:g} m) does not fit a body that is {body:g} m "
                f"{word} (chassis.size). Check the unit, or change both.",
            )
    if geometry.wheelbase < 2 * wheels.radius:
        yield (
            ("geometry.wheelbase", "wheels.radius"),
            f"wheels of {wheels.radius:g} m (wheels.radius) overlap on a geometry.wheelbase of "
            f"{geometry.wheelbase:g} m. Check the unit, and that it is not the diameter.",
        )
    if (width := max(wheels.front.width, wheels.rear.width)) > geometry.track:
        yield (
            ("geometry.track", "wheels.front.width", "wheels.rear.width"),
            f"wheels that are {width:g} m wide (wheels.*.width) overlap on a geometry.track of "
            f"{geometry.track:g} m. Check the unit.",
        )
    if geometry.kingpin_width > geometry.track + 2 * wheels.front.width:
        yield (
            ("geometry.kingpin_width", "geometry.track"),
            f"geometry.kingpin_width ({geometry.kingpin_width:g} m) puts the kingpins outside the "
            f"wheels of a geometry.track of {geometry.track:g} m. Change both.",
        )
    for size, centre in (("size", "centre"), ("cage_size", "cage_centre")):
        bottom = getattr(chassis, centre)[2] - getattr(chassis, size)[2] / 2
        if bottom <= vehicle.footprint_height:
            yield (
                (f"chassis.{size}", f"chassis.{centre}"),
                f"chassis.{size} and chassis.{centre} put the body in the ground. Raise it.",
            )


def _springs(vehicle: Vehicle) -> Faults:
    for corner, load in zip(vehicle.corners, vehicle.unladen_strut_loads, strict=True):
        key, strut = f"suspension.{corner.axle}", corner.strut
        if load > _MOST_DEFLECTION * strut.wheel_rate:
            yield (
                (f"{key}.spring_rate", f"{key}.motion_ratio", *_MASSES),
                f"{key}.spring_rate ({strut.spring_rate:g} N/m) at {key}.motion_ratio "
                f"{strut.motion_ratio:g} cannot carry chassis.mass ({vehicle.chassis.mass:g} kg): "
                f"the spring would give {load / strut.wheel_rate:.1f} m at the wheel. Check that "
                "the rate is in N/m, and not N/mm.",
            )
