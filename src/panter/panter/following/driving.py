"""Drives a route to its goal, or until it is clear that the vehicle will not get there."""

import cmath
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from panter import rigs
from panter.following.real_conditions import DrawnGround, GnssError
from panter.following.trip import Departure, Trip
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import FOLLOW_SECONDS, Judge
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, Ending
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.errors import InputError, prefix_errors
from panter_control.control.commands import Velocity
from panter_control.routes.follower import GOAL_RADIUS, Follower
from panter_control.routes.progress_checker import Problem, ProgressChecker
from panter_description.vehicle import Vehicle
from panter_planning.mobility.layer_map import LayerMap
from panter_worlds.ground.terrain import Terrain
from panter_worlds.placement import start_pose
from panter_worlds.world import World

_PROBLEM_ENDINGS = {
    Problem.STUCK: Ending.NO_PROGRESS,
    Problem.SLID_BACK: Ending.SLID_BACK,
    Problem.LOST: Ending.LOST,
}
# The vehicle may recover from these, so the progress checker decides when to give up.
_RECOVERABLE = (*ALLOWED_ON_BUMPS, Ending.SLID, Ending.STALLED)
_REST_SPEED = 0.02  # m/s
_STOPPING_TIME = 5.0  # s
# A quick trip is judged once in this many control periods, and more often while it stops.
_QUICK_PERIODS, _QUICK_STOPPING_PERIODS = 20, 5
# Its track is searched for closed ground at points this far (m) apart, so that no fence is missed.
_TRACK_SPACING = 0.25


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
    departure: Departure | None = None,
) -> Trip:
    """Drives the follower's route from its first point or from `departure`, and returns the trip.

    A `quick` trip is steered in the same way, but inside the engine. It is judged only five times a
    second, and is not recorded. Only a quick trip can steer by a position that has a `gnss_error`.
    A `drawn_ground` takes the place of the map.
    """
    route, world = follower.route, conditions.world
    start = departure.pose if departure else route.start
    pose = start if z is None else (*start, z)
    with prefix_errors(route.source_near(0), InputError):
        start_pose(conditions.vehicle.stance, world, pose)
    # `contact` tyres touch only Gazebo's fixed copy of the map.
    if drawn_ground is None and conditions.vehicle.tyres.model != "contact":
        drawn_ground = DrawnGround.for_roads(world)
    with conditions.simulation(pose=pose, record=record) as sim:
        if drawn_ground:
            drawn_ground.start(sim, follower, FOLLOW_SECONDS, start)
        if departure:
            rigs.set_state_of_charge(sim, departure.state_of_charge)
            rigs.set_motor_temperatures(sim, departure.motor_temperatures)
        drive = _Drive(sim, world, follower, progress)
        while not drive.is_over:
            if quick:
                drive.advance_in_engine(gnss_error)
            else:
                drive.advance()
            if drawn_ground and not drive.is_over:
                drawn_ground.extend(sim, follower, FOLLOW_SECONDS)
        trip = drive.finish(_QUICK_STOPPING_PERIODS if quick else 1)
    _end_on_closed_ground(trip, LayerMap(conditions.vehicle, world.layers), conditions.vehicle)
    return trip


class _Drive:
    """A trip that is under way. Each advance simulates up to `FOLLOW_SECONDS`."""

    def __init__(
        self,
        sim: Simulation,
        world: World,
        follower: Follower,
        progress: Callable[[int, int], None],
    ) -> None:
        self._sim, self._ground, self._follower = sim, world.ground, follower
        self._trip, self._checker = Trip(follower), ProgressChecker(follower)
        self._judge = Judge(sim, _RECOVERABLE)
        self._progress, self._reported_metres = progress, -1
        self._command, self._position_errors = Velocity(0.0), (0j, 0j)
        self._steer(sim.state)

    @property
    def is_over(self) -> bool:
        return self._follower.finished or self._trip.ending is not None or self._judge.is_over

    def advance(self) -> None:
        self._judge.run(lambda _: self._command, FOLLOW_SECONDS, until=self._steer)

    def advance_in_engine(self, gnss_error: GnssError | None) -> None:
        if gnss_error:
            self._position_errors = gnss_error.advance(FOLLOW_SECONDS)
        self._judge.follow(self._follower, _QUICK_PERIODS, self._check, self._position_errors)

    def finish(self, every: int) -> Trip:
        """Lets a vehicle that has arrived come to rest, and returns the trip with its ending.

        While it stops, one state in `every` control periods is judged.
        """
        trip, judge, follower = self._trip, self._judge, self._follower
        if follower.finished and trip.ending is None:
            judge.stop(_STOPPING_TIME, every, until=self._is_at_rest)
        trip.verdict = judge.finish()
        to_goal = abs(complex(*self._sim.state.position[:2]) - follower.route.points[-1])
        if trip.verdict.ending:
            trip.ending = trip.verdict.ending
        elif trip.ending is None and to_goal > GOAL_RADIUS:
            is_misled = to_goal - max(map(abs, self._position_errors)) < GOAL_RADIUS
            trip.ending = Ending.MISSED_THE_GOAL if is_misled else Ending.OVERSHOT
        elif trip.ending in (None, Ending.LOST) and Ending.SLID in trip.verdict.incidents:
            trip.ending, trip.slid_at = Ending.SLID, judge.time_of(Ending.SLID)
        if trip.ending is not Ending.DIVERGED:
            trip.add(self._sim.state, follower.progress, follower.error, is_last=True)
        return trip

    def _steer(self, state: State) -> bool:
        """Runs the follower for one control period. Returns whether the trip is over."""
        follower, (x, y, _) = self._follower, state.position
        self._command = follower.command(x, y, state.yaw, state.speed)
        self._trip.add(state, follower.progress, follower.error)
        if round(follower.progress) != self._reported_metres:
            self._reported_metres = round(follower.progress)
            self._progress(self._reported_metres, round(follower.route.length))
        problem = self._checker.problem(state.time, x, y, state.speed)
        self._trip.ending = None if follower.finished else self._ending_for(problem, state)
        return self.is_over

    def _check(self, state: State, station: float, error: float) -> bool:
        """Checks a state that the engine has steered to. Returns whether the trip has failed."""
        self._trip.add(state, station, error)
        x, y, _ = state.position
        problem = self._checker.problem_at(state.time, complex(x, y), state.speed, station - error)
        self._trip.ending = self._ending_for(problem, state)
        return self._trip.ending is not None

    def _is_at_rest(self, state: State) -> bool:
        self._steer(state)
        return abs(state.speed) < _REST_SPEED

    def _ending_for(self, problem: Problem | None, state: State) -> Ending | None:
        if problem:
            return _PROBLEM_ENDINGS[problem]
        # A vehicle that leaves its route may reach a void that the route avoids.
        if isinstance(self._ground, Terrain) and self._ground.voids is not None:
            return Ending.ENTERED_A_VOID if self._ground.is_void(*state.position[:2]) else None
        return None


def _end_on_closed_ground(trip: Trip, layers: LayerMap, vehicle: Vehicle) -> None:
    """Cuts the trip short where the vehicle's middle first entered ground that a layer closes."""
    if not layers.has_closed_ground:
        return
    states = [sample.state for sample in trip.samples_before_slide]
    to_middle = vehicle.geometry.wheelbase / 2
    middles = np.array([complex(*s.position[:2]) + cmath.rect(to_middle, s.yaw) for s in states])
    distances = np.r_[0, np.cumsum(np.abs(np.diff(middles)))]
    stations = np.arange(0, distances[-1] + _TRACK_SPACING, _TRACK_SPACING)
    to_closed = layers.distance_to_closed(np.interp(stations, distances, middles), _TRACK_SPACING)
    for station in stations[to_closed < _TRACK_SPACING / 2][:1]:
        trip.ending, trip.slid_at = Ending.ENTERED_CLOSED_GROUND, math.inf
        trip.samples = trip.samples[: np.searchsorted(distances, station) + 1]
