import numpy as np
import polars as pl
import pytest
from toy_matches import toy_table

from pickset.buy.table import read_table
from pickset.buy.table.fingerprints import KnownMatches
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import to_rounds

TABLE = toy_table(3, 12)
KNOWN = KnownMatches().including(to_rounds(TABLE))
DISGUISES = {
    "renamed": lambda table: table.with_columns(pl.col("match", "player", "team").str.reverse() + "x"),
    "shuffled": lambda table: table.sample(fraction=1, shuffle=True, seed=0),
    "cut short": lambda table: table.filter(pl.col("round") <= 7),
    "begun late": lambda table: table.filter(pl.col("round") >= 6),
    "one player": lambda table: table.filter(player="p3"),
    "a round corrected": lambda table: table.with_columns(pl.col("money") + 50 * (pl.col("round") == 6)),
    "other baskets": lambda table: table.with_columns(bought=pl.lit(None, pl.String)),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_match_is_known_by_its_content(disguise):
    rounds = to_rounds(DISGUISES[disguise](TABLE.filter(match="m1")))
    assert set(KNOWN.find(rounds)) == {2}
    assert set(KNOWN.including(rounds).match) == {1, 2, 3}


def test_another_match_under_the_same_names_is_not():
    assert set(KNOWN.find(to_rounds(toy_table(3, 12, seed=1)))) == {NOBODY}


def test_a_match_that_stands_twice_in_a_table_gets_one_number():
    rounds = to_rounds(pl.concat([TABLE, TABLE.filter(match="m0").with_columns(match=pl.lit("z"))]))
    assert KnownMatches().including(rounds).find(rounds)[::120].tolist() == [1, 2, 3, 1]


@pytest.mark.parametrize(
    "table",
    [TABLE.filter(pl.col("round") <= 2), toy_table(3, 12, grenade="decoy").with_columns(money=16000)],
    ids=["two rounds", "cash refilled every round"],
)
def test_matches_whose_cash_says_little_are_still_told_apart(table):
    rounds = to_rounds(table)
    assert np.array_equal(KnownMatches().including(rounds).find(rounds), rounds.match)


def test_no_two_real_matches_are_taken_for_one(shared_data):
    table = read_table(shared_data / "cs2" / "rounds.csv")
    training, others = to_rounds(table.filter(split="train")), to_rounds(table.filter(pl.col("split") != "train"))
    known = KnownMatches().including(training)
    assert np.array_equal(known.find(training), training.match) and set(known.find(others)) == {NOBODY}
