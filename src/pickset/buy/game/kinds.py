"""What players call a purchase."""

import numpy as np

from pickset.buy.catalogue import GRENADE, KEVLAR, PISTOL, PRIMARY, SUIT, Catalogue

BUY_KINDS = ("pistol round", "eco", "force buy", "full buy")
PISTOL_ROUND, ECO, FORCE, FULL = range(len(BUY_KINDS))
_FREE_PISTOL = 200


def buy_kind(catalogue: Catalogue, pistol_round: bool, held: np.ndarray, basket: np.ndarray) -> np.ndarray:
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
    eco = (worth < 1200) | (basket @ prices < 500)
    return np.select([full, pistol_round, eco], [FULL, PISTOL_ROUND, ECO], FORCE)
