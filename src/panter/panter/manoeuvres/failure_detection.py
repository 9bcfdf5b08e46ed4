"""The signs of trouble that take more than one state to tell. Each is shown the states in turn."""

import math

from panter.manoeuvres.verdict import Ending
from panter.state.vehicle_state import State
from panter_common.names import GRAVITY
from panter_control.control.commands import Command, Velocity
from panter_description.vehicle import Vehicle

BATTERY_POWER, COOLING = "battery power", "cooling"

# The loads and the grip are smoothed over this long (s), since a single bump tips nothing.
_SMOOTHING = 0.2
# A wheel has lifted when it has carried under this share of the mean load for this long (s).
_LIGHT, _LIFT_TIME = 0.02, 0.3
# A slide is faster than this (m/s). Sideways, an axle also travels this far (rad) off its heading.
_SLIDE_SPEED, _SLIDE_ANGLE = 0.5, math.radians(25)
# A sideways slide is a spin if the vehicle has turned this far (rad) since its rear last gripped.
_GRIPPING_ANGLE, _SPIN_TURN = math.radians(6), math.radians(15)
# A skid is a slide once the vehicle has not slowed by this much (m/s) in this long (s).
_SLOWING, _SKID_TIME = 0.01, 1.0
# It has stalled when it has not gone this far (m) the way that it is driven in this long (s).
_STALL_DISTANCE, _STALL_TIME = 0.05, 5.0
# In soil: wheels dig if they turn this much (m/s) too fast, and are deep at this share of a radius.
_DIGGING, _DEEP = 0.05, 0.4


def way_driven(command: Command) -> float:
    """1 if the command drives forward, -1 if backward, and 0 if it does neither."""
    if isinstance(command, Velocity):
        push = command.speed
    else:
        push = 0.0 if any(command.brakes) else sum(command.wheels)
    return math.copysign(1.0, push) if push else 0.0


def drive_limit(vehicle: Vehicle, state: State) -> str | None:
    """What the motors lack, if they cannot now give all that they are rated for."""
    battery = vehicle.battery
    is_at_limit = state.current > 0.99 * battery.max_c_rate * battery.ampere_hours
    # A battery gives the most when it loses half of its voltage in itself.
    if is_at_limit or state.current * battery.resistance > 0.9 * state.voltage:
        return BATTERY_POWER
    return COOLING if max(state.motor_temperatures) > vehicle.motors.thermal.derate_from else None


def is_bogged(state: State) -> bool:
    """Whether its wheels have sunk until the chassis is aground."""
    return state.chassis_contact > 0 and max(state.sinkage) > _DEEP * max(state.rolling_radii)


def stall_cause(state: State) -> Ending:
    """Why a vehicle that is driven makes no way."""
    if state.chassis_contact > 0:
        return Ending.BOGGED if is_bogged(state) else Ending.AGROUND
    if max(state.sinkage) == 0:
        return Ending.STALLED
    rims = (abs(spin) * r for spin, r in zip(state.wheel_speeds, state.rolling_radii, strict=True))
    return Ending.DUG_IN if max(rims) > abs(state.speed) + _DIGGING else Ending.HELD_BY_SOIL


class Loads:
    """How near the vehicle has come to tipping and to sliding, and whether a wheel is lifted."""

    def __init__(self, vehicle: Vehicle, first: State) -> None:
        self.load_transfer = self.grip_used = 0.0
        self._light = _LIGHT * vehicle.mass * GRAVITY / 4
        self._loads, self._grips = list(first.wheel_loads), [0.0] * 4
        self._loaded_at = [first.time] * 4

    def is_on_four_wheels(self, state: State) -> bool:
        return min(state.wheel_loads) > self._light

    def has_lifted(self, state: State, interval: float) -> bool:
        share, loads, grips = min(1.0, interval / _SMOOTHING), self._loads, self._grips
        for wheel, load in enumerate(state.wheel_loads):
            loads[wheel] += share * (load - loads[wheel])
            grips[wheel] += share * (load * state.grip_used[wheel] - grips[wheel])
            if load > self._light:
                self._loaded_at[wheel] = state.time
        front, rear = loads[0] + loads[1] + 1e-9, loads[2] + loads[3] + 1e-9
        across = loads[0] + loads[2] - loads[1] - loads[3]
        transfer = max(abs(front - rear), abs(across)) / (front + rear)
        used = max((grips[0] + grips[1]) / front, (grips[2] + grips[3]) / rear)
        self.load_transfer = max(self.load_transfer, transfer)
        self.grip_used = max(self.grip_used, used)
        return state.time - min(self._loaded_at) > _LIFT_TIME


class Slides:
    def __init__(self, vehicle: Vehicle) -> None:
        self.is_sideways = False
        self._wheelbase = vehicle.geometry.wheelbase
        self._turned = 0.0
        self._slowed: tuple[float, float] | None = None  # in this skid: when, and to what speed

    def ending(self, state: State, interval: float) -> Ending | None:
        speed, steering = state.speed, sum(state.steering) / 2
        rear = _leftward_speed(state)
        front = (rear + state.yaw_rate * self._wheelbase) * math.cos(steering)
        front -= speed * math.sin(steering)
        angle = math.atan2(abs(rear), abs(speed))
        self._turned += state.yaw_rate * interval
        if angle < _GRIPPING_ANGLE or abs(rear) < _SLIDE_SPEED / 10:
            self._turned = 0.0
        limit = max(_SLIDE_SPEED, math.tan(_SLIDE_ANGLE) * abs(speed))
        self.is_sideways = max(abs(rear), abs(front)) > limit
        # A vehicle that falls over moves sideways too, but not on its tyres.
        loads = state.wheel_loads
        if self.is_sideways and min(loads[0] + loads[2], loads[1] + loads[3]) > 0:
            has_spun = angle > _SLIDE_ANGLE and abs(self._turned) > _SPIN_TURN
            return Ending.SPUN if has_spun else Ending.SLID
        return Ending.SLID if self._skids_on(state) else None

    def _skids_on(self, state: State) -> bool:
        """Whether an axle is dragged along the ground, and yet the vehicle does not slow."""
        speed, way = abs(state.speed), math.copysign(1.0, state.speed)
        spins, radii = state.wheel_speeds, state.rolling_radii
        rims = [way * spins[wheel] * radii[wheel] for wheel in range(4)]
        if speed < _SLIDE_SPEED or min(max(rims[:2]), max(rims[2:])) > speed / 2:
            self._slowed = None
        elif self._slowed is None or speed < self._slowed[1] - _SLOWING:
            self._slowed = state.time, speed
        return self._slowed is not None and state.time - self._slowed[0] > _SKID_TIME


class Stalls:
    def __init__(self, first: State) -> None:
        self._since, self._gained, self._way, self._speed = first.time, 0.0, 0.0, first.speed

    def has_stalled(self, state: State, command: Command, interval: float) -> bool:
        way, enough = way_driven(command), _STALL_DISTANCE
        if isinstance(command, Velocity):
            enough = min(enough, abs(command.speed) * _STALL_TIME / 4)
        self._gained += way * state.speed * interval
        # It may first have to stop from the other direction.
        is_slowing = way * state.speed < 0 and way * (state.speed - self._speed) > 10 * _SLOWING
        if not way or way != self._way or self._gained > enough or is_slowing:
            self._since, self._gained, self._way, self._speed = state.time, 0.0, way, state.speed
        return state.time - self._since > _STALL_TIME


def _leftward_speed(state: State) -> float:
    """The rear axle's, along the chassis' y."""
    east, north, up = state.velocity
    ahead = east * math.cos(state.yaw) + north * math.sin(state.yaw)
    left = north * math.cos(state.yaw) - east * math.sin(state.yaw)
    above = ahead * math.sin(state.pitch) + up * math.cos(state.pitch)
    return left * math.cos(state.roll) + above * math.sin(state.roll)
