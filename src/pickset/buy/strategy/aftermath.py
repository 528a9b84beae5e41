"""What a round leaves behind, given who won it and with what gear: deaths, the bomb, kill awards and kept gear."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import CT, Catalogue, T
from pickset.buy.game import schedule
from pickset.buy.game.economy import TEAM, Outcome, next_round
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid

AWARD_KNOTS = np.array([1000, 2500, 4500])  # dollars of gear: pistols, then SMGs with their high awards, then rifles


@dataclass(frozen=True, kw_only=True)
class Fight:
    """How a round went. Shares and chances stand in for what is not known."""

    won: np.ndarray  # (..., 2)
    died: np.ndarray  # (..., 2): a share of the team
    planted: np.ndarray  # (...)


@dataclass(frozen=True, kw_only=True)
class Aftermath:
    deaths: np.ndarray  # (side, won, 2): the log odds that a player dies, as a constant and a multiple of the edge
    plant: np.ndarray  # (Ts won, 2): the same for a plant
    awards: np.ndarray  # at each of `AWARD_KNOTS`, the mean award for a kill, as a multiple of a rifle's
    kept: np.ndarray  # (side, won, 2): a survivor's gear, as shares of the team's own and of the enemy's

    def expected(self, edge: np.ndarray, side: np.ndarray, won: np.ndarray) -> Fight:
        """`edge` (..., 2) is each team's log odds of the round."""
        deaths, attacks = self.deaths[side, won.astype(int)], side == T
        plant = self.plant[(won * attacks).sum(-1)]
        planted = sigmoid(plant[..., 0] + plant[..., 1] * (edge * attacks).sum(-1))
        return Fight(won=won, died=sigmoid(deaths[..., 0] + deaths[..., 1] * edge), planted=planted)

    def next_position(
        self, catalogue: Catalogue, position: Position, spent: np.ndarray, gear: np.ndarray, fight: Fight
    ) -> Position:
        """After both teams have `spent` (..., 2) to hold `gear` (..., 2), and fought."""
        side, won, died, rules = position.side, fight.won, fight.died, catalogue.rules
        award = np.interp(gear, AWARD_KNOTS, self.awards) * catalogue.kill_award("ak47")
        # Ts who win with a CT still alive have won by the bomb.
        exploded = fight.planted * ((side == CT) * ~won * np.minimum(TEAM * (1 - died), 1)).sum(-1)
        outcome = Outcome(
            won=won,
            died=np.broadcast_to(died[..., None], (*died.shape, TEAM)),
            planted=fight.planted,
            exploded=exploded,
            spent=spent[..., None],
            kill_awards=(award * died[..., ::-1])[..., None],
            handled_bomb=(fight.planted[..., None] * ((side == T) | won) / TEAM)[..., None],
        )
        standing, kept = next_round(position, outcome, rules), self.kept[side, won.astype(int)]
        goes_on = schedule.round_in_half(position.number, rules)[1][..., None] > 0
        return Position(
            score=standing.score,
            side=standing.side,
            losses=standing.losses,
            cash=standing.cash[..., :1],
            gear=goes_on * (1 - died) * (kept[..., 0] * gear + kept[..., 1] * gear[..., ::-1]),
        )
