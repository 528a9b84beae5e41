"""The two ways to start a run: from new weights, or from a trained model's."""

import copy
import hashlib
from dataclasses import replace
from pathlib import Path

import torch

from pickset.buy.catalogue import Overrides
from pickset.buy.game.spelling import parse_items
from pickset.buy.model.embedding import FrozenEmbedding, train_cbow
from pickset.buy.model.habits import Profiles
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import FINE_TUNING, Preset, Schedule, find_preset
from pickset.buy.model.store import Model, Settings, load_model
from pickset.buy.table.frames import Table, as_table
from pickset.buy.table.rounds import Rounds
from pickset.buy.train.loop import Training, fit
from pickset.buy.train.splits import rounds_digest, split_rounds, without_items
from pickset.errors import PicksetError
from pickset.runs.torch_state import module_arrays

_FEWEST_STEPS = 40


def train(
    table: Table,
    out: Path | str,
    *,
    preset: str | Preset = "default",
    seed: int = 0,
    steps: int | None = None,
    withhold: str = "",
    overrides: Overrides | None = None,
    quiet: bool = False,
) -> Training:
    """Fit a preset on the table's `train` split, choosing the weights on `validation`. `test` is never read.

    `withhold` names items to keep out of training altogether, to measure how a model copes when they are offered.
    """
    chosen = find_preset(preset) if isinstance(preset, str) else preset
    withheld = tuple(parse_items(withhold))
    if withheld and chosen.schedule.method != "likelihood":
        raise PicksetError("A paper-* preset has an output for each item, so it cannot meet a new one. Use default.")
    rounds, validation = split_rounds(without_items(as_table(table), withheld), overrides)
    name = preset if isinstance(preset, str) else "custom"
    schedule = _budget(chosen.schedule, steps, rounds)
    settings = Settings(name, seed, chosen.shape, schedule, rounds_digest(rounds, validation), withheld=withheld)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Reasoner(chosen.shape)
        if isinstance(embedding := network.encoder.embedding, FrozenEmbedding):
            embedding.vectors[0] = torch.from_numpy(train_cbow(rounds.bought, chosen.shape.embedding_width, seed))
    profiles = Profiles.empty().including(rounds) if chosen.shape.facts else Profiles.empty()
    return fit(Model(network, settings, profiles), rounds, validation, out, quiet)


def fine_tune(
    table: Table,
    out: Path | str,
    model: Model | Path | str | None = None,
    *,
    seed: int = 0,
    steps: int | None = None,
    overrides: Overrides | None = None,
    quiet: bool = False,
) -> Training:
    """Teach a `default` model, or the shipped one, the players and the style of the table's `train` split."""
    base = load_model(model)
    if base.settings.schedule.method != "likelihood":
        raise PicksetError(f"A {base.settings.preset} model adapts to each match by itself. Fine-tune a default model.")
    rounds, validation = split_rounds(as_table(table), overrides)
    weights = hashlib.sha256(b"".join(array.tobytes() for array in module_arrays(base.network).values()))
    schedule, digest = _budget(FINE_TUNING, steps, rounds), rounds_digest(rounds, validation)
    settings = Settings(base.settings.preset, seed, base.settings.shape, schedule, digest, weights.hexdigest()[:16])
    return fit(
        Model(copy.deepcopy(base.network), settings, base.profiles.including(rounds)), rounds, validation, out, quiet
    )


def _budget(schedule: Schedule, steps: int | None, rounds: Rounds) -> Schedule:
    """Fit a schedule to a number of steps. A shortened Reptile run takes longer outer steps, to travel as far."""
    if steps is None:
        one_pass = rounds.match.max() if schedule.method == "reptile" else len(rounds) / schedule.batch
        steps = min(schedule.steps, max(_FEWEST_STEPS, int(schedule.epochs * one_pass)))
    if steps < 1:
        raise PicksetError(f"Cannot train for {steps} steps. Give 1 or more.")
    if schedule.method == "reptile":
        outer_rate = min(schedule.outer_rate * max(1, schedule.steps / steps), 1.0)
        return replace(schedule, steps=steps, outer_rate=outer_rate, checks=min(schedule.checks, -(-steps // 200)))
    return replace(schedule, steps=steps)
