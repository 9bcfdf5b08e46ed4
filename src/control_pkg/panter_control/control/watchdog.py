"""Checks users' commands under ROS. It refuses bad ones, and brakes when they stop coming."""

import math
from collections.abc import Sequence

from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD, STEERING_JOINTS, WHEEL_JOINTS
from panter_control.control.commands import (
    Command,
    Demand,
    MeasuredMotion,
    MotorSpeeds,
    SpeedTargets,
    Torque,
    Velocity,
    WheelSpeeds,
)
from panter_control.control.driver import Driver
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

_NO_TORQUE = (0.0, 0.0, 0.0, 0.0)
_STOPS = (Velocity(0.0), Torque(_NO_TORQUE), WheelSpeeds(0.0))


class Watchdog:
    """Holds the latest valid command for `timeout` s of simulated time, or for ever if that is 0.

    Each `set_` method raises InputError and changes nothing if its values are bad.
    """

    def __init__(self, vehicle: Vehicle, timeout: float) -> None:
        self._driver = Driver(vehicle)
        self._geometry = SteeringGeometry.of(vehicle)
        self._top_speed = vehicle.motors.top_speed
        self._timeout = timeout
        self._command: Command | MotorSpeeds | None = None
        self._curvature: float | None = None
        self._age = 0.0
        self._steering: tuple[float, ...] = (0.0, 0.0)
        self._brake = 0.0
        self.has_timed_out = False
        """True while it brakes because a command to move was not repeated."""

    @property
    def has_command(self) -> bool:
        return self._command is not None

    @property
    def speed_targets(self) -> SpeedTargets | None:
        """The commanded wheel speeds, if any. Their loops run in Gazebo, and not in `request`."""
        command = self._command
        return SpeedTargets.of(command) if isinstance(command, WheelSpeeds | MotorSpeeds) else None

    def set_twist(self, speed: float, yaw_rate: float) -> None:
        self._accept(Velocity(speed, yaw_rate))

    def set_ackermann(self, speed: float, angle: float) -> None:
        """Sets a speed (m/s) and a steering angle (rad). Unlike a Twist, it can steer at rest."""
        _check_numbers((speed, angle), ("speed", "steering_angle"))
        curvature = self._geometry.curvature_of_angle(angle)
        self._accept(Velocity(speed, speed * curvature), curvature)

    def set_torques(self, torques: Sequence[float]) -> None:
        _check_numbers(torques, WHEEL_JOINTS)
        self._accept(Torque(tuple(torques)))

    def set_wheel_speeds(self, speeds: Sequence[float]) -> None:
        _check_numbers(speeds, WHEEL_JOINTS)
        self._accept(WheelSpeeds(tuple(speeds)))

    def set_from_drives(self, command: Torque | MotorSpeeds) -> None:
        """Sets what the drives on a CAN bus do. Its steering is the centre angle."""
        curvature = self._geometry.curvature_of_angle(command.steering)
        self._steering = self._geometry.wheel_angles(curvature)
        self._accept(command)

    def set_steering(self, angles: Sequence[float]) -> None:
        _check_numbers(angles, STEERING_JOINTS)
        self._steering = (angles[0], angles[1])

    def set_brake(self, brake: float) -> None:
        if not 0.0 <= brake <= 1.0:
            raise InputError(f"the brake is {brake}. Send a number from 0 to 1.")
        if self._brake == 1.0 > brake and self._command == Torque(_NO_TORQUE):
            # The full brake is being released at zero torque. With no command, `request` brakes, so
            # the vehicle stays parked until it gets a new command, even with no timeout.
            self._command = None
        self._brake = brake

    def advance(self, seconds: float) -> bool:
        """Advances the simulated time. Returns true if a command to move has just timed out."""
        self._age += seconds
        if self._command is None or not 0.0 < self._timeout < self._age:
            return False
        stale, self._command = self._command, None
        self.has_timed_out = stale not in _STOPS
        return self.has_timed_out

    def request(
        self, wheel_speeds: Sequence[float], motion: MeasuredMotion | None = None
    ) -> Demand:
        """Returns the demand for the motors, the steering and the brake, for one control period."""
        command = self._command or Torque(_NO_TORQUE, brake=1.0)
        if isinstance(command, WheelSpeeds | MotorSpeeds):
            command = Torque(_NO_TORQUE)
        if isinstance(command, Torque):
            command = Torque(command.wheels, self._steering, command.brake)
            demand = self._driver.request(command, wheel_speeds, CONTROL_PERIOD)
        else:
            demand = self._driver.request(
                command, wheel_speeds, CONTROL_PERIOD, curvature=self._curvature, motion=motion
            )
            # A timeout leaves the wheels pointing where they were.
            self._steering = demand.steering
        return demand._replace(brake=max(demand.brake, self._brake))

    def ideal_twist(self) -> Velocity:
        """Returns the command for Gazebo's AckermannSteering, within the vehicle's limits.

        That system has no brake, so braking is sent as a zero Twist.
        """
        command = self._command
        if not isinstance(command, Velocity) or command.speed == 0.0 or self._brake > 0.0:
            return Velocity(0.0)
        speed = min(max(command.speed, -self._top_speed), self._top_speed)
        limit = self._geometry.max_curvature
        return Velocity(speed, speed * min(max(command.yaw_rate / command.speed, -limit), limit))

    def _accept(self, command: Command | MotorSpeeds, curvature: float | None = None) -> None:
        self._command, self._curvature, self._age = command, curvature, 0.0
        self.has_timed_out = False


def _check_numbers(values: Sequence[float], names: Sequence[str]) -> None:
    if len(values) != len(names):
        raise InputError(f"it has {len(values)} values. Send {len(names)}, for {', '.join(names)}.")
    for name, value in zip(names, values, strict=True):
        if not math.isfinite(value):
            raise InputError(f"{name} is {value}. Send a finite number.")
