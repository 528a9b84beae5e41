"""Boosted trees beside the default model: one LightGBM classifier for each item, on the default model's own features.

python benchmarks/buy_lightgbm.py TABLE [--split test]
"""

import argparse

import lightgbm
import numpy as np
import polars as pl

from pickset.buy.catalogue import NAMES
from pickset.buy.model.features import Observer
from pickset.buy.model.profiles import Profiles
from pickset.buy.model.metrics import f1, match_interval
from pickset.buy.table.frames import as_table
from pickset.buy.table.rounds import to_rounds

SETTINGS = {"objective": "binary", "learning_rate": 0.06, "num_leaves": 24, "feature_fraction": 0.25, "max_bin": 31}
THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
FEWEST_PURCHASES = 20


def chances(splits, profiles, view):
    """For validation and the reported split, the chance of buying a first and a second copy of each item."""
    facts, bought = {}, {}
    for name, rounds in splits.items():
        rows = np.flatnonzero(rounds.labelled if name == "train" else rounds.scored)
        observer = Observer(rounds.seen_from(view), 1, profiles.of(rounds, trained_on=name == "train"))
        facts[name], bought[name] = observer.batch(rows).facts, rounds.bought[rows]
    found = {name: np.zeros((2, *bought[name].shape)) for name in splits if name != "train"}
    for copy, item in np.ndindex(2, len(NAMES)):
        if (bought["train"][:, item] > copy).sum() < FEWEST_PURCHASES:
            continue
        x = {name: np.hstack([seen.situation, seen.items[:, item]]) for name, seen in facts.items()}
        train, check = (lightgbm.Dataset(x[name], bought[name][:, item] > copy) for name in ("train", "validation"))
        stop = lightgbm.early_stopping(20, verbose=False)
        trees = lightgbm.train(SETTINGS | {"verbose": -1}, train, 400, [check], callbacks=[stop])
        for name, chance in found.items():
            chance[copy, :, item] = trees.predict(x[name])
    return found, bought


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    table, split = as_table(arguments.table), arguments.split
    splits = {name: to_rounds(table.filter(split=name)) for name in ("train", "validation", split)}
    profiles, scored = Profiles.empty().including(splits["train"]), splits[split].scored
    for view in ("all", "own"):
        found, bought = chances(splits, profiles, view)
        validation = {cut: f1((found["validation"] > cut).sum(0), bought["validation"]).mean() for cut in THRESHOLDS}
        cut = max(validation, key=validation.get)
        scores = f1((found[split] > cut).sum(0), bought[split])
        low, high = match_interval(scores, splits[split].match[scored])
        tiers = splits[split].table.filter(scored).with_columns(f1=scores).group_by("tier").agg(pl.mean("f1").round(3))
        print(f"view {view}: F1 {scores.mean():.3f} ({low:.3f} to {high:.3f}), {dict(tiers.sort('tier').rows())}")
        print(f"  threshold {cut}, with F1 {validation[cut]:.3f} on validation")


if __name__ == "__main__":
    main()
