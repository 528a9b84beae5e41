"""The training loop: advance, validate, keep the best, checkpoint, and go on from a checkpoint."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.rl.agent import WEIGHTS, Agent
from pickset.rl.dqn import DQN
from pickset.rl.evaluation import evaluate
from pickset.rl.learner import Learner
from pickset.rl.settings import LearnerSettings
from pickset.runs.directory import Run, start_run
from pickset.runs.progress import deferred_interrupt, progress_bar

# Gives metrics for an agent. The one with the highest `score` is kept, and training ends once `solved` is true.
Validate = Callable[[Agent], dict[str, Any]]
Metrics = list[dict[str, Any]]


@dataclass(frozen=True)
class Budget:
    """How long a run trains in all, counting its earlier sittings. Give one of the two."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        given = [amount for amount in (self.minutes, self.steps) if amount is not None]
        if len(given) != 1 or not 0 < given[0] < float("inf"):
            raise PicksetError("Give either minutes or steps, as a number above 0.")

    def used(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / 60 / (self.minutes or 1)


def train(
    env: VectorEnv,
    out: Path | str,
    settings: LearnerSettings | None = None,
    *,
    validation_env: VectorEnv | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    quiet: bool = False,
) -> Agent:
    """Train in the folder `out`, or go on with the same run there.

    Returns the agent with the best mean return in `validation_env`, or without one the last agent.
    """
    budget, settings = Budget(minutes, steps), settings or LearnerSettings()
    learner = DQN(env, settings, seed, device, reward_scale=None)

    def validate(agent: Agent) -> dict[str, Any]:
        if validation_env is None:
            return {"score": learner.steps}
        mean = float(evaluate(agent, validation_env, seed).returns.mean())
        return {"score": mean, "validation_return": mean}

    name = spec.id if (spec := env.unwrapped.spec) else None
    identity = _Identity(settings, seed, name, str(env.single_observation_space))
    with start_run(out, "rl", identity) as run:
        fit(run, learner, validate, budget, {"Return": ["train_return", "validation_return"]}, quiet=quiet)
        return Agent.load(run.path / WEIGHTS, device)


@dataclass(frozen=True)
class _Identity:
    learner: LearnerSettings
    seed: int
    environment: str | None
    observations: str


def fit(
    run: Run,
    learner: Learner,
    validate: Validate,
    budget: Budget,
    panels: dict[str, list[str]],
    *,
    head_start: float = 0.0,
    quiet: bool = False,
) -> Metrics:
    """Train until the budget is used, validation is solved or Ctrl-C is pressed, and return the run's metrics.

    `head_start` is the seconds of the budget that preparation has used.
    """
    rows: Metrics = []
    if run.has("checkpoint"):
        arrays, note = run.load("checkpoint")
        learner.restore(arrays, note)
        rows = note["metrics"]
    began = time.monotonic() - (rows[-1]["seconds"] if rows else head_start)
    every, status, checking = learner.settings.validate_every, "", 0.0

    def used() -> float:  # leaves time for the last validation
        return budget.used(learner.steps, time.monotonic() - began + checking)

    learner.start()
    with deferred_interrupt() as interrupted, progress_bar("Training", quiet=quiet) as show:
        while not rows or (used() < 1 and not rows[-1].get("solved") and not interrupted.is_set()):
            due = (learner.steps // every + 1) * every
            while learner.steps < due and used() < 1 and not interrupted.is_set():
                learner.advance(used())
                if learner.replay.steps % 32 == 0:
                    show(used(), f"{learner.steps:,} steps{status}")
            paused = time.monotonic()
            rows.append(learner.report() | validate(learner.agent) | {"seconds": round(time.monotonic() - began, 2)})
            _save(run, learner, rows)
            checking = time.monotonic() - paused
            status = "".join(f", {name.replace('_', ' ')} {rows[-1][name]:.2f}" for name in _shown(panels, rows[-1]))
        _draw(run, rows, panels)
    return rows


def kept_row(rows: Metrics) -> dict[str, Any]:
    """The validation of the agent that a run keeps: the solved one, or else the latest with the best score."""
    return max(reversed(rows), key=lambda row: (row.get("solved", False), row.get("score", 0)))


def _shown(panels: dict[str, list[str]], row: dict[str, Any]) -> list[str]:
    return [name for name in next(iter(panels.values())) if row.get(name) is not None]


def _save(run: Run, learner: Learner, rows: Metrics) -> None:
    # The weights go first: a checkpoint never names a best agent that is not on disk.
    if rows[-1] is kept_row(rows):
        Agent(learner.agent.network, rows[-1]).save(run.path / WEIGHTS)
    arrays, note = learner.checkpoint()
    run.save("checkpoint", arrays, note | {"metrics": rows})
    run.save_metrics(rows)


def _draw(run: Run, rows: Metrics, panels: dict[str, list[str]]) -> None:
    from pickset.runs.curves import draw_curves  # Matplotlib is slow to import, and playing does not need it

    draw_curves(run.path / "curves.png", {"": rows}, "steps", panels)
