"""The form that `pickset.rl` trains on, and a wrapper that gives it to an existing environment."""

from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv

from pickset.errors import PicksetError


def offer_spaces(env: VectorEnv) -> tuple[spaces.Box, spaces.Box]:
    """The spaces of `state` and `actions`, after checking that `env` has the right form."""
    if not isinstance(env, VectorEnv):
        raise PicksetError("This takes a vector environment. Use gymnasium.make_vec or gymnasium.vector.SyncVectorEnv.")
    space = env.single_observation_space
    parts = space.spaces if isinstance(space, spaces.Dict) else {}
    state, actions, mask = (parts.get(name) for name in ("state", "actions", "mask"))
    if not (isinstance(state, spaces.Box) and state.shape and isinstance(actions, spaces.Box) and mask is not None):
        raise PicksetError(
            "Observations must be a Dict of `state` (a Box), `actions` (a Box, K x D) and `mask` (K). "
            "pickset.rl.ActionSet wraps an ordinary environment into that form."
        )
    if len(actions.shape) != 2 or mask.shape != actions.shape[:1]:
        raise PicksetError(f"`actions` must be K x D and `mask` K, but they are {actions.shape} and {mask.shape}.")
    return state, actions


def autoreset_mode(env: VectorEnv) -> AutoresetMode:
    return AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))


def split_actions(count: int, seed: int = 0, held_out: float = 0.15) -> dict[str, np.ndarray]:
    """Disjoint `train`, `validation` and `test` rows of a table of `count` actions."""
    size = max(1, round(count * held_out))
    if count <= 2 * size:
        raise PicksetError(f"{count} actions are too few to hold out {size} twice. Add actions or lower held_out.")
    test, validation, train = np.split(np.random.default_rng(seed).permutation(count), [size, 2 * size])
    return {"train": np.sort(train), "validation": np.sort(validation), "test": np.sort(test)}


def _default_actions(space: spaces.Space, descriptions: np.ndarray) -> np.ndarray:
    if isinstance(space, spaces.Box) and descriptions[0].size == space.low.size:
        return descriptions.reshape(-1, *space.shape).astype(space.dtype)
    if isinstance(space, spaces.Discrete) and len(descriptions) <= space.n:
        return space.start + np.arange(len(descriptions))
    raise PicksetError(f"These descriptions do not name actions of {space}. Give `actions`, one for each row.")


class ActionSet(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """Offer some rows of a table of actions in each episode.

    `descriptions` (rows x D) is what the agent sees. `actions` holds what the wrapped environment receives for each
    row; by default the description itself for a Box action space, and the row's place in a Discrete one. Each
    episode offers `offer` rows, drawn from `rows` without replacement; by default all of them.
    An `action_mask` over the table's rows in the environment's info masks the offer at that step.
    """

    def __init__(
        self,
        env: gymnasium.Env,
        descriptions: np.ndarray,
        actions: Sequence[Any] | np.ndarray | None = None,
        *,
        rows: Sequence[int] | np.ndarray | None = None,
        offer: int | None = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, descriptions=descriptions, actions=actions, rows=rows, offer=offer
        )
        gymnasium.Wrapper.__init__(self, env)
        self.descriptions = np.asarray(descriptions, np.float32).reshape(len(descriptions), -1)
        count = len(self.descriptions)
        if actions is None:
            actions = _default_actions(env.action_space, self.descriptions)
        self.actions, self.rows = actions, np.arange(count) if rows is None else np.asarray(rows)
        size = len(self.rows) if offer is None else offer
        if len(actions) != count or not np.isfinite(self.descriptions).all():
            raise PicksetError(f"Give one finite description for each action: there are {count} for {len(actions)}.")
        if not 1 <= size <= len(self.rows):
            raise PicksetError(f"An offer holds from 1 to {len(self.rows)} of these actions, not {size}.")
        self.offered = self.rows[:size]
        self._keeps_shape = isinstance(env.observation_space, spaces.Box) and bool(env.observation_space.shape)
        limit = float(np.abs(self.descriptions).max()) or 1.0
        self.action_space = spaces.Discrete(size)
        self.observation_space = spaces.Dict(
            state=env.observation_space if self._keeps_shape else spaces.flatten_space(env.observation_space),
            actions=spaces.Box(-limit, limit, (size, self.descriptions.shape[1]), np.float32),
            mask=spaces.MultiBinary(size),
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        state, info = self.env.reset(seed=seed, options=options)
        self.offered = self.np_random.choice(self.rows, len(self.offered), replace=False)
        return self._observation(state, info), info

    def step(self, action: int) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        state, reward, terminated, truncated, info = self.env.step(self.actions[self.offered[action]])
        return self._observation(state, info), reward, terminated, truncated, info

    def _observation(self, state: Any, info: dict[str, Any]) -> dict[str, Any]:
        allowed = np.asarray(info.get("action_mask", np.ones(len(self.descriptions))), np.int8)
        return {
            "state": state if self._keeps_shape else spaces.flatten(self.env.observation_space, state),
            "actions": self.descriptions[self.offered],
            "mask": allowed[self.offered],
        }
