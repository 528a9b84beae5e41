"""The one scorer: every method is scored on the same rows in the same way."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.model.baselines import BASELINES
from pickset.buy.model.metrics import calibration_error, f1, match_interval, row_scores
from pickset.buy.model.store import Model, load_model
from pickset.buy.predict import forecast, in_parts
from pickset.buy.table.frames import Table, as_table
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


def scored_rows(
    table: Table,
    model: Model | Path | str | None = None,
    *,
    split: str = "test",
    view: str = "all",
    adapt: bool = True,
    overrides: Overrides | None = None,
) -> pl.DataFrame:
    """The scored rows of `split`, with each one's `MEASURES`, each baseline's F1, `probability` and `exact`."""
    if split not in SPLITS:
        raise PicksetError(f"There is no split {split!r}. Use one of {', '.join(SPLITS)}.")
    wanted = (pl.col("split") == split) | (split == "all")
    table, model = as_table(table).filter(wanted.any().over("match")), load_model(model)
    parts = []
    for part in in_parts(table) if len(table) else ():
        rounds = to_rounds(table[part], overrides)
        rows = np.flatnonzero(rounds.scored & rounds.table.select(wanted).to_series().to_numpy())
        if len(rows):
            records, bought = forecast(model, rounds, rows, view=view, adapt=adapt), rounds.bought[rows]
            columns = row_scores(records["predicted"], bought)
            columns |= {name: f1(baseline(rounds, rows), bought) for name, baseline in BASELINES.items()}
            columns |= {"probability": records["probability"].copy(), "exact": (records["likeliest"] == bought).all(1)}
            parts.append(rounds.table[rows].hstack(pl.DataFrame(columns)))
    if not parts:
        raise PicksetError(
            f"The table has no row to score in split {split}. A scored row has `money` and `bought` and lies in "
            "round 8 or later. Fill those columns in, or choose another split."
        )
    return pl.concat(parts)


def summarise(rows: pl.DataFrame) -> Evaluation:
    """Sum up what `scored_rows` returned."""
    means = rows.select(*MEASURES, *BASELINES, "exact").mean().row(0, named=True)
    unit = "match" if rows["match"].n_unique() > 1 else "round"
    return Evaluation(
        **{name: means[name] for name in (*MEASURES, "exact")},
        f1_interval=match_interval(rows["f1"].to_numpy(), rows[unit].rank("dense").to_numpy()),
        rows=len(rows),
        matches=rows["match"].n_unique(),
        baselines={name: means[name] for name in BASELINES},
        tiers=dict(rows.drop_nulls("tier").group_by("tier").agg(pl.mean("f1")).sort("tier").rows()),
        calibration_error=calibration_error(rows["probability"].to_numpy(), rows["exact"].to_numpy()),
    )


def evaluate(
    table: Table,
    model: Model | Path | str | None = None,
    *,
    split: str = "test",
    view: str = "all",
    adapt: bool = True,
    overrides: Overrides | None = None,
) -> Evaluation:
    """Score a model, or the shipped one, beside the baselines. `adapt` off gives a `paper-*` model's K = 0."""
    return summarise(scored_rows(table, model, split=split, view=view, adapt=adapt, overrides=overrides))
