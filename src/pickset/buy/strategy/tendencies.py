"""What teams do: a small network from a position to the chance of each call, and to what each call would spend."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import CT, Catalogue
from pickset.buy.game import schedule
from pickset.buy.game.economy import loss_bonus
from pickset.buy.strategy.calls import CALLS, full_price
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid

PROFESSIONAL, ANYONE = 1.0, 0.5
_KNOTS = np.array([0.5, 0.7, 0.9, 1.1, 1.3, 1.6, 2.0, 2.6], np.float32)  # in units of `full_price`
_WIDTHS = np.diff(_KNOTS, append=np.float32(4))


def describe(catalogue: Catalogue, position: Position, level: float | np.ndarray) -> np.ndarray:
    """(..., 2, inputs). Money is measured in full buys, so that the network follows the catalogue."""
    rules, unit, number = catalogue.rules, full_price(catalogue), position.number[..., None]
    before, after = schedule.round_in_half(number, rules)
    cash, wealth = position.cash[..., 0] / unit, position.wealth / unit
    needs_one = position.score == schedule.winning_score(number, rules) - 1
    bonus = loss_bonus(position.losses.count, rules) / unit
    columns = (
        *(((wealth - knot) / width).clip(0, 1) for knot, width in zip(_KNOTS, _WIDTHS, strict=True)),
        cash.clip(max=2),
        position.gear / unit,
        3 * bonus - 2,
        (cash + bonus - 1.3).clip(-1, 1),
        wealth[..., ::-1].clip(0.5, 2) - 1,
        position.side == CT,
        *(before == place for place in range(3)),
        (after == 0) | needs_one[..., ::-1],
        after == 1,
        needs_one,
        level,
    )
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32, casting="unsafe")


@dataclass(frozen=True, kw_only=True)
class Tendencies:
    hidden: np.ndarray  # (inputs + 1, width), with the bias last
    output: np.ndarray  # (width + 1, 2 * calls): each call's logit, then the logit of the share of cash that it spends
    scatter: np.ndarray  # (calls,): the standard deviation of spending around that, in full buys
    waste: np.ndarray  # (calls,): the share of spending that adds no gear, such as renewed armour

    def of(self, catalogue: Catalogue, position: Position, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Each call's chance and its usual spending, both (..., 2, calls)."""
        hidden = np.maximum(describe(catalogue, position, level) @ self.hidden[:-1] + self.hidden[-1], 0)
        logits, shares = np.split(hidden @ self.output[:-1] + self.output[-1], 2, axis=-1)
        chance = np.exp(logits - logits.max(-1, keepdims=True))
        return chance / chance.sum(-1, keepdims=True), sigmoid(shares) * spendable(catalogue, position)[..., None]

    def draw(
        self, catalogue: Catalogue, position: Position, level: float, uniform: np.ndarray, normal: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A call, its spending and the gear that results, each (..., 2), from random numbers of that shape."""
        chance, usual = self.of(catalogue, position, level)
        call = (chance.cumsum(-1) < uniform[..., None]).sum(-1).clip(max=len(CALLS) - 1)
        spent = np.take_along_axis(usual, call[..., None], -1)[..., 0]
        spent = (spent + normal * self.scatter[call] * full_price(catalogue)).clip(0, position.cash[..., 0])
        return call, spent, position.gear + spent * (1 - self.waste[call])


def spendable(catalogue: Catalogue, position: Position) -> np.ndarray:
    """(..., 2): cash, up to more than any team spends."""
    return np.minimum(position.cash[..., 0], 2 * full_price(catalogue))
