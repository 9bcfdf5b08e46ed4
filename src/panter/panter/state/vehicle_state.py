"""The state of one vehicle at one moment, which `Simulation` returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from panter.state.imu import ImuReading, OnboardImu, specific_force_at
from panter_description.schema import Vector
from panter_description.vehicle import Vehicle

PerWheel = tuple[float, float, float, float]


@dataclass(frozen=True)
class State:
    """The vehicle's state, in SI units and REP-103 axes. doc/python.md explains each field.

    The wheels' order is front-left, front-right, rear-left, rear-right. The position, velocity and
    speed are those of base_footprint. C++ fills the fields by name: see its engine/outputs.hh.
    """

    time: float
    position: Vector
    roll: float
    pitch: float
    yaw: float
    speed: float
    yaw_rate: float
    steering: tuple[float, float]
    wheel_speeds: PerWheel
    wheel_torques: PerWheel
    wheel_loads: PerWheel
    suspension_travel: PerWheel
    energy: float
    power: float
    state_of_charge: float
    velocity: Vector
    distance: float
    wheel_slips: PerWheel
    rolling_radii: PerWheel
    chassis_contact: float
    specific_force: Vector
    angular_velocity: Vector
    angular_acceleration: Vector
    grip_used: PerWheel
    battery_empty: bool
    brake: float
    motor_temperatures: PerWheel
    voltage: float
    current: float
    sinkage: PerWheel
    cambers: PerWheel
    _imu: OnboardImu = field(repr=False, compare=False)

    @classmethod
    def from_fields(cls, values: dict[str, Any], imu: OnboardImu) -> "State":
        """Returns the state with these fields, by name, as C++ gives them. It keeps the dict."""
        # A frozen dataclass's __init__ would take as long as a step of the fast engine.
        state = object.__new__(cls)
        values["_imu"] = imu
        object.__setattr__(state, "__dict__", values)
        return state

    def as_dict(self) -> dict[str, Any]:
        """Returns every field, and the IMU's reading, ready for `json.dumps`."""
        return {name: getattr(self, name) for name in FIELDS} | {"imu": asdict(self.imu)}

    @property
    def vehicle(self) -> Vehicle:
        """The vehicle whose state this is."""
        return self._imu.vehicle

    @property
    def imu(self) -> ImuReading:
        """The reading of the vehicle's IMU, in its own axes, with its noise and bias."""
        force = self.specific_force_at(self._imu.position)
        return self._imu.read(self.time, force, self.angular_velocity)

    def specific_force_at(self, point: Sequence[float]) -> Vector:
        """Returns a perfect accelerometer's reading (m/s²) at a point of the CAD frame."""
        lever = (point[0], point[1], point[2] - self._imu.footprint_height)
        return specific_force_at(
            lever, self.specific_force, self.angular_velocity, self.angular_acceleration
        )


FIELDS = tuple(item.name for item in fields(State) if item.compare)
