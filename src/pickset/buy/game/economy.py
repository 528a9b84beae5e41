"""The shape of a match, what losing a round pays, and what players call a purchase."""

import numpy as np
from numpy.typing import ArrayLike

from pickset.buy.catalogue import GRENADE, KEVLAR, PISTOL, PRIMARY, SUIT, Catalogue, Rules

BUY_KINDS = ("pistol round", "eco", "force buy", "full buy")
PISTOL_ROUND, ECO, FORCE, FULL = range(len(BUY_KINDS))
_FREE_PISTOL = 200


def loss_count(results: ArrayLike, rules: Rules) -> np.ndarray:
    """A team's loss count after these rounds of one half, along the last axis: 1 is a win, 0 a loss, NaN is skipped."""
    results = np.asarray(results, np.float32)
    count = np.full(results.shape[:-1], rules.first_loss_count)
    previous = count  # as it stood before the latest round, if that was a loss
    for won in np.moveaxis(results, -1, 0):
        lowered = np.maximum((previous if rules.win_undoes_last_loss else count) - 1, 0)
        after_win = 0 if rules.win_clears_losses else lowered
        previous = np.where(won == 1, after_win, np.where(won == 0, count, previous))
        count = np.where(won == 1, after_win, np.where(won == 0, np.minimum(count + 1, rules.max_loss_count), count))
    return count


def loss_bonus(count: np.ndarray | int, rules: Rules) -> np.ndarray:
    """What each player is paid if a team with this loss count loses the round."""
    return rules.loss_bonus + rules.loss_bonus_step * np.minimum(count, rules.max_loss_count)


def cash_after_loss(cash_left: int, count: int, rules: Rules) -> int:
    """The least that a player starts the next round with: no kills, no plant, and the round lost."""
    return min(cash_left + int(loss_bonus(count, rules)), rules.max_money)


def buy_kind(catalogue: Catalogue, money: np.ndarray | int, held: np.ndarray, basket: np.ndarray) -> np.ndarray:
    """What players call each purchase, as an index into `BUY_KINDS`. Counts lie along the last axis.

    A full buy ends with armour and a gun of $2,500 or more, or a cheaper primary and $3,700 of gear in all. An eco ends
    with under $1,200 of gear, or adds under $500 to it. Whatever lies between is a force buy.
    """
    prices, gear = np.array(catalogue.prices), np.maximum(held, basket)
    gun = (np.minimum(gear, 1) * PRIMARY * prices).max(-1)
    armour = (gear[..., [KEVLAR, SUIT]] * prices[[KEVLAR, SUIT]]).max(-1)
    pistol = (np.minimum(gear, 1) * PISTOL * prices * (prices > _FREE_PISTOL)).max(-1)
    worth = gun + pistol + armour + (gear * GRENADE * prices).sum(-1)
    full = (armour > 0) & ((gun >= 2500) | ((gun > 0) & (worth >= 3700)))
    first_round = (np.asarray(money) <= catalogue.rules.start_money) & ((held * PRIMARY).sum(-1) == 0)
    eco = (worth < 1200) | (basket @ prices < 500)
    return np.select([full, first_round, eco], [FULL, PISTOL_ROUND, ECO], FORCE)
