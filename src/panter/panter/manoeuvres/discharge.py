"""Drives at one speed until the battery is empty, or until the vehicle cannot go on.

A whole discharge takes hours, but the charge and the motors' temperatures change slowly. So only
short laps are simulated, and those two are extrapolated from one lap to the next. This is
projective integration. The step is halved wherever the next lap differs from the last.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.crossing import Crossing, WarmStart, cross, line_across
from panter.manoeuvres.verdict import Ending, Verdict
from panter.theory.point_mass import PointMass

# Two laps in a row may differ by this fraction in speed and in power.
_TOLERANCE = 0.02
# The last lap starts with enough charge for this many laps, so that it can finish.
_LAPS_IN_RESERVE = 3
# A full battery on a descent neither charges nor discharges. One that would last longer than this
# (s) is taken to be in that state.
_LONGEST_DISCHARGE = 1000 * 3600


@dataclass(frozen=True)
class Discharge:
    """The totals of the whole drive, in m, s, and J from the battery's cells."""

    distance: float
    seconds: float
    energy: float
    verdict: Verdict
    problem: str | None = None
    """What ended the drive, if it was not an empty battery. It follows "the vehicle"."""
    is_endless: bool = False
    """True if the battery does not run down, as on a descent. The totals are then of one lap."""


@dataclass(frozen=True)
class _Lap:
    """One short run: along a plane, or across a terrain and back. The rates are its means."""

    start: WarmStart
    legs: Sequence[Crossing]
    seconds: float = 0.0
    speed: float = 0.0
    power: float = 0.0
    steady_temperatures: tuple[float, ...] = ()
    """The temperatures (°C) at which the windings would settle under this lap's heat."""

    @property
    def has_failed(self) -> bool:
        return self.legs[-1].problem is not None

    def is_similar_to(self, other: "_Lap") -> bool:
        pairs = (self.speed, other.speed), (self.power, other.power)
        return not other.has_failed and all(
            math.isclose(a, b, rel_tol=_TOLERANCE) for a, b in pairs
        )


def drive_until_empty(
    conditions: Conditions, speed: float, record: Path | None = None
) -> Discharge:
    """Returns the totals of a drive at `speed` (m/s). `record` keeps the first lap.

    The drive starts with the vehicle's own charge and with cool motors.
    """
    vehicle = conditions.vehicle
    capacity, ambient = vehicle.battery.capacity, (vehicle.motors.thermal.ambient,) * 4
    lap = _drive_lap(
        conditions, speed, WarmStart(speed, vehicle.battery.state_of_charge, ambient), record
    )
    if lap.has_failed:
        return _failed_in_first_lap(lap)
    verdicts = [leg.verdict for leg in lap.legs]
    distance = seconds = energy = 0.0
    longest_step = math.inf
    while lap.power > capacity / _LONGEST_DISCHARGE:
        time_left = lap.start.state_of_charge * capacity / lap.power
        reserve = _LAPS_IN_RESERVE * lap.seconds
        if time_left < reserve + lap.seconds:
            distance, seconds = distance + lap.speed * time_left, seconds + time_left
            return Discharge(
                distance, seconds, energy + lap.power * time_left, Verdict.worst_margins(verdicts)
            )
        step = max(lap.seconds, min(longest_step, time_left - reserve))
        next_lap = _drive_lap(conditions, speed, _extrapolated(conditions, lap, step))
        is_smooth = lap.is_similar_to(next_lap)
        if not is_smooth and step > lap.seconds:
            longest_step = step / 2
            continue
        # The charge of the next lap is fixed, so the trapezoidal rule gives the time to reach it.
        ends = (lap,) if next_lap.has_failed else (lap, next_lap)
        used = lap.power * step
        duration = used / max(np.mean([end.power for end in ends]).item(), lap.power / 2)
        distance += duration * np.mean([end.speed for end in ends]).item()
        seconds, energy = seconds + duration, energy + used
        if next_lap.has_failed:
            return _failed_later(
                conditions, next_lap, Discharge(distance, seconds, energy, Verdict())
            )
        verdicts += [leg.verdict for leg in next_lap.legs]
        lap, longest_step = next_lap, step * (1.5 if is_smooth else 1)
    totals = (lap.speed * lap.seconds, lap.seconds, lap.power * lap.seconds)
    return Discharge(*totals, Verdict.worst_margins(verdicts), is_endless=True)


def _drive_lap(
    conditions: Conditions, speed: float, start: WarmStart, record: Path | None = None
) -> _Lap:
    """Simulates one lap, and measures its mean speed, power and heating."""
    vehicle, is_plane = conditions.vehicle, conditions.world.is_plane
    line = line_across(conditions.world, speed)
    legs = [cross(conditions, line, speed, record, start)]
    if not is_plane and not legs[0].problem:
        legs.append(cross(conditions, line.reversed(), speed, start=start))
    if legs[-1].problem:
        return _Lap(start, legs)

    theory = PointMass.of(vehicle, conditions.surface)
    seconds = metres = joules = 0.0
    temperature_integrals = np.zeros(4)
    for first, last in ((leg.states[0], leg.states[-1]) for leg in legs):
        duration = last.time - first.time
        seconds, metres = seconds + duration, metres + last.distance - first.distance
        # Energy that is still in the vehicle's motion, or in its height on a terrain, is not spent.
        stored = theory.effective_mass * (last.speed**2 - first.speed**2) / 2
        stored += 0 if is_plane else theory.weight * (last.position[2] - first.position[2])
        joules += (first.state_of_charge - last.state_of_charge) * vehicle.battery.capacity
        joules -= stored / vehicle.motors.efficiency
        rise = np.subtract(last.motor_temperatures, first.motor_temperatures)
        steady = first.motor_temperatures + rise / _settled_fraction(conditions, duration)
        temperature_integrals += duration * steady
    temperatures = tuple((temperature_integrals / seconds).tolist())
    return _Lap(start, legs, seconds, metres / seconds, joules / seconds, temperatures)


def _settled_fraction(conditions: Conditions, seconds: float) -> float:
    """Returns 1 − exp(−t/τ): how far a winding moves towards its steady temperature."""
    return -math.expm1(-seconds / conditions.vehicle.motors.thermal.time_constant)


def _extrapolated(conditions: Conditions, lap: _Lap, seconds: float) -> WarmStart:
    """Returns the start of the lap that comes after so many seconds of laps like this one."""
    start = lap.start
    rise = np.subtract(lap.steady_temperatures, start.motor_temperatures)
    temperatures = start.motor_temperatures + rise * _settled_fraction(conditions, seconds)
    # On a plane a vehicle that is slowing down keeps its lower speed, and gains no energy.
    speed = lap.legs[-1].states[-1].speed if conditions.world.is_plane else start.speed
    charge = start.state_of_charge - lap.power * seconds / conditions.vehicle.battery.capacity
    return WarmStart(speed, charge, tuple(temperatures.tolist()))


def _failed_in_first_lap(lap: _Lap) -> Discharge:
    leg = lap.legs[-1]
    ran_out = leg.verdict.ending is Ending.BATTERY_EMPTY
    return Discharge(leg.distance if ran_out else 0.0, 0.0, 0.0, leg.verdict, leg.problem)


def _failed_later(conditions: Conditions, lap: _Lap, totals: Discharge) -> Discharge:
    verdict, start = lap.legs[-1].verdict, lap.start
    assert verdict.ending is not None
    distance_text = f"after {totals.distance / 1000:.1f} km"
    if verdict.ending is Ending.BATTERY_EMPTY:
        problem = f"{verdict.ending.phrase} {distance_text}"
    elif max(start.motor_temperatures) > conditions.vehicle.motors.thermal.derate_from:
        problem = f"overheats and {verdict.ending.phrase} {distance_text}"
    else:
        problem = (
            f"{verdict.ending.phrase} {distance_text}, with {start.state_of_charge:.0%} charge left"
        )
    return replace(totals, verdict=verdict, problem=problem)
