"""Estimates the state in which a log begins, and puts a simulation into that state."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from panter import rigs
from panter.logs.log import Log, Signal
from panter.recording.signals import per_side, per_wheel
from panter.simulation.simulation import Simulation
from panter_common.names import GRAVITY
from panter_control.control.commands import Torque
from panter_description.vehicle import Vehicle

# A speed (m/s), a drop (m) or a steering angle (rad) that is smaller than this counts as zero.
_MIN_SPEED, _MIN_DROP, _MIN_STEERING = 0.05, 0.01, 0.01
# A noisy signal's initial value comes from at most this many samples, within this time (s).
_AVERAGED_SAMPLES, _AVERAGING_TIME = 6, 0.6
_WHEEL_SPEEDS = per_wheel("wheel_speed")


@dataclass(frozen=True)
class InitialState:
    """The vehicle's motion at the start of a log."""

    motion: Mapping[str, float] = field(default_factory=dict)
    """The speed, or the wheel speeds on a stand, or a drop's height, roll and pitch.

    It is empty at rest. These values come from noisy sensors, so a fit refines them.
    """
    yaw_rate: float = 0.0
    steering: float | tuple[float, ...] = 0.0
    travel: tuple[float, ...] | None = None

    def describe(self) -> str:
        if "height" in self.motion:
            return f"dropped from {self.motion['height']:.3f} m"
        if "speed" in self.motion:
            return f"at {self.motion['speed']:.2f} m/s"
        return "with the wheels spinning" if self.motion else "at rest"

    def apply(self, sim: Simulation) -> None:
        """Puts the simulation into this state. It first turns the wheels, with the brakes on."""
        motion, angle = self.motion, float(np.max(np.abs(self.steering)))
        if angle > _MIN_STEERING:
            seconds = angle / sim.vehicle.steering.max_rate + 0.5
            sim.run(Torque(0, self.steering, brake=1), min(seconds, 10))
        if "height" in motion:
            rigs.lift(sim, motion["height"], motion["roll"], motion["pitch"], self.travel)
        elif "speed" in motion:
            rigs.set_motion(sim, motion["speed"], self.yaw_rate)
        elif motion:
            speeds = [motion.get(name, motion.get("wheel_speed", 0.0)) for name in _WHEEL_SPEEDS]
            rigs.set_motion(sim, 0, wheel_speeds=speeds)


def estimate_initial_state(
    log: Log, vehicle: Vehicle, *, on_stand: bool, drop: float | None
) -> InitialState:
    """Returns the state at the log's first sample. `drop` is the option --drop (m)."""
    signals = log.signals
    steering = _initial_steering(log)
    if on_stand:
        wheel_speeds = {
            name: signals[name] for name in ("wheel_speed", *_WHEEL_SPEEDS) if name in signals
        }
        moving = any(_is_moving(signal, vehicle.wheels.radius) for signal in wheel_speeds.values())
        motion = {name: _initial_value(signal) for name, signal in wheel_speeds.items() if moving}
        return InitialState(motion, steering=steering)

    speed = _speed_signal(log, vehicle)
    if drop is None and speed is not None and _is_moving(speed, 1.0):
        yaw_rate = _initial_value(signals["yaw_rate"]) if "yaw_rate" in signals else 0.0
        if not isinstance(steering, tuple) and "steering" not in signals:
            steering = math.atan(
                vehicle.geometry.wheelbase * yaw_rate / (_initial_value(speed) or 1)
            )
        return InitialState({"speed": _initial_value(speed)}, yaw_rate, steering)

    if drop is None and (speed is None or np.median(np.abs(speed.values)) < 0.2 + speed.noise):
        drop = _drop_height(log)
    if drop is None:
        return InitialState(steering=steering)
    tilts = {
        name: _total_decrease(signals[name]) if name in signals else 0.0
        for name in ("roll", "pitch")
    }
    travel = _first_values(log, per_wheel("suspension_travel"))
    return InitialState({"height": drop, **tilts}, steering=steering, travel=travel)


def initial_state_by_wheel_speeds(log: Log, vehicle: Vehicle) -> InitialState:
    """Returns the state at the first sample of a log whose wheel speeds drive its replay.

    Such a vehicle may skid: it can turn with its wheels straight, and with no speed.
    """
    signals, radius = log.signals, vehicle.rolling_radius
    steering = _initial_steering(log)
    wheels = [signals[name] for name in _WHEEL_SPEEDS if name in signals]
    if len(wheels) < 4 or not any(_is_moving(wheel, radius) for wheel in wheels):
        return InitialState(steering=steering)
    treads = radius * np.array([wheel.values[0] for wheel in wheels])
    speed = _initial_value(signals["speed"]) if "speed" in signals else treads.mean()
    gyro = signals.get("yaw_rate") or signals.get("imu_angular_velocity_z")
    yaw_rate = gyro.values[0] if gyro else np.mean(treads[1::2] - treads[::2]) / vehicle.skid_track
    return InitialState({"speed": float(speed)}, float(yaw_rate), steering)


def _initial_steering(log: Log) -> float | tuple[float, ...]:
    sides = _first_values(log, per_side("steering"))
    return sides or (_first_values(log, ["steering"]) or (0.0,))[0]


def _first_values(log: Log, names: Sequence[str]) -> tuple[float, ...] | None:
    if not all(name in log.signals for name in names):
        return None
    return tuple(float(log.signals[name].values[0]) for name in names)


def _speed_signal(log: Log, vehicle: Vehicle) -> Signal | None:
    """Returns the logged speed, or else one from a wheel's speed, or else one from the position."""
    signals = log.signals
    if "speed" in signals:
        return signals["speed"]
    for name in ("wheel_speed", *reversed(_WHEEL_SPEEDS)):
        if wheel := signals.get(name):
            return Signal(wheel.times, wheel.values * vehicle.rolling_radius, "m/s")
    if "x" in signals and len(times := signals["x"].times) > 2:
        # Positions are taken a second apart, because GNSS noise between two fixes looks like
        # motion.
        times = times[:: max(1, min(round(1 / signals["x"].interval), len(times) // 3))]
        moves = [np.diff(signals[axis].at(times)) for axis in "xy" if axis in signals]
        return Signal(times[:-1], np.linalg.norm(moves, axis=0) / np.diff(times), "m/s")
    return None


def _is_moving(signal: Signal, speed_per_unit: float) -> bool:
    minimum = min(abs(_initial_value(signal)), abs(float(signal.values[0])))
    return minimum > _MIN_SPEED / speed_per_unit + 4 * signal.noise


def _initial_value(signal: Signal) -> float:
    """Returns the value at time zero, from a straight line through the first samples."""
    is_noisy = signal.noise > 1e-3 * np.abs(signal.values).max()
    count = max(2, np.sum(signal.times[:_AVERAGED_SAMPLES] < _AVERAGING_TIME)) if is_noisy else 2
    times, values = signal.times[:count], signal.values[:count]
    return float(np.polyfit(times, values, 1)[1] if len(times) > 1 else values[0])


def _total_decrease(signal: Signal) -> float:
    """Returns how much higher the signal is at its start than at its end."""
    end = signal.values[signal.times >= signal.times[-1] - _AVERAGING_TIME]
    return _initial_value(signal) - float(np.mean(end))


def _drop_height(log: Log) -> float | None:
    """Returns the height (m) from which the vehicle falls at the log's start, or None."""
    z = log.signals.get("z")
    if z is None or (height := _total_decrease(z)) < _MIN_DROP + 4 * z.noise:
        return None
    landed = z.times[z.values < _initial_value(z) - height]
    free_fall_time = math.sqrt(2 * height / GRAVITY)
    return height if len(landed) and landed[0] < 2 * free_fall_time + 0.2 else None
