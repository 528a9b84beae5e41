"""A trained Mario agent together with the environment that it was made for: from a run folder, or shipped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.mario.agents.descriptions import Redescribed
from pickset.mario.agents.presets import Settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game.actions import FIXED_SETS
from pickset.mario.levels import parse_levels
from pickset.rl.agent import WEIGHTS, Agent
from pickset.runs.directory import open_run

KIND = "mario"
SHIPPED = Path(__file__).parent / "shipped"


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


def load(folder: Path | str | None = None, level: str | None = None, device: str = "cpu") -> MarioAgent:
    """The agent of a run folder; without one, the shipped agent for `level`."""
    if folder is None:
        folder = SHIPPED / parse_levels(level or "1-1")[0]
        if not folder.is_dir():
            raise PicksetError(f"No agent is shipped for {level}. Train one with: pickset mario train --level {level}")
    run = open_run(folder, KIND)
    settings = run.settings(Settings)
    learned = run.load("descriptions")[0]["table"] if settings.descriptions == "learned" else None
    return MarioAgent(Agent.load(run.path / WEIGHTS, device), settings, learned)
