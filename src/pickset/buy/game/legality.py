"""What a player may buy: the one legality mask, shared by the models, the baselines and the advice.

Every limit is a column of `LIMITS` that some items count towards. A wallet holds the room left under each.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pickset.buy.catalogue import (
    CARRY,
    GRENADE,
    GUN,
    KEVLAR,
    KIND,
    NAMES,
    PRIMARY,
    SOLD_TO,
    SUIT,
    Catalogue,
    helmet_price,
)

Gifts = Literal["none", "guns", "all"]
_ITEMS = len(NAMES)
_GUN_KINDS = np.unique(KIND[GUN])
FIRE = np.isin(NAMES, ("molotov", "incgrenade"))
_ARMOUR = np.isin(NAMES, ("kevlar", "assaultsuit"))
LIMITS = np.column_stack([np.eye(_ITEMS), KIND[:, None] == _GUN_KINDS, PRIMARY, GRENADE, FIRE, _ARMOUR]).astype("f4")
_PER_KIND = slice(_ITEMS, _ITEMS + len(_GUN_KINDS))
_PRIMARIES, _GRENADES, _FIRES, _ARMOURS = range(-4, 0)
_UPGRADE = 1.1  # a primary that is not this much dearer than the one in hand can only be meant for someone else


class Menu:
    """A fixed list of baskets, (A, items), prepared so that a batch of wallets is checked by one matrix product."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = counts.astype(np.float32)
        use = self.counts @ LIMITS
        self._limit, self._level = np.nonzero(use.max(0)[:, None] > np.arange(use.max()))
        self._needs = (use[:, self._limit] > self._level).T.astype(np.float32)

    def _fits(self, room: np.ndarray) -> np.ndarray:
        return (room[:, self._limit] <= self._level).astype(np.float32) @ self._needs == 0

    def within(self, baskets: np.ndarray) -> np.ndarray:
        """(B, A): which entries are part of each of these baskets."""
        return self._fits(baskets.astype(np.float32) @ LIMITS)


@dataclass(frozen=True)
class Wallet:
    """A batch of shoppers: cash (B,), each one's own prices (B, items), and the room under each limit."""

    cash: np.ndarray
    prices: np.ndarray
    room: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Wallet:
        return Wallet(self.cash[rows], self.prices[rows], self.room[rows])

    def left_after(self, menu: Menu) -> np.ndarray:
        return self.cash[:, None] - self.prices @ menu.counts.T

    def allows(self, menu: Menu) -> np.ndarray:
        """(B, A): which entries of the menu each shopper may buy."""
        return menu._fits(self.room) & (self.left_after(menu) >= 0)

    def cost(self, baskets: np.ndarray) -> np.ndarray:
        """The cost of each shopper's own basket (B, items), or of several each (K, B, items)."""
        return (baskets * self.prices).sum(-1)

    def can_buy(self, baskets: np.ndarray) -> np.ndarray:
        """Like `allows`, for baskets shaped as in `cost`."""
        return (baskets.astype(np.float32) @ LIMITS <= self.room).all(-1) & (self.cost(baskets) <= self.cash)

    def pay(self, baskets: np.ndarray) -> Wallet:
        baskets = baskets.astype(np.float32)
        return Wallet(self.cash - self.cost(baskets), self.prices, self.room - baskets @ LIMITS)

    def only(self, allowed: np.ndarray) -> Wallet:
        """The same shoppers, held to the items marked in `allowed`, (items,) or (B, items): a CS2 loadout."""
        room = self.room.copy()
        room[:, :_ITEMS] *= allowed
        return replace(self, room=room)


def open_wallets(
    catalogues: Sequence[Catalogue],
    shop: np.ndarray,
    side: np.ndarray,
    cash: np.ndarray,
    held: np.ndarray,
    *,
    gifts: Gifts = "guns",
    damaged: np.ndarray | None = None,
) -> Wallet:
    """Wallets before buying. `shop` indexes `catalogues`, `side` indexes `SIDES` and `held` is (B, items).

    `gifts` says what may be bought for team-mates, past the buyer's own carry limits. `damaged` says whose kevlar is
    worn: they may buy it again, and pay in full for a helmet. Where that is unknown, both get the benefit of the doubt.
    """
    prices = np.array([catalogue.prices for catalogue in catalogues], np.float32)[shop]
    per_kind, grenades = np.array([(c.rules.max_guns_per_kind, c.rules.max_grenades) for c in catalogues])[shop].T
    room = np.empty((len(cash), LIMITS.shape[1]), np.float32)
    room[:, :_ITEMS] = np.where(GUN & (gifts != "none"), per_kind[:, None], CARRY)
    room[:, _PER_KIND] = per_kind[:, None]
    room[:, _PRIMARIES] = per_kind * len(_GUN_KINDS)
    room[:, _GRENADES], room[:, _FIRES] = grenades, 1
    room -= (held * ~(GRENADE & (gifts == "all"))).astype(np.float32) @ LIMITS
    room[:, _ARMOURS] = 1
    if gifts == "none":
        room[:, _PER_KIND] = room[:, _PRIMARIES, None] = 1
        in_hand = (held * PRIMARY * prices).max(1, keepdims=True)
        room[:, :_ITEMS] *= ~PRIMARY | (prices >= _UPGRADE * in_hand)

    vest = held[:, KEVLAR] > 0
    room[:, KEVLAR] = 1 if damaged is None else ~vest | damaged
    whole_vest = vest if damaged is None else vest & ~damaged
    prices[:, SUIT] = np.where(whole_vest, helmet_price(prices), prices[:, SUIT])
    return Wallet(cash.astype(np.float32), prices, np.maximum(room, 0)).only(SOLD_TO[side])
