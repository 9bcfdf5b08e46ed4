"""Drive a route to its goal, or until it is clear that the vehicle will not get there."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, Ending, Verdict
from panter.state.vehicle_state import State
from panter_common.errors import InputError
from panter_control.control.commands import Velocity
from panter_control.routes.follower import GOAL_RADIUS, Follower
from panter_control.routes.progress import ProgressWatch
from panter_control.routes.route import Route
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose

ARRIVED = "arrived"
IN_A_VOID = "entered a void"

# A trip's own words for the judge's endings, where it has them.
_ENDINGS = {
    Ending.OVERTURNED: "rolled over",
    Ending.BATTERY_EMPTY: "out of charge",
    Ending.LEFT_THE_MAP: "off the terrain",
}
# The vehicle may work itself free of these, so it is the route that says when to give up.
_GOES_ON = (*ALLOWED_ON_BUMPS, Ending.SLID, Ending.STALLED)
_AT_REST = 0.02
_STOPPING_TIME = 5.0
_MOST_SAMPLES = 4000
_QUICK_PERIODS = 20


@dataclass(frozen=True)
class Sample:
    state: State
    progress: float
    error: float


@dataclass
class Trip:
    """The peaks are of every state that was judged. The samples thin out as it grows long."""

    follower: Follower
    ending: str = ""
    verdict: Verdict = field(default_factory=Verdict)
    slid_at: float = math.inf
    """The time of a slide that spoilt it, though it drove on."""
    samples: list[Sample] = field(default_factory=list)
    max_error: float = 0.0
    max_torque: float = 0.0
    max_roll: float = 0.0
    max_pitch: float = 0.0
    _squared_errors: float = 0.0
    _count: int = 0
    _stride: int = 1

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(self._squared_errors / self._count))

    def note(self, state: State, progress: float, error: float, *, is_last: bool = False) -> None:
        self.max_error = max(self.max_error, error)
        self.max_torque = max(self.max_torque, *map(abs, state.wheel_torques))
        self.max_roll = max(self.max_roll, abs(state.roll))
        self.max_pitch = max(self.max_pitch, abs(state.pitch))
        self._squared_errors += error**2
        if len(self.samples) == _MOST_SAMPLES:
            self.samples, self._stride = self.samples[::2], 2 * self._stride
        if is_last or self._count % self._stride == 0:
            self.samples.append(Sample(state, progress, error))
        self._count += 1


def surfaces_under(route: Route, conditions: Conditions) -> list[str]:
    ground = conditions.world.ground
    if not isinstance(ground, Terrain) or ground.surfaces is None:
        return [conditions.surface]
    places = route.at(np.arange(0, route.length, min(ground.cell) / 2))
    codes = np.unique(ground.surfaces[ground.nearest_node(places.real, places.imag)])
    return sorted({ground.surface_names(conditions.surface)[code] for code in codes})


def follower_for(route: Route, conditions: Conditions, speed: float) -> Follower:
    """It plans for the most slippery ground on the way."""
    surfaces = (conditions.vehicle.surfaces[name] for name in surfaces_under(route, conditions))
    return Follower(conditions.vehicle, route, speed, min(each.peak_friction for each in surfaces))


def drive_route(
    conditions: Conditions,
    follower: Follower,
    *,
    z: float | None = None,
    record: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    quick: bool = False,
) -> Trip:
    """A `quick` trip is driven alike, but judged five times a second, and not recorded."""
    route, trip, watch = follower.route, Trip(follower), ProgressWatch(follower)
    pose = route.start if z is None else (*route.start, z)
    try:
        start_pose(conditions.vehicle.stance, conditions.world, pose)
    except InputError as error:
        raise InputError(f"{route.source_near(0)}: {error}") from None
    command = Velocity(0.0)
    metres, shown = round(route.length), -1

    ground = conditions.world.ground

    def void_problem(state: State) -> str:
        # A vehicle that leaves its route may reach a void that the route avoids.
        if not isinstance(ground, Terrain) or ground.voids is None:
            return ""
        return IN_A_VOID if ground.is_void(*state.position[:2]) else ""

    def steer(state: State) -> bool:
        nonlocal command, shown
        x, y, _ = state.position
        command = follower.command(x, y, state.yaw, state.speed)
        trip.note(state, follower.progress, follower.error)
        if shown != (shown := round(follower.progress)):
            progress(shown, metres)
        problem = watch.problem(state.time, x, y, state.speed)
        trip.ending = ARRIVED if follower.finished else problem or void_problem(state)
        return bool(trip.ending)

    def look(state: State, along: float, error: float) -> bool:
        trip.note(state, along, error)
        place = complex(*state.position[:2])
        problem = watch.problem_at(state.time, place, state.speed, along - error)
        trip.ending = problem or void_problem(state)
        return bool(trip.ending)

    def is_at_rest(state: State) -> bool:
        steer(state)
        return abs(state.speed) < _AT_REST

    with conditions.simulation(pose=pose, record=record) as sim:
        judge = Judge(sim, _GOES_ON)
        steer(sim.state)
        while not (trip.ending or judge.is_over):
            if quick:
                judge.follow(follower, _QUICK_PERIODS, look)
                trip.ending = trip.ending or ARRIVED * follower.finished
            else:
                judge.run(lambda _: command, seconds=60, until=steer)
        if trip.ending == ARRIVED:
            judge.run(Velocity(0.0), _STOPPING_TIME, until=is_at_rest)
        trip.verdict = judge.finish()
        if ending := trip.verdict.ending:
            trip.ending = _ENDINGS.get(ending, ending.value)
        elif trip.ending == ARRIVED and follower.error > GOAL_RADIUS:
            trip.ending = "overshot"
        elif trip.ending in (ARRIVED, "lost") and Ending.SLID in trip.verdict.incidents:
            trip.ending, trip.slid_at = Ending.SLID.value, judge.time_of(Ending.SLID)
        if trip.ending != Ending.DIVERGED.value:
            trip.note(sim.state, follower.progress, follower.error, is_last=True)
    return trip
