"""How an agent does with validation actions: greedy episodes from the level's start, on offers fixed by the seed."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from pickset.mario.agents import store
from pickset.mario.agents.presets import Settings
from pickset.mario.levels import parse_levels
from pickset.rl.agent import Agent
from pickset.rl.evaluation import Episodes, evaluate

STICKY, RANDOM_START = 0.25, 30
PANELS = {
    "Completion with validation actions": ["completion", "completion_16_offered", "completion_sticky"],
    "Reward (Eq. 1) with validation actions": ["reward"],
    "Return in training": ["train_return"],
}
_CONDITIONS: dict[str, dict[str, Any]] = {
    "completion": {},
    "completion_16_offered": {"offer": 16},
    "completion_sticky": {"sticky": STICKY, "random_start": RANDOM_START},
}
_PATIENCE = 150
_HARDER_FROM = 0.6  # the harder conditions are played only by an agent that finishes this share of plain episodes
_ROUNDS, _NEARLY = 4, 0.04  # an agent this near to the goals plays more rounds, for a surer figure
_STREAK = 3  # validations in a row that must meet the goals, each on other offers, so that luck does not end training


class Validation:
    def __init__(self, settings: Settings, **machine: Any) -> None:
        self.settings = settings
        self.learned: np.ndarray | None = None  # descriptions to show in place of buttons
        self.streak = 0
        self.levels = parse_levels(settings.level)
        count = max(settings.validation_episodes, 4 * len(self.levels) * (len(self.levels) > 1))
        self.goals = {name: goal for name, goal in zip(_CONDITIONS, settings.stop_at, strict=True) if goal}
        self.envs = {
            name: store.make_env(settings, count, actions="validation", one_episode=True, **machine | options)
            for name, options in _CONDITIONS.items()
            if name == "completion" or name in self.goals
        }

    def __call__(self, agent: Agent) -> dict[str, Any]:
        played: dict[str, list[Episodes]] = defaultdict(list)
        row: dict[str, Any] = {}
        for turn in range(_ROUNDS):
            for name, env in self.envs.items():
                seed = self.settings.seed + (self.streak * _ROUNDS + turn << 32)
                played[name].append(evaluate(agent, store.as_described(env, self.learned), seed, _PATIENCE))
                row[name] = float(np.mean([episodes.info["success"] for episodes in played[name]]))
                if row["completion"] < _HARDER_FROM:
                    break
            margin = min((row.get(name, 0) - goal for name, goal in self.goals.items()), default=-1)
            if margin < -_NEARLY:
                break
        row["reward"] = float(np.mean([episodes.returns for episodes in played["completion"]]))
        if len(self.levels) > 1:
            finished = np.mean([episodes.info["success"] for episodes in played["completion"]], 0)
            row["by_level"] = {
                name: finished[at :: len(self.levels)].mean().item() for at, name in enumerate(self.levels)
            }
        # Plain completion counts twice. Reward orders agents that finish equally often, or never.
        score = sum(row.get(name, 0) for name in self.envs) + row["completion"] + row["reward"] / 1e5
        self.streak = self.streak + 1 if margin >= 0 else 0
        row |= {"stuck": self._stuck(played["completion"]), "score": score}
        return row | {"streak": self.streak, "solved": self.streak >= _STREAK}

    def _stuck(self, played: list[Episodes]) -> str:
        """Where episodes fail most often."""
        places = Counter(
            f"in {self.levels[game % len(self.levels)]} near x = {episodes.info['x'][game] // 64 * 64 + 32}"
            for episodes in played
            for game in np.flatnonzero(~episodes.info["success"])
        )
        return places.most_common(1)[0][0] if places else ""
