"""Predict what each player of a table buys."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch

from pickset.buy.catalogue import NAMES, Overrides, spell, to_names
from pickset.buy.model import adaptation, search
from pickset.buy.model.features import Observer
from pickset.buy.model.metrics import f1
from pickset.buy.model.network import Reasoner
from pickset.buy.model.store import Model, load_model
from pickset.buy.table.frames import Table, as_table, in_parts, write_result
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.compute import threads

_BATCH = 128
_MOST_THREADS = 4  # a batch to each; more would wait for the interpreter
FORECAST = np.dtype(
    [
        ("predicted", "i1", len(NAMES)),  # the legal basket with the best expected F1
        ("likeliest", "i1", len(NAMES)),
        ("probability", "f4"),  # of the likeliest
        ("bought_probability", "f4"),  # of the basket really bought
        ("typicality", "f4"),  # the expected F1 of the basket really bought
    ]
)


@threads.limited()
def forecast(
    model: Model, rounds: Rounds, rows: np.ndarray, *, view: str = "all", adapt: bool = True, judge: bool = False
) -> np.ndarray:
    """A `FORECAST` record for each of `rows`, which must have money. Only `judge` fills in its last two fields.

    A Reptile model first adapts to each match, unless `adapt` is off or the view hides the players it would learn from.
    """
    observer = model.observer(rounds.seen_from(view))
    stages: Iterable[tuple[Reasoner, np.ndarray]] = [(model.network.eval(), rows)]
    if adapt and view == "all" and model.settings.schedule.method == "reptile":
        stages = adaptation.adapted(model, observer, rows)
    records = np.zeros(len(rounds), FORECAST)
    for network, due in stages:
        batches = [due[start : start + _BATCH] for start in range(0, len(due), _BATCH)]
        with threads.limited(1) as cores, ThreadPoolExecutor(min(cores, _MOST_THREADS)) as pool:
            for batch, found in zip(
                batches, pool.map(partial(_forecast_batch, network, observer, judge), batches), strict=True
            ):
                records[batch] = found
    return records[rows]


@torch.inference_mode()
def _forecast_batch(network: Reasoner, observer: Observer, judge: bool, rows: np.ndarray) -> np.ndarray:
    rounds, records = observer.rounds, np.zeros(len(rows), FORECAST)
    state, gates = network.encode(observer.batch(rows))
    # Tables miss some drops, so real baskets often overfill the grenade slots. Weigh those, but never predict one.
    careful = rounds.wallets(rows)
    wallet = rounds.wallets(rows, "all") if network.shape.beam > 1 else careful
    baskets, probability = search.by_row(network.decode(state, gates, wallet, search.beam(network.shape.beam)))
    records["likeliest"], records["probability"] = baskets[:, 0], probability[:, 0]
    records["predicted"] = (
        search.best_expected_f1(baskets, probability, careful) if network.shape.beam > 1 else baskets[:, 0]
    )
    if not judge:
        return records

    bought = rounds.bought[rows]
    followed = network.decode(state, gates, wallet, search.follow(bought))
    records["bought_probability"] = followed.log_prob.exp().numpy() * (followed.basket == bought).all(1)
    records["typicality"] = (f1(baskets, bought[:, None]) * probability).sum(1) / probability.sum(1)
    return records


def predict(
    table: Table,
    model: Model | Path | str | None = None,
    *,
    view: str = "all",
    details: bool = False,
    overrides: Overrides | None = None,
) -> pl.DataFrame:
    """`match, round, player, predicted` for every row that has money, in the table's order.

    `details` adds the `likeliest` basket and its `probability`, and, where the purchase is known, its
    `bought_probability` and its `typicality`: its mean F1 against what the model expected, from 0 to 1.
    """
    table, model = as_table(table), load_model(model)
    records = np.zeros(len(table), FORECAST)
    for part in in_parts(table):
        rounds = to_rounds(table[part], overrides)
        rows = np.flatnonzero(rounds.has_money)
        records[part[rows]] = forecast(model, rounds, rows, view=view, judge=details)
    columns: dict[str, pl.Series | pl.Expr] = {"predicted": _spelled(records["predicted"])}
    if details:
        columns |= {
            "likeliest": _spelled(records["likeliest"]),
            "probability": pl.Series(records["probability"].copy()),
        }
        for name in ("bought_probability", "typicality"):
            columns[name] = pl.when(pl.col("bought").is_not_null()).then(pl.Series(records[name].copy()))
    return table.select("match", "round", "player", **columns).filter(table["money"].is_not_null())


def write_predictions(
    table: Table, out: Path | str, model: Model | Path | str | None = None, *, force: bool = False, **options: Any
) -> int:
    """Write what `predict` returns, as Parquet if `out` is named so or else as CSV, and say how many rows that is."""
    return write_result(out, "buy predict", partial(predict, table, model, **options), force=force)


def _spelled(baskets: np.ndarray) -> pl.Series:
    distinct, places = search.distinct(baskets)
    return pl.Series([spell(to_names(basket)) for basket in distinct]).gather(places)
