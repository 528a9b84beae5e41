"""Solve a match by backward induction. In each round both teams choose at once how far up the ladder of gear to buy."""

import copy
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from pickset.buy.catalogue import CT, Catalogue, Rules, T
from pickset.buy.game import schedule
from pickset.buy.game.economy import Losses, starting_cash
from pickset.buy.strategy import simulation
from pickset.buy.strategy.calls import full_price
from pickset.buy.strategy.fitted import Fitted
from pickset.buy.strategy.gear import ladder
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid
from pickset.buy.strategy.solution import LOGIT_UNIT, Grid, Solution
from pickset.errors import PicksetError

MOST_STATES = 40_000_000
SAMPLES = 2000
_WEALTH = np.array([0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.85, 2.15, 2.6, 3.3, 4.3])  # in full buys; and the two ends
_SIDES = np.array([T, CT])
_RESULTS = np.array([[True, False], [False, True]])  # the Ts win; the CTs win
_CLOSE_ENOUGH, _MIXING_STEPS = 0.004, 48  # of what a round is worth


def solve(catalogue: Catalogue, fitted: Fitted) -> Solution:
    rules = catalogue.rules
    grid = _grid(catalogue)
    size = rules.half_rounds + rules.overtime_half_rounds + 2
    if (states := len(grid.losses) * len(grid.wealth) ** 2) * size**2 > MOST_STATES:
        raise PicksetError("These rules make too long a match to solve. Lower half_rounds or max_loss_count.")
    win, loss = _transitions(catalogue, fitted, grid)
    chance = torch.full((size, size, states), 0.5)  # the T side's. A second overtime is taken as even.
    scores = np.indices((size, size))
    decided = torch.tensor(schedule.is_decided(scores[0], scores[1], rules))
    chance[decided] = torch.tensor(scores[0] > scores[1]).float()[decided][:, None]

    for number in range(2 * (size - 2), 0, -1):
        t = np.arange(max(0, number + 1 - size), min(number, size - 1))  # the T side's scores
        ct = number - 1 - t
        t, ct = (score[~schedule.is_decided(t, ct, rules)] for score in (t, ct))
        if_won, if_lost = (_ahead(chance, grid, rules, number, *score) for score in ((t + 1, ct), (t, ct + 1)))
        payoff = embedding_bag(win[0], if_won, per_sample_weights=win[1], mode="sum")
        payoff += embedding_bag(loss[0], if_lost, per_sample_weights=loss[1], mode="sum")
        rungs, stake = round((len(payoff) // states) ** 0.5), (if_won - if_lost).mean(0)
        chance[t, ct] = game_value(payoff.view(rungs, rungs, states, -1), _CLOSE_ENOUGH * stake).T

    logits = (chance.double().logit() * LOGIT_UNIT).clamp(-32767, 32767).round().short().numpy()
    return Solution(rules=rules, grid=grid, logits=logits, samples=_samples(catalogue, fitted))


def game_value(payoff: Tensor, tolerance: Tensor) -> Tensor:
    """The values (...) of zero-sum games (rows, columns, ...) that the row player wants high, with mixed strategies.

    Most have a pure solution. The rest are solved by regret matching (Tammelin's CFR+).
    """
    low, high = payoff.amin(1).amax(0), payoff.amax(0).amin(0)
    value, mixed = (low + high) / 2, high - low > tolerance
    games = payoff[:, :, mixed] - value[mixed]
    row_regret, column_regret = torch.zeros(2, len(games), games.shape[2])
    row_mean, column_mean = torch.zeros_like(row_regret), torch.zeros_like(row_regret)
    row = torch.full_like(row_regret, 1 / len(games))
    column = row.clone()
    for step in range(1, _MIXING_STEPS + 1):
        gain = (games * column).sum(1)
        row = _matched(row_regret.add_(gain - (gain * row).sum(0)).relu_())
        cost = (games * row[:, None]).sum(0)
        column = _matched(column_regret.add_((cost * column).sum(0) - cost).relu_())
        row_mean.lerp_(row, 2 / (step + 1))
        column_mean.lerp_(column, 2 / (step + 1))
    value[mixed] += (games * row_mean[:, None] * column_mean).sum((0, 1))
    return value


def _matched(regret: Tensor) -> Tensor:
    return (regret + 1e-20) / (regret + 1e-20).sum(0)


def _grid(catalogue: Catalogue) -> Grid:
    """Only the pairs of loss counts that a half can reach."""
    rules = catalogue.rules
    latest, found = Losses.at_start(rules, (1, 2)), []
    for _ in range(max(rules.half_rounds, rules.overtime_half_rounds)):
        found.append(np.unique(np.stack([latest.count, latest.if_won], axis=-1).reshape(-1, 2, 2), axis=0))
        latest = Losses(count=found[-1][..., 0], if_won=found[-1][..., 1]).after(_RESULTS[:, None], rules)
    richest = rules.max_money + ladder(catalogue).value.max() / 2
    wealth = np.unique([0, rules.start_money, *(_WEALTH * full_price(catalogue)).clip(max=richest), richest + 1])
    return Grid(losses=np.unique(np.concatenate(found), axis=0), wealth=wealth)


def _transitions(catalogue: Catalogue, fitted: Fitted, grid: Grid) -> list[tuple[Tensor, Tensor]]:
    """For a T win and a CT win: the states that may follow, and their chances, each (rungs * rungs * states, 4)."""
    catalogue = replace(catalogue, rules=copy.replace(catalogue.rules, half_rounds=100))  # `_ahead` ends the halves

    def pair(t: np.ndarray, ct: np.ndarray) -> np.ndarray:
        return np.stack(np.broadcast_arrays(t, ct), axis=-1)

    # The axes: T's rung, CT's rung, loss counts, T's wealth, CT's wealth.
    rungs, wealth = ladder(catalogue).value, pair(grid.wealth[:, None], grid.wealth)
    gear = np.minimum(pair(rungs[T, :, None], rungs[CT])[:, :, None, None, None], wealth)
    counts = grid.losses[:, None, None]
    losses = Losses(count=counts[..., 0], if_won=counts[..., 1])
    position = Position(score=np.zeros(2, int), side=_SIDES, losses=losses, cash=wealth[..., None], gear=np.zeros(2))
    edge = fitted.odds.edge(ladder(catalogue).features(gear, np.broadcast_to(_SIDES, gear.shape)), _SIDES)
    found = []
    for winner, won in enumerate(_RESULTS):
        fight = fitted.aftermath.expected(edge, _SIDES, won)
        after = fitted.aftermath.next_position(catalogue, position, gear, gear, fight)
        states, weights = grid.corners(after.losses, after.wealth)
        weights = weights * sigmoid(edge[..., winner, None])
        found.append((torch.tensor(states.reshape(-1, 4)), torch.tensor(weights.reshape(-1, 4)).float()))
    return found


def _ahead(chance: Tensor, grid: Grid, rules: Rules, number: int, t: np.ndarray, ct: np.ndarray) -> Tensor:
    """(states, scores): the chance of today's T side once round `number` has ended at each of these scores."""
    if schedule.round_in_half(number, rules)[1] > 0:
        return chance[t, ct].T.contiguous()
    swapped = schedule.sides_swapped(number + 1, rules) != schedule.sides_swapped(number, rules)
    states, weights = grid.corners(Losses.at_start(rules, (2,)), np.full(2, starting_cash(number + 1, rules)))
    next_half = (1 - chance[ct, t] if swapped else chance[t, ct])[:, states] @ torch.tensor(weights)
    return next_half.expand(chance.shape[2], -1).contiguous()


def _samples(catalogue: Catalogue, fitted: Fitted) -> np.ndarray:
    halves = []
    rules, random = catalogue.rules, np.random.default_rng(0)
    for length, cash in ((rules.half_rounds, rules.start_money), (rules.overtime_half_rounds, rules.overtime_money)):
        half = replace(catalogue, rules=copy.replace(rules, half_rounds=length, start_money=cash))
        start, buying = simulation.first_round(half, SAMPLES), simulation.as_teams_do(half, fitted)
        halves += [
            position.packed() for position in islice(simulation.play(half, fitted, start, buying, random), length)
        ]
    return np.array(halves, np.float16)
