"""Starting from rest on an endless slope: the least torque, and the steepest grade."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.failure_detection import BATTERY_POWER, drive_limit, stall_cause
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.trace import axles, steered_straight
from panter.manoeuvres.verdict import Ending, InconclusiveError, Verdict
from panter.state.vehicle_state import State
from panter.theory.point_mass import PointMass
from panter_control.control.commands import Torque

TORQUE_STEP = 5.0
GRADE_STEP = 0.5

_HOLD_SECONDS = 0.2
_SPELL_SECONDS = 1.5
# A climb gains at least this (m/s²), which takes it half a metre in ten seconds.
_LEAST_ACCELERATION = 0.01
_CRAWL = 0.05  # m/s
_CLEARLY_CLIMBING = 1.5
_CLEARLY_FALLING = -0.5
_SPINNING_SPEED = 0.5
_SLEWED = math.radians(15)
_TIPPING = (Ending.OVERTURNED, Ending.WHEEL_LIFTED, Ending.AGROUND)


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    spinning: tuple[bool, ...]
    lack: str | None = None

    @property
    def climbs(self) -> bool:
        return self.verdict.ending is None


@dataclass(frozen=True)
class Threshold:
    """The least torque (Nm per wheel) that climbs, or else what prevents it."""

    torque: float | None
    verdict: Verdict
    limit: str | None = None
    spinning: str = "none"


def start_on_slope(conditions: Conditions, grade: float, torque: float) -> Trial:
    """Build up the torque against the brake, let go, and see whether the speed keeps rising."""
    vehicle = conditions.vehicle
    drive = steered_straight(Torque(torque), vehicle.geometry.wheelbase)

    def is_known(state: State) -> bool:
        return not _CLEARLY_FALLING < _rise(state) < _CLEARLY_CLIMBING

    with conditions.simulation(f"slope:{grade}%") as sim:
        judge = Judge(sim)
        held = judge.run(Torque(torque, brake=1.0), _HOLD_SECONDS + 5 * vehicle.motors.lag)
        places = []
        for _ in range(3):
            state = judge.run(drive, _SPELL_SECONDS, until=is_known)
            places.append(state.position[0])
            if is_known(state) or judge.is_over:
                climbs = _rise(state) > 0
                break
        else:
            # Mean speeds, after a spell to settle: at a standstill it still rocks on its tyres.
            earlier, later = np.diff(places) / _SPELL_SECONDS
            climbs = bool(later > max(earlier, 0.0) + _LEAST_ACCELERATION * _SPELL_SECONDS)
            # A battery at its limit lets it gain no more speed, but it does climb.
            climbs |= bool(later > _CRAWL and drive_limit(vehicle, state) == BATTERY_POWER)
        verdict = judge.finish()
    InconclusiveError.check(verdict)
    rims = zip(state.wheel_speeds, state.rolling_radii, strict=True)
    spinning = tuple(spin * radius - state.speed > _SPINNING_SPEED for spin, radius in rims)
    if verdict.ending is None and not climbs:
        has_slid = any(spinning) and _rise(state) <= _CLEARLY_FALLING
        verdict = replace(verdict, ending=Ending.SLID if has_slid else stall_cause(state))
    return Trial(verdict, spinning, drive_limit(vehicle, held))


def minimum_climbing_torque(conditions: Conditions, grade: float) -> Threshold:
    vehicle = conditions.vehicle
    theory = PointMass.of(vehicle, conditions.surface)
    statics, most = theory.climbing_torque(grade), vehicle.max_wheel_torque
    trial = functools.cache(functools.partial(start_on_slope, conditions, grade))

    def is_enough(torque: float) -> bool:
        return trial(torque).climbs or _is_too_much(conditions, trial(torque))

    torque = find_threshold(is_enough, guess=statics, step=TORQUE_STEP, maximum=most)
    last = trial(most if torque is None else torque)
    if last.climbs:
        return Threshold(torque, last.verdict, spinning=axles(last.spinning))
    if last.verdict.ending in _TIPPING:
        limit = "tipping"
    elif last.verdict.ending is Ending.BOGGED:
        limit = "ground clearance"
    elif last.lack and grade / 100 < theory.traction and not any(last.spinning):
        limit = last.lack
    elif grade / 100 < theory.traction and statics > most:
        limit = "grip" if _is_too_much(conditions, last) else "torque"
    else:
        # Traction control hides the spin, but with torque to spare only grip can be short.
        is_slippery = any(last.spinning) or grade / 100 >= theory.traction
        limit = "grip" if is_slippery or statics < most - TORQUE_STEP else "torque"
    return Threshold(None, last.verdict, limit, axles(last.spinning))


def steepest_grade(conditions: Conditions) -> float | None:
    """The steepest grade (%) that some equal torque climbs; None if not even the flat."""
    vehicle = conditions.vehicle
    theory = PointMass.of(vehicle, conditions.surface)

    def is_too_steep(grade: float) -> bool:
        trial = start_on_slope(conditions, grade, vehicle.max_wheel_torque)
        if trial.climbs or not _is_too_much(conditions, trial):
            return not trial.climbs
        return minimum_climbing_torque(conditions, grade).torque is None

    pull = vehicle.max_wheel_torque * sum(vehicle.driven) / vehicle.rolling_radius / theory.weight
    by_torque = math.tan(math.asin(min(pull, 0.99))) - theory.surface.rolling_resistance
    guess = 100 * min(by_torque, theory.surface.sliding_friction - theory.soil_drag)
    most = 100 * min(theory.surface.peak_friction + 0.1, 3.0)
    too_steep = find_threshold(is_too_steep, guess=guess, step=GRADE_STEP, maximum=most)
    if too_steep is None:
        return most
    return too_steep - GRADE_STEP if too_steep > 0 else None


def _is_too_much(conditions: Conditions, trial: Trial) -> bool:
    """Once every driven wheel spins, or the nose lifts, more torque cannot help but less may."""
    wheels = zip(trial.spinning, conditions.vehicle.driven, strict=True)
    is_tipping = trial.verdict.ending in (*_TIPPING, Ending.BOGGED)
    return is_tipping or all(spins for spins, driven in wheels if driven)


def _rise(state: State) -> float:
    """The speed up the fall line. A vehicle that has slewed away from it is falling."""
    return state.velocity[0] if abs(state.yaw) < _SLEWED else -math.inf
