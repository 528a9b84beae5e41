"""The odds and the call for each team in each round of a match table, from what is known before anyone buys."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.choice import choose, usual_plans
from pickset.buy.strategy.outlook import outlook
from pickset.buy.strategy.played import Played, to_played
from pickset.buy.strategy.store import Strategy, load_strategy
from pickset.buy.table.frames import Table, as_table, in_parts, write_result
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import to_rounds
from pickset.compute import threads

_AT_ONCE = 64  # teams, so that their arrays stay in the processor's cache


@threads.numpy_limited()
def odds(table: Table, *, view: str = "all", overrides: Overrides | None = None) -> pl.DataFrame:
    """`match, round, team, round_win, match_win, call, enemy_cash, enemy_buy`, in the table's order.

    `round_win` expects both teams to buy as teams do, and `match_win` expects both to buy well.
    """
    table, found = as_table(table), []
    for part in in_parts(table):
        rounds = to_rounds(table[part], overrides).seen_from(view)
        played = to_played(rounds)
        for shop, catalogue in enumerate(rounds.catalogues):
            for team in range(2):
                seen = played[played.shop == shop].seen_by(team, view)
                columns = pl.concat(_columns(load_strategy(catalogue), seen))
                found.append(columns.with_columns(row=part[seen.row[:, 0]]).filter(seen.row[:, 0] != NOBODY))
    result = pl.concat(found).sort("row")
    return table[result["row"]].select("match", "round", "team").hstack(result.drop("row"))


def write_odds(table: Table, out: Path | str, *, force: bool = False, **options: Any) -> int:
    """Write what `odds` returns, as Parquet if `out` is named so or else as CSV, and say how many rows that is."""
    return write_result(out, "buy odds", lambda: odds(table, **options), force=force)


def _columns(strategy: Strategy, seen: Played) -> Iterator[pl.DataFrame]:
    beliefs, calls = believe(strategy, seen), np.array(CALLS)
    for start in range(0, len(seen), _AT_ONCE):
        belief = beliefs[start : start + _AT_ONCE]
        ahead = outlook(strategy, belief)
        yield pl.DataFrame(
            {
                "round_win": ahead.round_win.astype(float).round(4),
                "match_win": ahead.match_win.astype(float).round(4),
                "call": calls[choose(strategy, belief, usual_plans(strategy, belief)).call],
                "enemy_cash": ahead.enemy_cash[:, 1].round().astype(int),
                "enemy_buy": calls[ahead.enemy_calls.argmax(1)],
            }
        )
