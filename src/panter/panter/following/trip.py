"""Drives a route to its goal, or until it is clear that the vehicle will not get there."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from panter.following.real_conditions import DrawnGround, GnssError
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import FOLLOW_SECONDS, Judge
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, Ending, Verdict
from panter.state.vehicle_state import State
from panter_common.errors import InputError
from panter_control.control.commands import Velocity
from panter_control.routes.follower import GOAL_RADIUS, Follower
from panter_control.routes.progress_checker import Problem, ProgressChecker
from panter_control.routes.route import Route
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose

# The `ending` column of a trip has its own text for these endings, and for arriving.
_LABELS = {
    None: "arrived",
    Ending.OVERTURNED: "rolled over",
    Ending.BATTERY_EMPTY: "out of charge",
    Ending.LEFT_THE_MAP: "off the terrain",
}
_PROBLEM_ENDINGS = {
    Problem.STUCK: Ending.NO_PROGRESS,
    Problem.SLID_BACK: Ending.SLID_BACK,
    Problem.LOST: Ending.LOST,
}
# The vehicle may recover from these, so the progress checker decides when to give up.
_RECOVERABLE = (*ALLOWED_ON_BUMPS, Ending.SLID, Ending.STALLED)
_REST_SPEED = 0.02  # m/s
_STOPPING_TIME = 5.0  # s
_MAX_SAMPLES = 4000
# A quick trip is judged once in this many control periods.
_QUICK_PERIODS = 20


def ending_label(ending: Ending | None) -> str:
    """Returns the text for a trip's `ending` column. None means that the vehicle arrived."""
    return ending.value if ending and ending not in _LABELS else _LABELS[ending]


@dataclass(frozen=True)
class Sample:
    """A state, with the distance along the route and the cross-track error (m)."""

    state: State
    progress: float
    error: float


@dataclass
class Trip:
    """One drive along a route.

    The maxima cover every state that was judged. A long trip keeps only some of its samples.
    """

    follower: Follower
    ending: Ending | None = None
    """None if the vehicle arrived."""
    verdict: Verdict = field(default_factory=Verdict)
    slid_at: float = math.inf
    """The time (s) of the slide, if the trip failed because of one and drove on after it."""
    samples: list[Sample] = field(default_factory=list)
    max_error: float = 0.0
    max_torque: float = 0.0
    max_roll: float = 0.0
    max_pitch: float = 0.0
    _squared_errors: float = 0.0
    _count: int = 0
    _stride: int = 1

    @property
    def arrived(self) -> bool:
        return self.ending is None

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(self._squared_errors / self._count))

    @property
    def samples_before_slide(self) -> list[Sample]:
        """The samples until a failed trip went wrong. After a slide, it may have driven on."""
        return [sample for sample in self.samples if sample.state.time <= self.slid_at]

    def add(self, state: State, progress: float, error: float, *, is_last: bool = False) -> None:
        """Adds a state to the maxima and the samples."""
        self.max_error = max(self.max_error, error)
        self.max_torque = max(self.max_torque, *map(abs, state.wheel_torques))
        self.max_roll = max(self.max_roll, abs(state.roll))
        self.max_pitch = max(self.max_pitch, abs(state.pitch))
        self._squared_errors += error**2
        if len(self.samples) == _MAX_SAMPLES:
            self.samples, self._stride = self.samples[::2], 2 * self._stride
        if is_last or self._count % self._stride == 0:
            self.samples.append(Sample(state, progress, error))
        self._count += 1


def surfaces_under(route: Route, conditions: Conditions) -> list[str]:
    """Returns the names of the surfaces that the route crosses."""
    ground = conditions.world.ground
    if not isinstance(ground, Terrain) or ground.surfaces is None:
        return [conditions.surface]
    positions = route.at(np.arange(0, route.length, min(ground.cell) / 2))
    codes = np.unique(ground.surfaces[ground.nearest_node(positions.real, positions.imag)])
    return sorted({ground.surface_names(conditions.surface)[code] for code in codes})


def follower_for(route: Route, conditions: Conditions, speed: float) -> Follower:
    """Returns a follower that plans for the most slippery surface on the route."""
    surfaces = (conditions.vehicle.surfaces[name] for name in surfaces_under(route, conditions))
    return Follower(
        conditions.vehicle, route, speed, min(surface.peak_friction for surface in surfaces)
    )


def drive_route(
    conditions: Conditions,
    follower: Follower,
    *,
    z: float | None = None,
    record: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    quick: bool = False,
    drawn_ground: DrawnGround | None = None,
    gnss_error: GnssError | None = None,
) -> Trip:
    """Drives the follower's route from its first point, and returns the trip.

    A `quick` trip is steered in the same way, but inside the engine. It is judged only five times a
    second, and is not recorded. Only a quick trip can drive on a `drawn_ground` in place of the
    map, and steer by a position that has a `gnss_error`.
    """
    route, trip, checker = follower.route, Trip(follower), ProgressChecker(follower)
    pose = route.start if z is None else (*route.start, z)
    try:
        start_pose(conditions.vehicle.stance, conditions.world, pose)
    except InputError as error:
        raise InputError(f"{route.source_near(0)}: {error}") from None
    command = Velocity(0.0)
    ground = conditions.world.ground
    reported_metres, errors = -1, (0j, 0j)

    def ending_for(problem: Problem | None, state: State) -> Ending | None:
        if problem:
            return _PROBLEM_ENDINGS[problem]
        # A vehicle that leaves its route may reach a void that the route avoids.
        if isinstance(ground, Terrain) and ground.voids is not None:
            return Ending.ENTERED_A_VOID if ground.is_void(*state.position[:2]) else None
        return None

    def is_over() -> bool:
        return follower.finished or trip.ending is not None

    def steer(state: State) -> bool:
        """Runs the follower for one control period. Returns whether the trip is over."""
        nonlocal command, reported_metres
        x, y, _ = state.position
        command = follower.command(x, y, state.yaw, state.speed)
        trip.add(state, follower.progress, follower.error)
        if round(follower.progress) != reported_metres:
            reported_metres = round(follower.progress)
            progress(reported_metres, round(route.length))
        problem = checker.problem(state.time, x, y, state.speed)
        trip.ending = None if follower.finished else ending_for(problem, state)
        return is_over()

    def check(state: State, station: float, error: float) -> bool:
        """Checks a state of a quick trip, which the engine steers. Returns whether it failed."""
        trip.add(state, station, error)
        position = complex(*state.position[:2])
        problem = checker.problem_at(state.time, position, state.speed, station - error)
        trip.ending = ending_for(problem, state)
        return trip.ending is not None

    def is_at_rest(state: State) -> bool:
        steer(state)
        return abs(state.speed) < _REST_SPEED

    with conditions.simulation(pose=pose, record=record) as sim:
        if drawn_ground:
            drawn_ground.start(sim, follower, FOLLOW_SECONDS)
        judge = Judge(sim, _RECOVERABLE)
        steer(sim.state)
        while not (is_over() or judge.is_over):
            if not quick:
                judge.run(lambda _: command, seconds=60, until=steer)
                continue
            errors = gnss_error.advance(FOLLOW_SECONDS) if gnss_error else (0j, 0j)
            judge.follow(follower, _QUICK_PERIODS, check, errors)
            if drawn_ground and not judge.is_over:
                drawn_ground.extend(sim, follower, FOLLOW_SECONDS)
        if follower.finished and trip.ending is None:
            judge.run(Velocity(0.0), _STOPPING_TIME, until=is_at_rest)
        trip.verdict = judge.finish()
        to_goal = abs(complex(*sim.state.position[:2]) - route.points[-1])
        if trip.verdict.ending:
            trip.ending = trip.verdict.ending
        elif trip.ending is None and to_goal > GOAL_RADIUS:
            is_misled = to_goal - max(map(abs, errors)) < GOAL_RADIUS
            trip.ending = Ending.MISSED_THE_GOAL if is_misled else Ending.OVERSHOT
        elif trip.ending in (None, Ending.LOST) and Ending.SLID in trip.verdict.incidents:
            trip.ending, trip.slid_at = Ending.SLID, judge.time_of(Ending.SLID)
        if trip.ending is not Ending.DIVERGED:
            trip.add(sim.state, follower.progress, follower.error, is_last=True)
    return trip
