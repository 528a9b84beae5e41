"""Boosted trees beside the shipped model, with every player a stranger to both.

There is one LightGBM classifier for each item. It sees the model's situation and the facts about its own item. With
`every` feature it also sees all ten players and 16 earlier rounds; with the `chosen` ones, a digest of them.

python benchmarks/buy_lightgbm.py TABLE [--split test]
"""

import argparse
from itertools import product

import lightgbm
import numpy as np

from pickset.buy.catalogue import NAMES, SOLD_TO
from pickset.buy.evaluate import scored_rows
from pickset.buy.model.features import Observer
from pickset.buy.model.metrics import f1, match_interval
from pickset.buy.model.presets import PRESETS
from pickset.buy.model.profiles import Profiles
from pickset.buy.table.frames import as_table
from pickset.buy.table.rounds import VIEWS, to_rounds

# These and the `chosen` features won a three-fold cross-validation over the training and validation series.
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 24,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "extra_trees": True,
    "max_bin": 63,
    "verbose": -1,
}
TREES = 160
THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
FEWEST_PURCHASES = 20
RECENT = 3  # rounds


def features(batch, item, kind):
    facts = batch.facts
    past = facts.past, facts.past_bought[..., item], batch.past_carried[..., item]
    blocks = [facts.situation, facts.items[:, item], batch.held[..., item]]
    if kind == "every":
        blocks += [facts.players, *past]
    else:
        cash = batch.cash[:, 0], np.sort(batch.cash[:, 1:5]), np.sort(batch.cash[:, 5:])
        blocks += [*cash, batch.held[:, 0], facts.items[..., :4], *(block[:, :RECENT] for block in past)]
    return np.hstack([block.reshape(len(block), -1) for block in blocks])


def chances(splits, view, kind):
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
        sold = {name: SOLD_TO[batch.side, item] for name, batch in batches.items()}
        x = {name: features(batch, item, kind)[sold[name]] for name, batch in batches.items()}
        trees = lightgbm.train(
            SETTINGS, lightgbm.Dataset(x["train"], bought["train"][sold["train"], item] > copy), TREES
        )
        for name, chance in found.items():
            chance[copy, sold[name], item] = trees.predict(x[name])
    return found, bought


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    table, split = as_table(arguments.table).sort("match", "round", "player"), arguments.split
    splits = {name: to_rounds(table.filter(split=name)) for name in ("train", "validation", split)}
    match = splits[split].match[splits[split].scored]
    for view, kind in product(VIEWS, ("chosen", "every")):
        found, bought = chances(splits, view, kind)
        validation = {cut: f1((found["validation"] > cut).sum(0), bought["validation"]).mean() for cut in THRESHOLDS}
        cut = max(validation, key=validation.get)
        trees = f1((found[split] > cut).sum(0), bought[split])
        model = scored_rows(table, split=split, view=view, strangers=True)["f1"].to_numpy()
        print(f"view {view}, {kind} features: threshold {cut}, with F1 {validation[cut]:.3f} on validation")
        for name, scores in (("LightGBM", trees), ("shipped model", model), ("paired difference", model - trees)):
            print("  {}: {:.3f} ({:.3f} to {:.3f})".format(name, scores.mean(), *match_interval(scores, match)))


if __name__ == "__main__":
    main()
