"""Score the round odds, the enemy's cash and the calls on one split of a table, beside look-ups in its train split.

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
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import to_rounds
from pickset.buy.team import advise_team
from pickset.errors import PicksetError

BRACKET, RICH = 250, 6000  # dollars a player, of cash and gear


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
        enemy_losses=played.losses[:, ::-1].ravel(),
        won_last=np.where(played.previous[:, None] == NOBODY, 0, played.won[played.previous]).ravel(),
        pistol_round=((rounds.before == 0) & ~rounds.overtime)[played.row.ravel()],
    )


def with_look_ups(real, seen):
    """What was usual in `seen`: the professionals' call at this wealth, and the enemy's cash after such results."""
    bracket = (pl.col("wealth") // BRACKET).clip(upper_bound=RICH // BRACKET).alias("bracket")
    real, seen = real.with_columns(bracket), seen.with_columns(bracket).filter(pl.col("did") != "unknown")
    means, results = ["pistol_round", "bracket"], ["pistol_round", "enemy_losses", "won_last"]
    calls = seen.filter(tier="pro").group_by(means).agg(usual_call=pl.col("did").mode().min())
    cash = seen.group_by(results).agg(usual_cash=pl.median("enemy_had"))
    real = real.join(calls, means, "left").join(cash, results, "left")
    return real.with_columns(pl.col("usual_call").fill_null("save"), pl.col("usual_cash").fill_null(strategy="mean"))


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


whole = read_table(sys.argv[1])
table = whole.filter(split=sys.argv[2] if len(sys.argv) > 2 else "validation")
real = with_look_ups(truth(table), truth(whole.filter(split="train")))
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
        print(f"    by look-up: {mean(these, (pl.col('usual_cash') - pl.col('enemy_had')).abs())}")
        print(f"  the enemy's call foreseen: {mean(these, pl.col('enemy_buy') == pl.col('enemy_did'))}")
        print(f"  our call is the professionals': {mean(pro, pl.col('call') == pl.col('did'))}")
        print(f"    by look-up: {mean(pro, pl.col('usual_call') == pl.col('did'))}")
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
