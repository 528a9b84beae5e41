"""How a round looks before anyone has bought."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid
from pickset.buy.strategy.store import Strategy
from pickset.buy.strategy.tendencies import ANYONE

RANGE = (0.1, 0.5, 0.9)


@dataclass(frozen=True, kw_only=True)
class Outlook:
    round_win: np.ndarray  # (N,), if both teams buy as teams do
    match_win: np.ndarray  # (N,), if both buy well
    enemy_cash: np.ndarray  # (N, 3): the quantiles `RANGE` of its mean a player
    enemy_calls: np.ndarray  # (N, calls): the chance of each


def outlook(strategy: Strategy, belief: Position) -> Outlook:
    """`belief` is (N, worlds)."""
    fitted, side = strategy.fitted, belief.side[..., None]
    chance, spent = fitted.tendencies.of(strategy.catalogue, belief, ANYONE)  # (N, worlds, 2, calls)
    features = strategy.ladder.features(belief.gear[..., None] + spent, np.broadcast_to(side, spent.shape))
    rating = fitted.odds.best_rating(features, side)
    wins = sigmoid(rating[..., 0, :, None] - rating[..., 1, None, :])
    return Outlook(
        round_win=(wins * chance[..., 0, :, None] * chance[..., 1, None, :]).sum((-2, -1)).mean(1),
        match_win=strategy.solution.match_win(belief).mean(1),
        enemy_cash=np.quantile(belief.cash[..., 1, 0], RANGE, axis=1).T,
        enemy_calls=chance[:, :, 1].mean(1),
    )
