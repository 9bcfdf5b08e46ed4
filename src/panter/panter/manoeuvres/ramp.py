"""Drives up a ramp, from its foot to the plateau on top, or as far as the vehicle gets."""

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

_MAX_SECONDS = 60.0
# The vehicle has stalled if it makes less than this progress (m) in this time, or rolls back this
# far (m).
_MIN_PROGRESS, _STALL_SECONDS, _MAX_ROLLBACK = 0.05, 2.0, 0.3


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
    """Drives at a ramp of this grade (%). The climb succeeds if the rear axle passes the crest.

    The vehicle starts with its front tyres just before the slope, at `entry_speed` (m/s).
    """
    vehicle = conditions.vehicle
    ramp = replace(RAMPS, grades=(grade,))
    foot, y = ramp.foot(grade)
    crest = foot + ramp.run
    gap = vehicle.wheels.radius * math.tan(math.atan(grade / 100) / 2) + 0.05
    pose = (foot - gap - vehicle.geometry.wheelbase, y, 0.0)
    furthest, progress_time = pose[0], 0.0

    def is_over(state: State) -> bool:
        nonlocal furthest, progress_time
        if state.position[0] > furthest + _MIN_PROGRESS:
            furthest, progress_time = state.position[0], state.time
        return (
            state.position[0] > crest
            or state.position[0] < furthest - _MAX_ROLLBACK
            or state.time - progress_time > _STALL_SECONDS
            or abs(state.position[1] - y) > ramp.width / 2
        )

    with conditions.simulation(ramp.terrain(), pose, record) as sim:
        if entry_speed:
            rigs.set_motion(sim, entry_speed)
        judge = Judge(sim, ALLOWED_ON_BUMPS)
        straight = steered_straight(command, vehicle.geometry.wheelbase)
        states = judge.trace(straight, _MAX_SECONDS, until=is_over)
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
    """Returns whether it reached the plateau, for a search.

    It raises InconclusiveError if the battery ran out or the run diverged, since that does not show
    that the ramp is too steep.
    """
    InconclusiveError.check(ascent.verdict)
    return ascent.reached_plateau
