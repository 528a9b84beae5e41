"""How an agent does with validation actions: greedy episodes from the level's start, on the same offers every time."""

from collections import Counter
from typing import Any

import numpy as np

from pickset.mario import agents
from pickset.mario.levels import parse_levels
from pickset.mario.presets import Settings
from pickset.rl.agent import Agent
from pickset.rl.evaluation import evaluate

STICKY, RANDOM_START = 0.25, 30
PANELS = {
    "Completion with validation actions": ["completion", "completion_16_offered", "completion_sticky"],
    "Reward (Eq. 1) with validation actions": ["reward"],
    "Return in training": ["train_return"],
}
_HARDER: dict[str, dict[str, Any]] = {
    "completion_16_offered": {"offer": 16},
    "completion_sticky": {"sticky": STICKY, "random_start": RANDOM_START},
}
_PATIENCE = 150
_HARDER_FROM = 0.6  # the harder conditions are played only by an agent that finishes this share of plain episodes


class Validation:
    def __init__(self, settings: Settings, **machine: Any) -> None:
        self.settings, self.learned = settings, None
        self.levels = parse_levels(settings.level)
        count = max(settings.validation_episodes, 4 * len(self.levels) * (len(self.levels) > 1))
        conditions = {"completion": {}} | (_HARDER if settings.practice else {})
        self.envs = {
            name: agents.make_env(settings, count, actions="validation", **machine | options)
            for name, options in conditions.items()
        }

    def __call__(self, agent: Agent) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for name, env in self.envs.items():
            episodes = evaluate(agent, agents.as_described(env, self.learned), self.settings.seed, _PATIENCE)
            row[name] = float(episodes.info["success"].mean())
            if name == "completion":
                row["reward"] = float(episodes.returns.mean())
                failed = np.flatnonzero(~episodes.info["success"])
                places = Counter((game % len(self.levels), episodes.info["x"][game] // 64) for game in failed)
                for (level, stretch), _ in places.most_common(1):
                    row["stuck"] = f"in {self.levels[level]} near x = {stretch * 64 + 32}"
                if row[name] < _HARDER_FROM:
                    break
        completion = sum(row.get(name, 0) for name in self.envs) / len(self.envs)
        solved = min(completion, row["completion"]) >= self.settings.stop_at
        # Plain completion counts twice. Reward orders agents that finish equally often, or never.
        return row | {"score": completion + row["completion"] / 3 + row["reward"] / 1e5, "solved": solved}
