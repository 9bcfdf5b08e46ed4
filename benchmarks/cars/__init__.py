"""The models that speed.py compares. Each module has a class with the methods of `Car`."""

from collections.abc import Callable
from typing import Protocol

SPEED, RADIUS = 3.0, 15.0
BRAKING_SPEED, GRADE = 5.0, 30.0

# Takes seconds to run for, and returns the position after them.
Run = Callable[[float], tuple[float, float, float]]


class Car(Protocol):
    def circling(self) -> Run:
        """Set to drive a circle of RADIUS at SPEED."""

    def stop(self) -> tuple[float, float] | None:
        """From BRAKING_SPEED, the distance (m) on locked wheels, and v² / 2μg."""

    def climbing(self, torque: float) -> Run:
        """Set to start up GRADE, along x, with this torque (Nm) at each wheel."""

    def statics(self) -> float | None:
        """The torque that just holds it on GRADE."""
