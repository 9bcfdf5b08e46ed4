"""The vehicle at one moment."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from panter.state.imu import ImuReading, OnboardImu, specific_force_at
from panter_common.names import WHEELS
from panter_description.schema import Vector

# These two are in the order of the C++.
PARTS = (*(f"{kind}.{wheel}" for kind in ("motor", "brake") for wheel in WHEELS), "steering")
DIVERGED, LEFT_TERRAIN = 1, 2

PerWheel = tuple[float, float, float, float]


@dataclass(frozen=True)
class State:
    """In SI units and REP-103 axes. Wheels are front-left, front-right, rear-left, rear-right.

    Position, velocity and speed are those of base_footprint. doc/python.md explains each field.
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
    def of(cls, values: Sequence[Any], imu: OnboardImu) -> "State":
        """From its fields in order. A frozen `__init__` costs as much as the fast engine's step."""
        state = object.__new__(cls)
        vars(state).update(zip(FIELDS, values, strict=True), _imu=imu)
        return state

    def as_dict(self) -> dict[str, Any]:
        """Every field, and the IMU's reading, ready for `json.dumps`."""
        return {name: getattr(self, name) for name in FIELDS} | {"imu": asdict(self.imu)}

    @property
    def imu(self) -> ImuReading:
        """What the vehicle's IMU reads, in its own axes, with its noise and bias."""
        force = self.specific_force_at(self._imu.position)
        return self._imu.read(self.time, force, self.angular_velocity)

    def specific_force_at(self, point: Sequence[float]) -> Vector:
        """What a perfect accelerometer reads at a point of the CAD frame, in that frame's axes."""
        lever = (point[0], point[1], point[2] - self._imu.footprint_height)
        return specific_force_at(
            lever, self.specific_force, self.angular_velocity, self.angular_acceleration
        )


FIELDS = tuple(each.name for each in fields(State) if each.compare)
