"""The route task as a Gymnasium environment, and as a vector environment."""

import operator
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from panter.gym.task import Mask, RouteTask
from panter_common.errors import InputError

Vector = NDArray[np.float32]
Info = dict[str, Any]


class RouteEnv(gymnasium.Env[Vector, Vector]):
    """One vehicle on the route task."""

    def __init__(self, render_mode: None = None, **task: Any) -> None:
        self._task = RouteTask(1, **task)
        self.action_space = RouteTask.action_space()
        self.observation_space = RouteTask.observation_space()
        _create_generators(self)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Vector, Info]:
        super().reset(seed=seed)
        self._task.reset(np.ones(1, bool), [self.np_random])
        return self._task.observations()[0], self._info()

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, Info]:
        (reward,), (terminated,), (truncated,) = self._task.step([action])
        observation = self._task.observations()[0]
        return observation, float(reward), bool(terminated), bool(truncated), self._info()

    def _info(self) -> Info:
        return {name: rows.item() for name, rows in self._task.info().items()}


class RouteVectorEnv(VectorEnv[Vector, Vector, Any]):
    """Many vehicles in one `Batch`. When an episode ends, the next step resets that vehicle."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium requires it)

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        **task: Any,
    ) -> None:
        limit = max_episode_steps
        if not (limit is None or (isinstance(limit, int | np.integer) and limit >= 1)):
            raise InputError(f"max_episode_steps is {limit!r}. Give a whole number, 1 or more.")
        self.max_episode_steps = limit
        self._task, self.num_envs = RouteTask(num_envs, **task), num_envs
        self.batch = self._task.batch
        self.single_action_space = RouteTask.action_space()
        self.single_observation_space = RouteTask.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._has_ended: Mask = np.zeros(num_envs, bool)
        self._steps = np.zeros(num_envs, int)
        self._generators = [np_random()[0] for _ in range(num_envs)]
        _create_generators(self)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Vector, Info]:
        """One `seed` gives the vehicles seed, seed + 1 and so on, as in Gymnasium's own classes."""
        if seed is None:
            seed = [None] * self.num_envs
        elif not isinstance(seed, Sequence | np.ndarray):
            super().reset(seed=seed)
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(
                f"There are {len(seed)} seeds. Give one, or one for each of the {self.num_envs} "
                "environments."
            )
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        selected = set(np.flatnonzero(mask).tolist())
        for index, own_seed in enumerate(seed):
            if index in selected and own_seed is not None:
                self._generators[index] = np_random(operator.index(own_seed))[0]
        self._task.reset(mask, self._generators)
        self._has_ended &= ~mask
        self._steps[mask] = 0
        return self._task.observations(), self._info()

    def step(self, actions: Vector) -> tuple[Vector, Any, Any, Any, Info]:
        rewards, terminated, truncated = self._task.step(actions)
        self._steps += 1
        if self.max_episode_steps is not None:
            truncated |= self._steps >= self.max_episode_steps
        if (to_reset := self._has_ended).any():
            self._task.reset(to_reset, self._generators)
            rewards[to_reset], terminated[to_reset], truncated[to_reset] = 0, False, False
            self._steps[to_reset] = 0
        self._has_ended = terminated | truncated
        return self._task.observations(), rewards, terminated, truncated, self._info()

    def _info(self) -> Info:
        """Gymnasium expects a mask `_KEY` for each key, which says which rows have it."""
        info = self._task.info()
        return info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}


def _create_generators(env: RouteEnv | RouteVectorEnv) -> None:
    """Creates the random generators now, so that a copy draws the same numbers as the original.

    Gymnasium creates each one when it is first read. A copy would then get another seed.
    """
    for owner in (env, env.action_space, env.observation_space):
        _ = owner.np_random
