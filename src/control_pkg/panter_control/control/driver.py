"""Turn a command into a request to the plant. The drive node and `Simulation` both use this."""

import math
from collections.abc import Sequence

from panter_control.control.commands import Command, Course, Request, Torque
from panter_control.control.heading import HeadingControl
from panter_control.control.speed import SpeedControl
from panter_control.control.steering import SteeringGeometry, curvature_of_angle, wheel_angles
from panter_description.vehicle import Vehicle

# The wheels' slip is followed over this long (s). The speed loop itself stays on the wheels, which
# answer their motors sooner than the body does.
SLIP_TIME = 0.25
# No more slip than this share of the speed, or this speed (m/s), is made up for. More only spins.
MOST_SLIP, MOST_SLIP_SPEED = 0.2, 0.3


class Driver:
    def __init__(self, vehicle: Vehicle) -> None:
        self._geometry = SteeringGeometry.of(vehicle)
        self._speed_control = SpeedControl(vehicle)
        self._heading_control = HeadingControl(self._geometry)
        self._driven = vehicle.driven
        self._radius = vehicle.rolling_radius
        self._steering: tuple[float, ...] = (0.0, 0.0)
        self._slip = 0.0

    def reset(self) -> None:
        """Forget the loops' past, as after a timeout."""
        self._speed_control.reset()
        self._heading_control.reset()
        self._slip = 0.0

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
            self.reset()
            self._steering = self._angles(command.steering)
            return Request(command.wheels, self._steering, command.brake)

        if curvature is None and command.speed != 0:
            curvature = command.yaw_rate / command.speed
            if course is not None:
                curvature = self._heading_control.update(curvature, course, dt)
        if curvature is not None:
            self._steering = wheel_angles(curvature, self._geometry)
        speed = self._speed(wheel_speeds, course, dt)
        torque, brake = self._speed_control.update(command.speed, speed, dt, self._slip)
        torques = tuple([torque if driven else 0.0 for driven in self._driven])
        return Request(torques, self._steering, brake)

    def _angles(self, steering: float | tuple[float, ...]) -> tuple[float, ...]:
        if isinstance(steering, tuple):
            lock = self._geometry.max_angle
            return tuple(max(-lock, min(lock, angle)) for angle in steering)
        return wheel_angles(curvature_of_angle(steering, self._geometry), self._geometry)

    def _speed(self, wheel_speeds: Sequence[float], course: Course | None, dt: float) -> float:
        """The speed of the middle of the rear axle: the four wheels' median, less its slip.

        The median leaves out a wheel that spins or locks, and evens out left and right. In a turn
        the front wheels run on a longer arc, which the cosine takes out.
        """
        front_left, front_right, rear_left, rear_right = wheel_speeds
        left, right = self._steering
        front = front_left * math.cos(left), front_right * math.cos(right)
        least, low, high, most = sorted((*front, rear_left, rear_right))
        median = (low + high) / 2 * self._radius
        if course is not None:
            room = max(MOST_SLIP * abs(course.speed), MOST_SLIP_SPEED)
            true = max(least * self._radius - room, min(most * self._radius + room, course.speed))
            self._slip += (median - true - self._slip) * dt / (SLIP_TIME + dt)
        return median - self._slip
