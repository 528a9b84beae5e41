"""Score an agent by the paper's protocol: greedy, one life, the level's whole clock, a fresh offer each episode."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pickset import rl
from pickset.errors import PicksetError
from pickset.mario.agents import store
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import actions as action_sets
from pickset.mario.game.life import OUTCOMES
from pickset.mario.levels import parse_levels
from pickset.rl.agent import Policy
from pickset.rl.evaluation import NearestSeen, RandomPolicy, wilson_interval

POLICIES = ("agent", "random", "nearest-seen")
MOST_EPISODES = 100_000
_AT_ONCE = 256
_PIPES = {"pipe2": 600, "pipe3": 750, "pipe4": 900}  # on 1-1, the final x that counts as past each


@dataclass(frozen=True)
class Score:
    level: str
    actions: str
    policy: str
    episodes: int
    completion: float
    completion_interval: tuple[float, float]  # Wilson, 95%
    reward_mean: float
    reward_std: float
    train_actions_offered: int  # distinct offered actions, NOOP aside, that the agent trained on
    endings: dict[str, int]
    completion_by_level: dict[str, float]
    pipe2: float | None = None
    pipe3: float | None = None
    pipe4: float | None = None

    def summary(self) -> str:
        low, high = self.completion_interval
        finished = f"finished {self.endings.get('finished', 0)} of {self.episodes} episodes ({low:.0%} to {high:.0%})"
        return f"{finished}, reward {self.reward_mean:.0f} +- {self.reward_std:.0f}."


def evaluate(
    folder: Path | str | None = None,
    level: str | None = None,
    *,
    actions: str = "test",
    offer: int = 64,
    episodes: int = 100,
    seed: int = 0,
    sticky: float = 0.0,
    random_start: int = 0,
    policy: str = "agent",
    rom: Path | str | None = None,
    device: str = "cpu",
) -> Score:
    """Play `episodes` on each level with the agent of a run folder, or without one with the shipped agents.

    `level` defaults to the levels that the agent trained on.
    """
    if policy not in POLICIES:
        raise PicksetError(f"There is no policy {policy!r}. Use {', '.join(POLICIES)}.")
    if not 1 <= episodes <= MOST_EPISODES:
        raise PicksetError(f"Play from 1 to {MOST_EPISODES:,} episodes, not {episodes}.")
    action_sets.split_index(actions)
    levels = parse_levels(level or store.load(folder).settings.level)
    options = {"actions": actions, "offer": offer, "sticky": sticky, "random_start": random_start, "rom": rom}
    played: list[rl.Episodes] = []
    seen: set[int] = set()
    for name in levels:
        mario = store.load(folder, name, device)
        for first in range(0, episodes, _AT_ONCE):
            env = store.make_env(
                mario.settings, min(_AT_ONCE, episodes - first), level=name, one_episode=True, **options
            )
            batch_seed = seed + (first << 32)
            seen |= _trained_on(mario, env, batch_seed)
            chooser = _policy(policy, mario, env, batch_seed)
            played.append(rl.evaluate(chooser, store.as_described(env, mario.learned), batch_seed))

    rewards = np.concatenate([batch.returns for batch in played])
    x, outcome, finished = (np.concatenate([b.info[key] for b in played]) for key in ("x", "outcome", "success"))
    pipes: dict[str, Any] = {pipe: float((x >= end).mean()) for pipe, end in _PIPES.items() if levels == ("1-1",)}
    return Score(
        level=",".join(levels),
        actions=mario.settings.actions if mario.settings.actions in action_sets.FIXED_SETS else actions,
        policy=policy,
        episodes=len(rewards),
        completion=float(finished.mean()),
        completion_interval=wilson_interval(int(finished.sum()), len(finished)),
        reward_mean=float(rewards.mean()),
        reward_std=float(rewards.std()),
        train_actions_offered=len(seen),
        endings=dict(Counter(OUTCOMES[ending] for ending in outcome).most_common()),
        completion_by_level=dict(zip(levels, finished.reshape(len(levels), -1).mean(1).tolist(), strict=True)),
        **pipes,
    )


def _trained_on(mario: store.MarioAgent, env: MarioVectorEnv, seed: int) -> set[int]:
    """The actions in the offers that this seed draws, and that were also offered in training."""
    env.reset(seed=seed)
    offered = set(env.ids.ravel().tolist()) - {action_sets.NOOP}
    if mario.settings.actions in action_sets.FIXED_SETS:
        return offered
    part = action_sets.split_index(mario.settings.actions)
    return {action for action in offered if action_sets.part_of(env.split, action) == part}


def _policy(name: str, mario: store.MarioAgent, env: MarioVectorEnv, seed: int) -> Policy:
    if name == "random":
        return RandomPolicy(seed)
    if name == "agent" or mario.settings.actions in action_sets.FIXED_SETS:  # a fixed set is its own nearest
        return rl.Player(mario.agent, env.num_envs)
    ids = np.append(action_sets.members(env.split, action_sets.split_index(mario.settings.actions)), action_sets.NOOP)
    ids = np.random.default_rng(seed).permutation(ids)  # so that ties go to no button in particular
    seen = action_sets.describe(ids, mario.settings.presses)[1] if mario.learned is None else mario.learned[ids]
    return NearestSeen(mario.agent, env.num_envs, seen)
