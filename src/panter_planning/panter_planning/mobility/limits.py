"""What one vehicle, with its load, can do on each surface."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_common.names import GRAVITY
from panter_description.mechanics.soil import soil_contacts
from panter_description.vehicle import Vehicle

HEADINGS = 12
"""The slopes are known at so many headings."""
LEAST_SPEED = 0.8

Floats = NDArray["np.floating[Any]"]

# No bump may throw the vehicle up or down faster than this (m/s).
_JOLT = 0.6
# From this share of its limit a slope slows the vehicle, down to _WARY (m/s) at the limit.
_EASY, _WARY = 0.5, 1.5
_POWER_SHARE = 0.7
_TABLE = 120


@dataclass(frozen=True, eq=False)
class Ability:
    """`surface` below is an index into `names`, or an array of them."""

    vehicle: Vehicle
    grades: Mapping[str, tuple[float, ...]]
    """The steepest plane, as rise over run, at each heading anticlockwise from straight up. They
    are all zero where it cannot drive on the level."""
    steps: Mapping[str, float]
    ditch: float
    """The highest step and the widest ditch (m)."""

    @property
    def names(self) -> list[str]:
        return list(self.grades)

    @cached_property
    def can_drive(self) -> NDArray[np.bool_]:
        return np.array([max(grades) > 0 for grades in self.grades.values()])

    @cached_property
    def half_width(self) -> float:
        vehicle, wheels = self.vehicle, self.vehicle.wheels
        over_wheels = vehicle.geometry.track + max(wheels.front.width, wheels.rear.width)
        return max(over_wheels, vehicle.chassis.size[1], vehicle.chassis.cage_size[1]) / 2

    @cached_property
    def clearances(self) -> Floats:
        """Under the chassis at rest, as it sags and sinks (m)."""
        vehicle = self.vehicle
        loads = zip(vehicle.corners, vehicle.static_loads, vehicle.unladen_loads, strict=True)
        sag = max(
            min((load - unladen) / corner.strut.wheel_rate, corner.strut.travel)
            + vehicle.tyre_deflection(load)
            for corner, load, unladen in loads
        )
        soils = (vehicle.surfaces[name].soil for name in self.names)
        sunk = [soil_contacts(vehicle, soil)[1].sinkage if soil else 0.0 for soil in soils]
        belly = vehicle.chassis.centre[2] - vehicle.chassis.size[2] / 2
        return np.asarray(np.maximum(belly - sag - np.array(sunk), 0.01))

    @cached_property
    def resistances(self) -> Floats:
        return np.array([self.vehicle.surfaces[name].rolling_resistance for name in self.names])

    @cached_property
    def side_slopes(self) -> Floats:
        across = HEADINGS // 4
        return np.array([max(min(g[across], g[-across]), 1e-6) for g in self.grades.values()])

    def use(self, surface: Any, ahead: Floats, left: Floats) -> Floats:
        """The share of its limit that ground takes, which rises so much ahead and to the left."""
        heading = np.rint(np.arctan2(-left, ahead) * (_TABLE / math.tau)).astype(np.intp) % _TABLE
        return np.asarray(np.hypot(ahead, left) * self._per_grade[surface, heading])

    def uses(self, surface: Any, grade: Floats) -> tuple[Floats, Floats]:
        """Of the best way up or across a slope, and of the worst way."""
        upward = np.cos(np.arange(_TABLE) * math.tau / _TABLE) > -1e-9
        best, worst = self._per_grade[:, upward].min(axis=1), self._per_grade.max(axis=1)
        return grade * best[surface], grade * worst[surface]

    def speed(self, surface: Any, use: Floats, ahead: Floats, bump: Floats, most: float) -> Floats:
        """A safe one (m/s). `bump` is how far the ground under the vehicle is from a plane."""
        vehicle = self.vehicle
        wary = np.interp(use, (_EASY, 1.0), (most, min(most, _WARY)))
        jolted = _JOLT * vehicle.geometry.wheelbase / (4 * np.maximum(bump, 1e-6))
        power = min(vehicle.motors.power * sum(vehicle.driven), vehicle.battery.peak_power)
        force = vehicle.mass * GRAVITY * np.maximum(ahead + self.resistances[surface], 1e-6)
        speed = np.minimum(np.minimum(wary, jolted), _POWER_SHARE * power / force)
        return np.asarray(np.clip(speed, min(LEAST_SPEED, most), most))

    def effort(self, surface: Any, use: Floats, speed: Floats) -> Floats:
        """What a planner pays for a metre: its seconds, and more for risk and for soft ground."""
        risk = use**2 + 60 * np.maximum(use - 0.6, 0) ** 2
        return np.asarray((1 + risk + 5 * self.resistances[surface]) / speed)

    @cached_property
    def _per_grade(self) -> Floats:
        """One over the limit, at many headings. It goes straight between those that are known."""
        turn = math.tau / HEADINGS
        known, past = np.divmod(np.arange(_TABLE) * math.tau / _TABLE + 1e-12, turn)
        inverse = 1 / np.maximum(np.array(list(self.grades.values())), 1e-6)
        before, after = (inverse[:, (known.astype(int) + i) % HEADINGS] for i in (0, 1))
        return np.asarray((before * np.sin(turn - past) + after * np.sin(past)) / math.sin(turn))
