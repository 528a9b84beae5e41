"""Teach a student from a teacher that sees more, on the student's own visits (DAgger)."""

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from pickset.rl.agent import Agent, Player
from pickset.rl.dqn import DQN
from pickset.rl.settings import LearnerSettings

_SHARPNESS = 0.03  # the temperature at which the teacher's values become the student's target
_REGRET = 3.0  # weight of the value that the student's policy gives up, which is large only where a choice is fatal


class Student(DQN):
    """Learns the teacher's choices instead of values. Observations carry the teacher's view as `teacher_state`.

    Epsilon is here the share of actions that the teacher plays.
    """

    def __init__(
        self, env: VectorEnv, settings: LearnerSettings, teacher: Agent, seed: int = 0, device: str = "cpu"
    ) -> None:
        super().__init__(env, settings, seed, device)
        self.teacher = Player(teacher, env.num_envs, "teacher_state")
        self._advice = self.replay.column("advice", np.float32, self.replay.offer.shape[1])

    @torch.inference_mode()
    def _explore(self) -> np.ndarray:
        advice = self.teacher.values(self.observation, self._starting)
        self._advice[self.replay.rows_at(self.replay.steps)] = np.where(self.player.offer < 0, 0, advice)  # finite
        values = self.player.score(self._features())
        guided = self.random.random((len(advice), 1)) < self.epsilon
        self.teacher.took(slots := np.where(guided, advice, values).argmax(1))
        return slots

    def loss(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Tensor:
        seen = self.batch(rows)
        advice = self.player.tensor(self._advice[rows]).masked_fill(seen.offer < 0, -torch.inf)
        offer = seen.offer
        logits = self.online.values(seen.encoded_by(self.online), seen.table, offer)
        log_policy = (logits / _SHARPNESS).log_softmax(1).masked_fill(offer < 0, 0)
        regret = (advice.max(1, keepdim=True).values - advice).masked_fill(offer < 0, 0)
        return (_REGRET * log_policy.exp() * regret - (advice / _SHARPNESS).softmax(1) * log_policy).sum(1).mean()
