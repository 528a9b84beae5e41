"""Train an agent in any environment of our form."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from pickset.errors import PicksetError
from pickset.rl.agent import WEIGHTS, Agent, Observation, Player, load_agent
from pickset.rl.dqn import DQN
from pickset.rl.evaluation import evaluate
from pickset.rl.form import require_playable
from pickset.rl.identity import differences, note_environment
from pickset.rl.learner import Learner
from pickset.rl.ppo import PPO
from pickset.rl.settings import LearnerSettings, PPOSettings
from pickset.rl.sitting import Budget, Callback, Row, Sitting, has_only_an_agent
from pickset.runs.boards import tensorboard_log
from pickset.runs.directory import start_run
from pickset.runs.numbers import whole
from pickset.runs.progress import tell

_PANELS = {"Return": ["train_return", "validation_return"]}


@dataclass(frozen=True)
class _Identity:
    learner: LearnerSettings
    seed: int
    environment: str | None
    observations: str


@dataclass(frozen=True)
class _PPOIdentity(_Identity):
    learner: PPOSettings  # type: ignore[assignment]


def train(
    env: VectorEnv,
    out: Path | str,
    settings: LearnerSettings | PPOSettings | None = None,
    *,
    validation_env: VectorEnv | None = None,
    validation_steps: int = 10_000,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    start_from: Agent | Path | str | None = None,
    callback: Callback | None = None,
    tensorboard: bool = False,
    device: str | torch.device = "cpu",
    force: bool = False,
    quiet: bool = False,
) -> Agent:
    """Train in the folder `out`, or go on with the same run there: by PPO if given `PPOSettings`, else by Double DQN.

    Returns the agent with the best mean return in `validation_env`, or without one the last agent.
    docs/rl-reference.md describes every argument.
    """
    budget, seed = Budget(minutes, steps), whole("seed", seed, most=2**63)
    validation_steps = whole("validation_steps", validation_steps, 1)
    learner = _learner(env, settings or LearnerSettings(), seed, device)
    if start_from is not None:
        learner.start_from(start_from if isinstance(start_from, Agent) else load_agent(start_from))
    if validation_env is not None:
        _check_validation(validation_env, env)
    if callback is not None and not callable(callback):
        raise PicksetError(f"callback must be a function of a row of metrics and an agent, not {callback!r}.")
    log = tensorboard_log(Path(out) / "tensorboard") if tensorboard else None

    def validate(agent: Agent) -> Row:
        if validation_env is None:
            return {"score": learner.steps}
        with contextlib.suppress(_OverdueError):
            player = _Hurried(agent, validation_env.num_envs, sitting.overdue)
            mean = float(evaluate(player, validation_env, seed, max_steps=validation_steps).returns.mean())
            return {"score": mean, "validation_return": mean}
        tell("The last validation was given up for lack of time. Give more minutes, or fewer validation_steps.")
        return {}

    def report(row: Row, agent: Agent) -> bool | None:
        if log:
            log(row)
        return callback(row, agent) if callback else None

    name = spec.id if (spec := env.unwrapped.spec) else None
    kind, schema = ("rl-ppo", _PPOIdentity) if isinstance(learner, PPO) else ("rl", _Identity)
    identity = schema(learner.settings, seed, name, str(env.single_observation_space))
    with start_run(out, kind, identity, force=force) as run:
        different = differences(run, env)
        if force and (different or has_only_an_agent(run)):
            run.clear()
        elif different:
            raise PicksetError(
                f"{run.path} was trained in a different environment ({'; '.join(different)}). "
                "Choose another folder, where start_from= can carry the agent over, or replace it with force=True."
            )
        sitting = Sitting(run, learner, budget)
        note_environment(run, env)
        if sitting.used() >= 1 and sitting.rows and not quiet:
            tell(f"{run.path} has used this budget already, in {learner.steps:,} steps. Give a larger one to go on.")
        if validation_env is not None:
            sitting.rescore(validate)
        elif sitting.used() < 1:
            sitting.rescore(lambda _: {"score": learner.steps})
        sitting.train(validate, _PANELS, report, quiet=quiet)
        return Agent.load(run.path / WEIGHTS, device)


def _learner(env: VectorEnv, settings: object, seed: int, device: str | torch.device) -> Learner:
    if isinstance(settings, PPOSettings):
        return PPO(env, settings, seed, device, reward_scale=None)
    if isinstance(settings, LearnerSettings):
        return DQN(env, settings, seed, device, reward_scale=None)
    raise PicksetError(f"settings must be rl.LearnerSettings(...) or rl.PPOSettings(...), not {settings!r}.")


def _check_validation(validation_env: VectorEnv, env: VectorEnv) -> None:
    require_playable(validation_env, like=env)
    if validation_env.unwrapped is env.unwrapped:
        raise PicksetError("Validation would reset the episodes that are in training. Make a second environment.")


class _OverdueError(Exception):
    pass


class _Hurried(Player):
    """Stops playing once it is `overdue`."""

    def __init__(self, agent: Agent, count: int, overdue: Callable[[], bool]) -> None:
        super().__init__(agent, count)
        self._overdue = overdue

    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        if self._overdue():
            raise _OverdueError
        return super().act(observation, starting, wanted)
