from pathlib import Path

import polars as pl
import pytest

from pickset.buy.evaluate import evaluate
from pickset.errors import PicksetError


def disguised(table):
    return table.with_columns(pl.col("match", "player") + "-new", split=pl.lit("test"))


def test_matches_that_the_model_learned_from_are_left_out_whatever_they_are_called(toy, toy_run):
    result = evaluate(disguised(toy), toy_run)
    assert (result.matches, result.left_out, result.trained_matches) == (2, 2, 0)
    assert result.f1 == evaluate(disguised(toy.filter(pl.col("split") != "train")), toy_run).f1
    with pytest.raises(PicksetError, match=r"learned from every match.*--include-trained"):
        evaluate(disguised(toy.filter(split="train")), toy_run)


def test_they_are_scored_and_counted_when_asked_for(toy, toy_run):
    for options, matches in (({"split": "train"}, 2), ({"split": "all", "include_trained": True}, 4)):
        result = evaluate(toy, toy_run, **options)
        assert (result.matches, result.left_out, result.trained_matches) == (matches, 0, 2)


def test_a_model_of_format_1_does_not_vouch_for_any_match(toy):
    assert evaluate(toy, Path(__file__).parents[1] / "stored" / "buy-model-1").trained_matches is None


def test_strangers_are_players_whose_ids_have_all_changed(toy, toy_run):
    table = toy.filter(split="test")
    assert evaluate(table, toy_run, strangers=True) == evaluate(disguised(table), toy_run)
    assert (evaluate(table, toy_run).familiar, evaluate(table, toy_run, strangers=True).familiar) == (1, 0)
