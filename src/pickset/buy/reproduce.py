"""The paper's Table 3 on any table: train each `paper-*` preset with several seeds, score it, and compare the rows."""

from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import torch

from pickset.buy.evaluate import MEASURES, scored_rows
from pickset.buy.model.baselines import BASELINES
from pickset.buy.model.metrics import match_interval
from pickset.buy.model.store import KIND, Settings
from pickset.buy.table.frames import Table, as_table
from pickset.buy.train import train
from pickset.buy.train.splits import table_digest
from pickset.compute import threads
from pickset.compute.workers import executor, finishing
from pickset.errors import PicksetError
from pickset.runs.directory import open_run
from pickset.runs.numbers import whole
from pickset.runs.progress import tell
from pickset.runs.tensors import Arrays

MAX_SEEDS = 100
# F1 in the paper's Table 3. Our copy lacks the figure for paper-multi-nogate-rae, which its ablation text implies.
PUBLISHED = {
    "greedy": 0.2612,
    "paper-single": 0.5109,
    "paper-single-rae": 0.5206,
    "paper-multi-nogate": 0.5028,
    "paper-multi-nogate-rae": 0.5114,
    "paper-multi": 0.5475,
    "paper-multi-rae": 0.5670,
}
LEARNED = [name for name in PUBLISHED if name.startswith("paper-")]
# Each part's effect is the mean over every pair of presets that differ in that part alone: (with, without).
PAIRS = {
    "gates": [("paper-multi", "paper-multi-nogate"), ("paper-multi-rae", "paper-multi-nogate-rae")],
    "round attribute encoder": [(name, name.removesuffix("-rae")) for name in LEARNED if name.endswith("-rae")],
    "multi-task decoding": [("paper-multi", "paper-single"), ("paper-multi-rae", "paper-single-rae")],
}


@dataclass(frozen=True)
class Row:
    method: str
    published: float | None
    scores: dict[str, float]  # `MEASURES` after five support rounds (K = 5), as a mean over seeds
    f1_interval: tuple[float, float]
    seeds: list[float] = field(default_factory=list)  # each seed's F1
    f1_unadapted: float | None = None  # K = 0


@dataclass(frozen=True)
class Effect:
    """What one part adds to F1. It `holds` if the interval lies above 0 and every seed gains."""

    part: str
    published: float | None
    gain: float
    interval: tuple[float, float]
    seeds: list[float]
    holds: bool


@dataclass(frozen=True)
class Reproduction:
    rows: list[Row]
    effects: list[Effect]
    steps: int
    scored_rows: int


def _run(table: pl.DataFrame, out: Path, steps: int | None, force: bool, cores: int, job: tuple[str, int]) -> Arrays:
    """Train and score one preset with one seed, or read back whatever part of that is already done."""
    (preset, seed), folder = job, out / "{}-seed{}".format(*job)
    with threads.limited(cores):
        train(table, folder, preset=preset, seed=seed, steps=steps, force=force, quiet=True)
    run, name = open_run(folder, KIND), f"scores-{table_digest(table.filter(split='test'))}"
    if (schedule := run.settings(Settings).schedule).steps > 1 and not schedule.warm_steps:
        raise PicksetError(f"{folder} was trained without a warm start. Choose another folder, or give --force.")
    if not run.has(name):
        rows, unadapted = (scored_rows(table, folder, adapt=adapt) for adapt in (True, False))
        rows = rows.with_columns(pl.col("match").rank("dense"), unadapted=unadapted["f1"])
        run.save(name, {column: rows[column].to_numpy() for column in (*MEASURES, *BASELINES, "match", "unadapted")})
    scores = run.load(name)[0]
    tell(f"{folder.name}: F1 {scores['f1'].mean():.3f}")
    return scores


def reproduce(
    table: Table, out: Path | str, *, seeds: int = 3, steps: int | None = None, workers: int = 1, force: bool = False
) -> Reproduction:
    """Train every `paper-*` preset into a folder under `out` and score it on `test`. The same call resumes.

    `force` replaces different runs in those folders.
    """
    seeds, workers = whole("seeds", seeds, 1, MAX_SEEDS), whole("workers", workers, 1, 1024)
    table = as_table(table).sort("match", "round", "player")
    if table.filter(pl.col("split") == "test", pl.col("bought").is_not_null()).is_empty():
        raise PicksetError("The table has no purchase in its test split. Give more matches, or a `split` column.")
    jobs = [(preset, seed) for seed, preset in product(range(seeds), LEARNED)]
    work = partial(_run, table, Path(out), steps, force, max(1, torch.get_num_threads() // workers))
    if workers == 1:
        done = list(map(work, jobs))
    else:
        with executor(min(workers, len(jobs))) as pool:
            started = [pool.submit(work, job) for job in jobs]
            for job in finishing(started):
                job.result()  # the first failure ends them all
            done = [job.result() for job in started]
    runs = {preset: done[place :: len(LEARNED)] for place, preset in enumerate(LEARNED)}
    trained = open_run(Path(out) / f"{LEARNED[0]}-seed0").settings(Settings).schedule.steps
    return Reproduction(_rows(runs), _effects(runs), trained, len(done[0]["f1"]))


def _stacked(runs: list[Arrays], column: str) -> np.ndarray:
    """(seeds, rows)"""
    return np.stack([run[column] for run in runs])


def _rows(runs: dict[str, list[Arrays]]) -> list[Row]:
    first = runs[LEARNED[0]][0]
    rows = [
        Row(
            method=name,
            published=PUBLISHED.get(name),
            scores={"f1": first[name].mean().item()},
            f1_interval=match_interval(first[name], first["match"]),
        )
        for name in BASELINES
    ]
    for preset, seeds in runs.items():
        f1, means = _stacked(seeds, "f1"), {name: _stacked(seeds, name).mean().item() for name in MEASURES}
        interval, unadapted = match_interval(f1.mean(0), first["match"]), _stacked(seeds, "unadapted").mean().item()
        rows.append(Row(preset, PUBLISHED[preset], means, interval, seeds=f1.mean(1).tolist(), f1_unadapted=unadapted))
    return rows


def _effects(runs: dict[str, list[Arrays]]) -> list[Effect]:
    def effect(part: str, published: float | None, differences: list[np.ndarray]) -> Effect:
        gain = np.mean(differences, axis=0)
        interval, seeds = match_interval(gain.mean(0), runs[LEARNED[0]][0]["match"]), gain.mean(1).tolist()
        return Effect(part, published, gain.mean().item(), interval, seeds, min(*interval, *seeds) > 0)

    f1 = {preset: _stacked(seeds, "f1") for preset, seeds in runs.items()}
    effects = [
        effect(part, np.mean([PUBLISHED[a] - PUBLISHED[b] for a, b in pairs]).item(), [f1[a] - f1[b] for a, b in pairs])
        for part, pairs in PAIRS.items()
    ]
    return [*effects, effect("few-shot adaptation", None, [f1[p] - _stacked(runs[p], "unadapted") for p in LEARNED])]
