"""The commands that a user gives, and the driver's inputs and outputs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.errors import InputError

_WHEEL_ORDER = "front-left, front-right, rear-left, rear-right"


@dataclass(frozen=True, init=False)
class Velocity:
    """Drive at `speed` (m/s, negative backward), turning at `yaw_rate` (rad/s, positive left).

    For a `Batch`, either may be an array with one number for each vehicle.
    """

    speed: Any
    yaw_rate: Any

    def __init__(self, speed: ArrayLike, yaw_rate: ArrayLike = 0.0) -> None:
        object.__setattr__(self, "speed", _number_or_rows("speed", speed))
        object.__setattr__(self, "yaw_rate", _number_or_rows("yaw_rate", yaw_rate))

    @property
    def has_rows(self) -> bool:
        """True if it has arrays, with one row for each vehicle of a `Batch`."""
        return type(self.speed) is not float or type(self.yaw_rate) is not float


@dataclass(frozen=True, init=False)
class Torque:
    """Wheel torques (Nm), steering and the brake (0 to 1).

    `wheels` and `brake` are one number or four. `steering` (rad) is the centre angle, from which
    Ackermann geometry gives each wheel's, or the pair (left, right). For a `Batch`, `wheels` may
    have one row for each vehicle. The other two must then be one number, or have such rows too.
    """

    wheels: Any
    steering: Any
    brake: Any

    def __init__(
        self,
        wheels: ArrayLike | Iterable[float],
        steering: ArrayLike | Iterable[float] = 0.0,
        brake: ArrayLike | Iterable[float] = 0.0,
    ) -> None:
        torques, angles = _wheels_and_steering(wheels, steering)
        in_rows = isinstance(torques, np.ndarray)
        brakes = _number_or_sequence("brake", brake, 4, _WHEEL_ORDER, in_rows)
        object.__setattr__(self, "wheels", torques)
        object.__setattr__(self, "steering", angles)
        object.__setattr__(self, "brake", brakes)
        extremes = (brakes,) if type(brakes) is float else (np.min(brakes), np.max(brakes))
        for value in extremes:
            if not 0 <= value <= 1:
                raise InputError(f"brake is {value:g}. Give a number from 0 (off) to 1 (full).")

    @property
    def has_rows(self) -> bool:
        """True if it has arrays, with one row for each vehicle of a `Batch`."""
        return np.ndarray in (type(self.wheels), type(self.steering), type(self.brake))

    @property
    def brakes(self) -> tuple[float, ...]:
        return self.brake if isinstance(self.brake, tuple) else (self.brake,) * 4

    def with_steering(self, angle: float) -> "Torque":
        """Returns a copy with this centre angle (rad). That is faster than making a new command."""
        command = object.__new__(Torque)
        vars(command).update(vars(self), steering=_finite("steering", angle))
        return command

    def as_cpp_fields(self) -> tuple[Any, Any, bool, Any]:
        """Returns the fields of the C++ `TorqueCommand`: torques, angles, is_centre and brakes."""
        return self.wheels, *cpp_steering(self.steering), self.brakes


@dataclass(frozen=True, init=False)
class WheelSpeeds:
    """Wheel speeds (rad/s) and steering. Each motor holds its own speed, within its limits.

    `wheels` is one number or four. `steering`, and the rows for a `Batch`, are as for `Torque`.
    When all four speeds are zero, the brake finishes the stop and holds the vehicle.
    """

    wheels: Any
    steering: Any

    def __init__(
        self, wheels: ArrayLike | Iterable[float], steering: ArrayLike | Iterable[float] = 0.0
    ) -> None:
        speeds, angles = _wheels_and_steering(wheels, steering)
        object.__setattr__(self, "wheels", speeds)
        object.__setattr__(self, "steering", angles)

    @property
    def has_rows(self) -> bool:
        """True if it has arrays, with one row for each vehicle of a `Batch`."""
        return np.ndarray in (type(self.wheels), type(self.steering))


Command = Velocity | Torque | WheelSpeeds


@dataclass(frozen=True)
class MotorSpeeds:
    """What motor drives do by themselves: each holds its wheel's speed (rad/s), with no brake.

    A wheel whose speed is None turns freely. `steering` (rad) is the centre angle.
    """

    wheels: tuple[float | None, ...]
    steering: float = 0.0


class SpeedTargets(NamedTuple):
    """What the motors' speed loops take from a `WheelSpeeds` or a `MotorSpeeds`."""

    speeds: tuple[float, ...]
    is_free: tuple[bool, ...]
    uses_brake: bool

    @classmethod
    def of(cls, command: WheelSpeeds | MotorSpeeds) -> "SpeedTargets":
        return cls(
            tuple(speed or 0.0 for speed in command.wheels),
            tuple(speed is None for speed in command.wheels),
            isinstance(command, WheelSpeeds),
        )


class Demand(NamedTuple):
    """The driver's output: four wheel torques (Nm), two steering angles (rad) and the brake."""

    torques: tuple[float, ...]
    steering: tuple[float, ...]
    brake: float

    @classmethod
    def from_cpp_fields(
        cls, torques: tuple[float, ...], steering: tuple[float, ...], brakes: tuple[float, ...]
    ) -> "Demand":
        """The C++ `Demand` has a brake for each wheel. This keeps the greatest."""
        return cls(torques, steering, max(brakes))


class MeasuredMotion(NamedTuple):
    """The true speed (m/s) and yaw rate (rad/s), and the front wheels' steering angles (rad)."""

    speed: float
    yaw_rate: float
    left: float
    right: float


def _wheels_and_steering(wheels: Any, steering: Any) -> tuple[Any, Any]:
    """Returns the checked arguments. One number for the wheels becomes four."""
    values = _number_or_sequence("wheels", wheels, 4, _WHEEL_ORDER)
    in_rows = isinstance(values, np.ndarray)
    angles = _number_or_sequence("steering", steering, 2, "left, right", in_rows)
    return (values,) * 4 if type(values) is float else values, angles


def cpp_steering(steering: Any) -> tuple[Any, bool]:
    """Returns two angles, and whether the first is the centre angle."""
    return (steering, False) if isinstance(steering, tuple) else ((steering, 0.0), True)


def _finite(name: str, value: Any) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    shown = "NaN" if isinstance(value, float) and math.isnan(value) else repr(value)
    raise InputError(f"{name} is {shown}. Give a finite number.")


def _is_sequence(argument: Any) -> bool:
    is_iterable = hasattr(argument, "__iter__") and not isinstance(argument, str)
    return is_iterable and getattr(argument, "ndim", 1) > 0


def _number_or_rows(name: str, argument: Any) -> Any:
    return _rows(name, argument) if _is_sequence(argument) else _finite(name, argument)


def _number_or_sequence(
    name: str, argument: Any, count: int, order: str, in_rows: bool = False
) -> Any:
    """Returns a float, a tuple of `count` floats, or an array with one row for each vehicle."""
    if not _is_sequence(argument):
        return _finite(name, argument)
    items = argument if isinstance(argument, np.ndarray) else list(argument)
    if in_rows or (len(items) and _is_sequence(items[0])):
        return _rows(name, items, count, f", or a row of {count} ({order}),")
    values = tuple(_finite(name, value) for value in items)
    if len(values) != count:
        raise InputError(
            f"{name} has {len(values)} values. Give one number, or {count}: {order}. "
            "For a Batch, give wheels a row for each vehicle."
        )
    return values


def _rows(name: str, argument: Any, count: int = 1, alternative: str = "") -> NDArray[np.float64]:
    """Returns a checked, read-only copy of the array. The caller may change the original later."""
    fix = f"For a Batch, give one number{alternative} for each vehicle."
    try:
        rows = np.array(argument, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of numbers. {fix}") from None
    if not rows.size or rows.shape[1:] not in ((), (1,), (count,)):
        raise InputError(f"{name} has the shape {rows.shape}. {fix}")
    if np.count_nonzero(np.isfinite(rows)) < rows.size:
        index = np.argwhere(~np.isfinite(rows))[0].tolist()
        _finite(f"{name}{index}", float(rows[tuple(index)]))
    rows.flags.writeable = False
    return rows
