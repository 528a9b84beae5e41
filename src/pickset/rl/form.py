"""The form of environment that `pickset.rl` trains on, and what is refused."""

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv

from pickset.errors import PicksetError

LARGEST_INPUT = 1e30  # float32 holds a little more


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
    choice, slots = env.single_action_space, actions.shape[0]
    if not isinstance(choice, spaces.Discrete) or choice.n != slots:
        raise PicksetError(f"With {slots} actions on offer, the action space must be Discrete({slots}), not {choice}.")
    return state, actions


def first_action(env: VectorEnv) -> int:
    """The action that plays an offer's first slot: 0, unless the `Discrete` space has another `start`."""
    offer_spaces(env)
    assert isinstance(env.single_action_space, spaces.Discrete)
    return int(env.single_action_space.start)


def autoreset_mode(env: VectorEnv) -> AutoresetMode:
    # The instance knows best: several may share one `metadata`, which then tells of the last that was made.
    own = getattr(env.unwrapped, "autoreset_mode", None)
    return AutoresetMode(own or env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))


def require_playable(env: VectorEnv, like: VectorEnv | None = None) -> None:
    """Refuse an environment that cannot be evaluated in, or not by an agent that was trained in `like`."""
    ours, theirs = ((state.shape, actions.shape[1]) for state, actions in map(offer_spaces, (env, like or env)))
    if ours != theirs:
        raise PicksetError(
            f"Training has a state and descriptions of sizes {theirs}, but another environment has {ours}. "
            "Make them alike; only the number of actions on offer may differ."
        )
    if autoreset_mode(env) == AutoresetMode.DISABLED:
        raise PicksetError(
            "Episodes end at different times, so they must reset themselves. Use another autoreset mode."
        )


def require_finite_rewards(reward: np.ndarray) -> None:
    _require_finite(reward, "reward")


def require_finite_states(state: np.ndarray) -> None:
    if state.dtype.kind == "f":
        _require_finite(state, "`state`")


def _require_finite(values: np.ndarray, name: str) -> None:
    if not float(np.abs(values).max()) < LARGEST_INPUT:
        place = tuple(np.argwhere(~(np.abs(values, dtype=float) < LARGEST_INPUT))[0].tolist())
        where = f" at index {', '.join(map(str, place[1:]))}" if place[1:] else ""
        raise PicksetError(
            f"Environment {place[0]} gave a {name} of {str(values[place]).replace('nan', 'NaN')}{where}. "
            f"Make it give finite numbers, below {LARGEST_INPUT:g}."
        )
