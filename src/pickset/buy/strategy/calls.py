"""The four things that a captain can call, and which of them a team's buy was."""

import numpy as np
from numpy.typing import ArrayLike

from pickset.buy.catalogue import Catalogue

CALLS = ("save", "half buy", "force", "full buy")
SAVE, HALF_BUY, FORCE, FULL_BUY = range(len(CALLS))

# Dollars a player. Real buys fall into clusters, and these lie in the gaps between them.
_NEXT_TO_NOTHING, _SMALL_CHANGE, _POORLY_ARMED, _DECENTLY_ARMED = 500, 800, 1000, 2000
_MOST_OF_A_TEAM = 0.79


def full_price(catalogue: Catalogue) -> int:
    """The least gear, in dollars a player, that makes a full buy."""
    return catalogue.price("ak47") + catalogue.price("kevlar")


def call_of(
    catalogue: Catalogue, *, gear: np.ndarray, armed: np.ndarray, spent: np.ndarray, left: ArrayLike
) -> np.ndarray:
    """Indices into `CALLS`, from a team's means after buying. `armed` is the share that holds a primary."""
    full = (gear >= full_price(catalogue)) & (armed > _MOST_OF_A_TEAM)
    all_in = np.less_equal(left, _SMALL_CHANGE) & ((spent >= _NEXT_TO_NOTHING) | (gear >= _DECENTLY_ARMED))
    thrifty = (spent < _NEXT_TO_NOTHING) | (gear < _POORLY_ARMED)
    return np.select([full, all_in, thrifty], [FULL_BUY, FORCE, SAVE], HALF_BUY)
