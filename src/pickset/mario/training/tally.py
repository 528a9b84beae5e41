"""Count how often training plays each action: the paper's Figure 4, and a record that no held-out one was played."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from pickset.mario.game.actions import KINDS
from pickset.mario.game.life import PLAYING
from pickset.runs.directory import Run

_NAME = "actions-played"


class Tally(VectorWrapper):
    def __init__(self, env: Any, run: Run) -> None:
        super().__init__(env)
        self._game, self._run, self._rows = env.unwrapped, run, np.arange(env.num_envs)
        empty = np.zeros(KINDS ** self._game.split["presses"], np.int64)
        self.counts = run.load(_NAME)[0]["counts"].copy() if run.has(_NAME) else empty

    def step(self, actions: np.ndarray) -> Any:
        np.add.at(self.counts, self._game.ids[self._rows, actions][self._game.peek()["outcome"] == PLAYING], 1)
        return self.env.step(actions)

    def save(self) -> None:
        self._run.save(_NAME, {"counts": self.counts})
