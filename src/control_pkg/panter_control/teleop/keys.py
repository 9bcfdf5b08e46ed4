"""What each key does, for both keyboard nodes and for `panter drive`."""

from dataclasses import dataclass, field, replace
from typing import Literal

from panter_control.control.commands import Torque, Velocity
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

Mode = Literal["velocity", "torque"]

# Each key has a direction of travel (1 is forward) and a steering direction (1 is left).
MOTIONS = {"w": (1, 0), "a": (1, 1), "d": (1, -1), "s": (-1, 0), "z": (-1, 1), "c": (-1, -1)}
STOP = "x"
QUIT = (" ", "\x03")  # space and Ctrl-C

# A setpoint is in m/s or in Nm per wheel, and a steering angle is in rad.
INITIAL_SETPOINT = {"velocity": 1.0, "torque": 50.0}
SETPOINT_STEP = {"velocity": 0.5, "torque": 10.0}
INITIAL_STEERING = 0.1927
STEERING_STEP = 0.1


@dataclass(frozen=True)
class TeleopState:
    """The teleop's state after the keys that have been pressed so far."""

    mode: Mode
    geometry: SteeringGeometry = field(compare=False)
    max_setpoint: float
    setpoint: float  # m/s, or Nm per wheel
    steering: float  # rad, of a wheel at the middle of the front axle
    motion: str | None = None  # the last motion key or STOP; None before the first
    finished: bool = False

    @classmethod
    def of(cls, vehicle: Vehicle, mode: Mode) -> "TeleopState":
        geometry = SteeringGeometry.of(vehicle)
        limit = vehicle.motors.top_speed if mode == "velocity" else vehicle.max_wheel_torque
        steering = min(INITIAL_STEERING, geometry.max_centre_angle)
        return cls(mode, geometry, limit, min(INITIAL_SETPOINT[mode], limit), steering)

    def press(self, typed: str) -> "TeleopState":
        """Returns the state after the characters of `typed`. An unknown key does nothing."""
        keys = self
        for key in typed.lower():
            if not keys.finished:
                keys = keys.after_key(key)
        return keys

    @property
    def moving(self) -> bool:
        return self.motion in MOTIONS

    @property
    def command(self) -> Velocity | Torque:
        """The command of the active motion key, or a stop if there is none."""
        if self.motion not in MOTIONS:
            return Velocity(0.0) if self.mode == "velocity" else Torque(0.0, brake=1.0)
        direction, side = MOTIONS[self.motion]
        setpoint, angle = direction * self.setpoint, side * self.steering
        if self.mode == "torque":
            return Torque(setpoint, steering=angle)
        return Velocity(setpoint, setpoint * self.geometry.curvature_of_angle(angle))

    def after_key(self, key: str) -> "TeleopState":
        """Returns the state after one lower-case key."""
        if key in MOTIONS or key == STOP:
            return replace(self, motion=key)
        if key in QUIT:
            return replace(self, motion=STOP if self.motion else None, finished=True)
        if key in "+-":
            step = SETPOINT_STEP[self.mode] * (1 if key == "+" else -1)
            return replace(self, setpoint=stepped(self.setpoint, step, self.max_setpoint))
        if key in "10":  # The key 1 steers more, and the key 0 steers less.
            step = STEERING_STEP * (1 if key == "1" else -1)
            lock = self.geometry.max_centre_angle
            return replace(self, steering=stepped(self.steering, step, lock))
        return self


def stepped(value: float, step: float, limit: float) -> float:
    """Returns the value plus the step, kept between 0 and `limit`."""
    # The rounding makes a step up and a step down return to exactly the same value.
    return min(max(round(value + step, 9), 0.0), limit)
