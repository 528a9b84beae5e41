"""A trained network as a file, and as a policy over many episodes at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np
import torch

from pickset.compute.devices import pick_device
from pickset.errors import PicksetError
from pickset.rl.action_table import NOTHING, ActionTable
from pickset.rl.networks import QNetwork
from pickset.rl.settings import NetworkSettings
from pickset.runs.directory import open_run
from pickset.runs.tensors import Arrays, load_arrays, save_arrays
from pickset.runs.torch_state import module_arrays, restore_module

Observation = Mapping[str, np.ndarray]
WEIGHTS = "weights.safetensors"


@dataclass
class Agent:
    network: QNetwork
    note: dict[str, Any] = field(default_factory=dict)  # how it was trained and chosen

    def save(self, path: Path, precision: type = np.float32) -> None:
        network = self.network
        shape = msgspec.to_builtins((network.settings, network.state_shape, network.description_size))
        arrays: Arrays = {name: array.astype(precision) for name, array in module_arrays(network).items()}
        save_arrays(path, arrays, self.note | {"network": shape})

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> Agent:
        arrays, note = load_arrays(path)
        try:
            network = QNetwork(*msgspec.convert(note.pop("network"), tuple[NetworkSettings, list[int], int]))
        except (KeyError, msgspec.ValidationError) as error:
            raise PicksetError(f"{path} does not hold an agent. Restore the run's own file.") from error
        restore_module(network, arrays)
        return cls(network.to(pick_device(device)), note)


def load_agent(folder: Path | str, device: str = "cpu") -> Agent:
    """The best agent so far of the run in `folder`."""
    return Agent.load(open_run(folder).path / WEIGHTS, device)


class Policy(Protocol):
    def act(self, observation: Observation, starting: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """A slot for each environment. `starting` marks first observations; only `wanted` answers are used."""


class Player:
    """Plays `count` episodes side by side, and remembers for each its last action and hidden state."""

    def __init__(self, agent: Agent, count: int = 1, state_key: str = "state") -> None:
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
