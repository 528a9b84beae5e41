"""Fit the strategy's models to the train split, solve today's CS2, and ship both.

python benchmarks/buy_strategy_fit.py rounds.csv economy-2024.csv
"""

import sys

import numpy as np
import polars as pl

from pickset.buy.catalogue import load_catalogue
from pickset.buy.strategy import fitted, gear
from pickset.buy.strategy.fit import Fights, fit
from pickset.buy.strategy.solver import solve
from pickset.buy.strategy.store import file_name, save_solution
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds
from pickset.runs.tensors import save_arrays

STEP, FREE_PISTOL = 200, 200  # dollars; the game counts the pistol that a player starts with as equipment


def without_items(economy, rounds):
    """Rounds that give only each player's equipment value. A player gets the mean features of those worth as much."""
    known = rounds.carried_known
    step = (gear.gear_value(rounds.carried, load_catalogue().prices)[known] / STEP).round().astype(int)
    features, counts = gear.player_features(rounds.carried, rounds.side)[known], np.bincount(step)
    seen = np.flatnonzero(counts >= 5)
    economy = economy.drop_nulls("won").filter(
        pl.len().over("match", "round") == 10, pl.len().over("match", "round", "team") == 5
    )
    economy = economy.sort("match", "round", "team")
    steps = (economy["equipment"].to_numpy() - FREE_PISTOL) / STEP
    players = np.stack(
        [np.interp(steps, seen, np.bincount(step, column)[seen] / counts[seen]) for column in features.T], -1
    )
    first = economy.gather_every(10)
    return Fights(
        meeting=first["match"].to_numpy(),
        features=gear.team_features(players.reshape(len(first), 2, 5, -1).mean(2)),
        defending=np.zeros(len(first)),
        won=first["won"].to_numpy(),
    )


def fit_on(table, economy):
    rounds = to_rounds(table)
    return fit(rounds, None if economy is None else without_items(economy, rounds))


if __name__ == "__main__":
    result = fit_on(read_table(sys.argv[1]).filter(split="train"), pl.read_csv(sys.argv[2]))
    save_arrays(fitted.SHIPPED / fitted.FILE, result.arrays())
    for stale in fitted.SHIPPED.glob("solved-*"):
        stale.unlink()
    save_solution(fitted.SHIPPED / file_name(load_catalogue(), result), solve(load_catalogue(), result))
    odds = result.odds
    for (name, guess), worths in zip(gear.FEATURES.items(), odds.worth.T, strict=True):
        print(f"{name:24} guessed {guess:5}, fitted {worths[0]:5.0f} +- {worths.std():.0f}")
    for name in ("bare", "slope", "ct_edge", "spread"):
        print(f"{name:24} {getattr(odds, name)[0]:.2f} +- {getattr(odds, name).std():.2f}")
