"""Boosted trees beside the shipped model, with every player a stranger to both.

There is one LightGBM classifier for each item. It sees what the model sees: the situation, all ten players, the
earlier rounds, and the facts about its own item.

python benchmarks/buy_lightgbm.py TABLE [--split test]
"""

import argparse

import lightgbm
import numpy as np

from pickset.buy.catalogue import NAMES
from pickset.buy.evaluate import scored_rows
from pickset.buy.model.features import Observer
from pickset.buy.model.metrics import f1, match_interval
from pickset.buy.model.presets import PRESETS
from pickset.buy.model.profiles import Profiles
from pickset.buy.table.frames import as_table
from pickset.buy.table.rounds import VIEWS, to_rounds

SETTINGS = {"objective": "binary", "learning_rate": 0.06, "num_leaves": 24, "feature_fraction": 0.15, "max_bin": 31}
THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
FEWEST_PURCHASES = 20


def features(batch, item):
    facts = batch.facts
    of_item = facts.items[:, item], batch.held[..., item], facts.past_bought[..., item], batch.past_carried[..., item]
    blocks = facts.situation, facts.players, facts.past, *of_item
    return np.hstack([block.reshape(len(block), -1) for block in blocks])


def chances(splits, view):
    """For validation and the reported split, the chance of buying a first and a second copy of each item."""
    batches, bought = {}, {}
    for name, rounds in splits.items():
        rows = np.flatnonzero(rounds.labelled if name == "train" else rounds.scored)
        observer = Observer(rounds.seen_from(view), PRESETS["default"].shape.memory, Profiles().of(rounds))
        batches[name], bought[name] = observer.batch(rows), rounds.bought[rows]
    found = {name: np.zeros((2, *bought[name].shape)) for name in splits if name != "train"}
    for copy, item in np.ndindex(2, len(NAMES)):
        if (bought["train"][:, item] > copy).sum() < FEWEST_PURCHASES:
            continue
        x = {name: features(batch, item) for name, batch in batches.items()}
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
    table, split = as_table(arguments.table).sort("match", "round", "player"), arguments.split
    splits = {name: to_rounds(table.filter(split=name)) for name in ("train", "validation", split)}
    match = splits[split].match[splits[split].scored]
    for view in VIEWS:
        found, bought = chances(splits, view)
        validation = {cut: f1((found["validation"] > cut).sum(0), bought["validation"]).mean() for cut in THRESHOLDS}
        cut = max(validation, key=validation.get)
        trees = f1((found[split] > cut).sum(0), bought[split])
        model = scored_rows(table, split=split, view=view, strangers=True)["f1"].to_numpy()
        print(f"view {view}: threshold {cut}, with F1 {validation[cut]:.3f} on validation")
        for name, scores in (("LightGBM", trees), ("shipped model", model), ("paired difference", model - trees)):
            print("  {}: {:.3f} ({:.3f} to {:.3f})".format(name, scores.mean(), *match_interval(scores, match)))


if __name__ == "__main__":
    main()
