"""Score the round odds, the enemy's cash and the calls on one split of a table.

python benchmarks/buy_strategy.py rounds.csv [SPLIT]
"""

import sys

import numpy as np
import polars as pl

from pickset.buy.model.metrics import calibration_error, match_interval
from pickset.buy.odds import odds
from pickset.buy.question import Match, Player
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.outlook import outlook
from pickset.buy.strategy.played import to_played
from pickset.buy.strategy.store import load_strategy
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds
from pickset.buy.team import advise_team
from pickset.errors import PicksetError


def truth(table):
    """What each team and its enemy really had and did."""
    rounds = to_rounds(table)
    played = to_played(rounds)
    calls = np.array([*CALLS, "unknown"])[played.calls(rounds.catalogues[-1])]
    return table[played.row.ravel()].with_columns(
        did=calls.ravel(),
        enemy_did=calls[:, ::-1].ravel(),
        enemy_had=pl.Series(played.cash[:, ::-1].ravel(), nan_to_null=True),
        wealth=(played.cash + played.held).ravel(),
        pistol_round=((rounds.before == 0) & ~rounds.overtime)[played.row.ravel()],
    )


def planned_call(table, row):
    """What `buy team` calls from the five players, the score and the team's own earlier rounds."""
    own = table.filter(match=row["match"], team=row["team"])
    team = [Player(*player) for player in own.filter(round=row["round"]).select("money", "start_items").rows()]
    match = Match(score=(row["team_score"], row["enemy_score"]), history=own)
    try:
        return advise_team(row["side"], team, match=match).call
    except PicksetError:  # an inventory that the table got wrong
        return None


def mean(rows, values):
    values = rows.select(values).to_series().to_numpy().astype(float)
    low, high = match_interval(values, rows["match"].to_numpy())
    return f"{values.mean():.3f} ({low:.3f} to {high:.3f}, {len(values)} cases)"


table = read_table(sys.argv[1]).filter(split=sys.argv[2] if len(sys.argv) > 2 else "validation")
real = truth(table)
for view in ("all", "own"):
    rows = real.join(odds(table, view=view), ["match", "round", "team"])
    surprise = -pl.when(pl.col("won") == 1).then("round_win").otherwise(1 - pl.col("round_win")).log()
    print(f"\nView: {view}\nLog loss of the round: {mean(rows, surprise)}")
    chance, first = rows["round_win"].to_numpy(), rows.filter(team="A")["round_win"].to_numpy()
    drawn = np.random.default_rng(0).random((200, len(first))) < first
    floor = np.mean([calibration_error(np.r_[first, 1 - first], np.r_[won, ~won]) for won in drawn])
    print(f"Calibration error: {calibration_error(chance, rows['won'].to_numpy()):.3f}; by chance alone, {floor:.3f}")
    rows = rows.filter(pl.col("did") != "unknown", pl.col("enemy_did") != "unknown")
    for name, these in (("all rounds", rows), ("less pistol rounds", rows.filter(~pl.col("pistol_round")))):
        pro = these.filter(tier="pro")
        print(f"In {name}:")
        print(f"  error in the enemy's cash: {mean(these, (pl.col('enemy_cash') - pl.col('enemy_had')).abs())}")
        print(f"  the enemy's call foreseen: {mean(these, pl.col('enemy_buy') == pl.col('enemy_did'))}")
        print(f"  our call is the professionals': {mean(pro, pl.col('call') == pl.col('did'))}")
    print(
        pro.filter(pl.col("call") != pl.col("did"))
        .group_by("did", "call")
        .agg(pl.len(), pl.mean("wealth", "won"))
        .sort("len", descending=True)
    )

pro = pro.with_columns(planned=pl.Series([planned_call(table, row) for row in pro.iter_rows(named=True)])).drop_nulls(
    "planned"
)
print(f"The call of `buy team` is the professionals': {mean(pro, pl.col('planned') == pl.col('did'))}")
rounds = to_rounds(table)
played, strategy = to_played(rounds), load_strategy(rounds.catalogues[-1])
low, _, high = outlook(strategy, believe(strategy, played.seen_by(0, "own"))).enemy_cash.T
cash = played.cash[:, 1]
print(f"The range holds the enemy's cash: {((low <= cash) & (cash <= high))[high > low].mean():.3f}")
