"""Score an agent by the paper's protocol: greedy, one life, the level's whole clock, a fresh offer each episode."""

import functools
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from pickset import rl
from pickset.errors import PicksetError
from pickset.mario.agents import store
from pickset.mario.agents.look_ahead import LookAhead
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import actions as action_sets
from pickset.mario.game.life import OUTCOMES
from pickset.mario.levels import LEVELS, parse_levels
from pickset.rl.agent import Policy
from pickset.rl.evaluation import NearestSeen, RandomPolicy, wilson_interval
from pickset.runs.numbers import whole
from pickset.runs.progress import progress_bar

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
    look_ahead: bool = False
    ended_in: dict[str, int] | None = None  # of the whole game's episodes, how many ended in each level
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
    agent: str | None = None,
    look_ahead: bool = False,
    rom: Path | str | None = None,
    device: str = "cpu",
    quiet: bool = True,
) -> Score:
    """Play `episodes` on each level with the agent of a run folder, the shipped `agent`, or one that suits it.

    `level` defaults to a given agent's own levels, or 1-1. With `look_ahead`, the random policy is the search alone.
    """
    if policy not in POLICIES:
        raise PicksetError(f"There is no policy {policy!r}. Use {', '.join(POLICIES)}.")
    if look_ahead and policy == "nearest-seen":
        raise PicksetError("Looking ahead goes with the policies agent and random, not with nearest-seen.")
    episodes, seed = whole("episodes", episodes, 1, MOST_EPISODES), whole("seed", seed)
    action_sets.split_index(actions)
    load = functools.cache(functools.partial(store.load, device=device))
    own_levels = load(store.find(folder, None, agent)).settings.level if folder or agent else LEVELS[0]
    levels = parse_levels(level or own_levels)
    options = {"actions": actions, "offer": offer, "sticky": sticky, "random_start": random_start, "rom": rom}
    at_once = _AT_ONCE // 8 if look_ahead else _AT_ONCE
    played: list[rl.Episodes] = []
    seen: set[int] = set()
    with progress_bar("Playing", quiet=quiet) as show:
        for done, (name, first) in enumerate(batches := list(product(levels, range(0, episodes, at_once)))):
            show(done / len(batches), name)
            mario = load(store.find(folder, name, agent))
            count, batch_seed = min(at_once, episodes - first), seed + (first << 32)
            env = store.make_env(mario.settings, count, level=name, one_episode=True, **options)
            seen |= _trained_on(mario, env, batch_seed)
            chooser = _policy(policy, look_ahead, mario, env, batch_seed)
            played.append(rl.evaluate(chooser, store.as_described(env, mario.learned), batch_seed))

    rewards = np.concatenate([batch.returns for batch in played])
    x, outcome, finished = (np.concatenate([b.info[key] for b in played]) for key in ("x", "outcome", "success"))
    last_levels = [level for batch in played for level in batch.info.get("level", ())]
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
        look_ahead=bool(look_ahead),
        ended_in=dict(Counter(LEVELS[level] for level in sorted(last_levels) if level < len(LEVELS))) or None,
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


def _policy(name: str, look_ahead: bool, mario: store.MarioAgent, env: MarioVectorEnv, seed: int) -> Policy:
    if look_ahead:
        return LookAhead(env, mario if name == "agent" else None, seed)
    if name == "random":
        return RandomPolicy(seed)
    if name == "agent" or mario.settings.actions in action_sets.FIXED_SETS:  # a fixed set is its own nearest
        return rl.Player(mario.agent, env.num_envs)
    ids = np.append(action_sets.members(env.split, action_sets.split_index(mario.settings.actions)), action_sets.NOOP)
    ids = np.random.default_rng(seed).permutation(ids)  # so that ties go to no button in particular
    seen = action_sets.describe(ids, mario.settings.presses)[1] if mario.learned is None else mario.learned[ids]
    return NearestSeen(mario.agent, env.num_envs, seen)
