"""Train with several seeds, since one run says little about a method."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.rl.agent import Agent
from pickset.rl.evaluation import evaluate
from pickset.rl.form import require_playable
from pickset.rl.intervals import mean_interval
from pickset.rl.settings import LearnerSettings, PPOSettings
from pickset.rl.training import train
from pickset.runs.numbers import whole

_TEST_SEED = 2**40  # far from the seeds of validation, so that the test episodes are others


@dataclass(frozen=True, repr=False)
class Seeds:
    """What each seed reached, and the 95% interval of the mean over seeds."""

    agents: dict[int, Agent]
    returns: dict[int, float]  # each agent's mean over the test episodes
    mean: float
    interval: tuple[float, float]

    def __repr__(self) -> str:
        low, high = self.interval
        return f"Mean return {self.mean:.4g} (95% interval {low:.4g} to {high:.4g}) over {len(self.returns)} seeds"


def train_seeds(
    env: VectorEnv,
    out: Path | str,
    settings: LearnerSettings | PPOSettings | None = None,
    *,
    test_env: VectorEnv,
    seeds: Iterable[int] = range(5),
    max_steps: int | None = None,
    **options: Any,
) -> Seeds:
    """Train a run in `out`/seed-N for each seed in turn, and play each agent in the same episodes of `test_env`.

    `options` are those of `train`, and the budget is each run's. The same call goes on where it stopped.
    """
    chosen = [whole("Each seed", seed) for seed in seeds] if isinstance(seeds, Iterable) else []
    if len(set(chosen)) < max(2, len(chosen)) or "seed" in options:
        raise PicksetError("An interval needs two or more different seeds. Give seeds=[0, 1, 2], and no seed=.")
    require_playable(test_env, like=env)
    agents, returns = {}, {}
    for seed in chosen:
        agents[seed] = train(env, Path(out) / f"seed-{seed}", settings, seed=seed, **options)
        returns[seed] = float(evaluate(agents[seed], test_env, _TEST_SEED, max_steps=max_steps).returns.mean())
    values = np.array(list(returns.values()))
    return Seeds(agents, returns, float(values.mean()), mean_interval(values))
