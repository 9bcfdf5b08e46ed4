"""Turn a command into a request to the plant, by the same C++ that drives a `Simulation`."""

from collections.abc import Sequence

import panter_driver

from panter_control.control.commands import Command, Course, Request, Torque
from panter_description.export.model_settings import vehicle_values
from panter_description.vehicle import Vehicle


class Driver:
    def __init__(self, vehicle: Vehicle) -> None:
        self._driver = panter_driver.Driver(vehicle_values(vehicle))

    def request(
        self,
        command: Command,
        wheel_speeds: Sequence[float],
        dt: float,
        curvature: float | None = None,
        course: Course | None = None,
    ) -> Request:
        """What to ask for during the next `dt` seconds.

        A car cannot turn on the spot, so at zero speed the steering stays where it is, unless
        `curvature` says where it should be. With no `course` the tyres are taken not to slip.
        """
        if isinstance(command, Torque):
            return Request(*self._driver.by_torque(*command.spelt_out()))
        twist = command.speed, command.yaw_rate
        return Request(*self._driver.by_velocity(*twist, curvature, wheel_speeds, course, dt))
