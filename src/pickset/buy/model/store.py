"""A trained model, and its place in a run folder."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pickset.buy.catalogue import NAMES
from pickset.buy.model.decoders import MAX_GRENADES
from pickset.buy.model.features import Observer
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import Schedule, Shape
from pickset.buy.model.profiles import Profiles, own_secret, secret_file, secret_mark
from pickset.buy.table.fingerprints import KnownMatches
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds
from pickset.errors import PicksetError
from pickset.runs.directory import Run, open_run
from pickset.runs.progress import tell
from pickset.runs.tensors import Arrays
from pickset.runs.torch_state import module_arrays, restore_module

KIND = "buy"
FORMAT = 2  # covers the meaning of the network's inputs as well as the names of its weights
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
    profiles: Profiles = field(default_factory=Profiles)
    matches: KnownMatches = field(default_factory=KnownMatches)  # those that it was trained on
    moments: Arrays = field(default_factory=dict)  # Adam's state, from which a Reptile model adapts to a match

    def knows(self, player: str) -> bool:
        """Whether the model holds this player's habits. A Steam id may be spelled in any of its three ways."""
        return self.profiles.knows(str(player))

    def check_player(self, player: str) -> None:
        """Refuse an id that would bring in no habits, so that nobody takes general advice for their own."""
        if not self.settings.shape.facts:
            raise PicksetError(f"A {self.settings.preset} model keeps no player's habits. Leave the player's id out.")
        if not self.knows(player):
            raise PicksetError(
                f"The model has no habits of the player {str(player)[:40]!r}. Give a model that `pickset buy "
                "fine-tune` made from their matches and the id as that table has it, or leave the id out."
            )

    def including(self, rounds: Rounds) -> Model:
        """This model, about to learn from these rounds: with their matches on record and their players' habits."""
        matches, profiles = self.matches.including(rounds), self.profiles
        if self.settings.shape.facts:
            profiles = profiles.including(rounds, matches.find(rounds))
        return replace(self, matches=matches, profiles=profiles)

    def observer(self, rounds: Rounds, *, training: bool = False) -> Observer:
        shape = self.settings.shape
        most = max(catalogue.rules.max_grenades for catalogue in rounds.catalogues)
        if shape.decoder == "bundle" and most > MAX_GRENADES:
            raise PicksetError(
                f"This model chooses among sets of up to {MAX_GRENADES} grenades, and the catalogue allows {most}. "
                "Lower max_grenades, or train one of the paper-* presets."
            )
        if not shape.facts:
            return Observer(rounds, shape.memory, None)
        return Observer(rounds, shape.memory, self.profiles.of(rounds, self.matches.find(rounds) if training else None))


def save_model(run: Run, model: Model, **note: Any) -> None:
    arrays = {name: array.astype(np.float16) for name, array in module_arrays(model.network, "network.").items()}
    profiles, matches = model.profiles, model.matches
    arrays |= model.moments | {
        "profiles.keys": profiles.keys,
        "profiles.match": profiles.match,
        "profiles.tallies": profiles.tallies.astype(np.min_scalar_type(int(profiles.tallies.max(initial=0)))),
        "matches.prints": matches.prints,
        "matches.match": matches.match,
    }
    note |= {"secret_mark": secret_mark(profiles.secret), "matches_complete": matches.complete}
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
    if note.get("format") not in range(1, FORMAT + 1):
        raise PicksetError(
            f"The model in {run.path} has format {note.get('format')}; this pickset reads up to {FORMAT}. Upgrade it."
        )
    if tuple(note["items"]) != NAMES:
        differing = ", ".join(sorted(set(note["items"]) ^ set(NAMES))) or "their order"
        raise PicksetError(f"The model in {run.path} knows other items than this catalogue ({differing}). Train again.")
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PicksetError(f"The model in {run.path} has weights that are not numbers. Train it again, with --force.")
    if note["format"] == 1:
        arrays, note = _from_format_1(arrays, note)
    settings = run.settings(Settings)
    with torch.random.fork_rng(devices=[]):
        network = Reasoner(settings.shape).eval()
    restore_module(network, arrays, "network.")
    moments = {name: array for name, array in arrays.items() if name.startswith("adam.")}
    matches = KnownMatches(arrays["matches.prints"], arrays["matches.match"], note["matches_complete"])
    return Model(network, settings, _read_profiles(run, arrays, note["secret_mark"]), matches, moments)


def _from_format_1(arrays: Arrays, note: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
    """It had one sum for each player, under a plain hash, and no record of its matches."""
    unknown, match = KnownMatches(), np.full(len(arrays["profiles.keys"]), NOBODY)
    added = {"profiles.match": match, "matches.prints": unknown.prints, "matches.match": unknown.match}
    return arrays | added, note | {"secret_mark": secret_mark(b""), "matches_complete": False}


def _read_profiles(run: Run, arrays: Arrays, mark: int) -> Profiles:
    secret = own_secret() if mark != secret_mark(b"") and secret_file().exists() else b""
    if mark != secret_mark(secret):
        tell(f"The model in {run.path} treats everyone as a stranger: its habits need its trainer's players.key.")
        return Profiles()
    tallies = arrays["profiles.tallies"].astype(np.float32)
    return Profiles(arrays["profiles.keys"], arrays["profiles.match"], tallies, secret)
