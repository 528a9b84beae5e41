"""The two ways to start a run: from new weights, or from a trained model's."""

import copy
import hashlib
from dataclasses import replace
from pathlib import Path

import polars as pl
import torch

from pickset.buy.catalogue import Overrides
from pickset.buy.game.spelling import parse_items
from pickset.buy.model.embedding import FrozenEmbedding, train_cbow
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import FINE_TUNING, Preset, Schedule, find_preset
from pickset.buy.model.profiles import Profiles, own_secret
from pickset.buy.model.store import KIND, Model, Settings, load_model
from pickset.buy.table.frames import Table, as_table
from pickset.buy.table.rounds import Rounds
from pickset.buy.train.loop import Training, fit
from pickset.buy.train.splits import can_hold_out, rounds_digest, split_rounds, unseen, without_items
from pickset.errors import PicksetError
from pickset.runs.directory import MANIFEST, open_run
from pickset.runs.numbers import whole
from pickset.runs.progress import tell
from pickset.runs.torch_state import module_arrays

MAX_STEPS = 10_000_000
_FEWEST_STEPS = 40
_VISITS = 2  # Reptile iterations for each training match
_MOST_WARM = 0.9
_STEPS_A_CHECK = 40


def train(
    table: Table,
    out: Path | str,
    *,
    preset: str | Preset = "default",
    seed: int = 0,
    steps: int | None = None,
    withhold: str = "",
    overrides: Overrides | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Training:
    """Fit a preset on the table's `train` split, choosing the weights on `validation`. `test` is never read.

    `withhold` names items to keep out of training altogether, to measure how a model copes when they are offered.
    `force` replaces a different run in `out`.
    """
    seed = whole("seed", seed, 0, 2**31 - 1)
    chosen = find_preset(preset) if isinstance(preset, str) else preset
    withheld = tuple(parse_items(withhold))
    if withheld and chosen.schedule.method != "likelihood":
        raise PicksetError("A paper-* preset has an output for each item, so it cannot meet a new one. Use default.")
    rounds, validation = split_rounds(without_items(as_table(table), withheld), overrides)
    name = preset if isinstance(preset, str) else "custom"
    schedule = _budget(chosen.schedule, steps, rounds)
    digest = rounds_digest(rounds, validation)
    settings = Settings(preset=name, seed=seed, shape=chosen.shape, schedule=schedule, table=digest, withheld=withheld)
    if isinstance(preset, str) and not force:
        settings = _as_begun(settings, Path(out), steps)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Reasoner(settings.shape)
        if isinstance(embedding := network.encoder.embedding, FrozenEmbedding):
            embedding.vectors[0] = torch.from_numpy(train_cbow(rounds.bought, settings.shape.embedding_width, seed))
    model = Model(network, settings, Profiles(secret=own_secret() if settings.shape.facts else b"")).including(rounds)
    return fit(model, rounds, unseen(validation, model.matches), out, force=force, quiet=quiet)


def fine_tune(
    table: Table,
    out: Path | str,
    model: Model | Path | str | None = None,
    *,
    seed: int = 0,
    steps: int | None = None,
    overrides: Overrides | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Training:
    """Teach a `default` model, or the shipped one, the players and the style of the table's `train` split.

    A table of up to three matches, or one with no `train` split, is learned whole.
    """
    seed = whole("seed", seed, 0, 2**31 - 1)
    base = load_model(model)
    if base.settings.schedule.method != "likelihood":
        raise PicksetError(f"A {base.settings.preset} model adapts to each match by itself. Fine-tune a default model.")
    table = as_table(table)
    too_few = not can_hold_out(table)
    rounds, validation = split_rounds(table.with_columns(split=pl.lit("train")) if too_few else table, overrides)
    if too_few and not quiet:
        tell("The table has too few matches to hold some out, so the model learns from all of them.")
    weights = hashlib.sha256(b"".join(array.tobytes() for array in module_arrays(base.network).values()))
    settings = replace(
        base.settings,
        seed=seed,
        schedule=_budget(FINE_TUNING, steps, rounds),
        table=rounds_digest(rounds, validation),
        base=weights.hexdigest()[:16],
        withheld=(),
    )
    tuned = Model(copy.deepcopy(base.network), settings, base.profiles.under(own_secret()), base.matches)
    tuned = tuned.including(rounds)
    return fit(tuned, rounds, unseen(validation, tuned.matches), out, force=force, quiet=quiet)


def _as_begun(wanted: Settings, out: Path, steps: int | None) -> Settings:
    """The command that began a run goes on with it, even if a later version has tuned that preset since."""
    if not (out / MANIFEST).is_file():
        return wanted
    begun = open_run(out, KIND).settings(Settings)
    same_command = replace(begun, shape=wanted.shape, schedule=wanted.schedule) == wanted
    return begun if same_command and steps in (None, begun.schedule.steps) else wanted


def _budget(schedule: Schedule, steps: int | None, rounds: Rounds) -> Schedule:
    """Fit a schedule to a number of steps, which by default follows the size of the table."""
    batches = max(_FEWEST_STEPS, int(schedule.epochs * len(rounds) / schedule.batch))
    warm = min(schedule.warm_steps, batches)
    if steps is None:
        wanted = warm + _VISITS * (rounds.match.max() + 1) if schedule.method == "reptile" else batches
        steps = min(schedule.steps, wanted)
    steps = whole("steps", steps, 1, MAX_STEPS)
    if schedule.method == "reptile":
        checks = min(schedule.checks, -(-steps // _STEPS_A_CHECK))
        return replace(schedule, steps=steps, warm_steps=min(warm, int(steps * _MOST_WARM)), checks=checks)
    return replace(schedule, steps=steps)
