"""A vehicle's ability with no simulation, for the ROS nodes. Each share errs on the safe side."""

import math
from collections.abc import Iterable

from panter_common.names import GRAVITY
from panter_description.vehicle import Vehicle
from panter_planning.mobility.accelerations import longitudinal_acceleration_limit
from panter_planning.mobility.limits import HEADINGS, Ability

# Of the rigid vehicle's limits: of sliding, of tipping, and of what its driven wheels hold.
_SLIDING, _TIPPING, _DRIVING = 0.75, 0.55, 0.65
_DIGGING, _STEPPING = 0.4, 0.8
# The speed control starts to brake late, and needs this fraction of the torque to catch up.
_TORQUE_RESERVE = 0.1


def static_ability(vehicle: Vehicle, surfaces: Iterable[str]) -> Ability:
    """The same at every heading, since a map for Nav2 knows none."""
    (x, y, z), geometry = vehicle.centre_of_mass, vehicle.geometry
    tipping = min(geometry.track / 2 - abs(y), x, geometry.wheelbase - x) / z
    weight = vehicle.mass * GRAVITY
    pull = vehicle.max_wheel_torque * sum(vehicle.driven) / vehicle.rolling_radius / weight
    carried = (
        sum(load for load, on in zip(vehicle.static_loads, vehicle.driven, strict=True) if on)
        / weight
    )
    grades, steps = {}, {}
    for name in surfaces:
        surface = vehicle.surfaces[name]
        friction = surface.sliding_friction
        # One driven axle loses load to the other, going up or else going down.
        transfer = friction * z / geometry.wheelbase
        traction = friction if all(vehicle.driven) else carried * friction / (1 + transfer)
        grip = friction if all(vehicle.driven) else _DRIVING / _SLIDING * traction
        # The motors do the braking, so downhill the driven wheels alone must hold the slope and
        # also slow the vehicle. That takes a fixed part of their grip and of their torque.
        holding = min(traction, (1 - _TORQUE_RESERVE) * pull)
        stopping = holding - longitudinal_acceleration_limit(surface.peak_friction) / GRAVITY
        # A wheel that starts in soil has no rut to run in, and digs as it slips.
        drag = surface.rolling_resistance * (2 if surface.soil else 1)
        limit = min(
            _DIGGING * (grip - drag) if surface.soil else _SLIDING * grip,
            _DRIVING * (pull - drag),
            _TIPPING * tipping,
            stopping,
        )
        grades[name] = (max(limit, 0.0),) * HEADINGS
        half_angle = math.atan(_STEPPING * max(min(grip, pull) - drag, 0.0))
        steps[name] = 2 * vehicle.wheels.radius * math.sin(half_angle) ** 2
    return Ability(vehicle, grades, steps, min(steps.values()))
