"""A match table as arrays, with each row linked to its team-mates, its enemies and its player's earlier rounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pickset.buy.catalogue import (
    CARRY,
    KEVLAR,
    PISTOL,
    PRIMARY,
    SUIT,
    Catalogue,
    Overrides,
    Rules,
    helmet_price,
    load_catalogue,
)
from pickset.buy.game import schedule
from pickset.buy.game.legality import Gifts, Wallet, open_wallets
from pickset.buy.table import links
from pickset.buy.table.frames import item_counts
from pickset.buy.table.links import NOBODY
from pickset.errors import PicksetError

SUPPORT_ROUNDS = range(3, 8)
VIEWS = ("all", "own")


@dataclass(frozen=True, kw_only=True)
class Rounds:
    """One entry for each row of `table`. Unknown numbers are NaN, and links that lead nowhere are `NOBODY`."""

    table: pl.DataFrame
    overrides: Overrides | None
    catalogues: list[Catalogue]
    shop: np.ndarray  # index into `catalogues`
    match: np.ndarray
    seat: np.ndarray  # one player in one match
    number: np.ndarray
    before: np.ndarray  # rounds of this half before this one
    after: np.ndarray
    overtime: np.ndarray
    winning_score: np.ndarray

    # Known before anyone buys.
    side: np.ndarray
    money: np.ndarray
    has_money: np.ndarray
    held: np.ndarray  # (N, items)
    score: np.ndarray  # (N, 2): the player's team, then the enemy
    losses: np.ndarray  # (N, 2): their loss counts
    mates: np.ndarray  # (N, 4), richest first
    enemies: np.ndarray  # (N, 5)
    past: np.ndarray  # (N, MEMORY), latest first

    # Known afterwards. A prediction reads these only through `past`.
    bought: np.ndarray  # (N, items)
    known: np.ndarray
    carried: np.ndarray  # (N, items)
    carried_known: np.ndarray
    spent: np.ndarray
    points: np.ndarray
    died: np.ndarray
    won: np.ndarray

    def __len__(self) -> int:
        return len(self.number)

    @property
    def labelled(self) -> np.ndarray:
        return self.known & self.has_money

    @property
    def scored(self) -> np.ndarray:
        """The protocol's rows: after the support rounds, less the first two rounds of the second half."""
        second_half = self.number - self.rule(lambda rules: rules.half_rounds)
        return self.labelled & (self.number > SUPPORT_ROUNDS[-1]) & (second_half != 1) & (second_half != 2)

    def rule(self, read: Callable[[Rules], int]) -> np.ndarray:
        return np.array([read(catalogue.rules) for catalogue in self.catalogues])[self.shop]

    def wallets(self, rows: np.ndarray, gifts: Gifts = "guns", damaged: np.ndarray | None = None) -> Wallet:
        shopper = self.shop[rows], self.side[rows], np.nan_to_num(self.money[rows]), self.held[rows]
        return open_wallets(self.catalogues, *shopper, gifts=gifts, damaged=damaged)

    def seen_from(self, view: str) -> Rounds:
        """`own` cuts every link between players, as the game does for someone who is playing."""
        if view not in VIEWS:
            raise PicksetError(f"There is no view {view!r}. Use all or own.")
        if view == "all":
            return self
        return replace(self, mates=np.full_like(self.mates, NOBODY), enemies=np.full_like(self.enemies, NOBODY))


def to_rounds(table: pl.DataFrame, overrides: Overrides | None = None) -> Rounds:
    """The arrays of a table with at least one row. The order of its rows changes nothing but the order of these."""
    shops: dict[Catalogue, int] = {}
    days = list(zip(table["game"].to_list(), table["price_date"].fill_null(table["date"]).to_list(), strict=True))
    shop_on = {
        day: shops.setdefault(load_catalogue(day[0] or "cs2", day[1], overrides), len(shops))
        for day in dict.fromkeys(days)
    }
    catalogues, shop = list(shops), np.array([shop_on[day] for day in days])
    match, player = (table[name].rank("dense").to_numpy().astype(np.int64) for name in ("match", "player"))
    seat = np.unique(match * (player.max() + 1) + player, return_inverse=True)[1]
    numbers = "money", "spent", "points", "died", "won", "team_score", "enemy_score"
    money, spent, points, died, won, *scores = (table[name].to_numpy().astype(np.float32) for name in numbers)
    number, side = table["round"].to_numpy(), (table["side"] == "CT").to_numpy().astype(np.int64)
    held, bought, carried = (item_counts(table[name]) for name in ("start_items", "bought", "carried"))
    known, carried_known = (table[name].is_not_null().to_numpy() for name in ("bought", "carried"))

    prices = np.array([catalogue.prices for catalogue in catalogues], np.float32)[shop]
    prices[:, SUIT] = np.where(held[:, KEVLAR] > 0, helmet_price(prices), prices[:, SUIT])
    spent = np.where(np.isnan(spent) & known, (bought * prices).sum(1), spent)
    carried = np.where((carried_known | ~known)[:, None], carried, after_buying(held, bought))

    past, score = links.earlier_rounds(seat, number), np.column_stack(scores)
    before, after, overtime, winning_score = np.zeros((4, len(number)), number.dtype)
    losses = np.zeros((len(number), 2), np.float32)
    results = links.previous_result(past[:, 0], number, score, won)
    for index, catalogue in enumerate(catalogues):
        rows = np.flatnonzero(shop == index)
        before[rows], after[rows] = schedule.round_in_half(number[rows], catalogue.rules)
        overtime[rows] = schedule.overtime(number[rows], catalogue.rules)
        winning_score[rows] = schedule.winning_score(number[rows], catalogue.rules)
        losses[rows] = links.loss_counts(rows, past, number, before, results, catalogue.rules)
    mates, enemies = links.other_players(match * (number.max() + 1) + number, side, money, player)
    return Rounds(
        table=table,
        overrides=overrides,
        catalogues=catalogues,
        shop=shop,
        match=match,
        seat=seat,
        number=number,
        before=before,
        after=after,
        overtime=overtime > 0,
        winning_score=winning_score,
        side=side,
        money=money,
        has_money=~np.isnan(money),
        held=held,
        score=score,
        losses=losses,
        mates=mates,
        enemies=enemies,
        past=past,
        bought=bought,
        known=known,
        carried=carried,
        carried_known=carried_known | known,
        spent=spent,
        points=points,
        died=died,
        won=won,
    )


def after_buying(held: np.ndarray, bought: np.ndarray) -> np.ndarray:
    """The loadout, for a table that does not record it: a new gun takes the place of the old one."""
    carried = held + bought
    for slot in (PRIMARY, PISTOL):
        carried = np.where(slot & (bought * slot).any(1, keepdims=True), bought, carried)
    carried[:, KEVLAR] += carried[:, SUIT]
    return np.minimum(carried, CARRY).astype(np.int8)
