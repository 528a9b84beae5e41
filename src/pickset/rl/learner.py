"""What DQN and PPO share: playing a vector environment into replay, one gradient step, and checkpoints."""

import copy
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import Tensor

from pickset.compute.devices import fast_arithmetic, pick_device
from pickset.errors import PicksetError
from pickset.rl.action_table import renumbered
from pickset.rl.agent import Agent, Player
from pickset.rl.form import autoreset_mode, first_action, offer_spaces, require_finite_rewards
from pickset.rl.networks import QNetwork
from pickset.rl.replay import Replay
from pickset.rl.settings import LearnerSettings, PPOSettings
from pickset.rl.units import RewardUnit, Units
from pickset.runs import torch_state
from pickset.runs.tensors import Arrays

_AVERAGE_EVERY = 8  # updates
_TAIL_BYTES = 8 << 20  # of replay that is kept from one sitting to the next


class DivergedError(PicksetError):
    """The weights have gone bad, and must not be saved."""


class Batch(NamedTuple):
    """B rows of replay as tensors. Actions are ids into `table`."""

    state: Tensor  # B x the state's shape
    previous: Tensor  # B ids
    hidden: Tensor  # B x the RNN's width
    offer: Tensor  # B x K ids, -1 where masked
    table: Tensor  # U x D descriptions

    def encoded_by(self, network: QNetwork) -> Tensor:
        with fast_arithmetic(self.state.device):
            return network.encode(self.state, self.previous, self.hidden, self.table)

    def valued_by(self, network: QNetwork) -> Tensor:
        return network.values(self.encoded_by(network), self.table, self.offer)


class Learner[S: LearnerSettings | PPOSettings](ABC):
    """Owns the environment's episodes, the networks and replay. `advance` plays one step in each and learns.

    Rewards are multiplied by `reward_scale`. With None, the units of rewards and of inputs are measured.
    """

    replay: Replay

    def __init__(
        self, env: VectorEnv, settings: S, seed: int, device: str | torch.device, reward_scale: float | None
    ) -> None:
        state, actions = offer_spaces(env)
        if autoreset_mode(env) != AutoresetMode.NEXT_STEP:
            raise PicksetError("Training needs Gymnasium's default autoreset mode, AutoresetMode.NEXT_STEP.")
        self.env, self.settings, self.device = env, settings, pick_device(device)
        self.random, self._first_action = np.random.default_rng(seed), first_action(env)
        self.units = Units(settings.discount) if reward_scale is None else None
        self.reward_unit = RewardUnit(reward_scale or 1.0)
        self._keeps_input_units = False
        self._measured = 0  # time steps of replay that `units` has taken in
        # Freeing one large block stops glibc from returning each batch's memory, at a page fault for every 4 KB.
        np.empty(31 << 20, np.uint8)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.online = QNetwork(settings.network, state.shape, actions.shape[1])
        self.online.fit_ranges(state, actions)
        self.online.to(self.device)
        self.average = copy.deepcopy(self.online).requires_grad_(False)
        self.networks = {"online": self.online, "average": self.average}
        self.optimisers: dict[str, torch.optim.Optimizer] = {}
        self.player = Player(Agent(self.online), env.num_envs)
        self.steps = self.updates = self.episodes = 0
        self.progress = 0.0  # the share of the run's budget that is used
        self._returns: list[float] = []  # of episodes that ended since the last report
        self._figures: dict[str, list[Tensor]] = {"loss": []}  # of the updates since then

    @abstractmethod
    def _explore(self) -> np.ndarray:
        """The slot to play in each environment, for `self.observation`."""

    @abstractmethod
    def _learn(self) -> None:
        """Make the updates that are due after a step."""

    @abstractmethod
    def _steps_worth_keeping(self, affordable: int) -> int:
        """How many of replay's last time steps, at least one, the next sitting should begin with."""

    @property
    def agent(self) -> Agent:
        return Agent(self.average if self.settings.average_over > 1 else self.online, {}, self._first_action)

    @property
    def rate_share(self) -> float:
        """The learning rate now, as a share of the setting."""
        return 1 / (1 + self.steps / (self.settings.rate_halved_at or np.inf))

    def start_from(self, agent: Agent) -> None:
        """Begin with another agent's weights. Counts, schedules and optimisers start afresh.

        The agent may lack this run's gates, since new ones change nothing.
        """
        source = agent.network
        shape = replace(source.settings, gated=source.settings.gated or self.online.settings.gated)
        given = {"settings": shape, "state_shape": source.state_shape, "description_size": source.description_size}
        for name, theirs in given.items():
            if theirs != (ours := getattr(self.online, name)):
                raise PicksetError(f"The agent to start from has {name} {theirs}, but this run has {ours}.")
        for network in self.networks.values():
            network.load_state_dict(source.state_dict(), strict=False)
        self._keeps_input_units = True  # its weights mean nothing in others

    def start(self) -> None:
        self.observation, _ = self.env.reset(seed=int(self.random.integers(2**31)))
        count = self.env.num_envs
        self._starting, self._final, self._totals = np.ones(count, bool), np.zeros(count, bool), np.zeros(count)

    def advance(self, progress: float = 0.0) -> None:
        player, replay, self.progress = self.player, self.replay, progress
        self._make_room()
        player.look(self.observation, self._starting)
        if (player.offer.max(1) < 0)[~self._final].any():
            raise PicksetError("An observation's mask allows no action. Every offer needs at least one.")
        slots = self._explore()
        replay.add(self.observation["state"], player.hidden, player.offer, self._final)
        player.took(slots)
        self.observation, reward, terminated, truncated, _ = self.env.step(slots + self._first_action)
        require_finite_rewards(reward)
        replay.complete(player.previous, reward, terminated)

        self._totals += reward
        self._starting, self._final = self._final, terminated | truncated
        self._returns += self._totals[self._final].tolist()
        self._totals[self._final] = 0
        self.episodes += int(self._final.sum())
        self.steps += len(slots)
        self._learn()

    def report(self) -> dict[str, Any]:
        """The counts so far, and means since the last report."""
        row = {"steps": self.steps, "episodes": self.episodes}
        means = {"train_return": float(np.mean(self._returns)) if self._returns else None}
        for name, values in self._figures.items():
            means[name] = torch.stack(values).mean().item() if values else None
            values.clear()
        self._returns.clear()
        return row | means

    def batch(self, rows: np.ndarray) -> Batch:
        arrays = self.replay.situations(rows)._asdict() | {"table": self.player.table.descriptions}
        return Batch(**{name: self.player.tensor(array) for name, array in arrays.items()})

    def _make_room(self) -> None:
        if self.player.table.crowded:
            self._forget_descriptions()

    def _forget_descriptions(self) -> None:
        self.player.table.forget_unused(self.player.previous, self.replay.offer, self.replay.action)

    def _measure_units(self) -> None:
        """Take in the steps since the last time, and give every network the units so far."""
        replay = self.replay
        rows = replay.rows_of(max(self._measured, replay.oldest), replay.steps).ravel()
        if self.units and len(rows := rows[~replay.final[rows]]):
            self.units.measure(replay, rows, self.player.table.descriptions, self.random)
            self.reward_unit = self.units.reward_unit()
            if not self._keeps_input_units:
                for network in self.networks.values():
                    self.units.apply(network)
        self._measured = replay.steps

    def _new_replay(self, length: int) -> Replay:
        (state, actions), fresh_frames = offer_spaces(self.env), self.env.metadata.get("fresh_frames", 0)
        return Replay(length, self.env.num_envs, state, actions.shape[0], self.settings.network.recurrent, fresh_frames)

    def _features(self) -> Tensor:
        with fast_arithmetic(self.device):
            return self.player.encode(self.observation)

    def _note(self, **figures: Tensor) -> None:
        for name, value in figures.items():
            self._figures.setdefault(name, []).append(value.detach())

    def _update(self, loss: Tensor) -> None:
        """One gradient step, which the moving average then follows."""
        s = self.settings
        if not loss.isfinite():
            raise DivergedError(
                f"Training diverged at step {self.steps:,}: the loss is not finite. The files are as they were at "
                "the last validation. Train with a lower learning_rate."
            )
        loss.backward()
        for optimiser in self.optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = s.learning_rate * self.rate_share * group.get("share", 1)
            optimiser.step()
            optimiser.zero_grad()
        self._note(loss=loss)
        self.updates += 1
        if s.average_over > 1 and self.updates % _AVERAGE_EVERY == 0:
            weight = min(1.0, _AVERAGE_EVERY / min(s.average_over, self.updates / 8))
            with torch.no_grad():
                torch._foreach_lerp_(list(self.average.parameters()), list(self.online.parameters()), weight)

    def checkpoint(self, with_replay: bool = False) -> tuple[Arrays, dict[str, Any]]:
        """All that training goes on from. Of replay, which is large, only the last steps, and only if asked."""
        arrays = (self.units.arrays() if self.units else {}) | (self._tail() if with_replay else {})
        for name, optimiser in self.optimisers.items():
            arrays |= torch_state.optimiser_arrays(optimiser, f"{name}.")
        for name, network in self.networks.items():
            arrays |= torch_state.module_arrays(network, f"{name}.")
        return arrays, {
            "counts": [self.steps, self.updates, self.episodes],
            "random": self.random.bit_generator.state,
            "reward_scale": None if self.units else self.reward_unit.scale,
            "reward_unit": self.reward_unit,
            "keeps_input_units": self._keeps_input_units,
        }

    def restore(self, arrays: Arrays, note: dict[str, Any]) -> None:
        for name, optimiser in self.optimisers.items():
            torch_state.restore_optimiser(optimiser, arrays, f"{name}.")
        for name, network in self.networks.items():
            torch_state.restore_module(network, arrays, f"{name}.")
        self.steps, self.updates, self.episodes = note["counts"]
        self.random.bit_generator.state = note["random"]
        self._keeps_input_units = note.get("keeps_input_units", False)
        if scale := note.get("reward_scale", 1.0):  # a run that began with fixed units keeps them
            self.units, self.reward_unit = None, RewardUnit(scale)
        elif self.units:
            self.units.restore(arrays)
            self.reward_unit = RewardUnit(*note.get("reward_unit", ()))
        if "tail.final" in arrays and arrays["tail.final"].shape[1] == self.replay.count:
            self.player.table.add(arrays["tail.table"])
            self.replay.begin_with({name: arrays[f"tail.{name}"] for name in self.replay.columns})
            self._measured = 0 if self.units and not self.units.arrays() else self.replay.steps

    def _tail(self) -> Arrays:
        """The last steps of replay, with a table of their own descriptions."""
        replay, table = self.replay, self.player.table
        step_bytes = sum(column.nbytes for column in replay.columns.values()) / replay.length
        step_bytes += table.descriptions.nbytes / (replay.steps - replay.oldest)
        tail = replay.tail(self._steps_worth_keeping(int(_TAIL_BYTES / step_bytes)))
        kept = table.used_by(tail["offer"], tail["action"])
        tail |= {name: renumbered(tail[name], kept) for name in ("offer", "action")}
        return {f"tail.{name}": array for name, array in (tail | {"table": table.descriptions[kept]}).items()}
