"""A motor's efficiency by its speed and torque."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EfficiencyMap:
    """At the motor's shaft, in rad/s and Nm. Braking torques are negative."""

    speeds: tuple[float, ...]
    torques: tuple[float, ...]
    efficiencies: tuple[tuple[float, ...], ...]
    """A row for each torque."""
    copper: float
    """The greatest loss for each Nm squared (W/Nm²) that no point of the map contradicts."""
