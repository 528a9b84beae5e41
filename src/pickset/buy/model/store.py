"""A trained model, and its place in a run folder."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pickset.buy.catalogue import NAMES
from pickset.buy.model.decoders import MAX_GRENADES
from pickset.buy.model.features import Observer
from pickset.buy.model.habits import Profiles
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import Schedule, Shape
from pickset.buy.table.rounds import Rounds
from pickset.errors import PicksetError
from pickset.runs.directory import Run, open_run
from pickset.runs.tensors import Arrays
from pickset.runs.torch_state import module_arrays, restore_module

KIND = "buy"
FORMAT = 1  # covers the meaning of the network's inputs as well as the names of its weights
WEIGHTS = "model"
SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Settings:
    """What makes one training run that run."""

    preset: str
    seed: int
    shape: Shape
    schedule: Schedule
    table: str  # a digest of the training and validation rows, with their prices
    base: str = ""  # a digest of the model that fine-tuning started from
    withheld: tuple[str, ...] = ()  # items that were off the shelf during training


@dataclass(frozen=True)
class Model:
    """A network with all that it needs to answer. Get one from `load_model`."""

    network: Reasoner
    settings: Settings
    profiles: Profiles
    moments: Arrays = field(default_factory=dict)  # Adam's state, from which a Reptile model adapts to a match

    def observer(self, rounds: Rounds, *, trained_on: bool = False) -> Observer:
        shape = self.settings.shape
        most = max(catalogue.rules.max_grenades for catalogue in rounds.catalogues)
        if shape.decoder == "bundle" and most > MAX_GRENADES:
            raise PicksetError(
                f"This model chooses among sets of up to {MAX_GRENADES} grenades, and the catalogue allows {most}. "
                "Lower max_grenades, or train one of the paper-* presets."
            )
        return Observer(rounds, shape.memory, self.profiles.of(rounds, trained_on=trained_on) if shape.facts else None)


def save_model(run: Run, model: Model, **note: Any) -> None:
    arrays = {name: array.astype(np.float16) for name, array in module_arrays(model.network, "network.").items()}
    arrays |= {"profiles.keys": model.profiles.keys, "profiles.tallies": model.profiles.tallies} | model.moments
    run.save(WEIGHTS, arrays, {"format": FORMAT, "items": NAMES, **note})


def load_model(model: Model | Path | str | None = None) -> Model:
    """The model in a run folder, or the shipped one. Load it once if you will ask it many times."""
    if isinstance(model, Model):
        return model
    return _shipped() if model is None else _read(open_run(model, KIND))


@cache
def _shipped() -> Model:
    return load_model(SHIPPED)


def _read(run: Run) -> Model:
    arrays, note = run.load(WEIGHTS)
    if note.get("format") != FORMAT:
        raise PicksetError(
            f"The model in {run.path} has format {note.get('format')}; this pickset reads {FORMAT}. Upgrade pickset."
        )
    if tuple(note["items"]) != NAMES:
        differing = ", ".join(sorted(set(note["items"]) ^ set(NAMES))) or "their order"
        raise PicksetError(f"The model in {run.path} knows other items than this catalogue ({differing}). Train again.")
    settings = run.settings(Settings)
    with torch.random.fork_rng(devices=[]):
        network = Reasoner(settings.shape).eval()
    restore_module(network, arrays, "network.")
    moments = {name: array for name, array in arrays.items() if name.startswith("adam.")}
    return Model(network, settings, Profiles(arrays["profiles.keys"], arrays["profiles.tallies"]), moments)
