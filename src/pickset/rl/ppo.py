"""PPO (Schulman et al., 2017) over a changing set of actions.

The policy is a softmax of the network's values of the offer, so its agent plays greedily just as DQN's does.
Shapes: T steps of a rollout, N environments, B rows of a batch, K actions on offer.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from pickset.compute.devices import fast_precision, made_ahead
from pickset.compute.muon import Muon
from pickset.rl.action_table import NOTHING
from pickset.rl.learner import Batch, Learner
from pickset.rl.settings import PPOSettings
from pickset.rl.surprise import draw_surprising

TEMPERATURE = 0.1  # the policy's logits are the network's values divided by this


class Lesson(NamedTuple):
    """B steps of a rollout."""

    seen: Batch
    slot: Tensor  # that was played
    log_chance: Tensor  # of that slot, when it was played
    advantage: Tensor
    goal: Tensor  # for the state's value
    weight: Tensor  # which makes up for how likely the step was to be drawn


def advantages(
    reward: np.ndarray, value: np.ndarray, terminated: np.ndarray, final: np.ndarray, discount: float, gae_lambda: float
) -> np.ndarray:
    """T x N generalised advantage estimates. `value` is (T + 1) x N, and the other arrays T x N.

    `final` marks an episode's last observation, whose step only resets. Its value is what a truncated episode
    bootstraps from, and its advantage is 0, so that nothing crosses into the episode before.
    """
    result = reward + discount * value[1:] * ~terminated - value[:-1]
    later = 0
    for step in reversed(range(len(result))):
        result[step] = later = (result[step] + discount * gae_lambda * later) * ~final[step]
    return result


def clipped_gain(ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """B gains from making an action `ratio` times as likely, with none for moving it further than `clip`."""
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)


class PPO(Learner[PPOSettings]):
    """Learns a policy and the states' values from each rollout, once."""

    def __init__(
        self,
        env: VectorEnv,
        settings: PPOSettings,
        seed: int = 0,
        device: str | torch.device = "cpu",
        reward_scale: float | None = 1.0,
    ) -> None:
        super().__init__(env, settings, seed, device, reward_scale)
        self.replay = self._new_replay(settings.rollout + 1)  # the step after a rollout gives its last values
        self._slot = self.replay.column("slot", np.int64)
        self._log_chance = self.replay.column("log_chance", np.float32)
        self._value = self.replay.column("value", np.float32)
        self._noise = torch.Generator(self.device)
        inner = list(self.online.state_layers.parameters())
        outer = [weight for weight in self.online.parameters() if all(weight is not other for other in inner)]
        groups = [{"params": inner}, {"params": outer}]
        self.optimisers["muon"] = Muon(groups, settings.weight_decay, precision=fast_precision(self.device))

    @property
    def rate_share(self) -> float:
        """It falls to 0 as the budget ends. Given a larger budget, the run goes on at the full rate."""
        cooldown = self.settings.cooldown
        return super().rate_share * (min(1.0, max(0.0, 1 - self.progress) / cooldown) if cooldown else 1.0)

    @torch.inference_mode()
    def _explore(self) -> np.ndarray:
        features, rows, player = self._features(), self.replay.rows_at(self.replay.steps), self.player
        empty = player.offer.max(1, keepdims=True) < 0  # as an episode's last offer may be
        offer = player.tensor(np.where(empty, NOTHING, player.offer))
        log_policy = self._log_policy(features, player.tensor(player.table.descriptions), offer)  # N x K
        self._noise.manual_seed(int(self.random.integers(2**63)))
        slots = (log_policy.exp() / torch.empty_like(log_policy).exponential_(generator=self._noise)).argmax(1)
        self._slot[rows] = slots.cpu().numpy()
        self._log_chance[rows] = log_policy.gather(1, slots[:, None])[:, 0].cpu().numpy()
        self._value[rows] = self.online.state_values(features).cpu().numpy()
        return self._slot[rows].copy()

    def _log_policy(self, features: Tensor, table: Tensor, offer: Tensor) -> Tensor:
        return (self.online.values(features, table, offer) / TEMPERATURE).log_softmax(1)

    def _learn(self) -> None:
        s, replay = self.settings, self.replay
        if replay.steps == 1 or (replay.steps - 1) % s.rollout:
            return
        self._measure_units()
        rows = replay.rows_of(replay.steps - 1 - s.rollout, replay.steps)  # (T + 1) x N
        value, rows = self._value[rows], rows[:-1]
        terminated, final = replay.terminated[rows], replay.final[rows]  # T x N
        reward = self.reward_unit.convert(replay.reward[rows], terminated)
        advantage = advantages(reward, value, terminated, final, s.discount, s.gae_lambda)
        rows, advantage = rows[~final], advantage[~final]  # flat, without the steps that only reset
        if not len(rows):
            return
        goal = self._value[rows] + advantage
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        # Always as many, because the processor's library compiles anew for every size of batch.
        count = math.ceil(final.size * s.share)
        batches = -(-count // s.batch_size)

        def lesson(drawn: tuple[np.ndarray, np.ndarray]) -> Lesson:
            part, weight = drawn
            columns = self._slot[rows[part]], self._log_chance[rows[part]], advantage[part], goal[part], weight
            return Lesson(self.batch(rows[part]), *map(self.player.tensor, columns))

        for _ in range(s.epochs):
            parts, weights = draw_surprising(advantage, count - count % batches, self.random)
            drawn = zip(np.split(parts, batches), np.split(weights, batches), strict=True)
            for each in made_ahead(self.device, lesson, drawn):
                self._update(self.loss(each))

    def loss(self, lesson: Lesson) -> Tensor:
        """The clipped objective, the values' error and the entropy bonus."""
        s, seen = self.settings, lesson.seen

        def mean(values: Tensor) -> Tensor:
            return (values * lesson.weight).mean()

        features = seen.encoded_by(self.online)  # B x features
        log_policy = self._log_policy(features, seen.table, seen.offer)  # B x K
        log_ratio = log_policy.gather(1, lesson.slot[:, None])[:, 0] - lesson.log_chance  # B
        gain = mean(clipped_gain(log_ratio.exp(), lesson.advantage, s.clip))
        value_error = mean((self.online.state_values(features) - lesson.goal).square())
        offered = seen.offer >= 0
        log_policy = log_policy.where(offered, 0)  # a masked action's minus infinity would make the product NaN
        entropy = -mean((log_policy.exp() * log_policy).sum(1))
        breadth = mean(log_policy.sum(1) / offered.sum(1))  # unlike entropy, it still pulls where a chance is near 0
        self._note(entropy=entropy, value_error=value_error, kl=mean(log_ratio.expm1() - log_ratio))
        entropy_weight = s.final_entropy + (s.entropy - s.final_entropy) * self.rate_share
        return s.value_weight * value_error - gain - entropy_weight * (entropy + s.barrier * breadth)

    def _steps_worth_keeping(self, affordable: int) -> int:
        """The rollout that is under way, so that sittings shorter than one still add up."""
        return (self.replay.steps - 1) % self.settings.rollout + 1
