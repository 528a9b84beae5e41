"""Greedy play, and the policies that an agent is compared with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.rl.agent import Agent, Observation, Player, Policy
from pickset.rl.form import first_action, require_finite_rewards, require_playable
from pickset.runs.numbers import whole

ENDLESS = 100_000  # steps after which an episode with no `max_steps` is taken never to end


@dataclass(frozen=True)
class Episodes:
    """One entry for each episode. `info` holds the environment's info at the episode's last step, nested as it was."""

    returns: np.ndarray
    lengths: np.ndarray
    info: dict[str, Any]


def evaluate(
    policy: Agent | Policy, env: VectorEnv, seed: int = 0, patience: int | None = None, *, max_steps: int | None = None
) -> Episodes:
    """Play the first episode of each of `env`'s environments; counting later ones would favour short episodes.

    An episode is given up after `max_steps`, or after `patience` steps without a new high in its total reward.
    """
    require_playable(env)
    first, seed = first_action(env), whole("seed", seed, most=2**63)
    patience_steps = np.inf if patience is None else whole("patience", patience, 1)
    most_steps = np.inf if max_steps is None else whole("max_steps", max_steps, 1)
    count = env.num_envs
    player = Player(policy, count) if isinstance(policy, Agent) else policy
    observation, _ = env.reset(seed=seed)
    playing, starting = np.ones(count, bool), np.ones(count, bool)
    returns, best, lengths, idle = np.zeros(count), np.zeros(count), np.zeros(count, int), np.zeros(count, int)
    last: dict[str, Any] = {}
    while playing.any():
        if max_steps is None and lengths.max() >= ENDLESS:
            raise PicksetError(f"An episode has not ended in {ENDLESS:,} steps. Give max_steps, or use a TimeLimit.")
        slots = np.asarray(player.act(observation, starting, playing))
        if not observation["mask"][playing, slots[playing]].all():
            raise PicksetError("A masked action was chosen. Every offer must allow one, and a policy must pick it.")
        observation, reward, terminated, truncated, info = env.step(slots + first)
        require_finite_rewards(reward := np.where(playing, reward, 0))
        starting[:] = False
        returns += reward
        lengths += playing
        idle, best = np.where(returns > best, 0, idle + 1), np.maximum(best, returns)
        ended = playing & (terminated | truncated | (idle >= patience_steps) | (lengths >= most_steps))
        if ended.any():
            playing &= ~ended
            _keep(last, {name: part for name, part in info.items() if name != "final_info"}, ended)
            _keep(last, info.get("final_info", {}), ended)  # where SAME_STEP puts it
    return Episodes(returns, lengths, last)


def _keep(kept: dict[str, Any], info: dict[str, Any], ended: np.ndarray) -> None:
    """Copy the entries of the environments that ended. Gymnasium marks in `_name` those that have a `name`."""
    for name, values in info.items():
        rows = ended & info.get(f"_{name}", True)
        if isinstance(values, dict):
            _keep(kept.setdefault(name, {}), values, rows)
        elif isinstance(values, np.ndarray) and values.shape[:1] == ended.shape and not str(name).startswith("_"):
            earlier = kept.get(name, np.zeros_like(values))
            kept[name] = earlier.astype(np.result_type(earlier, values))
            kept[name][rows] = values[rows]


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    z = 1.96
    middle, half = successes + z**2 / 2, z * (successes * (trials - successes) / trials + z**2 / 4) ** 0.5
    return max(0.0, (middle - half) / (trials + z**2)), min(1.0, (middle + half) / (trials + z**2))


class RandomPolicy:
    """Uniform over the offer."""

    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)

    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return (self.random.random(observation["mask"].shape) + observation["mask"]).argmax(1)


class NearestSeen:
    """Gives each offered action the agent's value of the nearest description that it trained on.

    If this plays as well as the agent, the agent has learned no more than a look-up.
    """

    def __init__(self, agent: Agent, count: int, seen: np.ndarray) -> None:
        self.player, self.seen = Player(agent, count), seen
        self._offered = self._nearest = np.zeros(0)

    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        offered = observation["actions"]
        if self._offered.shape != offered.shape:
            self._offered, self._nearest = np.full_like(offered, np.nan), np.zeros_like(offered)
        for row in np.flatnonzero((offered != self._offered).any((1, 2)) & wanted):
            closeness = offered[row] @ self.seen.T - (self.seen**2).sum(1) / 2
            self._offered[row], self._nearest[row] = offered[row], self.seen[closeness.argmax(1)]
        return self.player.act({**observation, "actions": self._nearest}, starting, wanted)
