"""The one scorer: every method is scored on the same rows in the same way."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.model.baselines import BASELINES
from pickset.buy.model.metrics import calibration_error, f1, match_interval, row_scores
from pickset.buy.model.profiles import Profiles
from pickset.buy.model.store import Model, load_model
from pickset.buy.predict import forecast
from pickset.buy.table.frames import Table, as_table, in_parts
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import to_rounds
from pickset.errors import PicksetError

SPLITS = ("train", "validation", "test", "all")
MEASURES = ("f1", "precision", "recall", "f1_gun", "f1_grenade", "f1_equipment")


@dataclass(frozen=True)
class Evaluation:
    f1: float
    precision: float
    recall: float
    f1_gun: float
    f1_grenade: float
    f1_equipment: float
    f1_interval: tuple[float, float]  # 95%, by resampling matches, or the rounds of a lone match
    rows: int
    matches: int
    baselines: dict[str, float]
    tiers: dict[str, float]  # F1 in each tier that the table names
    exact: float  # how often the likeliest basket was the one bought
    calibration_error: float  # the mean gap between that basket's probability and how often it was right
    familiar: float  # the share of rows whose player's habits the model used
    trained_matches: int | None  # how many of `matches` the model learned from; None if it has no record of that
    left_out: int = 0  # matches of the split that were not scored, because the model learned from them


def scored_rows(table: Table, model: Model | Path | str | None = None, **options: Any) -> pl.DataFrame:
    """The rows that `evaluate` scores, each with its `MEASURES`, each baseline's F1, `probability` and `exact`.

    `familiar` says whether the model used the player's habits, and `trained` whether it learned from the match.
    """
    return _score(table, model, **options)[0]


def _score(
    table: Table,
    model: Model | Path | str | None,
    *,
    split: str = "test",
    view: str = "all",
    adapt: bool = True,
    strangers: bool = False,
    include_trained: bool = False,
    overrides: Overrides | None = None,
) -> tuple[pl.DataFrame, int]:
    """The scored rows, and how many matches were left out."""
    table, model = as_table(table).filter(_in_split(split).any().over("match")), load_model(model)
    if strangers:
        model = replace(model, profiles=Profiles())
    parts, left_out = [], 0
    for part in in_parts(table) if len(table) else ():
        rounds = to_rounds(table[part], overrides)
        wanted = rounds.scored & rounds.table.select(_in_split(split)).to_series().to_numpy()
        trained = model.matches.find(rounds) != NOBODY
        rows = np.flatnonzero(wanted if include_trained or split == "train" else wanted & ~trained)
        left_out += len(np.setdiff1d(rounds.match[wanted], rounds.match[rows]))
        if len(rows):
            records, bought = forecast(model, rounds, rows, view=view, adapt=adapt), rounds.bought[rows]
            columns = row_scores(records["predicted"], bought)
            columns |= {name: f1(baseline(rounds, rows), bought) for name, baseline in BASELINES.items()}
            columns |= {"probability": records["probability"].copy(), "exact": (records["likeliest"] == bought).all(1)}
            parts.append(rounds.table[rows].hstack(pl.DataFrame(columns | {"trained": trained[rows]})))
    if left_out and not parts:
        raise PicksetError(
            f"The model learned from every match in split {split}, so a score would flatter it. Give other matches, "
            "or score these knowingly with --include-trained (include_trained=True in Python)."
        )
    if not parts:
        raise PicksetError(
            f"The table has no row to score in split {split}. A scored row has `money` and `bought` and lies in "
            "round 8 or later. Fill those columns in, or choose another split, such as all."
        )
    found = pl.concat(parts)
    found = found.with_columns(
        trained=pl.when(pl.col("trained") | model.matches.complete).then("trained"),
        familiar=pl.col("player").is_in([player for player in found["player"].unique() if model.knows(player)]),
    )
    return found, left_out


def _in_split(split: str) -> pl.Expr:
    if split not in SPLITS:
        raise PicksetError(f"There is no split {split!r}. Use one of {', '.join(SPLITS)}.")
    return (pl.col("split") == split) | (split == "all")


def summarise(rows: pl.DataFrame) -> Evaluation:
    """Sum up what `scored_rows` returned."""
    means = rows.select(*MEASURES, *BASELINES, "exact", "familiar").mean().row(0, named=True)
    unit = "match" if rows["match"].n_unique() > 1 else "round"
    return Evaluation(
        **{name: means[name] for name in (*MEASURES, "exact", "familiar")},
        f1_interval=match_interval(rows["f1"].to_numpy(), rows[unit].rank("dense").to_numpy()),
        rows=len(rows),
        matches=rows["match"].n_unique(),
        baselines={name: means[name] for name in BASELINES},
        tiers=dict(rows.drop_nulls("tier").group_by("tier").agg(pl.mean("f1")).sort("tier").rows()),
        calibration_error=calibration_error(rows["probability"].to_numpy(), rows["exact"].to_numpy()),
        trained_matches=None if rows["trained"].has_nulls() else rows.filter("trained")["match"].n_unique(),
    )


def evaluate(
    table: Table,
    model: Model | Path | str | None = None,
    *,
    split: str = "test",
    view: str = "all",
    adapt: bool = True,
    strangers: bool = False,
    include_trained: bool = False,
    overrides: Overrides | None = None,
) -> Evaluation:
    """Score a model, or the shipped one, beside the baselines.

    Matches that it learned from are left out, unless `include_trained` or the `train` split asks for them.
    `strangers` ignores the habits that it holds. `adapt` off gives a `paper-*` model's K = 0.
    """
    rows, left_out = _score(
        table,
        model,
        split=split,
        view=view,
        adapt=adapt,
        strangers=strangers,
        include_trained=include_trained,
        overrides=overrides,
    )
    return replace(summarise(rows), left_out=left_out)
