"""Follow a route by wheel torques and steering: what is seen, what is earned, and when it ends."""

import copy
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from panter.following.trip import follower_for
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import OVERTURNED
from panter.simulation.arguments import check_vehicle
from panter.simulation.batch import Batch
from panter.simulation.worlds import resolve_world
from panter_common.errors import InputError
from panter_control.control.commands import Torque
from panter_control.control.steering import SteeringGeometry
from panter_control.routes.route import Route
from panter_control.routes.route_file import read_route
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain

Flags = NDArray[np.bool_]

PERIOD = 0.1
AHEAD = np.array([0.0, 2.0, 5.0, 10.0])
"""The route is seen at so many metres beyond the vehicle's progress."""
MOST_ERROR = 3.0
FAILURE_COST, COST_OF_A_JOULE = 10.0, 1e-4

_OBSERVED, _MOST_OBSERVED = 12 + 2 * len(AHEAD), 100.0
_BENDS = [(x, 3 * (1 - math.cos(x * math.tau / 40))) for x in range(61)]


class RouteTask:
    """For `count` vehicles at once. Each array has a row a vehicle."""

    def __init__(
        self,
        count: int,
        *,
        vehicle: Vehicle | None = None,
        world: str | os.PathLike[str] | Terrain = "rough",
        surface: str | None = None,
        route: str | os.PathLike[str] | Route | ArrayLike = _BENDS,
        speed: float = 3.0,
        world_seed: int = 0,
        threads: int | None = None,
    ) -> None:
        vehicle = load_vehicle() if vehicle is None else check_vehicle(vehicle)
        ground = resolve_world(world, world_seed)
        surface = ground.default_surface if surface is None else surface
        if isinstance(route, str | os.PathLike):
            route = read_route(str(Path(route)), ground)
        self._route = route if isinstance(route, Route) else Route(route)
        first = follower_for(self._route, Conditions(vehicle, surface, ground), speed)
        self._followers = [copy.copy(first) for _ in range(count)]
        self._plan, self._most_torque = first.plan, vehicle.max_wheel_torque
        self._lock = SteeringGeometry.of(vehicle).max_centre_angle
        # Three times as long as the plan takes, and time to start.
        self._time_limit = 10 + 3 * self._route.length * np.mean(1 / first.plan.speeds)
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
        return spaces.Box(-_MOST_OBSERVED, _MOST_OBSERVED, (_OBSERVED,), np.float32)

    def reset(self, mask: Flags) -> None:
        self.batch.reset(mask)
        for index in np.flatnonzero(mask):
            self._followers[index].reset()
        self._locate(mask)

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float64], Flags, Flags]:
        """The rewards, and whose episode has ended, or has run out of time."""
        rows = np.asarray(actions, float)
        if rows.shape != (len(self.batch), 5) or not np.isfinite(rows).all():
            raise InputError(
                f"The action is {np.array2string(rows.squeeze(), threshold=20)}. Give five finite "
                "numbers a vehicle, from -1 to 1: four wheel torques, then the steering."
            )
        rows = rows.clip(-1, 1)
        before, progress = self.batch.state, self._progress.copy()
        command = Torque(rows[:, :4] * self._most_torque, rows[:, 4] * self._lock)
        state = self.batch.run(command, PERIOD)
        self._locate(state.running)

        is_upright = np.cos(state.roll) * np.cos(state.pitch) > math.cos(OVERTURNED)
        has_failed = ~(state.running & is_upright & (self._error < MOST_ERROR))
        excess = np.maximum(0, state.speed - self._planned_speeds())
        rewards = self._progress - progress - COST_OF_A_JOULE * (state.energy - before.energy)
        rewards -= PERIOD * (self._error**2 + 2 * excess)
        self._arrived &= ~has_failed
        is_over = has_failed | self._arrived
        is_late = ~is_over & (state.time > self._time_limit)
        return np.where(has_failed, -FAILURE_COST, rewards), is_over, is_late

    def observations(self) -> NDArray[np.float32]:
        state = self.batch.state
        place = state.position[:, 0] + 1j * state.position[:, 1]
        to_own = np.exp(-1j * state.yaw)
        ahead = (self._route.at(self._progress[:, None] + AHEAD) - place[:, None]) * to_own[:, None]
        sideways = ((state.velocity[:, 0] + 1j * state.velocity[:, 1]) * to_own).imag
        own = (state.speed, sideways, state.yaw_rate, state.steering.mean(axis=1))
        columns = (*own, state.roll, state.pitch, self._planned_speeds(), state.state_of_charge)
        rows = np.column_stack([*columns, state.wheel_slips, ahead.real, ahead.imag])
        return np.asarray(np.nan_to_num(rows).clip(-_MOST_OBSERVED, _MOST_OBSERVED), np.float32)

    def details(self) -> dict[str, Any]:
        found = {"progress": self._progress, "error": self._error, "is_success": self._arrived}
        return {name: rows.copy() for name, rows in found.items()}

    def _planned_speeds(self) -> NDArray[np.float64]:
        return np.asarray(np.interp(self._progress, self._plan.stations, self._plan.speeds))

    def _locate(self, mask: Flags) -> None:
        state = self.batch.state
        seen = np.column_stack([state.position[:, :2], state.yaw, state.speed])
        for index in np.flatnonzero(mask).tolist():
            follower = self._followers[index]
            follower.command(*seen[index].tolist())
            self._progress[index], self._error[index] = follower.progress, follower.error
            self._arrived[index] = follower.finished
