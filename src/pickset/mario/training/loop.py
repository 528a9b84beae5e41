"""Train a Mario agent: map the levels, practise on training actions, and choose on validation actions."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from pickset.compute.devices import pick_device
from pickset.mario.agents import store
from pickset.mario.agents.descriptions import learn_descriptions
from pickset.mario.agents.presets import PRESETS, Settings, make_settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.levels import parse_levels
from pickset.mario.training.maps import LevelMap, explore
from pickset.mario.training.practice import GrowingClock, Practice
from pickset.mario.training.tally import Tally
from pickset.mario.training.validation import PANELS, Validation
from pickset.rl.agent import Agent
from pickset.rl.distil import Student
from pickset.rl.dqn import DQN
from pickset.rl.learner import Learner
from pickset.rl.ppo import PPO
from pickset.rl.sitting import Budget, Metrics, fit, kept_row
from pickset.runs.directory import Run, start_run
from pickset.runs.progress import progress_bar

DEFAULT_MINUTES = 10.0
_MOST_THREADS = 8  # by default: the networks are too small to keep more busy


@dataclass(frozen=True)
class Outcome:
    folder: Path
    steps: int
    seconds: float
    solved: bool
    validation: dict[str, Any]  # the metrics of the agent that was kept
    summary: str


def train(
    out: Path | str,
    level: str | None = None,
    preset: str = "default",
    *,
    seed: int = 0,
    split_seed: int = 0,
    minutes: float | None = None,
    steps: int | None = None,
    changes: Mapping[str, Any] | None = None,
    threads: int | None = None,
    rom: Path | str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Outcome:
    """Train in the folder `out`, or go on with the same run there, until validation is solved or the budget is used.

    The budget is `minutes` or `steps`, ten minutes by default. `changes` overrides settings of the preset by name.
    """
    budget = budget_of(minutes, steps)
    named = {"seed": seed, "split_seed": split_seed} | ({"level": ",".join(parse_levels(level))} if level else {})
    settings = make_settings(preset, named | dict(changes or {}))
    pick_device(device)
    machine = {"rom": rom, "threads": min(torch.get_num_threads(), _MOST_THREADS) if threads is None else threads}
    rows = _train(Path(out), settings, budget, machine, device, quiet)
    best, last = kept_row(rows), rows[-1]
    summary = f"{'Solved' if last['solved'] else 'Stopped'} after {last['steps']:,} steps and {last['seconds']:.0f} s. "
    summary += f"The agent finishes {best['completion']:.0%} of episodes with validation actions."
    if best["completion"] < 0.9:
        summary += f" It is stuck most often {best['stuck']}. Run again with a larger budget to go on."
    return Outcome(Path(out), last["steps"], last["seconds"], last["solved"], best, summary)


def budget_of(minutes: float | None, steps: int | None) -> Budget:
    return Budget(DEFAULT_MINUTES if minutes is None and steps is None else minutes, steps)


def training_env(settings: Settings, **machine: Any) -> MarioVectorEnv:
    names = ("actions", "offer", "offer_each_step", "sufficient_sets", "noop", "random_start")
    return store.make_env(
        settings,
        settings.games,
        observation="both" if settings.teacher_share else settings.observation,
        smallest_offer=min(settings.smallest_offer, settings.offer),
        # A stride through the games, so that stickiness does not go with the learner's temperatures.
        sticky=np.arange(settings.games) % 4 / 3 * settings.sticky,
        **{name: getattr(settings, name) for name in names} | machine,
    )


def _train(out: Path, settings: Settings, budget: Budget, machine: dict[str, Any], device: str, quiet: bool) -> Metrics:
    # Environments first: they check the ROM and the settings before anything is written, and they compile.
    game, validate = training_env(settings, **machine), Validation(settings, **machine)
    game.reset()
    torch.set_num_threads(machine["threads"])  # Numba's first parallel call resets the OpenMP count that torch shares
    with start_run(out, store.KIND, settings) as run:
        began = time.monotonic()
        teacher = None
        if settings.teacher_share:
            share = settings.teacher_share
            part = Budget(budget.minutes and budget.minutes * share, budget.steps)
            kept = {name: getattr(settings, name) for name in ("level", "seed", "split_seed", "presses", "hold_out")}
            _train(out / "teacher", replace(PRESETS["default"], **kept), part, machine, device, quiet)
            teacher = store.load(out / "teacher", device=device).agent
        mapped = (settings.practice and settings.generated_share < 1) or settings.descriptions == "learned"
        maps = _maps(run, game, settings.seed, quiet) if mapped else []
        if settings.descriptions == "learned":
            if not run.has("descriptions"):
                snapshots = np.concatenate([level.starts for level in maps])
                run.save("descriptions", {"table": learn_descriptions(game, snapshots, settings.seed)})
            validate.learned = run.load("descriptions")[0]["table"]

        episodes = rows[-1]["episodes"] if (rows := run.metrics()) else 0
        tally = Tally(Practice(game, maps, settings, machine["rom"]) if settings.practice else GrowingClock(game, episodes), run)
        env = store.as_described(tally, validate.learned)
        learner = _learner(env, settings, teacher, device)
        if settings.start_from and not run.has("checkpoint"):
            learner.start_from(store.load(settings.start_from, device=device).agent)

        def check(agent: Agent) -> dict[str, Any]:
            tally.save()
            return validate(agent)

        return fit(run, learner, check, budget, PANELS, head_start=time.monotonic() - began, quiet=quiet)


def _learner(env: VectorEnv, settings: Settings, teacher: Agent | None, device: str) -> Learner:
    if teacher:
        return Student(env, settings.learner, teacher, settings.seed, device)
    if settings.ppo:
        return PPO(env, settings.ppo, settings.seed, device, settings.reward_scale)
    return DQN(env, settings.learner, settings.seed, device, settings.reward_scale)


def _maps(run: Run, env: MarioVectorEnv, seed: int, quiet: bool) -> list[LevelMap]:
    maps: list[LevelMap] = []
    with progress_bar("Mapping", quiet=quiet or len(env.levels) == 1) as show:
        for level, start in zip(env.levels, env.level_starts, strict=True):
            show(len(maps) / len(env.levels), level)
            if not run.has(name := f"map-{level}"):
                run.save(name, explore(env.console.frame_code, env.split, start, np.random.default_rng(seed))._asdict())
            maps.append(LevelMap.from_arrays(run.load(name)[0]))
    return maps
