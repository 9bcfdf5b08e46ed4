"""What a test rig can do to a vehicle and a driver cannot."""

import math
import os
from collections.abc import Sequence

import numpy as np

from panter.simulation.simulation import Simulation
from panter_common.names import GRAVITY
from panter_description.vehicle import Vehicle


class _Stand(Simulation):
    _ON_STAND = True


def on_stand(
    vehicle: Vehicle,
    step: float | None = None,
    record: str | os.PathLike[str] | None = None,
    engine: str | None = None,
) -> Simulation:
    """The vehicle with its chassis fixed and its wheels in the air."""
    return _Stand(vehicle, pose=(0, 0, 0, 1), step=step, record=record, engine=engine)


def set_motion(
    sim: Simulation, speed: float, yaw_rate: float = 0, wheel_speeds: Sequence[float] | None = None
) -> None:
    """Launch the vehicle along the ground, by default with its wheels rolling."""
    state, corners = sim.state, sim.vehicle.corners
    if wheel_speeds is None:
        wheel_speeds = [
            (speed - yaw_rate * corner.wheel.position[1]) / radius
            for corner, radius in zip(corners, state.rolling_radii, strict=True)
        ]
    # The body may be pitched on its springs, so "along" is through the tyres' lowest points.
    # A tyre deflects three times as far as its effective rolling radius shrinks.
    lows = np.subtract(state.suspension_travel, 3 * np.array(state.rolling_radii))
    rise = math.atan2(lows[:2].mean() - lows[2:].mean(), sim.vehicle.geometry.wheelbase)
    linear = (speed * math.cos(rise), 0, speed * math.sin(rise))
    sim._rig().set_velocity(linear, (0, 0, yaw_rate), wheel_speeds)


def lift(
    sim: Simulation,
    height: float,
    roll: float = 0,
    pitch: float = 0,
    travel: Sequence[float] | None = None,
) -> None:
    """Raise the vehicle by `height` (m), turn it (rad), set its struts' `travel`, and let go."""
    state = sim.state
    x, y, z = state.position
    sim._rig().set_pose((x, y, z + height, state.roll + roll, state.pitch + pitch, state.yaw))
    if travel is not None:
        sim._rig().set_travel(travel)


def set_state_of_charge(sim: Simulation, fraction: float) -> None:
    """Charge or discharge the battery at once, to this fraction of its capacity."""
    sim._rig().set_state_of_charge(fraction)


def set_motor_temperatures(sim: Simulation, temperatures: Sequence[float]) -> None:
    """Give the four windings these temperatures (°C)."""
    sim._rig().set_motor_temperatures(temperatures)


def tilt(sim: Simulation, roll: float) -> None:
    """Tilt level ground by `roll` (rad, right side down) about x, by turning gravity."""
    sim._rig().set_extra_gravity((0, -GRAVITY * math.sin(roll), GRAVITY * (1 - math.cos(roll))))


def hold_back(sim: Simulation, pull: float) -> None:
    """Pull the middle of the rear axle towards -x, with this force (N)."""
    sim._rig().set_pull(pull)
    if sim._recorder is not None:
        sim._recorder.pull = pull


def incline(sim: Simulation, slope: float) -> None:
    """Make level ground a road that rises by `slope` (rad) the way that the vehicle heads."""
    sim._rig().set_slope(slope)
