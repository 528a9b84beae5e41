"""A trained Mario agent together with the environment that it was made for: from a run folder, or shipped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.mario.agents.presets import Settings
from pickset.mario.agents.redescribed import Redescribed
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game.actions import FIXED_SETS
from pickset.mario.levels import LEVELS, WHOLE_GAME, parse_levels
from pickset.rl.agent import WEIGHTS, Agent
from pickset.runs.directory import open_run

KIND = "mario"
SHIPPED = Path(__file__).parent / "shipped"
ALL_LEVELS, ZERO_SHOT = AGENTS = ("all-levels", "zero-shot")


def make_env(settings: Settings, count: int, **options: Any) -> MarioVectorEnv:
    """An environment with the observation, action length and split of `settings`. `options` add to and replace them."""
    if settings.actions in FIXED_SETS:
        options["actions"] = settings.actions
    shared = {name: getattr(settings, name) for name in ("level", "observation", "presses", "hold_out", "split_seed")}
    shared["threads"] = min(torch.get_num_threads(), count // 8 or 1)
    return MarioVectorEnv(count, **shared | options)


def as_described(env: VectorEnv, learned: np.ndarray | None) -> VectorEnv:
    return env if learned is None else Redescribed(env, learned)


@dataclass(frozen=True)
class MarioAgent:
    agent: Agent
    settings: Settings
    learned: np.ndarray | None  # its table of learned descriptions, if it has one

    def known_completion(self, level: str) -> float | None:
        """The share of its validation episodes on `level` that it finished, if it was validated there."""
        if level == self.settings.level:
            return self.agent.note.get("completion")
        return self.agent.note.get("by_level", {}).get(level)


def find(folder: Path | str | None = None, level: str | None = None, agent: str | None = None) -> Path:
    """The folder of whoever plays: a run's, a shipped agent's by name, or that of the shipped agent for `level`."""
    if folder is not None and agent is not None:
        raise PicksetError("Give a run folder or a shipped agent's name, not both.")
    if agent is not None and agent not in AGENTS:
        raise PicksetError(f"No agent named {agent!r} is shipped. Use {' or '.join(AGENTS)}, or a run folder.")
    if folder is not None:
        return Path(folder)
    first = parse_levels(level or LEVELS[0])[0]
    return SHIPPED / (agent or (ALL_LEVELS if first in (*LEVELS, WHOLE_GAME) else ZERO_SHOT))


def load(folder: Path | str | None = None, level: str | None = None, device: str = "cpu") -> MarioAgent:
    """The agent of a run folder; without one, the shipped agent for `level`."""
    run = open_run(find(folder, level), KIND)
    settings = run.settings(Settings)
    learned = run.load("descriptions")[0]["table"] if settings.descriptions == "learned" else None
    return MarioAgent(Agent.load(run.path / WEIGHTS, device), settings, learned)
