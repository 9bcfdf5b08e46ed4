"""What a user may ask of the vehicle, and what the driver then asks of the plant."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from panter_common.errors import InputError


@dataclass(frozen=True)
class Velocity:
    """Drive at `speed` (m/s, negative backward), turning at `yaw_rate` (rad/s, positive left)."""

    speed: float
    yaw_rate: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "speed", _finite("speed", self.speed))
        object.__setattr__(self, "yaw_rate", _finite("yaw_rate", self.yaw_rate))


@dataclass(frozen=True, init=False)
class Torque:
    """Wheel torques (Nm; one number or four), steering and the brake (0 to 1).

    `steering` (rad) is the centre angle, from which Ackermann geometry gives each wheel's, or the
    pair (left, right).
    """

    wheels: tuple[float, ...]
    steering: float | tuple[float, ...]
    brake: float

    def __init__(
        self,
        wheels: float | Iterable[float],
        steering: float | Iterable[float] = 0.0,
        brake: float = 0.0,
    ) -> None:
        order = "front-left, front-right, rear-left, rear-right"
        torques = _one_or_several("wheels", wheels, 4, order)
        object.__setattr__(
            self, "wheels", torques if isinstance(torques, tuple) else (torques,) * 4
        )
        object.__setattr__(
            self, "steering", _one_or_several("steering", steering, 2, "left, right")
        )
        object.__setattr__(self, "brake", _finite("brake", brake))
        if not 0 <= self.brake <= 1:
            raise InputError(f"brake is {brake}. Give a number from 0 (off) to 1 (full).")


Command = Velocity | Torque


class Request(NamedTuple):
    """Four wheel torques, two steering angles and the brake, as the plant is asked for them."""

    torques: tuple[float, ...]
    steering: tuple[float, ...]
    brake: float


class Course(NamedTuple):
    """How the vehicle really moves over the ground, and where its front wheels point."""

    speed: float
    yaw_rate: float
    left: float
    right: float


def _finite(name: str, value: Any) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    shown = "NaN" if isinstance(value, float) and math.isnan(value) else repr(value)
    raise InputError(f"{name} is {shown}. Give a finite number.")


def _one_or_several(name: str, given: Any, count: int, order: str) -> float | tuple[float, ...]:
    if isinstance(given, str) or not hasattr(given, "__iter__") or getattr(given, "ndim", 1) == 0:
        return _finite(name, given)
    values = tuple(_finite(name, value) for value in given)
    if len(values) != count:
        raise InputError(f"{name} has {len(values)} values. Give one number, or {count}: {order}.")
    return values
