"""What the calls gain over other ways to buy, in a simulator that was fitted on other matches than the adviser.

python benchmarks/buy_simulate.py rounds.csv economy-2024.csv
The adviser learns from the train split and half of the 2024 series; the simulator from validation and the other half.
Each batch of matches is played by another fit of the simulator's round odds, so the interval covers those too.
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl
from buy_strategy_fit import fit_on

from pickset.buy.catalogue import load_catalogue
from pickset.buy.game import schedule
from pickset.buy.strategy import simulation
from pickset.buy.strategy.beliefs import WORLDS
from pickset.buy.strategy.calls import full_price
from pickset.buy.strategy.choice import choose, is_last_chance, usual_plans
from pickset.buy.strategy.round_odds import RoundOdds, sigmoid
from pickset.buy.strategy.solver import solve
from pickset.buy.strategy.store import Strategy
from pickset.buy.strategy.tendencies import PROFESSIONAL
from pickset.buy.table import read_table

BATCHES, MATCHES = 12, 100
catalogue = load_catalogue()
table, economy = read_table(sys.argv[1]), pl.read_csv(sys.argv[2])
half = pl.col("series").rank("dense") % 2 == 0
fits = (
    fit_on(table.filter(split="train"), economy.filter(half)),
    fit_on(table.filter(split="validation"), economy.filter(~half)),
)
adviser, world = (Strategy(catalogue, fitted, solve(catalogue, fitted)) for fitted in fits)


def advised(field):
    def spend(position, random):
        belief = position.each(lambda packed: np.repeat(packed[:, None], WORLDS, axis=1))
        choice = choose(adviser, belief, plans := usual_plans(adviser, belief))
        teams = np.arange(len(choice.call))
        return plans.spent[teams, choice.plan[teams, getattr(choice, field)]]

    return spend


def as_professionals(position, random):
    return simulation.as_teams_do(catalogue, adviser.fitted, PROFESSIONAL)(position, random)[0][:, 0]


def when_rich(position, random):
    """Buy with enough for rifles, armour and some grenades, or when cash is about to be useless; otherwise save."""
    rich = position.wealth[:, 0] >= full_price(catalogue) + 650
    buys = rich | is_last_chance(world, position) | schedule.is_pistol_round(position.number, catalogue.rules)
    room = world.ladder.value[position.side[:, 0], -1] - position.gear[:, 0]
    return buys * np.minimum(position.cash[:, 0, 0], room.clip(0))


def won(ours, theirs, batch):
    """The share of matches won, less the luck of each round, which is nothing on average and most of the noise."""
    fitted = replace(
        world.fitted, odds=RoundOdds(**{name: x[batch + 1 :] for name, x in vars(world.fitted.odds).items()})
    )
    chance = stake = np.zeros(MATCHES)

    def buying(position, random):
        nonlocal chance, stake
        spent = np.column_stack([ours(position, random), theirs(position.each(lambda p: p[:, ::-1]), random)])
        gear = position.gear + spent
        edge = fitted.odds.edge(world.ladder.features(gear, position.side), position.side)
        fights = (
            fitted.aftermath.expected(edge, position.side, np.array(won)) for won in ([True, False], [False, True])
        )
        after = (fitted.aftermath.next_position(catalogue, position, spent, gear, fight) for fight in fights)
        chance, stake = sigmoid(edge[:, 0]), np.subtract(*map(world.solution.match_win, after))
        return spent, gear

    start = simulation.first_round(catalogue, MATCHES)
    start.side[::2] = start.side[::2, ::-1]
    result, playing, wins = np.zeros(MATCHES), np.ones(MATCHES, bool), 0
    for position in simulation.play(catalogue, fitted, start, buying, np.random.default_rng(batch)):
        result -= playing * (position.score[:, 0] - wins - chance) * stake
        wins, losses = position.score.T
        over = playing & (
            schedule.is_decided(wins, losses, catalogue.rules)
            | (schedule.overtime(position.number, catalogue.rules) > 1)
        )
        result[over] += (1 + np.sign(wins - losses)[over]) / 2
        if not (playing := playing & ~over).any():
            return result.mean()


pairs = {
    "The call against the professionals' calls": (advised("call"), as_professionals),
    "The call against buying when rich": (advised("call"), when_rich),
    "The best odds, near ties too, against the professionals' calls": (advised("best"), as_professionals),
    "A check: the professionals' calls against themselves": (as_professionals, as_professionals),
}
for name, pair in pairs.items():
    gains = 100 * np.array([won(*pair, batch) for batch in range(BATCHES)]) - 50
    mean, margin = gains.mean(), 2.2 * gains.std(ddof=1)
    print(f"{name}: {mean:+.1f} points ({mean - margin:+.1f} to {mean + margin:+.1f})", flush=True)
