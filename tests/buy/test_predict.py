from itertools import product

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from toy_matches import toy_table

from pickset.buy.catalogue import NAMES, load_catalogue, to_counts
from pickset.buy.evaluate import evaluate
from pickset.buy.game.legality import open_wallets
from pickset.buy.model import search
from pickset.buy.model.metrics import f1
from pickset.buy.model.store import load_model
from pickset.buy.predict import forecast, predict
from pickset.buy.table import REQUIRED
from pickset.buy.table.frames import item_counts
from pickset.buy.table.rounds import to_rounds
from pickset.compute import threads

KEY = ["match", "round", "player"]
OUTCOMES = ["bought", "spent", "carried", "kills", "points", "died", "won", "bomb_planted"]
MATCH = toy_table(1, 14)
seeds = st.integers(0, 2**16)


@pytest.fixture(scope="module", params=["shipped", "paper"])
def model(request):
    return load_model(None if request.param == "shipped" else request.getfixturevalue("paper_run"))


def answers(table, model, **options):
    return predict(table, model, details=True, **options).select(*KEY, "predicted", "probability").sort(KEY)


def assert_same(first, second):
    assert_frame_equal(first, second, rel_tol=1e-4, abs_tol=1e-6)


def scrambled(table, columns, where, seed):
    """The table with other values in these columns of the chosen rows."""
    other = toy_table(1, 14, seed=seed + 1, grenade="hegrenade")
    return table.with_columns(pl.when(where).then(other[name]).otherwise(name).alias(name) for name in columns)


@settings(max_examples=8)
@given(st.integers(1, 14), seeds)
def test_no_outcome_of_a_round_or_later_round_changes_its_prediction(model, number, seed):
    changed = scrambled(MATCH, OUTCOMES, pl.col("round") == number, seed)
    everything = [*OUTCOMES, "money", "start_items", "team_score", "enemy_score"]
    changed = scrambled(changed, everything, pl.col("round") > number, seed)
    cut = MATCH.filter(pl.col("round") <= number).with_columns(
        pl.when(pl.col("round") < number).then(pl.col(OUTCOMES)).name.keep()
    )
    first, *others = (answers(table, model).filter(pl.col("round") <= number) for table in (MATCH, changed, cut))
    for other in others:
        assert_same(first, other)


def test_earlier_rounds_do_change_a_prediction(model):
    changed = scrambled(MATCH, OUTCOMES, pl.col("round") < 9, 0)
    first, second = (answers(table, model).filter(round=9)["probability"] for table in (MATCH, changed))
    assert (first - second).abs().max() > 1e-3


@settings(max_examples=10)
@given(st.lists(st.integers(0, len(MATCH) - 1), min_size=2, max_size=30, unique=True))
def test_a_prediction_is_the_same_alone_or_in_any_batch(model, rows):
    rounds = to_rounds(MATCH)
    together, alone = (forecast(model, rounds, np.array(batch))[-1] for batch in (rows, rows[-1:]))
    assert (together["predicted"] == alone["predicted"]).all()
    assert together["probability"] == pytest.approx(alone["probability"], rel=1e-4)


def test_row_order_other_matches_and_parts_change_nothing(model, monkeypatch):
    alone = answers(MATCH, model)
    monkeypatch.setattr("pickset.buy.table.frames._PART", 200)
    others = toy_table(3, 9, seed=5).filter(pl.col("match") != "m0").with_columns(pl.col("match").replace("m1", "a"))
    mixed = pl.concat([others, MATCH]).sample(fraction=1, shuffle=True, seed=0)
    assert_same(alone, answers(mixed, model).filter(match="m0"))
    assert predict(mixed, model).select(KEY).equals(mixed.select(KEY))


def test_threads_change_no_prediction_and_are_left_as_they_were():
    table = toy_table(3, 12)
    alone = answers(table, None)
    with threads.limited(3):
        assert answers(table, None).equals(alone) and torch.get_num_threads() == 3


def test_own_view_is_the_table_without_the_other_nine(model):
    alone = MATCH.filter(player="p3")
    assert_same(answers(MATCH, model, view="own").filter(player="p3"), answers(alone, model, view="own"))
    assert not answers(MATCH, model)["probability"].equals(answers(MATCH, model, view="own")["probability"])


def test_every_row_with_money_gets_a_legal_basket_from_the_required_columns(model):
    table = MATCH.select(REQUIRED).with_columns(money=pl.when(pl.col("round") != 5).then("money"))
    predicted = predict(table, model)
    assert predicted.columns == [*KEY, "predicted"] and len(predicted) == 130
    wallets = to_rounds(MATCH.filter(pl.col("round") != 5)).wallets(np.arange(130))
    assert wallets.can_buy(item_counts(predicted["predicted"].alias("bought"))).all()


@given(seeds)
def test_the_chosen_basket_has_the_best_expected_f1(seed):
    rng, items = np.random.default_rng(seed), np.eye(len(NAMES))[to_counts(["ak47", "deagle", "decoy", "taser"]) > 0]
    every = (np.array(list(product((0, 1), repeat=4))) @ items).astype(np.float32)
    likely, chance = every[rng.choice(16, 5, replace=False)], rng.dirichlet(np.ones(5)).astype(np.float32)
    rich = open_wallets([load_catalogue()], np.zeros(1, int), np.zeros(1, int), np.array([9000]), 0 * items[:1])
    chosen = search.best_expected_f1(likely[None], chance[None], rich)
    assert f1(chosen, likely) @ chance == pytest.approx((f1(every[:, None], likely) @ chance).max(), abs=0.02)


def test_evaluate_scores_what_predict_writes():
    scored = MATCH.join(predict(MATCH), KEY).filter(pl.col("round").is_between(8, 12))
    baskets = (item_counts(scored[name].alias("bought")) for name in ("predicted", "bought"))
    assert evaluate(MATCH).f1 == pytest.approx(f1(*baskets).mean())


def test_a_lone_match_still_gets_an_interval():
    result = evaluate(MATCH)
    assert result.matches == 1 and result.f1_interval[0] < result.f1 < result.f1_interval[1]


def test_the_shipped_model_on_real_matches(shared_data):
    result = evaluate(shared_data / "cs2" / "rounds.csv", strangers=True)
    assert result.rows == 1435 and result.f1 >= 0.76 and result.calibration_error < 0.05
    assert result.baselines == pytest.approx({"nothing": 0.029, "greedy": 0.357, "repeat-last": 0.475}, abs=0.001)
