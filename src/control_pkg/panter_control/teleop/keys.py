"""What each key does, for both keyboard nodes and for `panter drive`."""

from dataclasses import dataclass, field, replace
from typing import Literal

from panter_control.control.commands import Torque, Velocity
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle import Vehicle

Mode = Literal["velocity", "torque"]

# Key: (direction of travel, side that the wheels point to).
MOTIONS = {"w": (1, 0), "a": (1, 1), "d": (1, -1), "s": (-1, 0), "z": (-1, 1), "c": (-1, -1)}
STOP = "x"
QUIT = (" ", "\x03")

FIRST_LEVEL = {"velocity": 1.0, "torque": 50.0}
LEVEL_STEP = {"velocity": 0.5, "torque": 10.0}
FIRST_STEERING = 0.1927
STEERING_STEP = 0.1


@dataclass(frozen=True)
class Keys:
    """The settings that the keys pressed so far have made."""

    mode: Mode
    geometry: SteeringGeometry = field(compare=False)
    max_level: float
    level: float  # m/s, or Nm per wheel
    steering: float  # rad, of a wheel at the middle of the front axle
    motion: str | None = None  # the last motion key or STOP; None before the first
    finished: bool = False

    @classmethod
    def of(cls, vehicle: Vehicle, mode: Mode) -> "Keys":
        geometry = SteeringGeometry.of(vehicle)
        limit = vehicle.motors.top_speed if mode == "velocity" else vehicle.max_wheel_torque
        steering = min(FIRST_STEERING, geometry.max_centre_angle)
        return cls(mode, geometry, limit, min(FIRST_LEVEL[mode], limit), steering)

    def press(self, typed: str) -> "Keys":
        """The settings after each character of `typed` in turn. Other keys do nothing."""
        keys = self
        for key in typed.lower():
            if not keys.finished:
                keys = keys._after(key)
        return keys

    @property
    def moving(self) -> bool:
        return self.motion in MOTIONS

    @property
    def command(self) -> Velocity | Torque:
        """What the keys ask for: a stop, unless a motion key holds."""
        if self.motion not in MOTIONS:
            return Velocity(0.0) if self.mode == "velocity" else Torque(0.0, brake=1.0)
        direction, side = MOTIONS[self.motion]
        level, angle = direction * self.level, side * self.steering
        if self.mode == "torque":
            return Torque(level, steering=angle)
        return Velocity(level, level * self.geometry.curvature_of_angle(angle))

    def _after(self, key: str) -> "Keys":
        if key in MOTIONS or key == STOP:
            return replace(self, motion=key)
        if key in QUIT:
            return replace(self, motion=STOP if self.motion else None, finished=True)
        if key in "+-":
            step = LEVEL_STEP[self.mode] * (1 if key == "+" else -1)
            return replace(self, level=_stepped(self.level, step, self.max_level))
        if key in "10":
            step = STEERING_STEP * (1 if key == "1" else -1)
            lock = self.geometry.max_centre_angle
            return replace(self, steering=_stepped(self.steering, step, lock))
        return self


def _stepped(value: float, step: float, limit: float) -> float:
    # Rounded, so that steps up and down come back to the same value.
    return min(max(round(value + step, 9), 0.0), limit)
