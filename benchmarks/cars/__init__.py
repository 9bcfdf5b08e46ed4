"""The models that speed.py compares. Each module has a class with the methods of `Car`."""

from collections.abc import Callable
from typing import Protocol

SPEED, RADIUS = 3.0, 15.0
BRAKING_SPEED, GRADE = 5.0, 30.0

# A Run advances the model by so many seconds, and returns its position.
Run = Callable[[float], tuple[float, float, float]]


class Car(Protocol):
    def start_circle(self) -> Run:
        """Starts the model on a circle of RADIUS at SPEED."""

    def stop(self) -> tuple[float, float] | None:
        """Returns the stopping distance (m) from BRAKING_SPEED on locked wheels, and v² / 2μg."""

    def start_climb(self, torque: float) -> Run:
        """Starts the model up GRADE, along x, with this torque (Nm) at each wheel."""

    def holding_torque(self) -> float | None:
        """Returns the torque (Nm) at each wheel that just holds the model on GRADE."""
