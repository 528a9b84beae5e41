"""A wrapper that gives an existing environment the form that `pickset.rl` trains on."""

from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from pickset.errors import PicksetError
from pickset.runs.numbers import positive, whole


def split_actions(count: int, seed: int = 0, held_out: float = 0.15) -> dict[str, np.ndarray]:
    """Disjoint `train`, `validation` and `test` rows of a table of `count` actions."""
    count, seed = whole("count", count, most=10**8), whole("seed", seed, most=2**63)
    size = max(1, round(count * positive("held_out", held_out, 0.5)))
    if count <= 2 * size:
        raise PicksetError(f"{count} actions are too few to hold out {size} twice. Add actions or lower held_out.")
    test, validation, train = np.split(np.random.default_rng(seed).permutation(count), [size, 2 * size])
    return {"train": np.sort(train), "validation": np.sort(validation), "test": np.sort(test)}


def _as_table(descriptions: Any) -> np.ndarray:
    refusal = PicksetError("descriptions must hold a row of finite numbers for each action, all equally long.")
    try:
        table = np.asarray(descriptions, np.float32).reshape(len(descriptions), -1)
    except (TypeError, ValueError) as error:
        raise refusal from error
    if not table.size or not np.isfinite(table).all():
        raise refusal
    return table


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
    An `action_mask` in the environment's info, or its `action_masks()` method, masks the offer at each step.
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
        self.descriptions = _as_table(descriptions)
        count = len(self.descriptions)
        self.actions = _default_actions(env.action_space, self.descriptions) if actions is None else actions
        if len(self.actions) != count:
            raise PicksetError(f"Give one description for each action: there are {count} for {len(self.actions)}.")
        self.rows = np.arange(count) if rows is None else np.asarray(rows)
        if self.rows.ndim != 1 or self.rows.dtype.kind not in "iu" or not np.isin(self.rows, np.arange(count)).all():
            raise PicksetError(f"rows must list one or more row numbers from 0 to {count - 1}.")
        size = len(self.rows) if offer is None else whole("offer", offer, 1, len(self.rows))
        self._has_masks = env.has_wrapper_attr("action_masks")
        self._mask = self._all_allowed = np.ones(size, np.int8)
        self.offered = self._drawn = self.rows[:size]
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
        self._drawn = self.np_random.choice(self.rows, len(self.offered), replace=False)
        return self._observation(state, info), info

    def step(self, action: int) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        state, reward, terminated, truncated, info = self.env.step(self.actions[self.offered[action]])
        return self._observation(state, info), reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """Which slots may be played now, under the name by which sb3-contrib's MaskablePPO asks."""
        return self._mask.astype(bool)

    def _observation(self, state: Any, info: dict[str, Any]) -> dict[str, Any]:
        allowed, self.offered = self._allowed_rows(info), self._drawn
        if allowed is None:
            self._mask = self._all_allowed.copy()
        else:
            if not allowed[self.offered].any() and len(legal := self.rows[allowed[self.rows]]):
                self.offered = np.append(self._drawn[:-1], self.np_random.choice(legal))  # for this step only
            self._mask = allowed[self.offered].astype(np.int8)
        return {
            "state": state if self._keeps_shape else spaces.flatten(self.env.observation_space, state),
            "actions": self.descriptions[self.offered],
            "mask": self._mask,
        }

    def _allowed_rows(self, info: dict[str, Any]) -> np.ndarray | None:
        """A mask over the table's rows, or None if the environment gives none."""
        count = len(self.descriptions)
        if "action_mask" in info:
            mask = np.asarray(info["action_mask"], bool)
            if mask.shape == (count,):
                return mask
        elif self._has_masks:
            mask = np.asarray(self.env.get_wrapper_attr("action_masks")(), bool)
        else:
            return None
        space = self.env.action_space
        if isinstance(space, spaces.Discrete) and mask.shape == (space.n,):
            return mask[np.asarray(self.actions) - space.start]
        if mask.shape != (count,):
            raise PicksetError(f"The action mask has shape {mask.shape}. Give an entry for each of the {count} rows.")
        return mask
