import numpy as np
import pytest

from pickset.buy.catalogue import to_counts
from pickset.buy.game.spelling import parse_items
from pickset.buy.model.metrics import calibration_error, f1, match_interval, row_scores


def counts(text):
    return to_counts(parse_items(text))[None]


@pytest.mark.parametrize(
    ("predicted", "bought", "score"),
    [("", "", 1), ("ak", "", 0), ("", "ak", 0), ("flash", "2x flash", 2 / 3), ("ak, smoke", "awp, smoke, he", 0.4)],
)
def test_multiset_f1(predicted, bought, score):
    assert f1(counts(predicted), counts(bought))[0] == pytest.approx(score)


def test_each_measure():
    scores = {name: row[0] for name, row in row_scores(counts("ak, smoke"), counts("awp, smoke, he")).items()}
    wanted = {"f1": 0.4, "precision": 0.5, "recall": 1 / 3, "f1_gun": 0, "f1_grenade": 2 / 3, "f1_equipment": 1}
    assert scores == pytest.approx(wanted)


def test_intervals_resample_matches_not_rows():
    values = np.repeat([0.0, 1.0, 0.0, 1.0], 500)
    low, high = match_interval(values, np.repeat(np.arange(4), 500))
    assert high - low >= 0.5
    low, high = match_interval(values, np.arange(2000) % 100)
    assert high - low < 0.01


def test_calibration_error():
    happened = np.tile([1, 0, 0, 0], 25)
    assert calibration_error(np.full(100, 0.25), happened) == pytest.approx(0)
    assert calibration_error(np.full(100, 0.75), happened) == pytest.approx(0.5)
