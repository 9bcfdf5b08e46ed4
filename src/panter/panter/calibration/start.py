"""The state in which a log begins, and how a simulation is put into it."""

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

# Less than these (m/s, m, rad), beyond the noise, is no motion, no drop and no steering.
_CREEP, _LEAST_DROP, _LEAST_STEERING = 0.05, 0.01, 0.01
# A noisy signal's start is taken from so many samples, within so long (s); a drop's end too.
_AVERAGED, _BRIEF = 6, 0.6
_WHEEL_SPEEDS = per_wheel("wheel_speed")


@dataclass(frozen=True)
class Start:
    """`motion` is empty at rest. A sensor gave it, so a fit refines it with the parameters."""

    motion: Mapping[str, float] = field(default_factory=dict)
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
        motion, angle = self.motion, float(np.max(np.abs(self.steering)))
        if angle > _LEAST_STEERING:
            seconds = angle / sim.vehicle.steering.max_rate + 0.5
            sim.run(Torque(0, self.steering, brake=1), min(seconds, 10))
        if "height" in motion:
            rigs.lift(sim, motion["height"], motion["roll"], motion["pitch"], self.travel)
        elif "speed" in motion:
            rigs.set_motion(sim, motion["speed"], self.yaw_rate)
        elif motion:
            speeds = [motion.get(name, motion.get("wheel_speed", 0.0)) for name in _WHEEL_SPEEDS]
            rigs.set_motion(sim, 0, wheel_speeds=speeds)


def start_of(log: Log, vehicle: Vehicle, *, on_stand: bool, drop: float | None) -> Start:
    signals = log.signals
    sides = _firsts(log, per_side("steering"))
    steering = sides or (_firsts(log, ["steering"]) or (0.0,))[0]
    if on_stand:
        spins = {name: signals[name] for name in ("wheel_speed", *_WHEEL_SPEEDS) if name in signals}
        moving = any(_is_moving(signal, vehicle.wheels.radius) for signal in spins.values())
        motion = {name: _at_zero(signal) for name, signal in spins.items() if moving}
        return Start(motion, steering=steering)

    speed = _speed(log, vehicle)
    if drop is None and speed is not None and _is_moving(speed, 1.0):
        yaw_rate = _at_zero(signals["yaw_rate"]) if "yaw_rate" in signals else 0.0
        if not sides and "steering" not in signals:
            steering = math.atan(vehicle.geometry.wheelbase * yaw_rate / (_at_zero(speed) or 1))
        return Start({"speed": _at_zero(speed)}, yaw_rate, steering)

    if drop is None and (speed is None or np.median(np.abs(speed.values)) < 0.2 + speed.noise):
        drop = _drop(log)
    if drop is None:
        return Start(steering=steering)
    tilts = {name: _fall(signals[name]) if name in signals else 0.0 for name in ("roll", "pitch")}
    travel = _firsts(log, per_wheel("suspension_travel"))
    return Start({"height": drop, **tilts}, steering=steering, travel=travel)


def _firsts(log: Log, names: Sequence[str]) -> tuple[float, ...] | None:
    if not all(name in log.signals for name in names):
        return None
    return tuple(float(log.signals[name].values[0]) for name in names)


def _speed(log: Log, vehicle: Vehicle) -> Signal | None:
    """From the best source that the log has."""
    signals = log.signals
    if "speed" in signals:
        return signals["speed"]
    for name in ("wheel_speed", *reversed(_WHEEL_SPEEDS)):
        if wheel := signals.get(name):
            return Signal(wheel.times, wheel.values * vehicle.rolling_radius, "m/s")
    if "x" in signals and len(times := signals["x"].times) > 2:
        # A receiver's noise would look like motion from one fix to the next.
        times = times[:: max(1, min(round(1 / signals["x"].interval), len(times) // 3))]
        moves = [np.diff(signals[axis].at(times)) for axis in "xy" if axis in signals]
        return Signal(times[:-1], np.linalg.norm(moves, axis=0) / np.diff(times), "m/s")
    return None


def _is_moving(signal: Signal, to_speed: float) -> bool:
    least = min(abs(_at_zero(signal)), abs(float(signal.values[0])))
    return least > _CREEP / to_speed + 4 * signal.noise


def _at_zero(signal: Signal) -> float:
    """On a line through the first samples. A signal may begin later than its log."""
    is_noisy = signal.noise > 1e-3 * np.abs(signal.values).max()
    count = max(2, np.sum(signal.times[:_AVERAGED] < _BRIEF)) if is_noisy else 2
    times, values = signal.times[:count], signal.values[:count]
    return float(np.polyfit(times, values, 1)[1] if len(times) > 1 else values[0])


def _fall(signal: Signal) -> float:
    """How much higher the signal starts than it ends."""
    end = signal.values[signal.times >= signal.times[-1] - _BRIEF]
    return _at_zero(signal) - float(np.mean(end))


def _drop(log: Log) -> float | None:
    """The height of a vehicle that starts above where it ends, and falls at once."""
    z = log.signals.get("z")
    if z is None or (height := _fall(z)) < _LEAST_DROP + 4 * z.noise:
        return None
    landed = z.times[z.values < _at_zero(z) - height]
    return height if len(landed) and landed[0] < 2 * math.sqrt(2 * height / GRAVITY) + 0.2 else None
