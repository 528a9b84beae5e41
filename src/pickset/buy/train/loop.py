"""The training loop. It keeps the best weights, saves when it is stopped or fails, and resumes."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pickset.buy.model.metrics import f1
from pickset.buy.model.store import KIND, WEIGHTS, Model, save_model
from pickset.buy.predict import forecast
from pickset.buy.table.rounds import Rounds
from pickset.buy.train.likelihood import LikelihoodLearner
from pickset.buy.train.reptile import ReptileLearner
from pickset.compute import threads
from pickset.errors import PicksetError
from pickset.runs.directory import Run, start_run
from pickset.runs.progress import deferred_interrupt, progress_bar, tell
from pickset.runs.torch_state import module_arrays, optimiser_arrays, restore_module, restore_optimiser

_CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class Training:
    """What a finished run kept: the weights of `best_step`. Without validation rows, those are the last."""

    folder: Path
    steps: int
    best_step: int
    validation_f1: float | None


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
def fit(
    model: Model, rounds: Rounds, validation: Rounds | None, out: Path | str, *, force: bool, quiet: bool
) -> Training:
    kind = ReptileLearner if model.settings.schedule.method == "reptile" else LikelihoodLearner
    learner = kind(model, rounds)
    with start_run(out, KIND, model.settings, force=force) as run, torch.random.fork_rng(devices=[]):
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
        metrics = [*note["metrics"], {"step": note["step"], **loss, **_validate(current, validation)}]
        if _best(metrics) is metrics[-1]:
            save_model(run, current, metrics=metrics)
        note["metrics"] = metrics
        run.save_metrics(note["metrics"])

    def finished() -> bool:
        # Scores wander during a warm start, until its rate has fallen.
        stale = sum(row["step"] > max(_best(note["metrics"])["step"], schedule.warm_steps) for row in note["metrics"])
        return note["step"] >= schedule.steps or stale >= schedule.patience

    if run.has(_CHECKPOINT):
        arrays, note = run.load(_CHECKPOINT)
        restore_module(model.network, arrays, "network.")
        restore_optimiser(learner.optimiser, arrays, "adam.")
    else:
        save_checkpoint()

    def check_if_due() -> None:
        # Fine-tuning is checked before its first step too, so that it is kept only if it helps.
        due = note["step"] % every == 0 or note["step"] == schedule.steps
        if due and (note["step"] or model.settings.base) and note["step"] not in [r["step"] for r in note["metrics"]]:
            check()
            if not finished():
                save_checkpoint()

    def save_unfinished() -> None:
        save_checkpoint()
        if not note["metrics"]:
            save_model(run, replace(model, moments=learner.moments()), metrics=[])
        tell(f"Saved at step {note['step']} of {schedule.steps}. Run the same command to go on.")

    with deferred_interrupt() as interrupted, progress_bar("Training", quiet=quiet) as show:
        try:
            check_if_due()
            while not finished() and not interrupted.is_set():
                rng = np.random.default_rng([model.settings.seed, note["step"]])
                torch.manual_seed(int(rng.integers(2**62)))
                loss = learner.step(note["step"], rng)
                if not math.isfinite(loss):
                    raise PicksetError(
                        f"Training diverged at step {note['step'] + 1}. Look for extreme numbers in the table or "
                        "the catalogue, or try another seed."
                    )
                note["step"] += 1
                note["loss"] += (loss - note["loss"]) / min(note["step"], 50)
                check_if_due()
                scores = [f"validation F1 {r['validation_f1']:.3f}" for r in note["metrics"] if "validation_f1" in r]
                show(note["step"] / schedule.steps, "".join(scores[-1:]))
        except Exception:
            with suppress(PicksetError):  # weights that are not finite are refused, and the last good ones stay
                save_unfinished()
            raise
        if finished():
            _draw(run, note["metrics"])
            (run.path / f"{_CHECKPOINT}.safetensors").unlink()
        else:
            save_unfinished()
    return note["metrics"]


def _draw(run: Run, metrics: list[dict[str, Any]]) -> None:
    from pickset.runs.curves import draw_curves

    panels = {"Loss": ["loss", "validation_loss"], "F1": ["validation_f1"]}
    draw_curves(run.path / "curves.png", {"": metrics}, "step", panels)
