"""The hill start on an endless slope: finds the minimum torque and the steepest grade."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.failure_detection import BATTERY_POWER, drive_limit, stall_cause
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.threshold_search import find_threshold
from panter.manoeuvres.trace import axle_names, steered_straight
from panter.manoeuvres.verdict import Ending, InconclusiveError, Verdict
from panter.state.vehicle_state import State
from panter.theory.point_mass import PointMass
from panter_control.control.commands import Torque

# The resolutions of the two searches.
TORQUE_STEP = 5.0  # Nm
GRADE_STEP = 0.5  # %

# The brake is held for this long, plus five of the motors' time constants for the torque to rise.
_HOLD_SECONDS = 0.2
# After the brake is released, the position is sampled three times at this interval.
_INTERVAL_SECONDS = 1.5
# A vehicle climbs if it accelerates by at least this (m/s²).
_MIN_ACCELERATION = 0.01
# At the battery's power limit, a steady speed above this also counts as climbing.
_MIN_STEADY_SPEED = 0.05  # m/s
# A trial ends early when the uphill speed (m/s) passes one of these.
_CLIMBING_SPEED = 1.5
_ROLLING_BACK_SPEED = -0.5
# A wheel spins when its rim is this much (m/s) faster than the vehicle.
_WHEEL_SPIN_SPEED = 0.5
_MAX_HEADING_ERROR = math.radians(15)
_TIPPING = (Ending.OVERTURNED, Ending.WHEEL_LIFTED, Ending.AGROUND)


@dataclass(frozen=True)
class Trial:
    """The outcome of one hill start. `spinning` has a value for each wheel.

    `drive_limit` names what kept the motors below their rated torque, if anything did.
    """

    verdict: Verdict
    spinning: tuple[bool, ...]
    drive_limit: str | None = None

    @property
    def climbs(self) -> bool:
        return self.verdict.ending is None


@dataclass(frozen=True)
class Threshold:
    """The minimum torque (Nm per wheel) that climbs. If none does, `limit` names the reason.

    `spinning` names the axles whose wheels spin: "front", "rear", "both" or "none".
    """

    torque: float | None
    verdict: Verdict
    limit: str | None = None
    spinning: str = "none"


def start_on_slope(conditions: Conditions, grade: float, torque: float) -> Trial:
    """Tests whether `torque` (Nm per wheel) starts the vehicle up `grade` (%).

    The torque builds up against the brake. Then the brake is released, and the speed must keep
    rising.
    """
    vehicle = conditions.vehicle
    drive = steered_straight(Torque(torque), vehicle.geometry.wheelbase)

    def is_decided(state: State) -> bool:
        return not _ROLLING_BACK_SPEED < _uphill_speed(state) < _CLIMBING_SPEED

    with conditions.simulation(f"slope:{grade}%") as sim:
        judge = Judge(sim)
        held = judge.run(Torque(torque, brake=1.0), _HOLD_SECONDS + 5 * vehicle.motors.lag)
        positions = []
        for _ in range(3):
            state = judge.run(drive, _INTERVAL_SECONDS, until=is_decided)
            positions.append(state.position[0])
            if is_decided(state) or judge.is_over:
                climbs = _uphill_speed(state) > 0
                break
        else:
            # Mean speeds are compared, because a vehicle at rest still rocks on its tyres.
            earlier_speed, later_speed = np.diff(positions) / _INTERVAL_SECONDS
            gained_speed = later_speed - max(earlier_speed, 0.0)
            climbs = bool(gained_speed > _MIN_ACCELERATION * _INTERVAL_SECONDS)
            # At the battery's power limit the vehicle gains no more speed, but it does climb.
            if later_speed > _MIN_STEADY_SPEED and drive_limit(vehicle, state) == BATTERY_POWER:
                climbs = True
        verdict = judge.finish()
    InconclusiveError.check(verdict)
    wheels = zip(state.wheel_speeds, state.rolling_radii, strict=True)
    spinning = tuple(spin * radius - state.speed > _WHEEL_SPIN_SPEED for spin, radius in wheels)
    if verdict.ending is None and not climbs:
        has_slid = any(spinning) and _uphill_speed(state) <= _ROLLING_BACK_SPEED
        verdict = replace(verdict, ending=Ending.SLID if has_slid else stall_cause(state))
    return Trial(verdict, spinning, drive_limit(vehicle, held))


def minimum_climbing_torque(conditions: Conditions, grade: float) -> Threshold:
    """Searches for the lowest torque that starts up `grade` (%), beginning at the static value."""
    vehicle = conditions.vehicle
    theory = PointMass.of(vehicle, conditions.surface)
    static_torque, maximum = theory.climbing_torque(grade), vehicle.max_wheel_torque
    trial = functools.cache(functools.partial(start_on_slope, conditions, grade))

    # The search needs every torque above the threshold to pass, so an excess torque passes too.
    def is_enough(torque: float) -> bool:
        return trial(torque).climbs or _is_excess_torque(conditions, trial(torque))

    torque = find_threshold(is_enough, guess=static_torque, step=TORQUE_STEP, maximum=maximum)
    final_trial = trial(maximum if torque is None else torque)
    if final_trial.climbs:
        return Threshold(torque, final_trial.verdict, spinning=axle_names(final_trial.spinning))
    ending = final_trial.verdict.ending
    # On a hard slope, the chassis touches the ground only if the vehicle tips.
    if ending is Ending.BOGGED or (ending is Ending.AGROUND and conditions.soil):
        limit = "ground clearance"
    elif ending in _TIPPING:
        limit = "tipping"
    elif (
        final_trial.drive_limit
        and grade / 100 < theory.net_traction
        and not any(final_trial.spinning)
    ):
        limit = final_trial.drive_limit
    elif grade / 100 < theory.net_traction and static_torque > maximum:
        limit = "grip" if _is_excess_torque(conditions, final_trial) else "torque"
    else:
        # Traction control prevents wheel spin. But if there is enough torque, grip is the limit.
        is_slippery = any(final_trial.spinning) or grade / 100 >= theory.net_traction
        limit = "grip" if is_slippery or static_torque < maximum - TORQUE_STEP else "torque"
    return Threshold(None, final_trial.verdict, limit, axle_names(final_trial.spinning))


def steepest_grade(conditions: Conditions) -> float | None:
    """Returns the steepest grade (%) that equal torques climb, or None if it cannot move at all."""
    vehicle = conditions.vehicle
    theory = PointMass.of(vehicle, conditions.surface)

    def is_too_steep(grade: float) -> bool:
        trial = start_on_slope(conditions, grade, vehicle.max_wheel_torque)
        if trial.climbs or not _is_excess_torque(conditions, trial):
            return not trial.climbs
        return minimum_climbing_torque(conditions, grade).torque is None

    thrust_to_weight = (
        vehicle.max_wheel_torque * sum(vehicle.driven) / vehicle.rolling_radius / theory.weight
    )
    torque_limited_grade = (
        math.tan(math.asin(min(thrust_to_weight, 0.99))) - theory.surface.rolling_resistance
    )
    guess = 100 * min(
        torque_limited_grade, theory.surface.sliding_friction - theory.soil_resistance
    )
    # No vehicle holds a grade (rise over run) that is well above the friction coefficient.
    maximum = 100 * min(theory.surface.peak_friction + 0.1, 3.0)
    too_steep = find_threshold(is_too_steep, guess=guess, step=GRADE_STEP, maximum=maximum)
    if too_steep is None:
        return maximum
    return too_steep - GRADE_STEP if too_steep > 0 else None


def _is_excess_torque(conditions: Conditions, trial: Trial) -> bool:
    """Returns whether less torque might do better.

    That is so if all driven wheels spin, or the vehicle tips, or it sinks to its chassis.
    """
    wheels = zip(trial.spinning, conditions.vehicle.driven, strict=True)
    tips_or_sinks = trial.verdict.ending in (*_TIPPING, Ending.BOGGED)
    return tips_or_sinks or all(spins for spins, driven in wheels if driven)


def _uphill_speed(state: State) -> float:
    """Returns the speed up the slope (m/s), or −∞ if the vehicle has turned away from it."""
    return state.velocity[0] if abs(state.yaw) < _MAX_HEADING_ERROR else -math.inf
