"""A motor's efficiency as a table over its speed and its torque."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EfficiencyMap:
    """Speeds (rad/s) and torques (Nm) are at the motor's shaft. Braking torques are negative."""

    speeds: tuple[float, ...]
    torques: tuple[float, ...]
    efficiencies: tuple[tuple[float, ...], ...]
    """There is a row for each torque, and a column for each speed."""
    copper: float
    """The copper loss over the torque squared (W/Nm²): the largest that fits every point."""
