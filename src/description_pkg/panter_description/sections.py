"""The sections of the vehicle file: each key's type, unit and range."""

from dataclasses import dataclass
from typing import Annotated

from panter_description.schema import (
    FILE,
    Length,
    Mass,
    Point,
    Vector,
    choice,
    number,
    positive,
    vector,
)

Size = Annotated[Vector, vector(number("m", 0.01, 20))]
Torque = Annotated[float, number("Nm", 0, 100_000)]
Damping = Annotated[float, number("N s/m", 0, 100_000)]


@dataclass(frozen=True)
class Geometry:
    wheelbase: Length
    track: Length
    kingpin_width: Length


@dataclass(frozen=True)
class CentreOfMass:
    behind_front_axle: Length
    left: Annotated[float, number("m", -5, 5)]
    height: Length


@dataclass(frozen=True)
class Chassis:
    mass: Mass
    centre_of_mass: CentreOfMass
    inertia: Annotated[Vector, vector(number("kg m²", 1, 1e6))]
    size: Size
    centre: Point
    cage_size: Size
    cage_centre: Point
    ground_friction: Annotated[float, number("", 0, 10)]
    drag_area: Annotated[float, number("m²", 0, 100)]
    seat: Point
    stretcher: Point


@dataclass(frozen=True)
class Payload:
    mass: Annotated[float, number("kg", 0, 5000)]
    position: Point


@dataclass(frozen=True)
class Wheel:
    mass: Mass
    width: Length


@dataclass(frozen=True)
class Wheels:
    radius: Length
    front: Wheel
    rear: Wheel


@dataclass(frozen=True)
class Strut:
    spring_rate: Annotated[float, positive("N/m", 2e6)]
    bump_damping: Damping
    rebound_damping: Damping
    motion_ratio: Annotated[float, number("", 0.1, 2)]
    anti_roll: Annotated[float, number("Nm/rad", 0, 1e6)]
    travel: Length
    stop_length: Annotated[float, positive("m", 1)]
    stop_force: Annotated[float, number("N", 0, 1e6)]
    damper_mass: Mass
    upper_wishbone_mass: Mass
    lower_wishbone_mass: Mass
    knuckle_mass: Mass
    upper_inner: Point
    upper_outer: Point
    upper_span: Length
    lower_inner: Point
    lower_outer: Point
    lower_span: Length
    damper_top: Point
    damper_bottom: Point

    @property
    def wheel_rate(self) -> float:
        """The spring's rate as the wheel feels it (N/m)."""
        return self.spring_rate * self.motion_ratio**2


@dataclass(frozen=True)
class Suspension:
    front: Strut
    rear: Strut


@dataclass(frozen=True)
class Steering:
    mode: Annotated[str, choice("ackermann", "skid", "hybrid")]
    max_angle: Annotated[float, number("rad", 0.01, 1.2)]
    max_rate: Annotated[float, positive("rad/s", 100)]
    max_torque: Annotated[float, positive("Nm", 100_000)]


@dataclass(frozen=True)
class Tyres:
    model: Annotated[str, choice("magic_formula", "hsri", "linear", "contact")]
    file: Annotated[str | None, FILE]
    vertical_stiffness: Annotated[float, number("N/m", 10_000, 1e7)]
    vertical_damping: Damping
    sidewall: Length
    rim_stiffness: Annotated[float, number("N/m", 0, 1e8)]
    relaxation_length: Length
    nominal_load: Annotated[float, number("N", 100, 100_000)]
    contact_slip: Annotated[float, positive("", 1)]
    slip_stiffness: Annotated[float, number("", 1, 100)]
    cornering_stiffness: Annotated[float, number("1/rad", 1, 100)]
    stiffest_load: Annotated[float, number("N", 100, 1e6)]
    load_sensitivity: Annotated[float, number("", 0, 0.3)]
    shape: Annotated[float, number("", 1.1, 1.95)]
    curvature: Annotated[float, number("", -5, 0.9)]
    combined_slip: Annotated[float, number("", 0, 100)]


@dataclass(frozen=True)
class Motors:
    rating: Annotated[str, choice("nominal", "peak")]
    layout: Annotated[str, choice("all", "front", "rear")]
    traction_control: Annotated[bool | str, choice("auto", True, False)]
    nominal_torque: Annotated[float, positive("Nm", 10_000)]
    peak_torque: Annotated[float, positive("Nm", 10_000)]
    gear_ratio: Annotated[float, positive("", 200)]
    top_speed: Annotated[float, positive("m/s", 50)]
    nominal_power: Annotated[float, positive("W", 1e6)]
    peak_power: Annotated[float, positive("W", 1e6)]
    lag: Annotated[float, number("s", 0, 5)]
    rotor_inertia: Annotated[float, number("kg m²", 0, 10)]
    efficiency: Annotated[float, number("", 0.05, 1)]

    @property
    def power(self) -> float:
        """The most that one motor gives at its wheel (W)."""
        return self.peak_power if self.rating == "peak" else self.nominal_power


@dataclass(frozen=True)
class Driveline:
    viscous_friction: Annotated[float, number("Nm s/rad", 0, 100)]
    coulomb_friction: Annotated[float, number("Nm", 0, 1000)]


@dataclass(frozen=True)
class Brakes:
    front: Torque
    rear: Torque


@dataclass(frozen=True)
class Battery:
    capacity_kwh: Annotated[float, positive("kWh", 10_000)]
    state_of_charge: Annotated[float, number("", 0, 1)]
    voltage: Annotated[float, positive("V", 2000)]

    @property
    def capacity(self) -> float:
        """In joules."""
        return self.capacity_kwh * 3.6e6


@dataclass(frozen=True)
class Surface:
    peak_friction: Annotated[float, number("", 0.01, 10)]
    sliding_friction: Annotated[float, number("", 0.01, 10)]
    rolling_resistance: Annotated[float, number("", 0, 1)]
