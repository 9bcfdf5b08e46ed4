"""Test rigs: these lift, launch, tilt or pull a simulated vehicle, which no command can do.

`single_wheel` runs one wheel alone.
"""

import math
import os
from collections.abc import Sequence

import numpy as np

from panter.simulation.simulation import Simulation
from panter.simulation.single_wheel import single_wheel as single_wheel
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
    """Returns a simulation in which the chassis is fixed, and the wheels are in the air."""
    return _Stand(vehicle, pose=(0, 0, 0, 1), step=step, record=record, engine=engine)


def set_motion(
    sim: Simulation, speed: float, yaw_rate: float = 0, wheel_speeds: Sequence[float] | None = None
) -> None:
    """Sets the speed (m/s) and yaw rate (rad/s) at once. By default the wheels do not slip."""
    state, corners = sim.state, sim.vehicle.corners
    if wheel_speeds is None:
        wheel_speeds = [
            (speed - yaw_rate * corner.wheel.position[1]) / radius
            for corner, radius in zip(corners, state.rolling_radii, strict=True)
        ]
    # The body may be pitched on its springs, so the velocity follows the tyres' lowest points.
    # A tyre deflects three times as far as its effective rolling radius shrinks.
    tread_heights = np.subtract(state.suspension_travel, 3 * np.array(state.rolling_radii))
    pitch_to_ground = math.atan2(
        tread_heights[:2].mean() - tread_heights[2:].mean(), sim.vehicle.geometry.wheelbase
    )
    linear = (speed * math.cos(pitch_to_ground), 0, speed * math.sin(pitch_to_ground))
    sim.stepper().set_velocity(linear, (0, 0, yaw_rate), wheel_speeds)


def lift(
    sim: Simulation,
    height: float,
    roll: float = 0,
    pitch: float = 0,
    travel: Sequence[float] | None = None,
) -> None:
    """Raises the vehicle by `height` (m), rotates it (rad), sets the `travel` (m), and drops it."""
    state = sim.state
    x, y, z = state.position
    sim.stepper().set_pose((x, y, z + height, state.roll + roll, state.pitch + pitch, state.yaw))
    if travel is not None:
        sim.stepper().set_travel(travel)


def set_state_of_charge(sim: Simulation, fraction: float) -> None:
    """Sets the battery's charge at once, as a fraction of its capacity."""
    sim.stepper().set_state_of_charge(fraction)


def set_motor_temperatures(sim: Simulation, temperatures: Sequence[float]) -> None:
    """Sets the temperatures (°C) of the four motors' windings."""
    sim.stepper().set_motor_temperatures(temperatures)


def tilt(sim: Simulation, roll: float) -> None:
    """Tilts level ground by `roll` (rad, right side down) about x, by rotating gravity."""
    sim.stepper().set_extra_gravity((0, -GRAVITY * math.sin(roll), GRAVITY * (1 - math.cos(roll))))


def set_drawbar_pull(sim: Simulation, pull: float) -> None:
    """Applies a drawbar force (N), which pulls the middle of the rear axle towards -x."""
    sim.stepper().set_pull(pull)
    if sim.recorder is not None:
        sim.recorder.pull = pull


def incline(sim: Simulation, slope: float) -> None:
    """Makes level ground a road that rises by `slope` (rad) in the direction of the vehicle."""
    sim.stepper().set_slope(slope)
