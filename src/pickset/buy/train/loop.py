"""Train a model into a run folder, or fine-tune one. Ctrl-C saves, and the same call resumes."""

import copy
import hashlib
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch

from pickset.buy.catalogue import Overrides, to_counts
from pickset.buy.game.spelling import parse_items
from pickset.buy.model.embedding import FrozenEmbedding, train_cbow
from pickset.buy.model.habits import Profiles
from pickset.buy.model.metrics import f1
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import FINE_TUNING, Preset, Schedule, find_preset
from pickset.buy.model.reptile import ReptileLearner
from pickset.buy.model.store import KIND, WEIGHTS, Model, Settings, load_model, save_model
from pickset.buy.predict import forecast
from pickset.buy.table.rounds import Rounds, Table, as_table, item_counts, to_rounds
from pickset.buy.train.likelihood import LikelihoodLearner
from pickset.compute import threads
from pickset.errors import PicksetError
from pickset.runs.directory import Run, start_run
from pickset.runs.progress import deferred_interrupt, progress_bar, tell
from pickset.runs.torch_state import module_arrays, optimiser_arrays, restore_module, restore_optimiser

_CHECKPOINT = "checkpoint"
_VALIDATION_MATCHES = 40  # more would slow every check and hardly change the choice
_FEWEST_STEPS = 40


@dataclass(frozen=True)
class Training:
    """What a finished run kept: the weights of `best_step`. Without validation rows, those are the last."""

    folder: Path
    steps: int
    best_step: int
    validation_f1: float | None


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
    rounds, validation = _split(_without(as_table(table), withheld), overrides)
    name = preset if isinstance(preset, str) else "custom"
    schedule = _budget(chosen.schedule, steps, rounds)
    settings = Settings(name, seed, chosen.shape, schedule, _digest(rounds, validation), withheld=withheld)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Reasoner(chosen.shape)
        if isinstance(embedding := network.encoder.embedding, FrozenEmbedding):
            embedding.vectors[0] = torch.from_numpy(train_cbow(rounds.bought, chosen.shape.embedding_width, seed))
    profiles = Profiles.empty().including(rounds) if chosen.shape.facts else Profiles.empty()
    return _fit(Model(network, settings, profiles), rounds, validation, out, quiet)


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
    rounds, validation = _split(as_table(table), overrides)
    weights = hashlib.sha256(b"".join(array.tobytes() for array in module_arrays(base.network).values()))
    schedule, digest = _budget(FINE_TUNING, steps, rounds), _digest(rounds, validation)
    settings = Settings(base.settings.preset, seed, base.settings.shape, schedule, digest, weights.hexdigest()[:16])
    return _fit(
        Model(copy.deepcopy(base.network), settings, base.profiles.including(rounds)), rounds, validation, out, quiet
    )


def _without(table: pl.DataFrame, items: tuple[str, ...]) -> pl.DataFrame:
    """Drop every row in which one of `items` is held, bought or carried."""
    if not items:
        return table
    seen = sum(item_counts(table[column]) for column in ("start_items", "bought", "carried")) @ to_counts(items)
    return table.filter(pl.Series(seen == 0))


def _split(table: pl.DataFrame, overrides: Overrides | None) -> tuple[Rounds, Rounds | None]:
    table = table.sort("match", "round", "player")
    training, checking = (table.filter(pl.col("split") == split) for split in ("train", "validation"))
    if not training.select((pl.col("bought").is_not_null() & pl.col("money").is_not_null()).any()).item():
        raise PicksetError(
            "The table has no training row with `money` and `bought`. Fill those columns in; and give at least two "
            "matches of different series, or a `split` column that says train."
        )
    checking = checking.filter(pl.col("match").rank("dense") <= _VALIDATION_MATCHES)
    validation = to_rounds(checking, overrides) if len(checking) else None
    return to_rounds(training, overrides), validation if validation and validation.scored.any() else None


def table_digest(table: pl.DataFrame) -> str:
    return hashlib.sha256(table.write_csv().encode()).hexdigest()[:16]


def _digest(*splits: Rounds | None) -> str:
    described = [(table_digest(rounds.table), rounds.catalogues) for rounds in filter(None, splits)]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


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


def _validate(model: Model, validation: Rounds | None) -> dict[str, float]:
    if validation is None:
        return {}
    rows = np.flatnonzero(validation.scored)
    records = forecast(model, validation, rows, adapt=False, judge=True)
    scores = {"validation_f1": float(f1(records["predicted"], validation.bought[rows]).mean())}
    if model.settings.schedule.method == "likelihood":
        scores["validation_loss"] = -float(np.log(records["bought_probability"].clip(1e-6)).mean())
    return scores


def _best(metrics: list[dict[str, Any]]) -> dict[str, Any]:
    """The lowest validation loss, which is steadier than F1; or else the best F1; or else the latest."""
    return max(metrics, key=lambda row: (-row.get("validation_loss", 0), row.get("validation_f1", 0), row["step"]))


@threads.limited()
def _fit(model: Model, rounds: Rounds, validation: Rounds | None, out: Path | str, quiet: bool) -> Training:
    kind = ReptileLearner if model.settings.schedule.method == "reptile" else LikelihoodLearner
    learner = kind(model, rounds)
    with start_run(out, KIND, model.settings) as run, torch.random.fork_rng(devices=[]):
        if run.has(WEIGHTS) and not run.has(_CHECKPOINT):
            metrics = run.load(WEIGHTS)[1]["metrics"]
            if not quiet:
                tell(f"{run.path} has already finished this run.")
        else:
            metrics = _loop(run, model, learner, validation, quiet)
        steps = (run.metrics() or metrics)[-1]["step"]
    return Training(Path(out), steps, _best(metrics)["step"], _best(metrics).get("validation_f1"))


def _loop(
    run: Run, model: Model, learner: ReptileLearner | LikelihoodLearner, validation: Rounds | None, quiet: bool
) -> list[dict[str, Any]]:
    """A checkpoint exists from before the first model is written until the run is over."""
    schedule = model.settings.schedule
    every = math.ceil(schedule.steps / schedule.checks)
    note: dict[str, Any] = {"step": 0, "loss": 0.0, "metrics": []}

    def save_checkpoint() -> None:
        weights = module_arrays(model.network, "network.") | optimiser_arrays(learner.optimiser, "adam.")
        run.save(_CHECKPOINT, weights, note)

    def check() -> None:
        current = replace(model, moments=learner.moments())
        loss = {"loss": note["loss"]} if note["step"] else {}
        note["metrics"].append({"step": note["step"], **loss, **_validate(current, validation)})
        if _best(note["metrics"]) is note["metrics"][-1]:
            save_model(run, current, metrics=note["metrics"])
        run.save_metrics(note["metrics"])

    def finished() -> bool:
        stale = sum(row["step"] > _best(note["metrics"])["step"] for row in note["metrics"])
        return note["step"] >= schedule.steps or stale >= schedule.patience

    if run.has(_CHECKPOINT):
        arrays, note = run.load(_CHECKPOINT)
        restore_module(model.network, arrays, "network.")
        restore_optimiser(learner.optimiser, arrays, "adam.")
    else:
        save_checkpoint()

    with deferred_interrupt() as interrupted, progress_bar("Training", quiet=quiet) as show:
        if model.settings.base and not note["metrics"]:
            check()  # so that fine-tuning is kept only if it helps
        while not finished() and not interrupted.is_set():
            rng = np.random.default_rng([model.settings.seed, note["step"]])
            torch.manual_seed(int(rng.integers(2**62)))
            loss = learner.step(note["step"], rng)
            note["step"] += 1
            note["loss"] += (loss - note["loss"]) / min(note["step"], 50)
            if note["step"] % every == 0 or note["step"] == schedule.steps:
                check()
                if not finished():
                    save_checkpoint()
            scores = [f"validation F1 {row['validation_f1']:.3f}" for row in note["metrics"] if "validation_f1" in row]
            show(note["step"] / schedule.steps, "".join(scores[-1:]))
        if finished():
            _draw(run, note["metrics"])
            (run.path / f"{_CHECKPOINT}.safetensors").unlink()
        else:
            save_checkpoint()
            if not note["metrics"]:
                save_model(run, replace(model, moments=learner.moments()), metrics=[])
            tell(f"Saved at step {note['step']} of {schedule.steps}. Run the same command to go on.")
    return note["metrics"]


def _draw(run: Run, metrics: list[dict[str, Any]]) -> None:
    from pickset.runs.curves import draw_curves

    panels = {"Loss": ["loss", "validation_loss"], "F1": ["validation_f1"]}
    draw_curves(run.path / "curves.png", {"": metrics}, "step", panels)
