"""Runs a vehicle's front wheel alone, as on the single-wheel tester of a soil laboratory."""

import math
import numbers
from dataclasses import dataclass

import panter_dynamics

from panter.errors import SimulationError
from panter_common.errors import InputError
from panter_common.names import DEFAULT_STEP, check_surface
from panter_description.components.rolling_radius import effective_rolling_radius
from panter_description.export.model_settings import vehicle_settings
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle import Vehicle
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import load_world

# The forces do not depend on the speed. The faster of the hub and the rim moves at this one (m/s).
_SPEED = 2.0
_MAX_SLIP = 0.95
# The wheel is steady when its forces change by less than this fraction of the load in one check.
_TOLERANCE, _STEPS_PER_CHECK, _MAX_CHECKS = 1e-6, 100, 3000


@dataclass(frozen=True)
class SingleWheel:
    """The steady state of one wheel."""

    pull: float
    """The forward force on its axle (N). It is negative if the wheel must be pushed."""
    torque: float
    """The torque that drives it (Nm)."""
    sinkage: float
    """Its depth in the soil (m)."""


def single_wheel(vehicle: Vehicle, surface: str, load: float, slip: float | None) -> SingleWheel:
    """Returns the steady state of the front wheel on fresh, level ground, under `load` (N).

    `slip` is 1 − v / (ω r), where r is the rolling radius on hard ground. None is a towed wheel,
    which has no torque.
    """
    _check(vehicle, surface, load, slip)
    step = longest_stable_step(vehicle) or DEFAULT_STEP
    settings = vehicle_settings(vehicle, [surface], step)
    ground = panter_dynamics.Ground(ground_settings(load_world("flat"), surface), settings)
    inertia = vehicle.wheel_inertias[0]
    wheel = panter_dynamics.Wheel(settings, ground, inertia)

    deflection = vehicle.tyre_deflection(load)
    hub_height = vehicle.wheels.radius - deflection
    rim_speed = _SPEED / max(1.0, 1 - (slip or 0.0))
    speed = rim_speed * (1 - (slip or 0.0))
    wheel_speed = rim_speed / effective_rolling_radius(vehicle.wheels.radius, deflection)

    x, sinkage, last = 0.0, 0.0, (math.inf, math.inf)
    for _ in range(_MAX_CHECKS):
        for _ in range(_STEPS_PER_CHECK):
            # The hub follows the floor of the rut, so the tyre always carries the load.
            position = (x, 0, hub_height - sinkage)
            force, torque, sinkage = wheel.step(position, (speed, 0, 0), wheel_speed, step)
            x += speed * step
            if slip is None:
                wheel_speed -= torque / inertia * step
        if math.dist(last, (force[0], force[2])) < _TOLERANCE * load:
            return SingleWheel(float(force[0]), 0.0 if slip is None else torque, sinkage)
        last = (force[0], force[2])
    raise SimulationError(f"The wheel reached no steady state on {surface}.")


def _check(vehicle: Vehicle, surface: str, load: float, slip: float | None) -> None:
    check_surface(surface, vehicle.surfaces)
    tyres = vehicle.tyres
    if tyres.model == "contact":
        raise InputError("Only Gazebo can run a `contact` tyre. Choose another tyres.model.")
    if not (isinstance(load, numbers.Real) and load > 0):
        raise InputError(f"The load is {load!r}. Give a number of newtons above 0.")
    if load > (flattening_load := tyres.vertical_stiffness * tyres.sidewall):
        raise InputError(
            f"A load of {load:g} N presses the tyre flat to its rim. Give at most "
            f"{flattening_load:.0f} N, or raise tyres.pressure."
        )
    if slip is not None and not (isinstance(slip, numbers.Real) and -1 <= slip <= _MAX_SLIP):
        raise InputError(
            f"The slip is {slip!r}. Give a fraction from -1 to {_MAX_SLIP}, such as 0.2 for 20 %, "
            "or None for a towed wheel."
        )
