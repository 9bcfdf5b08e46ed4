"""One run at a ramp: from its foot to its plateau, or as far as the vehicle gets."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from panter import rigs
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.failure_detection import stall_cause
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.trace import steered_straight
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, Ending, InconclusiveError, Verdict
from panter.state.vehicle_state import State
from panter_control.control.commands import Torque, Velocity
from panter_worlds.generated.ramps import RAMPS

_LONGEST = 60.0
# It has stalled when it gains less than this (m) in this long (s), or loses this much (m).
_LEAST_GAIN, _STALL_SECONDS, _MOST_LOSS = 0.05, 2.0, 0.3


@dataclass(frozen=True)
class Ascent:
    verdict: Verdict
    states: list[State]

    @property
    def reached_plateau(self) -> bool:
        return self.verdict.ending is None


def ascend(
    conditions: Conditions,
    grade: float,
    command: Torque | Velocity,
    *,
    entry_speed: float = 0.0,
    record: Path | None = None,
) -> Ascent:
    """Start with the front tyres just short of the slope. The rear axle must pass the crest."""
    vehicle = conditions.vehicle
    ramp = replace(RAMPS, grades=(grade,))
    foot, y = ramp.foot(grade)
    crest = foot + ramp.run
    gap = vehicle.wheels.radius * math.tan(math.atan(grade / 100) / 2) + 0.05
    pose = (foot - gap - vehicle.geometry.wheelbase, y, 0.0)
    furthest, gained_at = pose[0], 0.0

    def is_over(state: State) -> bool:
        nonlocal furthest, gained_at
        if state.position[0] > furthest + _LEAST_GAIN:
            furthest, gained_at = state.position[0], state.time
        return (
            state.position[0] > crest
            or state.position[0] < furthest - _MOST_LOSS
            or state.time - gained_at > _STALL_SECONDS
            or abs(state.position[1] - y) > ramp.width / 2
        )

    with conditions.simulation(ramp.terrain(), pose, record) as sim:
        if entry_speed:
            rigs.set_motion(sim, entry_speed)
        judge = Judge(sim, ALLOWED_ON_BUMPS)
        straight = steered_straight(command, vehicle.geometry.wheelbase)
        states = judge.trace(straight, _LONGEST, until=is_over)
        last = states[-1]
        # The landing is not judged, but a fall back down the ramp is.
        verdict = judge.verdict if last.position[0] > crest else judge.finish()
    if verdict.ending is None and last.position[0] <= crest:
        ending = stall_cause(last)
        is_off_the_side = abs(last.position[1] - y) > ramp.width / 2
        verdict = replace(
            verdict, ending=Ending.SLID if is_off_the_side else ending, time=last.time
        )
    return Ascent(verdict, states)


def gets_up(ascent: Ascent) -> bool:
    """For a search, which must not take an empty battery for a slope that is too steep."""
    InconclusiveError.check(ascent.verdict)
    return ascent.reached_plateau
