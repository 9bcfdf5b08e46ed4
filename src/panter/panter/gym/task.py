"""A learning task: follow a route by wheel torques and steering.

This defines its observations, its rewards, and when an episode ends.
"""

import copy
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from panter.following.route_ground import follower_for
from panter.following.route_input import read_any_route
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import OVERTURNED
from panter.simulation.arguments import check_vehicle
from panter.simulation.batch import Batch
from panter_common.errors import InputError
from panter_control.control.commands import Torque
from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world

Mask = NDArray[np.bool_]

PERIOD = 0.1
"""Each action holds for this time (s)."""
PREVIEW_DISTANCES = np.array([0.0, 2.0, 5.0, 10.0])
"""The observation has the route's points at these distances (m) beyond the vehicle's progress."""
MAX_PATH_ERROR = 3.0
"""An episode fails when the vehicle is this far (m) from the route."""
FAILURE_COST, COST_PER_JOULE = 10.0, 1e-4
START_OFFSET, START_YAW = 0.5, 0.2
"""An episode starts up to this far (m) beside the route's start, and turned by up to this (rad)."""

# With more than this, an episode could fail as it starts.
_MAX_START_SPREAD = 5
_OBSERVATION_SIZE, _OBSERVATION_LIMIT = 12 + 2 * len(PREVIEW_DISTANCES), 100.0
_DEFAULT_ROUTE = [(x, 3 * (1 - math.cos(x * math.tau / 40))) for x in range(61)]


class RouteTask:
    """The task for `count` vehicles at once. Each array has one row for each vehicle."""

    def __init__(
        self,
        count: int,
        *,
        vehicle: Vehicle | None = None,
        world: str | os.PathLike[str] | Terrain = "rough",
        surface: str | None = None,
        route: str | os.PathLike[str] | Route | ArrayLike = _DEFAULT_ROUTE,
        speed: float = 3.0,
        start_spread: float = 1.0,
        world_seed: int = 0,
        threads: int | None = None,
    ) -> None:
        if not (isinstance(start_spread, int | float) and 0 <= start_spread <= _MAX_START_SPREAD):
            raise InputError(
                f"start_spread is {start_spread!r}. Give a number from 0 to {_MAX_START_SPREAD}."
            )
        self._start_limits = start_spread * np.array([START_OFFSET, START_YAW])
        vehicle = load_vehicle() if vehicle is None else check_vehicle(vehicle)
        ground = load_world(world, world_seed)
        surface = ground.default_surface if surface is None else surface
        if isinstance(route, str | os.PathLike):
            route = read_any_route(str(Path(route)), ground)
        self._route = route if isinstance(route, Route) else Route(route)
        if (self._route.directions < 0).any():
            raise InputError(
                f"{self._route.name}: this task rewards driving forward, and the route reverses. "
                "Give a route that does not."
            )
        follower = follower_for(self._route, Conditions(vehicle, surface, ground), speed)
        self._followers = [copy.copy(follower) for _ in range(count)]
        self._plan, self._max_torque = follower.plan, vehicle.max_wheel_torque
        self._max_steering = SteeringGeometry.of(vehicle).max_centre_angle
        # The limit is three times as long as the plan takes, plus 10 s to start.
        self._time_limit = 10 + 3 * self._route.length * np.mean(1 / follower.plan.speeds)
        self.batch = Batch(
            [vehicle] * count,
            world=ground,
            surface=surface,
            poses=[self._route.start] * count,
            threads=threads,
            step=longest_stable_step(vehicle),
        )
        self._progress, self._error = np.zeros((2, count))
        self._arrived = np.zeros(count, bool)

    @staticmethod
    def action_space() -> spaces.Space[Any]:
        return spaces.Box(-1, 1, (5,), np.float32)

    @staticmethod
    def observation_space() -> spaces.Space[Any]:
        return spaces.Box(-_OBSERVATION_LIMIT, _OBSERVATION_LIMIT, (_OBSERVATION_SIZE,), np.float32)

    def reset(self, mask: Mask, generators: Sequence[np.random.Generator]) -> None:
        """Starts new episodes where `mask` is true. Each vehicle has its own random generator."""
        # This refuses a mask of the wrong shape or type, before any vehicle has moved.
        self.batch.reset(mask)
        x, y, yaw = self._route.start
        for index in np.flatnonzero(mask).tolist():
            offset, turn = generators[index].uniform(-self._start_limits, self._start_limits)
            pose = x - offset * math.sin(yaw), y + offset * math.cos(yaw), yaw + turn
            only_this = np.arange(len(mask)) == index
            try:
                self.batch.reset(only_this, [pose])
            except InputError:
                # The pose is off the ground, or inside an obstacle.
                self.batch.reset(only_this, [self._route.start])
            self._followers[index].reset()
        self._update_progress(mask)

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float64], Mask, Mask]:
        """Returns the rewards, and which episodes have terminated or have run out of time."""
        rows = np.asarray(actions, float)
        if rows.shape != (len(self.batch), 5) or not np.isfinite(rows).all():
            raise InputError(
                f"The action is {np.array2string(rows.squeeze(), threshold=20)}. Give five finite "
                "numbers for each vehicle, from -1 to 1: four wheel torques, then the steering."
            )
        rows = rows.clip(-1, 1)
        before, last_progress = self.batch.state, self._progress.copy()
        command = Torque(rows[:, :4] * self._max_torque, rows[:, 4] * self._max_steering)
        state = self.batch.run(command, PERIOD)
        self._update_progress(state.running)

        is_upright = np.cos(state.roll) * np.cos(state.pitch) > math.cos(OVERTURNED)
        has_failed = ~(state.running & is_upright & (self._error < MAX_PATH_ERROR))
        overspeed = np.maximum(0, state.speed - self._planned_speeds())
        rewards = self._progress - last_progress - COST_PER_JOULE * (state.energy - before.energy)
        rewards -= PERIOD * (self._error**2 + 2 * overspeed)
        self._arrived &= ~has_failed
        terminated = has_failed | self._arrived
        truncated = ~terminated & (state.time > self._time_limit)
        return np.where(has_failed, -FAILURE_COST, rewards), terminated, truncated

    def observations(self) -> NDArray[np.float32]:
        state = self.batch.state
        # Points are complex numbers x + iy, so a product rotates them into the vehicle's axes.
        position = state.position[:, 0] + 1j * state.position[:, 1]
        velocity = state.velocity[:, 0] + 1j * state.velocity[:, 1]
        to_vehicle = np.exp(-1j * state.yaw)
        route_points = self._route.at(self._progress[:, None] + PREVIEW_DISTANCES)
        preview = (route_points - position[:, None]) * to_vehicle[:, None]
        lateral_speed = (velocity * to_vehicle).imag
        rows = np.column_stack(
            [
                state.speed,
                lateral_speed,
                state.yaw_rate,
                state.steering.mean(axis=1),
                state.roll,
                state.pitch,
                self._planned_speeds(),
                state.state_of_charge,
                state.wheel_slips,
                preview.real,
                preview.imag,
            ]
        )
        return np.asarray(
            np.nan_to_num(rows).clip(-_OBSERVATION_LIMIT, _OBSERVATION_LIMIT), np.float32
        )

    def info(self) -> dict[str, Any]:
        values = {"progress": self._progress, "error": self._error, "is_success": self._arrived}
        return {name: rows.copy() for name, rows in values.items()}

    def _planned_speeds(self) -> NDArray[np.float64]:
        return np.asarray(np.interp(self._progress, self._plan.stations, self._plan.speeds))

    def _update_progress(self, mask: Mask) -> None:
        """Finds where the vehicles are on the route. The followers' commands are not used."""
        state = self.batch.state
        motions = np.column_stack([state.position[:, :2], state.yaw, state.speed])
        for index in np.flatnonzero(mask).tolist():
            follower = self._followers[index]
            follower.command(*motions[index].tolist())
            self._progress[index], self._error[index] = follower.progress, follower.error
            self._arrived[index] = follower.finished
