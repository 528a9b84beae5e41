"""Double DQN over a changing set of actions: how it explores, and what one update does."""

import copy
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import Tensor
from torch.nn import functional

from pickset.compute.devices import fast_arithmetic, pick_device
from pickset.errors import PicksetError
from pickset.rl.action_sets import autoreset_mode, offer_spaces
from pickset.rl.agent import Agent, Player
from pickset.rl.networks import QNetwork
from pickset.rl.replay import Replay
from pickset.rl.settings import LearnerSettings
from pickset.rl.whitening import Whitened, whitenable
from pickset.runs import torch_state
from pickset.runs.tensors import Arrays

_AVERAGE_EVERY = 8  # updates
_REWARD_SIZE = 0.1  # the root mean square for which the networks and the default temperature are made


def double_q_bootstrap(online: Tensor, target: Tensor) -> Tensor:
    """The online network picks from the offer and the target network values the pick (the paper's section 2.2)."""
    return target.gather(1, online.argmax(1, keepdim=True))[:, 0]


def soft_maximum(values: Tensor, temperature: float) -> Tensor:
    """The expected value under the softmax policy, plus its entropy times the temperature."""
    return temperature * torch.logsumexp(values / temperature, 1)


def munchausen_bonus(taken: Tensor, offered: Tensor, temperature: float, share: float) -> Tensor:
    """The scaled log-probability of the action taken. Added to the reward, it penalises KL from the last policy."""
    return share * (taken - soft_maximum(offered, temperature)).clamp(-1, 0)


class Learner:
    """Owns the environment's episodes, the networks and replay. `advance` plays one step in each and learns.

    Rewards are multiplied by `reward_scale`. With None, it is set after the warm-up so as to shrink large ones.
    """

    def __init__(
        self,
        env: VectorEnv,
        settings: LearnerSettings,
        seed: int = 0,
        device: str = "cpu",
        reward_scale: float | None = 1.0,
    ) -> None:
        state, actions = offer_spaces(env)
        if autoreset_mode(env) != AutoresetMode.NEXT_STEP:
            raise PicksetError("Training needs Gymnasium's default autoreset mode, AutoresetMode.NEXT_STEP.")
        self.env, self.settings, self.device = env, settings, pick_device(device)
        self.random, self.reward_scale = np.random.default_rng(seed), reward_scale
        # Freeing one large block stops glibc from returning each batch's memory, at a page fault for every 4 KB.
        np.empty(31 << 20, np.uint8)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.online = QNetwork(settings.network, state.shape, actions.shape[1])
        self.online.fit_ranges(state, actions)
        self.online.to(self.device)
        self.target, self.average = (copy.deepcopy(self.online).requires_grad_(False) for _ in range(2))
        whitened = whitenable(self.online) if settings.whiten else []
        others = [weight for weight in self.online.parameters() if all(weight is not other for other in whitened)]
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "adam.": torch.optim.Adam(others, settings.learning_rate, fused=True)
        }
        if whitened:
            self.optimisers["whitened."] = Whitened(whitened, settings.learning_rate)
        self.player = Player(Agent(self.online), env.num_envs)
        fresh_frames = env.metadata.get("fresh_frames", 0)
        self.replay = Replay(
            settings.replay_size, env.num_envs, state, actions.shape[0], settings.network.recurrent, fresh_frames
        )
        self._temperatures = (settings.temperature * np.geomspace(1, 0.01, env.num_envs)[:, None]).astype(np.float32)
        self.steps = self.updates = self.episodes = 0
        self.returns: list[float] = []  # of episodes that ended since the caller last cleared these lists
        self.losses: list[Tensor] = []

    @property
    def agent(self) -> Agent:
        return Agent(self.average if self.settings.average_over > 1 else self.online)

    @property
    def epsilon(self) -> float:
        s = self.settings
        elapsed = self.steps if s.epsilon_decays_per == "step" else self.episodes
        return max(s.epsilon_floor, s.epsilon_start * s.epsilon_decay**elapsed)

    def start(self) -> None:
        self.observation, _ = self.env.reset(seed=int(self.random.integers(2**31)))
        count = self.env.num_envs
        self._starting, self._final, self._totals = np.ones(count, bool), np.zeros(count, bool), np.zeros(count)

    def advance(self) -> None:
        s, player, replay = self.settings, self.player, self.replay
        player.table.forget_unused(player.previous, replay.offer, replay.action)
        player.look(self.observation, self._starting)
        slots = self._explore()
        replay.add(self.observation["state"], player.hidden, player.offer, self._final)
        player.took(slots)
        self.observation, reward, terminated, truncated, _ = self.env.step(slots)
        replay.complete(player.previous, reward, terminated)

        self._totals += reward
        self._starting, self._final = self._final, terminated | truncated
        self.returns += self._totals[self._final].tolist()
        self._totals[self._final] = 0
        self.episodes += int(self._final.sum())
        before, self.steps = self.steps, self.steps + len(slots)
        if replay.steps > s.n_steps and replay.steps * len(slots) >= s.warm_up:
            if self.reward_scale is None:
                size = float(np.sqrt(np.mean(replay.reward[: replay.steps * len(slots)] ** 2)))
                self.reward_scale = _REWARD_SIZE / max(size, _REWARD_SIZE)
            for _ in range(self.steps // s.steps_per_update - before // s.steps_per_update):
                self._update()
        if self.steps // s.target_every > before // s.target_every:
            self.target.load_state_dict(self.online.state_dict())

    @torch.inference_mode()
    def _explore(self) -> np.ndarray:
        with fast_arithmetic(self.device):
            features = self.player.encode(self.observation)
        values = self.player.score(features)
        if (self.player.offer.max(1) < 0)[~self._final].any():
            raise PicksetError("An observation's mask allows no action. Every offer needs at least one.")
        gumbel = -np.log(self.random.standard_exponential(values.shape, np.float32) + np.float32(1e-20))
        uniform = self.random.random((len(values), 1)) < self.epsilon
        scores = np.where(uniform, gumbel, values + self._temperatures * gumbel)
        return np.where(self.player.offer < 0, -np.inf, scores).argmax(1)

    def _update(self) -> None:
        s = self.settings
        loss = self.loss(self.replay.sample(s.batch_size, s.n_steps, self.random))
        loss.backward()
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = s.learning_rate / (1 + self.steps / (s.rate_halved_at or np.inf))
            optimiser.step()
            optimiser.zero_grad()
        self.losses.append(loss.detach())
        self.updates += 1
        if s.average_over > 1 and self.updates % _AVERAGE_EVERY == 0:
            weight = min(1.0, _AVERAGE_EVERY / min(s.average_over, self.updates / 8))
            with torch.no_grad():
                torch._foreach_lerp_(list(self.average.parameters()), list(self.online.parameters()), weight)

    def inputs(self, rows: np.ndarray) -> tuple[list[Tensor], Tensor]:
        """What `QNetwork.encode` takes for these rows of replay, and their offers."""
        state, previous, hidden, offer = self.replay.situations(rows)
        tensor = self.player.tensor
        return list(map(tensor, (state, previous, hidden, self.player.table.descriptions))), tensor(offer)

    def loss(self, rows: np.ndarray) -> Tensor:
        s, tensor = self.settings, self.player.tensor
        reward, later_rows, weight = self.replay.returns(rows, s.n_steps, s.discount)
        (now, offer), (later, later_offer) = self.inputs(rows), self.inputs(later_rows)
        table, action = tensor(self.player.table.descriptions), tensor(self.replay.action[rows])[:, None]
        with fast_arithmetic(self.device):
            features = self.online.encode(*now)
            with torch.no_grad():
                if s.network.recurrent and s.n_steps == 1:  # further ahead, the stored hidden state serves
                    later[2] = features.detach()
                later_target = self.target.encode(*later)
                other = self.target.encode(*now) if s.munchausen else self.online.encode(*later)
        with torch.no_grad():
            goal = tensor(reward * (self.reward_scale or 1))
            ahead = self.target.values(later_target, table, later_offer)
            if s.munchausen:
                taken, offered = (self.target.values(other, table, ids) for ids in (action, offer))
                goal = goal + munchausen_bonus(taken[:, 0], offered, s.entropy, s.munchausen)
            if s.entropy:
                ahead = soft_maximum(ahead, s.entropy)
            else:
                ahead = double_q_bootstrap(self.online.values(other, table, later_offer), ahead)
            goal = goal + tensor(weight) * ahead.nan_to_num(neginf=0.0)  # a last observation may offer nothing
        return functional.huber_loss(self.online.values(features, table, action)[:, 0], goal, delta=s.huber)

    def checkpoint(self) -> tuple[Arrays, dict[str, Any]]:
        """All but replay, which is large and soon refilled."""
        arrays: Arrays = {}
        for prefix, optimiser in self.optimisers.items():
            arrays |= torch_state.optimiser_arrays(optimiser, prefix)
        for name in ("online", "target", "average"):
            arrays |= torch_state.module_arrays(getattr(self, name), f"{name}.")
        note = {"counts": [self.steps, self.updates, self.episodes], "random": self.random.bit_generator.state}
        return arrays, note | {"reward_scale": self.reward_scale}

    def restore(self, arrays: Arrays, note: dict[str, Any]) -> None:
        for prefix, optimiser in self.optimisers.items():
            torch_state.restore_optimiser(optimiser, arrays, prefix)
        for name in ("online", "target", "average"):
            torch_state.restore_module(getattr(self, name), arrays, f"{name}.")
        self.steps, self.updates, self.episodes = note["counts"]
        self.reward_scale = note.get("reward_scale", 1.0)
        self.random.bit_generator.state = note["random"]
