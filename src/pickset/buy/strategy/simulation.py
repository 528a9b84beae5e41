"""Play many matches at once, with the economy and the fitted models in place of the game."""

from collections.abc import Callable, Iterator

import numpy as np

from pickset.buy.catalogue import Catalogue
from pickset.buy.game.economy import TEAM, Standing
from pickset.buy.strategy.aftermath import Fight
from pickset.buy.strategy.fitted import Fitted
from pickset.buy.strategy.gear import ladder
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid
from pickset.buy.strategy.tendencies import ANYONE

type Buying = Callable[[Position, np.random.Generator], tuple[np.ndarray, np.ndarray]]
"""From positions (N,), what both teams spend and the gear that they then hold, each (N, 2)."""


def first_round(catalogue: Catalogue, count: int) -> Position:
    first = Position(**vars(Standing.first(catalogue.rules, players=1)), gear=np.zeros(2))
    return first.each(lambda packed: np.repeat(packed[None], count, axis=0))


def as_teams_do(catalogue: Catalogue, fitted: Fitted, level: float = ANYONE) -> Buying:
    def buy(position: Position, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        shape = position.gear.shape
        return fitted.tendencies.draw(catalogue, position, level, random.random(shape), random.normal(size=shape))[1:]

    return buy


def play(
    catalogue: Catalogue, fitted: Fitted, position: Position, buying: Buying, random: np.random.Generator
) -> Iterator[Position]:
    """Yield the positions (N,) of each round in turn, without end: the caller says when a match is over."""
    while True:
        yield position
        spent, gear = buying(position, random)
        edge = fitted.odds.edge(ladder(catalogue).features(gear, position.side), position.side)
        first_wins = random.random(len(edge)) < sigmoid(edge[:, 0])
        expected = fitted.aftermath.expected(edge, position.side, np.column_stack([first_wins, ~first_wins]))
        fight = Fight(
            won=expected.won,
            died=(random.random((*edge.shape, TEAM)) < expected.died[..., None]).mean(-1),
            planted=random.random(len(edge)) < expected.planted,
        )
        position = fitted.aftermath.next_position(catalogue, position, spent, gear, fight)
