"""Declares the keys of the vehicle file, with a dataclass for each section.

To add a key, add a field with its unit and range here, and its stock value in `data/vehicle.yaml`.
CONTRIBUTING.md says how it then reaches the C++. `doc/vehicle-file.md` explains each key.
"""

from dataclasses import dataclass
from typing import Annotated

from panter_common.names import AIR_DENSITY
from panter_description.components import lithium_cell
from panter_description.components.cone_index import SOIL_KINDS
from panter_description.components.inflation import MAX_PRESSURE, MIN_PRESSURE, resistance_ratio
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
Fraction = Annotated[float, number("", 0, 1)]
_IN_PASCALS = "Multiply bar by 100000, kPa by 1000, or psi by 6895."
TyrePressure = Annotated[float, number("Pa", MIN_PRESSURE, MAX_PRESSURE, _IN_PASCALS)]
_CONE_INDEX_IN_PASCALS = "Multiply MPa by 1000000, kPa by 1000, or psi by 6895."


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
    inertia: Annotated[Vector, vector(number("kg m²", 0.01, 1e6))]
    size: Size
    centre: Point
    cage_size: Size
    cage_centre: Point
    ground_friction: Annotated[float, number("", 0, 10)]
    drag_area: Annotated[float, number("m²", 0, 100)]
    seat: Point
    stretcher: Point
    fording_depth: Annotated[float, number("m", 0, 10)]
    mass_without_battery: Annotated[float, number("kg", 0, 20_000)]
    frame_mass: Annotated[float, number("kg", 0, 20_000)]


@dataclass(frozen=True)
class Payload:
    mass: Annotated[float, number("kg", 0, 20_000)]
    position: Point


@dataclass(frozen=True)
class Wheel:
    mass: Mass
    width: Length
    cornering_factor: Annotated[float, number("", 0.2, 3)]
    side_grip_factor: Annotated[float, number("", 0.5, 1.5)]


@dataclass(frozen=True)
class Wheels:
    radius: Length
    front: Wheel
    rear: Wheel


@dataclass(frozen=True)
class Strut:
    """The suspension of one wheel: its spring, damper, bump stop, wishbones and tie rod."""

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
    linkage: Annotated[str, choice("wishbones", "vertical")]
    tie_rod_height: Annotated[float, number("", -1, 2)]
    tie_rod_rise: Annotated[float, number("m", -1, 1)]
    steering_arm: Annotated[float, number("m", -5, 5)]

    @property
    def wheel_rate(self) -> float:
        """The spring's rate at the wheel (N/m), which is less by the motion ratio squared."""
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
    sensor_offset: Annotated[float, number("rad", -0.2, 0.2)]


@dataclass(frozen=True)
class Tyres:
    model: Annotated[str, choice("magic_formula", "hsri", "linear", "contact")]
    file: Annotated[str | None, FILE]
    pressure: TyrePressure
    nominal_pressure: TyrePressure
    vertical_stiffness: Annotated[float, number("N/m", 1000, 1e7)]
    vertical_damping: Damping
    sidewall: Length
    rim_stiffness: Annotated[float, number("N/m", 0, 1e8)]
    relaxation_length: Length
    nominal_load: Annotated[float, number("N", 10, 100_000)]
    contact_slip: Annotated[float, positive("", 1)]
    slip_stiffness: Annotated[float, number("", 1, 100)]
    cornering_stiffness: Annotated[float, number("1/rad", 1, 100)]
    stiffest_load: Annotated[float, number("N", 10, 1e6)]
    load_sensitivity: Annotated[float, number("", 0, 0.3)]
    shape: Annotated[float, number("", 1.1, 1.95)]
    curvature: Annotated[float, number("", -5, 0.9)]
    combined_slip: Annotated[float, number("", 0, 100)]
    camber_stiffness: Annotated[float, number("1/rad", 0, 10)]
    tread_depth: Annotated[float, number("m", 0, 0.5)]
    rolling_resistance: Annotated[float, number("", 0, 0.2)]

    @property
    def own_rolling_resistance(self) -> float:
        """The rolling resistance from the tyre's flexing, at its present pressure."""
        return self.rolling_resistance * resistance_ratio(self.pressure, self.nominal_pressure)


@dataclass(frozen=True)
class Losses:
    """The fractions of a motor's loss at its rated point. The rest is friction in the gears."""

    copper: Fraction
    iron: Fraction


@dataclass(frozen=True)
class Thermal:
    ambient: Annotated[float, number("°C", -60, 100)]
    rated_ambient: Annotated[float, number("°C", -60, 100)]
    derate_from: Annotated[float, number("°C", 40, 10_000)]
    cut_off: Annotated[float, number("°C", 40, 10_000)]
    time_constant: Annotated[float, number("s", 1, 1e6)]


@dataclass(frozen=True)
class Motors:
    rating: Annotated[str, choice("nominal", "peak")]
    layout: Annotated[str, choice("all", "front", "rear")]
    traction_control: Annotated[bool | str, choice("auto", True, False)]
    traction_slip: Annotated[float, number("", 0.01, 2)]
    traction_delay: Annotated[float, number("s", 0, 0.5)]
    nominal_torque: Annotated[float, positive("Nm", 10_000)]
    peak_torque: Annotated[float, positive("Nm", 10_000)]
    gear_ratio: Annotated[float, positive("", 200)]
    top_speed: Annotated[float, positive("m/s", 120)]
    nominal_power: Annotated[float, positive("W", 1e6)]
    peak_power: Annotated[float, positive("W", 1e6)]
    lag: Annotated[float, number("s", 0, 5)]
    rotor_inertia: Annotated[float, number("kg m²", 0, 10)]
    efficiency: Annotated[float, number("", 0.05, 1)]
    max_rpm: Annotated[float, positive("rpm", 1e6)]
    efficiency_map: Annotated[str | None, FILE]
    regeneration: Fraction
    rated_voltage: Annotated[float, positive("V", 2000)]
    mass: Annotated[float, number("kg", 0, 5000)]
    mass_factor: Annotated[float, number("", 0, 100)]
    undriven_mass: Annotated[float, number("kg", 0, 5000)]
    losses: Losses
    thermal: Thermal

    @property
    def power(self) -> float:
        """The maximum power of one motor at its wheel (W)."""
        return self.peak_power if self.rating == "peak" else self.nominal_power

    def voltage_factor(self, voltage: float) -> float:
        """Returns the fraction of its speed and its power that a motor has at this voltage (V)."""
        return min(1.0, voltage / self.rated_voltage)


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
    """The keys describe a new battery at 25 °C. The properties include its age and the cold."""

    capacity_kwh: Annotated[float, positive("kWh", 10_000)]
    state_of_charge: Annotated[float, number("", 0, 1)]
    voltage: Annotated[float, positive("V", 2000)]
    voltage_swing: Annotated[float, number("", 0, 0.6)]
    sag: Annotated[float, number("", 0, 1)]
    resistance: Annotated[float, number("Ω", 0, 100)]
    max_c_rate: Annotated[float, positive("1/h", 1e6)]
    max_charge_c_rate: Annotated[float, number("1/h", 0, 1e6)]
    auxiliary_power: Annotated[float, number("W", 0, 100_000)]
    mass_per_kwh: Annotated[float, number("kg/kWh", 0, 100)]
    temperature: Annotated[float, number("°C", -60, 100)]
    health: Annotated[float, number("", 0.05, 1, "A health of 80 % is 0.8.")]

    @property
    def capacity(self) -> float:
        """The energy that the full battery can give (J)."""
        usable = self.health * lithium_cell.capacity_factor(self.temperature)
        return self.capacity_kwh * 3.6e6 * usable

    @property
    def ampere_hours(self) -> float:
        return self.capacity / 3600 / self.voltage

    @property
    def design_ampere_hours(self) -> float:
        return 1000 * self.capacity_kwh / self.voltage

    @property
    def series_resistance(self) -> float:
        """The internal resistance (Ω)."""
        return self.resistance * lithium_cell.resistance_factor(self.temperature) / self.health

    @property
    def max_current(self) -> float:
        """The limit of the discharge current (A)."""
        rate = self.max_c_rate * lithium_cell.discharge_factor(self.temperature)
        return rate * self.health * self.design_ampere_hours

    @property
    def max_charging_current(self) -> float:
        """The limit of the charging current (A), unless the battery is nearly full."""
        rate = self.max_charge_c_rate * lithium_cell.charge_factor(self.temperature)
        return rate * self.health * self.design_ampere_hours

    @property
    def initial_voltage(self) -> float:
        """The open-circuit voltage at `state_of_charge` (V)."""
        ratio = lithium_cell.open_circuit_ratio(self.state_of_charge, self.voltage_swing)
        return self.voltage * ratio

    @property
    def voltage_at_peak_power(self) -> float:
        """The terminal voltage (V) at `peak_power`."""
        # A battery gives the most power when its resistance takes half of its voltage.
        return max(self.voltage - self.series_resistance * self.max_current, self.voltage / 2)

    @property
    def peak_power(self) -> float:
        """The maximum power that the battery gives at its nominal voltage (W)."""
        current = min(self.max_current, self.voltage / (2 * self.series_resistance or 1e-12))
        return current * self.voltage_at_peak_power


@dataclass(frozen=True)
class Can:
    """What is not known about the motor drives on the real vehicle's CAN bus."""

    drives: Annotated[str, choice("per_side", "per_wheel")]
    demand: Annotated[str, choice("speed", "torque")]
    full_demand: Annotated[float, positive("", 1)]
    neutral: Annotated[str, choice("coast", "hold")]
    steering: Annotated[str, choice("turn_stick", "straight")]
    parking_brake: Annotated[bool, choice(True, False)]
    needs_login: Annotated[bool, choice(True, False)]


@dataclass(frozen=True)
class Air:
    density: Annotated[float, number("kg/m³", 0, 2)] = AIR_DENSITY


@dataclass(frozen=True)
class Soil:
    """A soft ground: Bekker's pressure-sinkage law, and Janosi and Hanamoto's shear law.

    The pressure under a tyre of width b at a sinkage z is (kc / b + kphi) z^n. The six values may
    follow from `kind` and `cone_index`. To add a stock soil, follow the steps above `surfaces` in
    `data/vehicle.yaml`.
    """

    kind: Annotated[str | None, choice(*SOIL_KINDS)]
    cone_index: Annotated[float, number("Pa", 10e3, 10e6, _CONE_INDEX_IN_PASCALS)]
    n: Annotated[float, number("", 0.05, 2)]
    kc: Annotated[float, number("N/m^(n+1)", -1e7, 1e8)]
    kphi: Annotated[float, number("N/m^(n+2)", 0, 1e9)]
    cohesion: Annotated[float, number("Pa", 0, 1e6)]
    friction_angle: Annotated[float, number("rad", 0, 1.5)]
    shear_modulus: Annotated[float, number("m", 0.001, 0.3)]


@dataclass(frozen=True)
class Surface:
    """A kind of ground. On a soil the three numbers are not keys, but are computed from `soil`."""

    peak_friction: Annotated[float, number("", 0.01, 10)]
    sliding_friction: Annotated[float, number("", 0.01, 10)]
    rolling_resistance: Annotated[float, number("", 0, 1)]
    soil: Soil | None = None
