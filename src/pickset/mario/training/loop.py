"""Train a Mario agent: map the levels, practise on training actions, and choose on validation actions."""

import contextlib
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from pickset.compute.devices import pick_device
from pickset.compute.kernels import fingerprint
from pickset.compute.threads import limited
from pickset.errors import PicksetError
from pickset.mario.agents import store
from pickset.mario.agents.presets import Settings, make_settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.levels import LEVELS, WHOLE_GAME, parse_levels
from pickset.mario.training.descriptions import learn_descriptions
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
from pickset.runs.directory import Run, open_run, start_run
from pickset.runs.numbers import whole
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


@dataclass(frozen=True)
class _Sitting:
    """What may differ each time that a run goes on."""

    rom: Path | str | None
    threads: int
    device: str
    force: bool
    quiet: bool


def train(
    out: Path | str,
    level: str | None = None,
    preset: str = "default",
    *,
    seed: int = 0,
    split_seed: int = 0,
    minutes: float | None = None,
    steps: int | None = None,
    start_from: Path | str | None = None,
    changes: Mapping[str, Any] | None = None,
    threads: int | None = None,
    rom: Path | str | None = None,
    device: str = "cpu",
    force: bool = False,
    quiet: bool = False,
) -> Outcome:
    """Train in the folder `out`, or go on with the same run there, until validation is solved or the budget is used.

    The budget is `minutes` or `steps`, ten minutes by default. `start_from` is a shipped agent's name or a run folder,
    whose weights a new run begins with. `changes` overrides settings of the preset by name. With `force`, another run
    in the folder is replaced.
    """
    budget = budget_of(minutes, steps)
    named: dict[str, Any] = {"seed": whole("seed", seed), "split_seed": whole("split_seed", split_seed, most=2**31 - 1)}
    if level is not None:
        named["level"] = ",".join(parse_levels(level))
    if start_from is not None:
        named["start_from"] = str(start_from)
    settings = make_settings(preset, named | dict(changes or {}))
    if WHOLE_GAME in parse_levels(settings.level):
        raise PicksetError("The whole game is played, not trained on. Train on its levels with --level all.")
    settings = _as_begun(settings, Path(out))
    pick_device(device)
    threads = min(torch.get_num_threads(), _MOST_THREADS) if threads is None else whole("threads", threads, 1, 1024)
    rows = _train(Path(out), settings, budget, _Sitting(rom, threads, device, force, quiet))
    best, last = kept_row(rows), rows[-1]
    summary = f"{'Solved' if last['solved'] else 'Stopped'} after {last['steps']:,} steps and {last['seconds']:.0f} s. "
    summary += f"The agent finishes {best['completion']:.0%} of episodes with validation actions."
    if best["completion"] < 0.9:
        summary += f" It is stuck most often {best['stuck']}. Run again with a larger budget to go on."
    return Outcome(Path(out), last["steps"], last["seconds"], last["solved"], best, summary)


def _as_begun(wanted: Settings, out: Path) -> Settings:
    """A run that began with Double DQN goes on with it, whichever learner its preset has."""
    with contextlib.suppress(PicksetError):  # `start_run` tells what is wrong with such a folder
        if (begun := open_run(out, store.KIND).settings(Settings)) == replace(wanted, ppo=None):
            return begun
    return wanted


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


def _train(out: Path, settings: Settings, budget: Budget, sitting: _Sitting) -> Metrics:
    # These come first: they check the ROM and the settings before anything is written, and they compile.
    machine: dict[str, Any] = {"rom": sitting.rom, "threads": sitting.threads}
    game, validate = training_env(settings, **machine), Validation(settings, **machine)
    game.reset()
    first_weights = _first_weights(out, settings, sitting)
    with limited(sitting.threads), start_run(out, store.KIND, settings, force=sitting.force) as run:
        began, earlier = time.monotonic(), (run.metrics() or [{}])[-1]
        teacher = _teacher(out / "teacher", settings, budget, sitting) if settings.teacher_share else None
        mapped = (settings.practice and settings.generated_share < 1) or settings.descriptions == "learned"
        maps = _maps(run, game, settings.seed, sitting) if mapped else []
        if settings.descriptions == "learned":
            if not run.has("descriptions"):
                snapshots = np.concatenate([level.starts for level in maps])
                run.save("descriptions", {"table": learn_descriptions(game, snapshots, settings.seed)})
            validate.learned = run.load("descriptions")[0]["table"]
        validate.streak = earlier.get("streak", 0)

        if settings.practice:
            tally = Tally(Practice(game, maps, settings, sitting.rom, earlier.get("steps", 0)), run)
        else:
            tally = Tally(GrowingClock(game, earlier.get("episodes", 0)), run)
        learner = _learner(store.as_described(tally, validate.learned), settings, teacher, sitting.device)
        if first_weights:
            learner.start_from(first_weights)

        def check(agent: Agent) -> dict[str, Any]:
            tally.save()
            return validate(agent)

        return fit(run, learner, check, budget, PANELS, head_start=time.monotonic() - began, quiet=sitting.quiet)


def _first_weights(out: Path, settings: Settings, sitting: _Sitting) -> Agent | None:
    """The agent that a run begins as. A run with a checkpoint no longer needs it, and it may be gone."""
    name = settings.start_from
    if not name or ((out / "checkpoint.safetensors").exists() and not sitting.force):
        return None
    mario = store.load(store.find(agent=name) if name in store.AGENTS else name, device=sitting.device)
    # With another split, it would have trained on some of the actions that this run holds out.
    for setting in ("split_seed", "hold_out", "presses", "actions", "descriptions"):
        if (theirs := getattr(mario.settings, setting)) != (ours := getattr(settings, setting)):
            raise PicksetError(f"{name} has {setting} {theirs}, so a run that starts from it cannot have {ours}.")
    return mario.agent


def _teacher(out: Path, settings: Settings, budget: Budget, sitting: _Sitting) -> Agent:
    part = Budget(budget.minutes and budget.minutes * settings.teacher_share, budget.steps)
    kept = {name: getattr(settings, name) for name in ("level", "seed", "split_seed", "presses", "hold_out")}
    _train(out, Settings(**kept), part, sitting)
    return store.load(out, device=sitting.device).agent


def _learner(env: VectorEnv, settings: Settings, teacher: Agent | None, device: str) -> Learner:
    if teacher:
        return Student(env, settings.learner, teacher, settings.seed, device)
    if settings.ppo:
        return PPO(env, settings.ppo, settings.seed, device, settings.reward_scale)
    return DQN(env, settings.learner, settings.seed, device, settings.reward_scale)


def _maps(run: Run, env: MarioVectorEnv, seed: int, sitting: _Sitting) -> list[LevelMap]:
    def map_of(level: str, start: np.ndarray) -> LevelMap:
        name = f"map-{level if level in LEVELS else fingerprint(start.tobytes())}"  # a level file may be edited
        if not run.has(name):
            run.save(name, explore(env.frame_code(start), env.split, start, np.random.default_rng(seed))._asdict())
        return LevelMap.from_arrays(run.load(name)[0])

    maps: list[LevelMap] = []
    quiet = sitting.quiet or len(env.levels) == 1
    with progress_bar("Mapping", quiet=quiet) as show, ThreadPoolExecutor(sitting.threads) as pool:
        for level, made in zip(env.levels, pool.map(map_of, env.levels, env.level_starts), strict=True):
            maps.append(made)
            show(len(maps) / len(env.levels), level)
    return maps
