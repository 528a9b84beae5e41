"""A trained network as a file, and as a policy over many episodes at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np
import torch
from numpy.typing import ArrayLike

from pickset.compute.devices import pick_device
from pickset.errors import PicksetError
from pickset.rl.action_table import NOTHING, ActionTable
from pickset.rl.form import require_finite_states
from pickset.rl.networks import QNetwork
from pickset.rl.settings import NetworkSettings
from pickset.runs.directory import open_run
from pickset.runs.numbers import whole
from pickset.runs.tensors import Arrays, load_arrays, save_arrays
from pickset.runs.torch_state import module_arrays, restore_module

Observation = Mapping[str, np.ndarray]
WEIGHTS = "weights.safetensors"


@dataclass
class Agent:
    network: QNetwork
    note: dict[str, Any] = field(default_factory=dict)  # how it was trained and chosen
    first_action: int = 0  # the `start` of its environment's Discrete space
    _player: Player | None = field(default=None, init=False, repr=False, compare=False)

    def act(self, observation: Mapping[str, ArrayLike], starting: bool | None = None) -> int:
        """The best action for one observation. An agent with a memory must be told if an episode is `starting`."""
        if not isinstance(observation, Mapping) or not {"state", "actions", "mask"} <= observation.keys():
            raise PicksetError("act takes a dict of `state`, `actions` and `mask`, as rl.ActionSet gives.")
        if starting is None and (self.network.settings.recurrent or self.network.settings.previous_action):
            raise PicksetError("This agent has a memory. Give starting=True at an episode's first step, else False.")
        batch = {name: np.array(observation[name])[None] for name in ("state", "actions", "mask")}
        if batch["actions"].ndim != 3 or batch["mask"].shape != batch["actions"].shape[:2]:
            raise PicksetError("act takes one observation, with `actions` K x D and `mask` K. rl.Player takes many.")
        if not batch["mask"].any():
            raise PicksetError("The observation's mask allows no action. Every offer needs at least one.")
        self._player = self._player or Player(self)
        return self.first_action + int(self._player.act(batch, np.array([bool(starting)]))[0])

    def save(self, path: Path | str, precision: type = np.float32) -> None:
        network = self.network
        shape = msgspec.to_builtins((network.settings, network.state_shape, network.description_size))
        arrays: Arrays = {name: array.astype(precision) for name, array in module_arrays(network).items()}
        save_arrays(Path(path), arrays, self.note | {"network": shape, "first_action": self.first_action})

    @classmethod
    def load(cls, path: Path | str, device: str | torch.device = "cpu") -> Agent:
        arrays, note = load_arrays(Path(path))
        try:
            network = QNetwork(*msgspec.convert(note.pop("network"), tuple[NetworkSettings, list[int], int]))
        except (KeyError, msgspec.ValidationError) as error:
            raise PicksetError(f"{path} does not hold an agent. Restore the run's own file.") from error
        restore_module(network, arrays)
        first_action = note.pop("first_action", 0)
        return cls(network.to(pick_device(device)), note, first_action)


def load_agent(folder: Path | str, device: str | torch.device = "cpu") -> Agent:
    """The best agent so far of the run in `folder`."""
    return Agent.load(open_run(folder).path / WEIGHTS, device)


class Policy(Protocol):
    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """A slot for each environment. `starting` marks first observations; only `wanted` answers are used."""


class Player:
    """Plays `count` episodes side by side, and remembers for each its last action and hidden state."""

    def __init__(self, agent: Agent, count: int = 1, state_key: str = "state") -> None:
        count = whole("count", count, 1, 2**24)
        self.network, self.state_key = agent.network, state_key
        self.table = ActionTable(self.network.description_size)
        self.offer = np.zeros(0, np.int32)
        self.previous = np.full(count, NOTHING, np.int32)
        self.hidden = np.zeros((count, self.network.settings.recurrent), np.float32)
        self._next_hidden = self.hidden.copy()

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.network.scale.device)

    def look(self, observation: Observation, starting: np.ndarray) -> None:
        """Take in a new batch of offers, and forget the past of episodes that are starting."""
        shapes = observation[self.state_key].shape[1:], observation["actions"].shape[-1]
        if shapes != (trained := (self.network.state_shape, self.network.description_size)):
            raise PicksetError(f"The agent reads a state and descriptions of sizes {trained}, but was given {shapes}.")
        if len(observation["mask"]) != len(self.previous):
            raise PicksetError(f"This Player has a count of {len(self.previous)}, not {len(observation['mask'])}.")
        require_finite_states(observation[self.state_key])
        self.offer = self.table.identify(observation["actions"], observation["mask"])
        self.previous[starting], self.hidden[starting] = NOTHING, 0

    def encode(self, observation: Observation, rows: np.ndarray | slice = slice(None)) -> torch.Tensor:
        inputs = observation[self.state_key][rows], self.previous[rows], self.hidden[rows]
        features = self.network.encode(*map(self.tensor, (*inputs, self.table.descriptions)))
        if self.network.settings.recurrent:
            self._next_hidden[rows] = features.cpu().numpy()
        return features

    def score(self, features: torch.Tensor, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        values = self.network.values(features, self.tensor(self.table.descriptions), self.tensor(self.offer[rows]))
        return values.cpu().numpy()

    def took(self, slots: np.ndarray) -> None:
        self.previous[:], self.hidden[:] = self.offer[np.arange(len(slots)), slots].clip(min=0), self._next_hidden

    @torch.inference_mode()
    def values(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """The value of each offered action, or minus infinity where masked. Call `took` with what is then played."""
        if self.table.crowded:
            self.table.forget_unused(self.previous)
        self.look(observation, starting)
        rows = slice(None) if wanted is None or wanted.all() else np.flatnonzero(wanted)
        values = np.where(self.offer < 0, -np.inf, np.float32(0))
        values[rows] = self.score(self.encode(observation, rows), rows)
        return values

    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """The best slot of each offer."""
        self.took(slots := self.values(observation, starting, wanted).argmax(1))
        return slots
