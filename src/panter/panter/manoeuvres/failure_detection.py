"""The detectors that `Judge` uses: wheel lift, slides, stalls, and the limits of the drive."""

import math

from panter.manoeuvres.verdict import Ending
from panter.state.vehicle_state import State
from panter_common.names import GRAVITY
from panter_control.control.commands import Command, Torque, Velocity
from panter_description.components.rolling_radius import effective_rolling_radius
from panter_description.vehicle import Vehicle

BATTERY_POWER, BATTERY_VOLTAGE, COOLING = "battery power", "battery voltage", "cooling"

# The time constant (s) of the low-pass filter on loads and grip. A single bump tips nothing.
_SMOOTHING_TIME = 0.2
# A wheel has lifted when it has carried less than this fraction of the mean load for this time (s).
_LIFTED_LOAD_FRACTION, _LIFT_TIME = 0.02, 0.3
# An axle slides sideways when its lateral speed (m/s) and its sideslip angle both exceed these.
_SLIDE_SPEED, _SLIDE_ANGLE = 0.5, math.radians(25)
# The rear axle grips below the first sideslip angle. A slide is a spin if the heading has changed
# by the second angle since the rear axle last gripped.
_GRIPPING_ANGLE, _SPIN_ANGLE = math.radians(6), math.radians(15)
# A skid counts as a slide when the vehicle has not lost this speed (m/s) in this time (s).
_MIN_SPEED_LOSS, _SKID_TIME = 0.01, 1.0
# The vehicle has stalled when it has not moved this far (m) as commanded in this time (s).
_STALL_DISTANCE, _STALL_TIME = 0.05, 5.0
# A wheel digs into soil when its rim is this much (m/s) faster than the vehicle.
_DIGGING_SPEED = 0.05
# A wheel is bogged when it has sunk by this fraction of its radius.
_BOGGED_SINKAGE = 0.4


def commanded_direction(command: Command) -> float:
    """Returns 1 if the command drives forward, -1 if backward, and 0 if it does neither."""
    if isinstance(command, Velocity):
        demand = command.speed
    else:
        is_braked = isinstance(command, Torque) and any(command.brakes)
        demand = 0.0 if is_braked else sum(command.wheels)
    return math.copysign(1.0, demand) if demand else 0.0


def drive_limit(vehicle: Vehicle, state: State) -> str | None:
    """Returns what keeps the motors below their rating, if anything: the battery, or cooling."""
    battery = vehicle.battery
    is_at_limit = state.current > 0.99 * battery.max_current
    # A battery's power peaks when its internal voltage drop equals its terminal voltage.
    if is_at_limit or state.current * battery.series_resistance > 0.9 * state.voltage:
        return BATTERY_POWER
    if max(state.motor_temperatures) > vehicle.motors.thermal.derate_from:
        return COOLING
    wheels = zip(state.wheel_torques, state.wheel_speeds, strict=True)
    is_limited = any(is_voltage_limited(vehicle, state.voltage, *wheel) for wheel in wheels)
    return BATTERY_VOLTAGE if is_limited else None


def is_voltage_limited(vehicle: Vehicle, voltage: float, torque: float, wheel_speed: float) -> bool:
    """Returns whether a motor has all the speed or power that this low voltage (V) allows."""
    factor = vehicle.motors.voltage_factor(voltage)
    used = max(
        abs(wheel_speed) / vehicle.max_wheel_speed, abs(torque * wheel_speed) / vehicle.motors.power
    )
    return factor < 0.99 and torque * wheel_speed >= 0 and used > 0.98 * factor


def is_bogged(state: State) -> bool:
    """Returns whether the wheels have sunk so deep that the chassis rests on the soil."""
    is_deep = max(state.sinkage) > _BOGGED_SINKAGE * max(state.rolling_radii)
    return state.chassis_contact > 0 and is_deep


def has_rim_strike(vehicle: Vehicle, state: State) -> bool:
    """Returns whether a tyre is pressed flat, so that its rim carries a part of the load."""
    tyres = vehicle.tyres
    flattening_load = tyres.vertical_stiffness * tyres.sidewall
    if max(state.wheel_loads) < flattening_load or tyres.model == "contact":
        return False
    flat_radius = effective_rolling_radius(vehicle.wheels.radius, tyres.sidewall)
    wheels = zip(state.wheel_loads, state.rolling_radii, strict=True)
    return any(load > flattening_load and radius < flat_radius for load, radius in wheels)


def stall_cause(state: State) -> Ending:
    """Returns the ending that says why a driven vehicle does not move."""
    if state.chassis_contact > 0:
        return Ending.BOGGED if is_bogged(state) else Ending.AGROUND
    if max(state.sinkage) == 0:
        return Ending.STALLED
    wheels = zip(state.wheel_speeds, state.rolling_radii, strict=True)
    fastest_rim = max(abs(wheel_speed) * radius for wheel_speed, radius in wheels)
    return Ending.DUG_IN if fastest_rim > abs(state.speed) + _DIGGING_SPEED else Ending.HELD_BY_SOIL


class WheelLoadMonitor:
    """Tracks the peak load transfer ratio and grip use of a run, and detects a lifted wheel."""

    def __init__(self, vehicle: Vehicle, first: State) -> None:
        self.load_transfer = self.grip_used = 0.0
        self._lifted_load = _LIFTED_LOAD_FRACTION * vehicle.mass * GRAVITY / 4
        self._loads, self._tyre_forces = list(first.wheel_loads), [0.0] * 4
        self._last_loaded_times = [first.time] * 4

    def is_on_four_wheels(self, state: State) -> bool:
        return min(state.wheel_loads) > self._lifted_load

    def update(self, state: State, interval: float) -> None:
        """Takes in the next state, which comes `interval` seconds after the last."""
        filter_gain = min(1.0, interval / _SMOOTHING_TIME)
        loads, tyre_forces, grip_used = self._loads, self._tyre_forces, state.grip_used
        for wheel, load in enumerate(state.wheel_loads):
            loads[wheel] += filter_gain * (load - loads[wheel])
            tyre_forces[wheel] += filter_gain * (load * grip_used[wheel] - tyre_forces[wheel])
            if load > self._lifted_load:
                self._last_loaded_times[wheel] = state.time
        front, rear = loads[0] + loads[1] + 1e-9, loads[2] + loads[3] + 1e-9
        left_minus_right = loads[0] + loads[2] - loads[1] - loads[3]
        total = front + rear
        self.load_transfer = max(
            self.load_transfer, abs(front - rear) / total, abs(left_minus_right) / total
        )
        self.grip_used = max(
            self.grip_used,
            (tyre_forces[0] + tyre_forces[1]) / front,
            (tyre_forces[2] + tyre_forces[3]) / rear,
        )

    def has_lifted_wheel(self, state: State) -> bool:
        return state.time - min(self._last_loaded_times) > _LIFT_TIME


class SlideDetector:
    """Detects a sideways slide, a spin, and a skid that does not slow the vehicle."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.is_sideways = False
        self._wheelbase = vehicle.geometry.wheelbase
        self._heading_change = 0.0
        # The time and the speed at which the present skid last slowed the vehicle.
        self._last_slowdown: tuple[float, float] | None = None

    def ending(self, state: State, interval: float) -> Ending | None:
        """Takes in the next state, and returns SLID or SPUN if the vehicle has lost its grip."""
        speed, steering = state.speed, sum(state.steering) / 2
        rear_lateral = _rear_lateral_speed(state)
        front_lateral = (rear_lateral + state.yaw_rate * self._wheelbase) * math.cos(steering)
        front_lateral -= speed * math.sin(steering)
        sideslip = math.atan2(abs(rear_lateral), abs(speed))
        self._heading_change += state.yaw_rate * interval
        if sideslip < _GRIPPING_ANGLE or abs(rear_lateral) < _SLIDE_SPEED / 10:
            self._heading_change = 0.0
        lateral = max(abs(rear_lateral), abs(front_lateral))
        self.is_sideways = lateral > _SLIDE_SPEED and lateral > math.tan(_SLIDE_ANGLE) * abs(speed)
        # A vehicle that falls over moves sideways too, but not on its tyres.
        loads = state.wheel_loads
        if self.is_sideways and min(loads[0] + loads[2], loads[1] + loads[3]) > 0:
            has_spun = sideslip > _SLIDE_ANGLE and abs(self._heading_change) > _SPIN_ANGLE
            return Ending.SPUN if has_spun else Ending.SLID
        return Ending.SLID if self._skids_without_slowing(state) else None

    def _skids_without_slowing(self, state: State) -> bool:
        """Returns whether an axle's wheels are nearly locked, and yet the vehicle does not slow."""
        speed = abs(state.speed)
        if speed < _SLIDE_SPEED or _both_axles_roll(state):
            self._last_slowdown = None
        elif self._last_slowdown is None or speed < self._last_slowdown[1] - _MIN_SPEED_LOSS:
            self._last_slowdown = state.time, speed
        return self._last_slowdown is not None and state.time - self._last_slowdown[0] > _SKID_TIME


class StallDetector:
    """Detects a vehicle that is driven but makes no progress."""

    def __init__(self, first: State) -> None:
        self._start_time, self._start_speed = first.time, first.speed
        self._progress = self._direction = 0.0

    def has_stalled(self, state: State, command: Command, interval: float) -> bool:
        direction, required_progress = commanded_direction(command), _STALL_DISTANCE
        if isinstance(command, Velocity):
            required_progress = min(required_progress, abs(command.speed) * _STALL_TIME / 4)
        self._progress += direction * state.speed * interval
        # A vehicle that is still braking from the opposite direction has not stalled.
        is_slowing = (
            direction * state.speed < 0
            and direction * (state.speed - self._start_speed) > 10 * _MIN_SPEED_LOSS
        )
        has_progressed = self._progress > required_progress
        if not direction or direction != self._direction or has_progressed or is_slowing:
            self._start_time, self._start_speed = state.time, state.speed
            self._progress, self._direction = 0.0, direction
        return state.time - self._start_time > _STALL_TIME


def _both_axles_roll(state: State) -> bool:
    """Returns whether each axle has a wheel whose rim has over half of the vehicle's speed."""
    speed, spins, radii = state.speed, state.wheel_speeds, state.rolling_radii
    front_rolls = spins[0] * radii[0] / speed > 0.5 or spins[1] * radii[1] / speed > 0.5
    return front_rolls and (spins[2] * radii[2] / speed > 0.5 or spins[3] * radii[3] / speed > 0.5)


def _rear_lateral_speed(state: State) -> float:
    """Returns the rear axle's speed along the chassis' y axis, to the left (m/s)."""
    east, north, up = state.velocity
    cos_yaw, sin_yaw = math.cos(state.yaw), math.sin(state.yaw)
    ahead, left = east * cos_yaw + north * sin_yaw, north * cos_yaw - east * sin_yaw
    above = ahead * math.sin(state.pitch) + up * math.cos(state.pitch)
    return left * math.cos(state.roll) + above * math.sin(state.roll)
