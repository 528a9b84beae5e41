"""Double DQN over a changing set of actions. Shapes: N environments, B rows of replay, K actions on offer."""

import copy
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor
from torch.nn import functional

from pickset.rl.learner import Batch, Learner
from pickset.rl.settings import LearnerSettings
from pickset.rl.surprise import draw_surprising
from pickset.rl.whitening import Whitened, whitenable

_MEASURE_EVERY = 256  # steps
_SHORTEST_REPLAY = 64  # time steps
_NEARLY_ONE = 0.9999  # keeps the penalty finite for a unit at exactly 1
_CANDIDATES = 16  # for each row of a prioritised batch


def double_q_bootstrap(online: Tensor, target: Tensor) -> Tensor:
    """The online network picks from the offer and the target network values the pick (the paper's section 2.2)."""
    return target.gather(1, online.argmax(1, keepdim=True))[:, 0]


def soft_maximum(values: Tensor, temperature: float) -> Tensor:
    """The expected value under the softmax policy, plus its entropy times the temperature."""
    return temperature * torch.logsumexp(values / temperature, 1)


def munchausen_bonus(taken: Tensor, offered: Tensor, temperature: float, share: float) -> Tensor:
    """The scaled log-probability of the action taken. Added to the reward, it penalises KL from the last policy."""
    return share * (taken - soft_maximum(offered, temperature)).clamp(-1, 0)


def saturation(hidden: Tensor) -> Tensor:
    """Minus the log of tanh's slope at these outputs. Unlike their square, it still pulls where tanh is flat."""
    return -torch.log1p(-_NEARLY_ONE * hidden.square()).mean()


class DQN(Learner[LearnerSettings]):
    """Learns each action's value from replay, against a slow copy of the network."""

    def __init__(
        self,
        env: VectorEnv,
        settings: LearnerSettings,
        seed: int = 0,
        device: str | torch.device = "cpu",
        reward_scale: float | None = 1.0,
    ) -> None:
        super().__init__(env, settings, seed, device, reward_scale)
        self.replay = self._new_replay(
            max(settings.replay_size // env.num_envs, _SHORTEST_REPLAY, 2 * settings.n_steps)
        )
        self._errors = self.replay.column("error", np.float32) if settings.prioritised else None
        self._largest_error = 1.0  # of the last batch; a new step is taken to be as surprising
        self.target = self.networks["target"] = copy.deepcopy(self.online).requires_grad_(False)
        whitened = whitenable(self.online) if settings.whiten else []
        slowed = [self.online.memory.weight_ih] if settings.network.recurrent and settings.memory_rate < 1 else []
        apart = set(whitened + slowed)
        others = [weight for weight in self.online.parameters() if weight not in apart]
        groups: list[dict[str, Any]] = [{"params": others}, {"params": slowed, "share": settings.memory_rate}]
        self.optimisers["adam"] = torch.optim.Adam(groups, settings.learning_rate, fused=True)
        if whitened:
            self.optimisers["whitened"] = Whitened(whitened, settings.learning_rate)
        self._temperatures = (settings.temperature * np.geomspace(1, 0.01, env.num_envs)[:, None]).astype(np.float32)

    @property
    def epsilon(self) -> float:
        s = self.settings
        elapsed = self.steps if s.epsilon_decays_per == "step" else self.episodes
        return max(s.epsilon_floor, s.epsilon_start * s.epsilon_decay**elapsed)

    @torch.inference_mode()
    def _explore(self) -> np.ndarray:
        """A softmax at each environment's own temperature, or with chance epsilon a uniform choice."""
        values = self.player.score(self._features())  # N x K
        # Gumbel noise, with which the largest of some logits is a draw from their softmax.
        noise = -np.log(self.random.standard_exponential(values.shape, np.float32) + np.float32(1e-20))
        uniform = self.random.random((len(values), 1)) < self.epsilon
        scores = np.where(uniform, noise, values + self._temperatures * noise)
        return np.where(self.player.offer < 0, -np.inf, scores).argmax(1)

    def _learn(self) -> None:
        s, replay = self.settings, self.replay

        def multiples_passed(period: int) -> int:
            return self.steps // period - (self.steps - replay.count) // period

        if self._errors is not None:
            self._errors[replay.rows_at(replay.steps - 1)] = self._largest_error
        if replay.steps - replay.oldest > s.n_steps and replay.steps * replay.count >= s.warm_up:
            if not self._measured or multiples_passed(_MEASURE_EVERY):
                self._measure_units()
            for _ in range(multiples_passed(s.steps_per_update)):
                rows, weights = self._draw()
                if len(rows):
                    self._update(self.loss(rows, weights))
        if multiples_passed(s.target_every):
            self.target.load_state_dict(self.online.state_dict())

    def _draw(self) -> tuple[np.ndarray, np.ndarray | None]:
        """A batch's rows, and their weights if it is prioritised.

        The weights make up for only part of the bias, so that rare disasters count for more than their share.
        """
        s = self.settings
        rows = self.replay.sample(s.batch_size * (_CANDIDATES if s.prioritised else 1), s.n_steps, self.random)
        if self._errors is None or not len(rows):
            return rows, None
        drawn, weights = draw_surprising(self._errors[rows], s.batch_size, self.random)
        weights = np.sqrt(weights)
        return rows[drawn], weights / weights.mean()

    def loss(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Tensor:
        """How far the values of the actions played in `rows` are from their n-step goals. Notes their errors."""
        s, tensor = self.settings, self.player.tensor
        reward, later_rows, discount = self.replay.returns(
            rows, s.n_steps, s.discount, self.reward_unit.convert
        )  # each B
        now, later = self.batch(rows), self.batch(later_rows)
        played = tensor(self.replay.action[rows])[:, None]  # B x 1 ids
        features = now.encoded_by(self.online)  # B x features
        value = self.online.values(features, now.table, played)[:, 0]  # B
        if s.network.recurrent and s.n_steps == 1:  # further ahead, the stored hidden state serves
            later = later._replace(hidden=features.detach())
        with torch.no_grad():
            goal = tensor(reward) + tensor(discount) * self._bootstrap(later)  # B
            if s.munchausen:
                goal += self._munchausen(now, played)
        if self._errors is not None:
            self._errors[rows] = errors = (value.detach() - goal).abs().cpu().numpy()
            self._largest_error = float(errors.max())
        losses = functional.huber_loss(value, goal, reduction="none", delta=s.huber)
        loss = (losses if weights is None else losses * tensor(weights)).mean()
        return loss + s.saturation * saturation(features) if s.network.recurrent and s.saturation else loss

    def _bootstrap(self, later: Batch) -> Tensor:
        """B values of the best that is on offer later."""
        values = later.valued_by(self.target)  # B x K
        if self.settings.entropy:
            best = soft_maximum(values, self.settings.entropy)
        else:
            best = double_q_bootstrap(later.valued_by(self.online), values)
        return best.nan_to_num(neginf=0.0)  # a last observation may offer nothing

    def _munchausen(self, now: Batch, played: Tensor) -> Tensor:
        features = now.encoded_by(self.target)
        taken, offered = (self.target.values(features, now.table, ids) for ids in (played, now.offer))
        return munchausen_bonus(taken[:, 0], offered, self.settings.entropy, self.settings.munchausen)

    def _make_room(self) -> None:
        """Where descriptions never repeat they outweigh all else in replay, so they set its length."""
        super()._make_room()
        replay, table, most = self.replay, self.player.table, self.settings.description_megabytes << 20
        if table.nbytes > most and (half := (replay.steps - replay.oldest) // 2) > self.settings.n_steps + 2:
            if (table.used_by(replay.offer, replay.action)).mean() > 0.75:
                replay.drop_before(replay.steps - half)
            self._forget_descriptions()

    def _steps_worth_keeping(self, affordable: int) -> int:
        return max(affordable, self.settings.warm_up // self.replay.count + 1)
