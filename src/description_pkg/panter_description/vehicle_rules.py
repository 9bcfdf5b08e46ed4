"""Checks that span several keys of the vehicle file."""

from collections.abc import Iterator, Mapping

from panter_description.errors import InputError
from panter_description.sensors import Lidar
from panter_description.vehicle import Vehicle


def check_consistency(vehicle: Vehicle, places: Mapping[str, str]) -> None:
    """Refuse figures that cannot hold together. `places` says where the user set each key."""
    for keys, message in _faults(vehicle):
        blamed = [f"{place}: {key}" for key, place in places.items() if key.startswith(keys)]
        raise InputError(f"{blamed[-1] if blamed else keys[0]}: {message}")


def _faults(vehicle: Vehicle) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each fault, with the starts of the keys that may be its cause."""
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
            ("tyres", "payload", "chassis.mass"),
            "the weight presses a tyre flat. Lighten the load or raise tyres.vertical_stiffness.",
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
    for name, sensor in vehicle.sensors.items():
        if isinstance(sensor, Lidar) and sensor.min_range >= sensor.max_range:
            yield (f"sensors.{name}.m",), "min_range must be less than max_range."
