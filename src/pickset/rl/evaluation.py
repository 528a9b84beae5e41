"""Greedy play, and the policies that an agent is compared with."""

from dataclasses import dataclass

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from pickset.errors import PicksetError
from pickset.rl.action_sets import autoreset_mode, offer_spaces
from pickset.rl.agent import Agent, Observation, Player, Policy


@dataclass(frozen=True)
class Episodes:
    """One entry for each episode. `info` holds the arrays of the environment's info at the episode's last step."""

    returns: np.ndarray
    lengths: np.ndarray
    info: dict[str, np.ndarray]


def evaluate(policy: Agent | Policy, env: VectorEnv, seed: int = 0, patience: int | None = None) -> Episodes:
    """Play the first episode of each of `env`'s environments; counting later ones would favour short episodes.

    With `patience`, an episode is given up after that many steps without a new high in its total reward.
    """
    offer_spaces(env)
    if autoreset_mode(env) == AutoresetMode.DISABLED:
        raise PicksetError(
            "Episodes end at different times, so they must reset themselves. Use another autoreset mode."
        )
    count = env.num_envs
    player = Player(policy, count) if isinstance(policy, Agent) else policy
    observation, _ = env.reset(seed=seed)
    playing, starting = np.ones(count, bool), np.ones(count, bool)
    returns, best, lengths, idle = np.zeros(count), np.zeros(count), np.zeros(count, int), np.zeros(count, int)
    last: dict[str, np.ndarray] = {}
    while playing.any():
        observation, reward, terminated, truncated, info = env.step(player.act(observation, starting, playing))
        starting[:] = False
        returns += reward * playing
        lengths += playing
        idle, best = np.where(returns > best, 0, idle + 1), np.maximum(best, returns)
        ended = playing & (terminated | truncated | (idle >= (patience or np.inf)))
        if ended.any():
            playing &= ~ended
            for name, values in (info | info.get("final_info", {})).items():  # where SAME_STEP keeps it
                if isinstance(values, np.ndarray) and not name.startswith("_"):
                    last.setdefault(name, np.zeros_like(values))[ended] = values[ended]
    return Episodes(returns, lengths, last)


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
