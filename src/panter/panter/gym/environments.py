"""The route task in Gymnasium's two forms."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from panter.gym.task import Flags, RouteTask

Row = NDArray[np.float32]
Info = dict[str, Any]


class RouteEnv(gymnasium.Env[Row, Row]):
    def __init__(self, render_mode: None = None, **task: Any) -> None:
        self._task = RouteTask(1, **task)
        self.action_space = RouteTask.action_space()
        self.observation_space = RouteTask.observation_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Row, Info]:
        super().reset(seed=seed)
        self._task.reset(np.ones(1, bool))
        return self._task.observations()[0], self._info()

    def step(self, action: Row) -> tuple[Row, float, bool, bool, Info]:
        (reward,), (is_over,), (is_late,) = self._task.step([action])
        seen = self._task.observations()[0]
        return seen, float(reward), bool(is_over), bool(is_late), self._info()

    def _info(self) -> Info:
        return {name: rows.item() for name, rows in self._task.details().items()}


class RouteVectorEnv(VectorEnv[Row, Row, Any]):
    """On one `Batch`. The step after an episode's last starts that vehicle again."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(self, num_envs: int = 1, render_mode: None = None, **task: Any) -> None:
        self._task, self.num_envs = RouteTask(num_envs, **task), num_envs
        self.batch = self._task.batch
        self.single_action_space = RouteTask.action_space()
        self.single_observation_space = RouteTask.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._has_ended: Flags = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Row, Info]:
        super().reset(seed=seed)
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        self._task.reset(mask)
        self._has_ended &= ~mask
        return self._task.observations(), self._info()

    def step(self, actions: Row) -> tuple[Row, Any, Any, Any, Info]:
        rewards, is_over, is_late = self._task.step(actions)
        if (restarts := self._has_ended).any():
            self._task.reset(restarts)
            rewards[restarts], is_over[restarts], is_late[restarts] = 0, False, False
        self._has_ended = is_over | is_late
        return self._task.observations(), rewards, is_over, is_late, self._info()

    def _info(self) -> Info:
        """Gymnasium gives each key a mask, of the rows that have it."""
        details = self._task.details()
        return details | {f"_{name}": np.ones(self.num_envs, bool) for name in details}
