import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from toy_matches import toy_table

from pickset.buy.odds import odds
from pickset.buy.strategy.calls import CALLS
from pickset.buy.table import REQUIRED, read_table

KEY = ["match", "round", "team"]
TABLE = toy_table(2, 15)


def test_the_command_writes_a_row_for_each_team_and_round(pickset, toy_file, toy, tmp_path):
    done = pickset("buy", "odds", toy_file, "--out", tmp_path / "odds.csv")
    assert done.returncode == 0, done.stderr
    written = pl.read_csv(tmp_path / "odds.csv")
    assert written.columns == [*KEY, "round_win", "match_win", "call", "enemy_cash", "enemy_buy"]
    assert len(written) == toy.n_unique(KEY) and set(written["call"]) | set(written["enemy_buy"]) <= set(CALLS)
    both = written.group_by("match", "round").agg(pl.sum("round_win", "match_win"))
    assert both.select("round_win", "match_win").to_numpy() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("view", ["all", "own"])
def test_a_round_reads_nothing_that_happens_in_it_or_later(view):
    now, later = pl.col("round") == 7, pl.col("round") > 7
    outcomes = ["bought", "spent", "carried", "kills", "points", "died", "won", "bomb_planted"]
    blind = TABLE.filter(~later).with_columns(pl.when(~now).then(name).alias(name) for name in outcomes)
    assert_frame_equal(odds(blind, view=view), odds(TABLE, view=view).filter(~later))


def test_the_own_view_reads_only_the_scoreboard_of_the_enemy():
    ours = pl.col("team") == "A"
    hidden = ["money", "start_items", "bought", "spent", "carried"]
    swapped = TABLE.with_columns(
        pl.when(ours).then(name).otherwise(pl.col(name).reverse()).alias(name) for name in hidden
    )
    assert_frame_equal(odds(swapped, view="own").filter(ours), odds(TABLE, view="own").filter(ours))
    assert not odds(swapped).filter(ours).equals(odds(TABLE).filter(ours))


def test_a_match_is_the_same_alone_and_in_any_order():
    alone = TABLE.filter(pl.col("match") == TABLE["match"][-1])
    together = odds(TABLE.reverse(), view="own").filter(pl.col("match") == TABLE["match"][-1])
    assert_frame_equal(odds(alone, view="own").sort(KEY), together.sort(KEY), abs_tol=2e-4)


@pytest.mark.parametrize("view", ["all", "own"])
def test_bare_columns_holes_and_a_lone_team_are_answered(view):
    bare = TABLE.select(REQUIRED).filter(pl.col("round") != 4, (pl.col("team") == "A") | (pl.col("round") < 9))
    result = odds(bare, view=view)
    assert len(result) == bare.n_unique(KEY) and result["round_win"].is_between(0, 1).all()


def test_on_real_matches_the_odds_beat_a_coin_and_the_enemys_cash_is_near(shared_data):
    table = read_table(shared_data / "cs2" / "rounds.csv").filter(split="validation")
    rows = odds(table, view="own").join(odds(table), KEY).join(table.unique(KEY).select(*KEY, "won"), KEY)
    assert (rows["enemy_cash"] - rows["enemy_cash_right"]).abs().mean() < 500
    assert -np.log(np.where(rows["won"], rows["round_win"], 1 - rows["round_win"])).mean() < 0.66
