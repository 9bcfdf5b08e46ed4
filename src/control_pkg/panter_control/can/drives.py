"""Turns the frames on a CAN bus into the command that the vehicle's motors and steering get."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import can
from cantools.database import Message

from panter_common.errors import InputError
from panter_control.can.canopen_node import SimulatedNetwork
from panter_control.can.connection import Connection, is_plain_frame
from panter_control.can.drive import Drive
from panter_control.can.frames import DRIVE_NODES, FrameCounts, Signals, decode, frame, value_names
from panter_control.can.interfaces import check_is_virtual
from panter_control.can.remote import SPEED_LIMITS, STICK_RANGE, Remote
from panter_control.control.commands import MotorSpeeds, Torque
from panter_control.control.steering import SteeringGeometry
from panter_description.sections import Can
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle

# The real remote's period is not known. This one (s) is half that of the vehicle's controller.
REMOTE_PERIOD = 0.05
_ROUNDING_ERROR = 1e-9  # s


class VehicleState(Protocol):
    """What the drives read of a `panter.State`."""

    @property
    def time(self) -> float: ...

    @property
    def vehicle(self) -> Vehicle: ...


@dataclass(frozen=True)
class _Settings:
    """All that the drives take from a vehicle."""

    keys: Can
    full_speed: float  # rad/s, at a wheel
    full_torque: float  # Nm, at a wheel
    full_lock: float  # rad

    @classmethod
    def of(cls, vehicle: Vehicle) -> "_Settings":
        keys, motors = vehicle.can, vehicle.motors
        return cls(
            keys,
            keys.full_demand * motors.max_rpm / motors.gear_ratio * math.tau / 60,
            keys.full_demand * vehicle.max_wheel_torque,
            SteeringGeometry.of(vehicle).max_centre_angle,
        )


class Drives:
    """The vehicle's motor drives, on a python-can bus. Give it to `Simulation.run` as the command.

    With no `vehicle`, it takes the simulation's. It raises InputError for a bus that may be real
    hardware, unless `allow_hardware` is true, and for one that has a drive or a remote on it.
    """

    def __init__(
        self, bus: can.BusABC, vehicle: Vehicle | None = None, *, allow_hardware: bool = False
    ) -> None:
        if not isinstance(bus, can.BusABC) or not isinstance(vehicle, Vehicle | None):
            raise InputError(
                'Call it as Drives(can.Bus(interface="virtual"), panter.load_vehicle()).'
            )
        if not allow_hardware:
            check_is_virtual(bus)
        self.counts = FrameCounts()
        self.remote: Remote | None = None
        """While this is not None, the simulator plays the radio remote, and repeats its frames."""
        self._connection = Connection(bus, self.counts)
        self._turn_stick, self._is_spinning = 0.0, False
        self._time: float | None = None
        self._remote_age = REMOTE_PERIOD
        self._vehicle = vehicle
        self._set_up(_Settings.of(vehicle or load_vehicle()))

    def _set_up(self, settings: _Settings) -> None:
        self._settings, keys = settings, settings.keys
        self.is_parked = keys.parking_brake
        """Whether the parking brake is on. The first drive that becomes operational releases it."""
        self._network = SimulatedNetwork(self._connection)
        numbers = DRIVE_NODES if keys.drives == "per_wheel" else DRIVE_NODES[:2]
        self.drives = [Drive(number, self._network, keys, self.counts) for number in numbers]
        """Drive 1 comes first. An odd number is on the left."""
        handlers: dict[str, Callable[[Signals, bytes], None]] = {
            "Nmt": self._on_nmt,
            "RemoteSticks": self._on_sticks,
            "RemoteSwitches": self._on_switches,
        }
        for drive in self.drives:
            handlers[f"Drive{drive.number}Direction"] = drive.on_direction
            handlers[f"Drive{drive.number}Demand"] = drive.on_demand
            handlers[f"Drive{drive.number}SdoRequest"] = drive.on_sdo_request
        self._handlers: dict[int, tuple[Message, Callable[[Signals, bytes], None]]] = {
            frame(name).frame_id: (frame(name), handler) for name, handler in handlers.items()
        }

    def __call__(self, state: VehicleState) -> Torque | MotorSpeeds:
        """Handles the frames that are waiting, and returns what the drives now do."""
        if not hasattr(state, "vehicle"):
            raise InputError("Drives commands one vehicle. Give it to a Simulation, not a Batch.")
        if state.vehicle is not self._vehicle:
            self._use_vehicle(state.vehicle)
        elapsed = 0.0 if self._time is None else state.time - self._time
        self._time = state.time
        if elapsed < 0:
            # The simulation has been reset, or restored to an earlier moment.
            self.switch_off_and_on()
        return self.advance(max(elapsed, 0.0))

    def _use_vehicle(self, vehicle: Vehicle) -> None:
        if (settings := _Settings.of(vehicle)) != self._settings:
            if self._vehicle is not None:
                raise InputError(
                    "These Drives are for another vehicle, whose motors, steering or `can` keys "
                    "differ from the simulation's. Make new ones, with Drives(bus)."
                )
            self._set_up(settings)
        self._vehicle = vehicle

    def advance(self, seconds: float) -> Torque | MotorSpeeds:
        """Does the same as a call, after so many seconds of simulated time."""
        if not isinstance(self.remote, Remote | None):
            raise InputError(f"remote is {self.remote!r}. Give a panter.can.Remote, or None.")
        self._network.advance(seconds)
        for message in self._connection.waiting_frames(plays_remote=self.remote is not None):
            self.counts.received += 1
            if is_plain_frame(message) and message.arbitration_id in self._handlers:
                self._handle(message.arbitration_id, bytes(message.data))
            else:
                self.counts.unknown += 1
        self._remote_age += seconds
        if self.remote is not None and self._remote_age + _ROUNDING_ERROR >= REMOTE_PERIOD:
            self._remote_age = 0.0
            for identifier, data in self.remote.frames():
                self._connection.send(identifier, data)
                self._handle(identifier, data)
        return self._command()

    def switch_off_and_on(self) -> None:
        """Returns the drives and the parking brake to their state before the first start."""
        self.is_parked = self._settings.keys.parking_brake
        for drive in self.drives:
            drive.switch_off_and_on()

    def _handle(self, identifier: int, data: bytes) -> None:
        description, handler = self._handlers[identifier]
        if (signals := decode(description, data)) is None:
            self.counts.short += 1
            return
        handler(signals, data)
        if self.is_parked and any(drive.state == "operational" for drive in self.drives):
            self.is_parked = False

    def _on_nmt(self, signals: Signals, data: bytes) -> None:
        if signals["Command"] not in value_names(frame("Nmt"), "Command"):
            self.counts.out_of_range += 1
            return
        for drive in self.drives:
            # The node 0 means all the nodes.
            if signals["Node"] in (0, drive.number):
                drive.on_nmt(signals["Command"], data)

    def _on_sticks(self, signals: Signals, _: bytes) -> None:
        self.counts.out_of_range += max(signals.values()) > STICK_RANGE
        self._turn_stick = min(signals["Turn"] / STICK_RANGE, 1.0)

    def _on_switches(self, signals: Signals, _: bytes) -> None:
        self.counts.out_of_range += signals["SpeedLimit"] not in SPEED_LIMITS.values()
        self._is_spinning = bool(signals["Spin"])

    def _command(self) -> Torque | MotorSpeeds:
        settings, keys = self._settings, self._settings.keys
        steers = keys.steering == "turn_stick" and not self._is_spinning
        # A positive stick is to the right, and a positive angle is to the left.
        steering = -self._turn_stick * settings.full_lock if steers else 0.0
        if self.is_parked:
            return Torque(0.0, steering, brake=1.0)
        # The wheels are in the order left, right, left, right. So two drives are used twice.
        fractions = [self.drives[wheel % len(self.drives)].fraction for wheel in range(4)]
        if keys.demand == "torque":
            return Torque([settings.full_torque * (each or 0.0) for each in fractions], steering)
        idle = 0.0 if keys.neutral == "hold" else None
        speeds = tuple(idle if each is None else each * settings.full_speed for each in fractions)
        return MotorSpeeds(speeds, steering)
