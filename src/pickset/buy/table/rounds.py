"""A match table as arrays, with each row linked to its team-mates, its enemies and its player's earlier rounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.catalogue import (
    CARRY,
    KEVLAR,
    NAMES,
    PISTOL,
    PRIMARY,
    SUIT,
    Catalogue,
    Overrides,
    Rules,
    load_catalogue,
    to_counts,
)
from pickset.buy.game import economy, schedule
from pickset.buy.game.legality import Gifts, Wallet, open_wallets
from pickset.buy.game.spelling import parse_items
from pickset.buy.table.files import SCHEMA, read_table, with_splits
from pickset.errors import PicksetError

NOBODY = -1
MEMORY = 30
SUPPORT_ROUNDS = range(3, 8)
VIEWS = ("all", "own")
Table = pl.DataFrame | Path | str


@dataclass(frozen=True)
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


def as_table(table: Table) -> pl.DataFrame:
    """Read a file; or give a frame, spelled as `read_table` spells it, any optional columns that it lacks."""
    if not isinstance(table, pl.DataFrame):
        return read_table(table)
    if missing := [name for name in ("match", "round", "team", "player", "side", "money") if name not in table]:
        raise PicksetError(f"The table has no column {', '.join(missing)}. Get a table from `read_table`.")
    return with_splits(in_schema(table))


def in_schema(table: pl.DataFrame) -> pl.DataFrame:
    if table.schema == SCHEMA:
        return table
    return table.select((pl.col(n) if n in table else pl.lit(None)).cast(kind).alias(n) for n, kind in SCHEMA.items())


@lru_cache(maxsize=2**15)
def _counts(items: str | None, held: bool) -> bytes:
    return to_counts(parse_items(items or "", held=held)).astype(np.int8).tobytes()


def item_counts(column: pl.Series) -> np.ndarray:
    """A column of baskets or inventories as counts (N, items). An unknown one is all zeros."""
    held = column.name != "bought"
    packed = bytearray().join([_counts(items, held) for items in column.to_list()])
    return np.frombuffer(packed, np.int8).reshape(-1, len(NAMES))


def to_rounds(table: pl.DataFrame, overrides: Overrides | None = None) -> Rounds:
    """The arrays of a table with at least one row. The order of its rows changes nothing but the order of these."""
    shops: dict[Catalogue, int] = {}
    days = list(zip(table["game"].to_list(), table["date"].to_list(), strict=True))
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
    cost = (bought * prices).sum(1) - prices[:, KEVLAR] * (bought[:, SUIT] > 0) * (held[:, KEVLAR] > 0)
    spent = np.where(np.isnan(spent) & known, cost, spent)
    carried = np.where((carried_known | ~known)[:, None], carried, after_buying(held, bought))

    past, score = _past(seat, number), np.column_stack(scores)
    before, after, losses = np.zeros_like(number), np.zeros_like(number), np.zeros((len(number), 2), np.float32)
    results = _previous_result(past[:, 0], number, score, won)
    for index, catalogue in enumerate(catalogues):
        rows = np.flatnonzero(shop == index)
        before[rows], after[rows] = schedule.round_in_half(number[rows], catalogue.rules)
        losses[rows] = _loss_counts(rows, past, number, before, results, catalogue.rules)
    mates, enemies = _others(match * (number.max() + 1) + number, side, money, player)
    return Rounds(
        *(table, overrides, catalogues, shop, match, seat, number, before, after),
        *(side, money, ~np.isnan(money), held, score, losses, mates, enemies, past),
        *(bought, known, carried, carried_known | known, spent, points, died, won),
    )


def after_buying(held: np.ndarray, bought: np.ndarray) -> np.ndarray:
    """The loadout, for a table that does not record it: a new gun takes the place of the old one."""
    carried = held + bought
    for slot in (PRIMARY, PISTOL):
        carried = np.where(slot & (bought * slot).any(1, keepdims=True), bought, carried)
    carried[:, KEVLAR] += carried[:, SUIT]
    return np.minimum(carried, CARRY).astype(np.int8)


def _past(seat: np.ndarray, number: np.ndarray) -> np.ndarray:
    order = np.lexsort((number, seat))
    earlier = np.arange(len(order))[:, None] - np.arange(1, MEMORY + 1)
    first = np.searchsorted(seat[order], seat[order])
    past = np.empty(earlier.shape, np.int32)
    past[order] = np.where(earlier >= first[:, None], order[earlier.clip(0)], NOBODY)
    return past


def _others(round_id: np.ndarray, side: np.ndarray, money: np.ndarray, player: np.ndarray) -> tuple[np.ndarray, ...]:
    team = 2 * round_id + side
    order = np.lexsort((player, -np.nan_to_num(money, nan=-1), team))
    ordered, place = team[order], np.argsort(order)

    def members(of: np.ndarray, places: np.ndarray) -> np.ndarray:
        inside = places < np.searchsorted(ordered, of, side="right")[:, None]
        return np.where(inside, order[places.clip(max=len(order) - 1)], NOBODY)

    ours = np.searchsorted(ordered, team)[:, None] + np.arange(4)
    theirs = np.searchsorted(ordered, team ^ 1)[:, None] + np.arange(5)
    return members(team, ours + (ours >= place[:, None])), members(team ^ 1, theirs)


def _previous_result(last: np.ndarray, number: np.ndarray, score: np.ndarray, won: np.ndarray) -> np.ndarray:
    """Whether each row's team won the round before, by the player's own rows: from the score, or else from `won`."""
    gained = score - score[last]
    result = np.where(gained.sum(1) == 1, gained[:, 0], won[last])
    return np.where((last != NOBODY) & (number[last] == number - 1), result, np.nan)


def _loss_counts(
    rows: np.ndarray, past: np.ndarray, number: np.ndarray, before: np.ndarray, results: np.ndarray, rules: Rules
) -> np.ndarray:
    """Both teams' loss counts. A count is NaN if it depends on a round whose result is unknown."""
    chain = np.column_stack([rows, past[rows]])
    ago = number[rows, None] - number[chain]
    row, link = np.nonzero((chain != NOBODY) & (ago < before[rows, None]))
    half = np.full((len(rows), before[rows].max()), np.nan, np.float32)
    half[row, before[rows][row] - 1 - ago[row, link]] = results[chain[row, link]]
    teams = np.stack([half, 1 - half], axis=1)
    unknown = np.isnan(teams) & (np.arange(half.shape[1]) < before[rows, None, None])
    most, least = economy.loss_count(np.stack([np.where(unknown, guess, teams) for guess in (0, 1)]), rules)
    return np.where(most == least, most, np.nan)
