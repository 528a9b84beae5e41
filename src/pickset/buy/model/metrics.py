"""Multiset F1, which is both the score and the reward, and intervals that resample whole matches."""

import numpy as np

from pickset.buy.catalogue import CATEGORIES, CATEGORY


def _share(part: np.ndarray, whole: np.ndarray, both_empty: np.ndarray) -> np.ndarray:
    return np.where(both_empty, 1.0, part / np.maximum(whole, 1))


def f1(predicted: np.ndarray, bought: np.ndarray) -> np.ndarray:
    """F1 of each pair of baskets, given as counts along the last axis. Two empty baskets score 1."""
    sizes = predicted.sum(-1) + bought.sum(-1)
    return _share(2 * np.minimum(predicted, bought).sum(-1), sizes, sizes == 0)


def row_scores(predicted: np.ndarray, bought: np.ndarray) -> dict[str, np.ndarray]:
    """F1, precision, recall and each category's F1, for every row."""
    common, offered, wanted = np.minimum(predicted, bought).sum(1), predicted.sum(1), bought.sum(1)
    scores = {
        "f1": f1(predicted, bought),
        "precision": _share(common, offered, offered + wanted == 0),
        "recall": _share(common, wanted, offered + wanted == 0),
    }
    for index, name in enumerate(CATEGORIES):
        scores[f"f1_{name}"] = f1(predicted[:, index == CATEGORY], bought[:, index == CATEGORY])
    return scores


def match_interval(values: np.ndarray, match: np.ndarray, resamples: int = 2000) -> tuple[float, float]:
    """A 95% interval for the mean of `values`. Rows of one match are alike, so whole matches are resampled."""
    groups = np.unique(match, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    draws = np.random.default_rng(0).integers(len(sums), size=(resamples, len(sums)))
    low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    return float(low), float(high)


def reliability(probability: np.ndarray, happened: np.ndarray, bins: int = 10) -> tuple[np.ndarray, ...]:
    """For each tenth of probability that occurs: the mean forecast, how often it came true, and how many there were."""
    places = np.minimum((probability * bins).astype(int), bins - 1)
    count = np.bincount(places)
    used = count > 0
    forecast, observed = (np.bincount(places, values)[used] / count[used] for values in (probability, happened))
    return forecast, observed, count[used]


def calibration_error(probability: np.ndarray, happened: np.ndarray) -> float:
    forecast, observed, count = reliability(probability, happened)
    return float(np.average(np.abs(forecast - observed), weights=count))
