"""An environment as an agent with learned descriptions sees it."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorWrapper
from gymnasium.vector.utils import batch_space


class Redescribed(VectorWrapper):
    """Shows each offered action as its row of `table`, in place of its buttons."""

    def __init__(self, env: Any, table: np.ndarray) -> None:
        super().__init__(env)
        self._table, self._game = table, env.unwrapped
        limit = float(np.abs(table).max())
        shown = spaces.Box(-limit, limit, (self._game.ids.shape[1], table.shape[1]), np.float32)
        self.single_observation_space = spaces.Dict({**env.single_observation_space, "actions": shown})
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, **options: Any) -> tuple[Any, dict]:
        observation, info = self.env.reset(**options)
        return self._redescribed(observation), info

    def step(self, actions: np.ndarray) -> Any:
        observation, *rest = self.env.step(actions)
        return self._redescribed(observation), *rest

    def _redescribed(self, observation: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return observation | {"actions": self._table.take(self._game.ids, axis=0)}
