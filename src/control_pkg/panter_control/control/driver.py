"""Turns a command into torques, steering and braking, with the same C++ as a `Simulation`."""

from collections.abc import Sequence

import panter_driver

from panter_control.control.commands import Demand, MeasuredMotion, Torque, Velocity
from panter_description.export.model_settings import driver_settings
from panter_description.vehicle import Vehicle


class Driver:
    """The speed and steering controllers. They keep their state between calls."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._driver = panter_driver.Driver(driver_settings(vehicle))

    def request(
        self,
        command: Velocity | Torque,
        wheel_speeds: Sequence[float],
        dt: float,
        curvature: float | None = None,
        motion: MeasuredMotion | None = None,
    ) -> Demand:
        """Returns the demand for the next `dt` seconds. `wheel_speeds` are in rad/s.

        A car cannot turn on the spot, so at zero speed the steering stays where it is, unless
        `curvature` says where it should be. With no `motion`, the tyres are assumed not to slip.
        """
        if isinstance(command, Torque):
            demand = self._driver.by_torque(*command.as_cpp_fields())
        else:
            demand = self._driver.by_velocity(
                command.speed, command.yaw_rate, curvature, wheel_speeds, motion, dt
            )
        return Demand.from_cpp_fields(**demand)
