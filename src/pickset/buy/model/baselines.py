"""Rules of thumb that a model has to beat. They are scored on the model's own rows."""

from collections.abc import Callable

import numpy as np

from pickset.buy.catalogue import GRENADE, INDEX, KEVLAR, NAMES, PRIMARY, SUIT
from pickset.buy.game.legality import Menu, open_wallets
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds

_SINGLES = Menu(np.eye(len(NAMES)))
# No training match has a purchase of the three dearest guns, so a rule that bought them would be too easy to beat.
_USUAL_PRIMARY = PRIMARY & ~np.isin(NAMES, ("m249", "g3sg1", "scar20"))


def buy_nothing(rounds: Rounds, rows: np.ndarray) -> np.ndarray:
    return np.zeros((len(rows), len(NAMES)), np.int8)


def greedy(rounds: Rounds, rows: np.ndarray) -> np.ndarray:
    """The paper's section 6.1: the dearest usual primary, one of each grenade, dearest first, armour, kit, Zeus."""
    shopper = rounds.shop[rows], rounds.side[rows], rounds.money[rows], rounds.held[rows]
    wallet = open_wallets(rounds.catalogues, *shopper, damaged=np.zeros(len(rows), bool))
    single = _SINGLES.counts.astype(bool)
    equipment = single[[SUIT, KEVLAR, INDEX["defuser"], INDEX["taser"]]]
    basket = buy_nothing(rounds, rows)
    for shelf in (_USUAL_PRIMARY, *[GRENADE] * GRENADE.sum(), *equipment):
        choices = wallet.allows(_SINGLES) & shelf & (basket == 0)
        pick = single[np.where(choices, wallet.prices, -1).argmax(1)] & choices
        basket, wallet = basket + pick, wallet.pay(pick)
    return basket


def repeat_last(rounds: Rounds, rows: np.ndarray) -> np.ndarray:
    """The player's last known purchase on this side, whether or not it can be had again."""
    past = rounds.past[rows]
    usable = (past != NOBODY) & rounds.known[past] & (rounds.side[past] == rounds.side[rows, None])
    return rounds.bought[past[np.arange(len(rows)), usable.argmax(1)]] * usable.any(1, keepdims=True)


BASELINES: dict[str, Callable[[Rounds, np.ndarray], np.ndarray]] = {
    "nothing": buy_nothing,
    "greedy": greedy,
    "repeat-last": repeat_last,
}
