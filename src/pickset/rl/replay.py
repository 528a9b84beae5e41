"""Replay for a vector environment: a ring of time steps, each holding one row for every environment.

A row is an observation and what came of acting on it. The last observation of an episode has a row too (next-step
autoreset provides it), so no state is stored twice. Of a stack of frames, only the fresh ones are stored.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import DTypeLike

from pickset.errors import PicksetError
from pickset.rl.action_table import NOTHING
from pickset.runs.tensors import Arrays


class Situations(NamedTuple):
    state: np.ndarray
    previous: np.ndarray  # id of the action before
    hidden: np.ndarray
    offer: np.ndarray  # ids, -1 where masked


class Replay:
    def __init__(
        self, length: int, count: int, state: spaces.Space, offer_size: int, hidden_size: int = 0, fresh_frames: int = 0
    ) -> None:
        """Room for at least `length` time steps of `count` environments."""
        assert state.shape is not None and state.dtype is not None
        self.steps = 0  # time steps added so far
        self._dropped = 0  # the time steps before this one are forgotten
        self._stack = state.shape[0] if fresh_frames else 0
        self._looks_back = -(-self._stack // fresh_frames) if fresh_frames else 1
        self.count, self.length = count, length + self._looks_back
        self.columns: Arrays = {}
        self.state = self.column("state", state.dtype, fresh_frames or state.shape[0], *state.shape[1:])
        self.hidden = self.column("hidden", np.float32, hidden_size)
        self.offer = self.column("offer", np.int32, offer_size)
        self.action = self.column("action", np.int32)
        self.reward = self.column("reward", np.float64)
        self.terminated = self.column("terminated", bool)
        self.final = self.column("final", bool)  # an episode's last observation, on which nothing is played
        self.age = self.column("age", np.int32)  # steps since its episode began

    def column(self, name: str, dtype: DTypeLike, *shape: int) -> np.ndarray:
        """A new array with an entry for each row."""
        try:
            self.columns[name] = np.zeros((self.length * self.count, *shape), dtype)
        except MemoryError as error:
            raise PicksetError(
                f"{self.length * self.count:,} steps do not fit in memory. Lower replay_size, or for PPO rollout."
            ) from error
        return self.columns[name]

    @property
    def oldest(self) -> int:
        """The first time step that can be learned from."""
        return max(self._dropped, self.steps - self.length + self._looks_back)

    def rows_at(self, step: int) -> slice:
        return slice(step % self.length * self.count, (step % self.length + 1) * self.count)

    def rows_of(self, first: int, stop: int) -> np.ndarray:
        """The rows of the time steps from `first` to before `stop`: steps x environments."""
        return np.arange(first * self.count, stop * self.count).reshape(-1, self.count) % len(self.final)

    def add(self, state: np.ndarray, hidden: np.ndarray, offer: np.ndarray, final: np.ndarray) -> None:
        """Begin a time step. Call it before the environment steps, since that may write over `state`."""
        rows, before = self.rows_at(self.steps), self.rows_at(self.steps - 1)
        self.state[rows] = state[:, -self.state.shape[1] :]
        self.hidden[rows], self.offer[rows], self.final[rows] = hidden, offer, final
        self.age[rows] = np.where(self.final[before], 0, self.age[before] + 1) if self.steps else 0

    def complete(self, action: np.ndarray, reward: np.ndarray, terminated: np.ndarray) -> None:
        rows = self.rows_at(self.steps)
        self.action[rows], self.reward[rows], self.terminated[rows] = action, reward, terminated
        self.steps += 1

    def sample(self, size: int, n_steps: int, random: np.random.Generator) -> np.ndarray:
        """Rows on which an action was played and whose next `n_steps` are stored, uniformly with replacement.

        It is empty if there is none, as after sittings of one step each.
        """
        rows = np.zeros(0, np.int64)
        while len(rows) < size:
            drawn = random.integers(self.oldest * self.count, (self.steps - n_steps) * self.count, size + size // 4)
            drawn %= len(self.final)
            rows = np.concatenate([rows, drawn[~self.final[drawn]]])
            if not len(rows) and self.final[self.rows_of(self.oldest, self.steps - n_steps)].all():
                break
        return rows[:size]

    def returns(
        self, rows: np.ndarray, n_steps: int, discount: float, unit: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Discounted rewards of up to `n_steps` in their `unit`, the rows to bootstrap from, and its weight."""
        ahead = self._shifted(rows[:, None], np.arange(n_steps))
        played = np.logical_and.accumulate(~self.final[ahead], axis=1)
        taken = played.sum(1)
        powers = np.float32(discount) ** np.arange(n_steps + 1, dtype=np.float32)
        alive = ~self.terminated[self._shifted(rows, taken - 1)]  # a truncated episode still bootstraps
        reward = unit(self.reward[ahead], self.terminated[ahead])
        return (reward * played * powers[:-1]).sum(1), self._shifted(rows, taken), powers[taken] * alive

    def situations(self, rows: np.ndarray) -> Situations:
        if self._stack:
            back = np.arange(1 - self._looks_back, 1)
            frames = self.state.take(self._shifted(rows[:, None], back), axis=0)
            frames[-back > self.age[rows, None]] = 0  # blank before the episode's first frame
            state = frames.reshape(len(rows), -1, *frames.shape[3:])[:, -self._stack :]
        else:
            state = self.state.take(rows, axis=0)
        previous = np.where(self.age[rows] > 0, self.action[self._shifted(rows, -1)], NOTHING)
        return Situations(state, previous, self.hidden[rows], self.offer.take(rows, axis=0))

    def drop_before(self, step: int) -> None:
        """Forget the time steps before this one, and so let go of their descriptions."""
        rows = self.rows_of(max(0, self.steps - self.length), step - self._looks_back)
        self.offer[rows] = self.action[rows] = NOTHING
        self._dropped = step

    def tail(self, steps: int) -> Arrays:
        """The columns of the last time steps, at most `steps` of them, each steps x environments x its shape."""
        rows = self.rows_of(max(self.oldest, self.steps - steps), self.steps)
        return {name: column[rows] for name, column in self.columns.items()}

    def begin_with(self, tail: Arrays) -> None:
        """Fill an empty replay with another's tail. The episodes in it are truncated, since none of them goes on."""
        self.steps = len(tail["final"])
        rows = self.rows_of(0, self.steps)
        for name, column in self.columns.items():
            column[rows] = tail[name]
        self.age[rows] = np.minimum(self.age[rows], np.arange(self.steps)[:, None])  # nothing lies before the tail
        self.final[rows[-1]] = True

    def _shifted(self, rows: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        return (rows + steps * self.count) % len(self.final)
