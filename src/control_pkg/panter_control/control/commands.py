"""What a user may ask of the vehicle, and what the driver then asks of the plant."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.errors import InputError

_WHEELS = "front-left, front-right, rear-left, rear-right"


@dataclass(frozen=True, init=False)
class Velocity:
    """Drive at `speed` (m/s, negative backward), turning at `yaw_rate` (rad/s, positive left).

    For a `Batch`, either may be an array with one number a vehicle.
    """

    speed: Any
    yaw_rate: Any

    def __init__(self, speed: ArrayLike, yaw_rate: ArrayLike = 0.0) -> None:
        for name, given in (("speed", speed), ("yaw_rate", yaw_rate)):
            value = _rows(name, given) if _is_several(given) else _finite(name, given)
            object.__setattr__(self, name, value)

    @property
    def has_rows(self) -> bool:
        return type(self.speed) is not float or type(self.yaw_rate) is not float


@dataclass(frozen=True, init=False)
class Torque:
    """Wheel torques (Nm), steering and the brake (0 to 1).

    `wheels` and `brake` are one number or four. `steering` (rad) is the centre angle, from which
    Ackermann geometry gives each wheel's, or the pair (left, right). For a `Batch`, `wheels` may
    have a row a vehicle, and then so has any other that is not one number.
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
        torques = _one_or_several("wheels", wheels, 4, _WHEELS)
        in_rows = isinstance(torques, np.ndarray)
        angles = _one_or_several("steering", steering, 2, "left, right", in_rows)
        brakes = _one_or_several("brake", brake, 4, _WHEELS, in_rows)
        object.__setattr__(self, "wheels", (torques,) * 4 if type(torques) is float else torques)
        object.__setattr__(self, "steering", angles)
        object.__setattr__(self, "brake", brakes)
        for each in (brakes,) if type(brakes) is float else (np.min(brakes), np.max(brakes)):
            if not 0 <= each <= 1:
                raise InputError(f"brake is {each:g}. Give a number from 0 (off) to 1 (full).")

    @property
    def has_rows(self) -> bool:
        return np.ndarray in (type(self.wheels), type(self.steering), type(self.brake))

    @property
    def brakes(self) -> tuple[float, ...]:
        return self.brake if isinstance(self.brake, tuple) else (self.brake,) * 4

    def spelt_out(self) -> tuple[Any, Any, bool, Any]:
        """Four torques, two angles, whether the first of those is the centre's, and four brakes."""
        is_centre = not isinstance(self.steering, tuple)
        angles = (self.steering, 0.0) if is_centre else self.steering
        return self.wheels, angles, is_centre, self.brakes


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


def _is_several(given: Any) -> bool:
    is_iterable = hasattr(given, "__iter__") and not isinstance(given, str)
    return is_iterable and getattr(given, "ndim", 1) > 0


def _one_or_several(name: str, given: Any, count: int, order: str, in_rows: bool = False) -> Any:
    """A float, a tuple of `count`, or an array with a row a vehicle."""
    if not _is_several(given):
        return _finite(name, given)
    items = given if isinstance(given, np.ndarray) else list(given)
    if in_rows or (len(items) and _is_several(items[0])):
        return _rows(name, items, count, f", or a row of {count} ({order}),")
    values = tuple(_finite(name, value) for value in items)
    if len(values) != count:
        raise InputError(
            f"{name} has {len(values)} values. Give one number, or {count}: {order}. "
            "For a Batch, give wheels a row a vehicle."
        )
    return values


def _rows(name: str, given: Any, count: int = 1, or_else: str = "") -> NDArray[np.float64]:
    """A copy, since the caller may go on to change theirs."""
    fix = f"For a Batch, give one number{or_else} for each vehicle."
    try:
        rows = np.array(given, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of numbers. {fix}") from None
    if not rows.size or rows.shape[1:] not in ((), (1,), (count,)):
        raise InputError(f"{name} has the shape {rows.shape}. {fix}")
    if not np.isfinite(rows).all():
        place = np.argwhere(~np.isfinite(rows))[0].tolist()
        _finite(f"{name}{place}", float(rows[tuple(place)]))
    rows.flags.writeable = False
    return rows
