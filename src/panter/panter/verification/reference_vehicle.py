"""The vehicle file's own values, and what mechanics makes of them.

Every expected value comes from here. It reads the file for itself and imports nothing of the model,
so that a fault in the model's own sums cannot also be in what they are checked against.
"""

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

G = 9.81
AXLES = ("front", "front", "rear", "rear")
SIDES = (1, -1, 1, -1)

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Part:
    mass: float
    place: Array
    wheel: int | None = None
    """The wheel that it rises and falls with, if it is not fixed to the body."""


class ReferenceVehicle:
    """`sheet["payload.mass"]` is a value of the stock file, or of `changes`."""

    def __init__(self, changes: Mapping[str, Any] | None = None) -> None:
        self.changes = dict(changes or {})
        self._values = _stock() | self.changes
        self._add_twins()
        self.wheelbase, self.track = self["geometry.wheelbase"], self["geometry.track"]
        self.parts = list(self._parts())
        self.mass = sum(part.mass for part in self.parts)
        self.weight = self.mass * G
        self.centre = _centre(self.parts)
        self.loads = self._loads(self.parts)
        self.unsprung = np.array(
            [sum(p.mass for p in self.parts if p.wheel == i) for i in range(4)]
        )
        # The springs are wound up to carry the unladen vehicle.
        unladen = self._loads(self.parts[1:])
        self.preloads = unladen - self.unsprung * G

        give = 0.0 if self["tyres.model"] == "contact" else 1 / self["tyres.vertical_stiffness"]
        self.loaded_radius = self["wheels.radius"] - give * self.weight / 4
        # The effective rolling radius loses only a third of the tyre's deflection.
        self.radius = self["wheels.radius"] - give * self.weight / 4 / 3
        self.height = self.centre[2] - give * self.weight / 4
        # The point that a State follows is on the ground under the unladen rear axle.
        self.reference = np.array([0, 0, give * unladen[2:].mean()])

        self.discs = self.each("wheels", "mass") * self["wheels.radius"] ** 2 / 2
        gears = self["motors.gear_ratio"]
        self.spin_inertias = self.discs + self["motors.rotor_inertia"] * gears * gears
        self.moving_mass = self.mass + self.spin_inertias.sum() / self.radius**2

        self.wheel_torque = self["motors.nominal_torque"] * gears
        self.top_spin = self["motors.max_rpm"] * math.tau / 60 / gears
        if "motors.top_speed" in self.changes:
            self.top_spin = self["motors.top_speed"] / self.radius
        self.nominal_spin = min(self["motors.nominal_power"] / self.wheel_torque, self.top_spin)

        # A lever passes on both the force and the travel in its ratio.
        lever = self.each("suspension", "motion_ratio")
        self.rates = self.each("suspension", "spring_rate") * lever * lever
        dampings = self.each("suspension", "bump_damping") + self.each(
            "suspension", "rebound_damping"
        )
        self.mean_dampings = dampings / 2 * lever * lever

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    @property
    def surfaces(self) -> list[str]:
        return [key.split(".")[1] for key in self._values if key.endswith(".peak_friction")]

    def each(self, section: str, key: str) -> Array:
        """One value per wheel, of a key that each axle has."""
        return np.array([self[f"{section}.{axle}.{key}"] for axle in AXLES], dtype=float)

    def instant_centres(self) -> Array:
        """From the point where each wheel's wishbones' lines meet, seen from the front: one over
        its distance inboard of the tyre, and the slope up to it from the ground under the tyre."""
        rates = []
        for axle in AXLES:
            ends = (f"{arm}_{end}" for arm in ("lower", "upper") for end in ("inner", "outer"))
            a, b, c, d = ([*self[f"suspension.{axle}.{end}"][1:], 1.0] for end in ends)
            y, z, w = np.cross(np.cross(a, b), np.cross(c, d))
            is_guided = self[f"suspension.{axle}.linkage"] == "wishbones"
            rates.append(is_guided * np.array([w, z]) / (w * self.track / 2 - y))
        return np.array(rates).T

    def drag(self, speed: float) -> float:
        return float(self["air.density"] * self["chassis.drag_area"] * speed * speed / 2)

    def resistance(self, surface: str, speed: float, grade: float = 0.0) -> float:
        """The force (N) at the wheels that keeps a steady speed up a grade."""
        slope, rolling = math.atan(grade / 100), self[f"surfaces.{surface}.rolling_resistance"]
        shaft = self["driveline.coulomb_friction"]
        shaft += self["driveline.viscous_friction"] * speed / self.radius
        ground = self.weight * (math.sin(slope) + rolling * math.cos(slope))
        return float(ground + self.drag(speed) + 4 * shaft / self.radius)

    def motor_losses(self, torque: float, spin: float) -> tuple[float, float]:
        """In one motor's winding and in its gears (W), at its wheel's torque and speed."""
        load, rate = abs(torque) / self.wheel_torque, abs(spin) / self.nominal_spin
        nominal = self.wheel_torque * self.nominal_spin * (1 / self["motors.efficiency"] - 1)
        copper, iron = self["motors.losses.copper"], self["motors.losses.iron"]
        winding = copper * load**2 + iron * (rate + rate**2) / 2
        return nominal * winding, nominal * (1 - copper - iron) * load * rate

    def warming(self, heat: float, seconds: float) -> float:
        """How far (K) a winding rises above the air under a steady heat (W)."""
        power, thermal = self.wheel_torque * self.nominal_spin, "motors.thermal"
        lasting = max(
            self.motor_losses(power / s, s)[0] for s in (self.nominal_spin, self.top_spin)
        )
        span = self[f"{thermal}.derate_from"] - self[f"{thermal}.rated_ambient"]
        risen = -math.expm1(-seconds / self[f"{thermal}.time_constant"])
        return float(span * heat / lasting * risen) if lasting else 0.0

    def stop_squeezes(self, travels: Array) -> Array:
        """The share of each bump stop's length that these travels take up."""
        length = self.each("suspension", "stop_length")
        into = np.abs(travels) - self.each("suspension", "travel") + length
        return np.asarray(np.maximum(into, 0) / length)

    def _add_twins(self) -> None:
        """The keys that follow from others, unless they are given."""
        kwh, volts = self["battery.capacity_kwh"], self["battery.voltage"]
        deflection = self["tyres.nominal_load"] / self["tyres.vertical_stiffness"]
        radius = self["wheels.radius"] - deflection / 3
        wheel_rpm = self["motors.max_rpm"] / self["motors.gear_ratio"]
        self._values = {
            "chassis.mass": self["chassis.mass_without_battery"]
            + kwh * self["battery.mass_per_kwh"],
            "motors.top_speed": wheel_rpm / 60 * math.tau * radius,
            "battery.resistance": self["battery.sag"] * volts / (1000 * kwh / volts),
        } | self._values

    def _parts(self) -> Iterator[Part]:
        """The payload comes first."""
        yield Part(self["payload.mass"], np.array(self["payload.position"], dtype=float))
        keys = ("behind_front_axle", "left", "height")
        behind, left, height = (self[f"chassis.centre_of_mass.{key}"] for key in keys)
        yield Part(self["chassis.mass"], np.array([self.wheelbase - behind, left, height]))
        for wheel, (axle, side) in enumerate(zip(AXLES, SIDES, strict=True)):
            key, x = f"suspension.{axle}", self.wheelbase if axle == "front" else 0.0
            for mass, width in (
                (self[f"wheels.{axle}.mass"], self.track),
                (self[f"{key}.knuckle_mass"], self["geometry.kingpin_width"]),
            ):
                yield Part(mass, np.array([x, side * width / 2, self["wheels.radius"]]), wheel)
            for link, on_body, on_wheel in (
                ("upper_wishbone", "upper_inner", "upper_outer"),
                ("lower_wishbone", "lower_inner", "lower_outer"),
                ("damper", "damper_top", "damper_bottom"),
            ):
                for end, carrier in ((on_body, None), (on_wheel, wheel)):
                    place = np.multiply(self[f"{key}.{end}"], (1, side, 1)) + np.array([x, 0, 0])
                    yield Part(self[f"{key}.{link}_mass"] / 2, place, carrier)

    def _loads(self, parts: list[Part]) -> Array:
        x, y, _ = _centre(parts)
        along = np.array([x, x, self.wheelbase - x, self.wheelbase - x]) / self.wheelbase
        across = 0.5 + np.array(SIDES) * y / self.track
        return np.asarray(sum(part.mass for part in parts) * G * along * across)


def _centre(parts: list[Part]) -> Array:
    return np.asarray(np.average([p.place for p in parts], 0, [p.mass for p in parts]))


@functools.cache
def _stock() -> dict[str, Any]:
    def flattened(tree: Any, prefix: str) -> Iterator[tuple[str, Any]]:
        if not isinstance(tree, dict) or "value" in tree:
            yield prefix[:-1], tree["value"] if isinstance(tree, dict) else tree
            return
        for name, branch in tree.items():
            yield from flattened(branch, f"{prefix}{name}.")

    text = (resources.files("panter_description") / "data" / "vehicle.yaml").read_bytes()
    return dict(flattened(yaml.safe_load(text), ""))
