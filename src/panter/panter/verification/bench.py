"""The vehicle that is checked, and its tests' speeds and times, which go with its size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from panter import rigs
from panter.manoeuvres.conditions import Conditions
from panter.simulation.simulation import Simulation
from panter.verification.reference_vehicle import ReferenceVehicle
from panter_common.names import DEFAULT_STEP
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle_file.reader import load_vehicle, with_overrides

PAVED = "dry_asphalt"
# What the closed forms take for granted.
PLAIN = {
    "payload.mass": 0.0,
    "steering.mode": "ackermann",
    "tyres.model": "magic_formula",
    "tyres.file": None,
    "motors.regeneration": 1.0,
    "wheels.front.side_grip_factor": 1.0,
    "wheels.rear.side_grip_factor": 1.0,
    "motors.rating": "nominal",
    "motors.layout": "all",
    "motors.traction_control": "auto",
    "motors.efficiency_map": None,
    "battery.state_of_charge": 0.9,
}
ENDLESS_BATTERY = {"battery.max_c_rate": 1e6, "battery.max_charge_c_rate": 1e6, "battery.sag": 0}
_STOCK = ReferenceVehicle()
# To change one of these is to give up the other.
_TWINS = {
    "battery.sag": "battery.resistance",
    "motors.top_speed": "motors.max_rpm",
    "chassis.mass": "chassis.mass_without_battery",
}


@dataclass(frozen=True)
class Bench:
    """`changes` are the keys that differ from the stock vehicle's."""

    engine: str | None
    changes: Mapping[str, Any]

    @classmethod
    def of(cls, conditions: Conditions) -> "Bench":
        stock, own = load_vehicle().parameters, conditions.vehicle.parameters
        changes = {
            key: each.value
            for key, each in own.items()
            if each != stock.get(key) and not (each.is_derived or key in PLAIN)
            if not key.startswith("sensors")
        }
        return cls(conditions.engine, changes)

    @cached_property
    def sheet(self) -> ReferenceVehicle:
        return ReferenceVehicle(self.changes)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(with_overrides(load_vehicle(), self.changes), engine=self.engine)

    @property
    def step(self) -> float:
        return longest_stable_step(self.conditions.vehicle) or DEFAULT_STEP

    @property
    def size(self) -> float:
        """Its length, over the stock vehicle's."""
        return float(self.sheet.wheelbase / _STOCK.wheelbase)

    @property
    def pace(self) -> float:
        """Speeds and times grow by this, so that accelerations stay the same."""
        return math.sqrt(self.size)

    @property
    def leverage(self) -> float:
        """And torques by this."""
        return float(self.sheet.weight * self.sheet.radius / (_STOCK.weight * _STOCK.radius))

    def with_keys(self, changes: Mapping[str, Any]) -> "Bench":
        twins = {_TWINS.get(key) for key in changes}
        own = {key: value for key, value in self.changes.items() if key not in twins}
        return replace(self, changes=own | dict(changes))

    def strong(self, times: float = 1.0) -> "Bench":
        """With motors that can do all that a test of the chassis asks, as the stock ones can."""
        torque = times * _STOCK.wheel_torque * self.leverage / self.sheet["motors.gear_ratio"]
        motors = {"motors.nominal_torque": torque, "motors.peak_torque": torque}
        motors |= {"motors.nominal_power": 1e6, "motors.peak_power": 1e6, "motors.efficiency": 1}
        motors["motors.top_speed"] = _STOCK["motors.top_speed"] * max(1.0, self.pace)
        return self.with_keys(motors | ENDLESS_BATTERY)

    def simulation(self, step: float | None = None, **settings: Any) -> Simulation:
        vehicle = self.conditions.vehicle
        return Simulation(vehicle, step=step or self.step, engine=self.engine, **settings)

    def on_stand(self) -> Simulation:
        return rigs.on_stand(self.conditions.vehicle, self.step, engine=self.engine)
