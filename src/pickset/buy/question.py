"""What somebody who asks for advice knows, turned into rows that a model can read."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pickset.buy.catalogue import (
    DEFAULT_PISTOL,
    INDEX,
    KEVLAR,
    NAMES,
    PISTOL,
    SIDES,
    SUIT,
    Catalogue,
    Overrides,
    load_catalogue,
    to_counts,
    to_names,
)
from pickset.buy.game.legality import Gifts, Wallet, open_wallets
from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.game.spelling import parse_items, parse_money, parse_side
from pickset.buy.model.features import Hidden
from pickset.buy.table import SCHEMA
from pickset.buy.table.frames import in_schema
from pickset.buy.table.rounds import Rounds, after_buying, to_rounds
from pickset.errors import PicksetError

TEAM = 5
MAX_ITEMS = 50
_ANY_ROUND = 8  # stands in for a round number that was not given, and is hidden from the model
Items = str | Sequence[str]


@dataclass(frozen=True)
class Player:
    """One player as the round began. Cash and items may be spelled as players type them: "$4,300", "AK, 2x flash"."""

    money: int | str
    have: Items = ()
    bought: Items = ()  # so far this round, out of `money` and on top of `have`
    allow: Items | None = None  # the only items on sale, such as a CS2 loadout
    damaged: bool = False  # the kevlar is worn, so it can be bought again and a helmet costs a whole suit
    id: str | None = None  # `player` in the match's history, and in the tables that the model learned from


@dataclass(frozen=True)
class Match:
    """Whatever is known about the match. Each part is optional, and each sharpens the advice."""

    round: int | None = None  # from 1; by default the one after `history`
    score: tuple[int, int] | None = None  # the asking team's wins, then the enemy's
    losses: int | None = None  # the asking team's loss count, which sets its loss bonus; by default from `history`
    history: pl.DataFrame | Sequence[Mapping[str, Any]] | None = None  # earlier rounds, as rows of a match table
    game: str = "cs2"
    date: datetime.date | None = None  # picks the prices; by default the latest
    overrides: Overrides | None = None


@dataclass(frozen=True)
class Question:
    """The asking team is `rows` of `rounds`. The other arrays have an entry for each of its players."""

    rounds: Rounds
    rows: np.ndarray
    catalogue: Catalogue
    bought: np.ndarray  # (players, items): purchases that any advice must build on
    allowed: np.ndarray | None
    damaged: np.ndarray
    knows_round: bool

    def wallets(self, players: np.ndarray, gifts: Gifts) -> Wallet:
        return self.rounds.wallets(self.rows[players], gifts, self.damaged[players])

    def hidden(self, count: int) -> Hidden:
        return replace(Hidden.nothing(count), clock=np.full(count, not self.knows_round))


def pose(side: str, team: Sequence[Player], enemies: Sequence[Player], match: Match) -> Question:
    if not 1 <= len(team) <= TEAM or len(enemies) > TEAM:
        raise PicksetError(f"A team has 1 to {TEAM} players, not {max(len(team), len(enemies))}. Correct the list.")
    catalogue, ours = load_catalogue(match.game, match.date, match.overrides), SIDES.index(parse_side(side))
    history = _history(match)
    number = match.round or (sum(match.score) + 1 if match.score else None)
    if number is None and len(history):
        number = int(history["round"].to_numpy().max()) + 1
    _check(match, number, catalogue)

    players = [(player, ours) for player in team] + [(player, 1 - ours) for player in enemies]
    ids = [player.id or f"\0{place}" for place, (player, _) in enumerate(players)]
    if len(set(ids)) < len(ids):
        raise PicksetError("Two players have the same id. Give each their own, or none.")
    money, held, bought = zip(*(_standing(player, side, catalogue) for player, side in players), strict=True)
    score = match.score or (None, None)
    now = {
        "round": [number or _ANY_ROUND] * len(players),
        "player": ids,
        "side": [SIDES[side] for _, side in players],
        "team_score": [score[side != ours] for _, side in players],
        "enemy_score": [score[side == ours] for _, side in players],
        "money": money,
        "start_items": [";".join(to_names(counts, held=True)) for counts in held],
    }
    present = pl.DataFrame({name: now.get(name, [None] * len(players)) for name in SCHEMA}, SCHEMA)
    table = pl.concat([present, history.filter(pl.col("round") < (number or 0))]).with_columns(
        match=pl.lit("now"), game=pl.lit(match.game), date=pl.lit(match.date, pl.Date)
    )
    rounds, rows = to_rounds(table, match.overrides), np.arange(len(team))
    if match.losses is not None:
        rounds.losses[rows, 0] = min(match.losses, catalogue.rules.max_loss_count)

    allowed = None
    if any(player.allow is not None for player in team):
        lists = [NAMES if player.allow is None else parse_items(player.allow) for player in team]
        allowed = np.array([to_counts(names) for names in lists]) + np.array(bought)[rows] > 0
    damaged = np.array([player.damaged for player in team])
    return Question(rounds, rows, catalogue, np.array(bought)[rows], allowed, damaged, number is not None)


def _history(match: Match) -> pl.DataFrame:
    if match.history is None:
        return SCHEMA.to_frame()
    try:
        given = match.history
        history = in_schema(given) if isinstance(given, pl.DataFrame) else pl.DataFrame(list(given), SCHEMA)
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise PicksetError("The history does not have a match table's types. Get it from `read_table`.") from error
    if any(history[name].has_nulls() for name in ("round", "player", "side")) or history["match"].n_unique() > 1:
        raise PicksetError("The history must be of one match, with round, player and side in every row. Filter it.")
    return history


def _check(match: Match, number: int | None, catalogue: Catalogue) -> None:
    if match.score and min(match.score) < 0:
        raise PicksetError(f"There is no score {match.score[0]}:{match.score[1]}. Give each team's wins.")
    if match.round == 0 or (number is not None and not 1 <= number <= MAX_ROUND):
        raise PicksetError(f"There is no round {number or 0}. Rounds run from 1 to {MAX_ROUND}.")
    if match.losses is not None and match.losses < 0:
        raise PicksetError(f"There is no loss count {match.losses}. Give 0 to {catalogue.rules.max_loss_count}.")


def _standing(player: Player, side: int, catalogue: Catalogue) -> tuple[int, np.ndarray, np.ndarray]:
    """Cash, inventory and purchases. Purchases that could not all be for the player's own use count as in hand."""
    money = parse_money(player.money)
    held, bought = to_counts(parse_items(player.have, held=True)), to_counts(parse_items(player.bought))
    if (held + bought).sum() > MAX_ITEMS:
        raise PicksetError(f"A player has {(held + bought).sum()} items, and the limit is {MAX_ITEMS}. List fewer.")
    held[[KEVLAR, SUIT]] = held[[KEVLAR, SUIT]].clip(max=1)
    held[INDEX[DEFAULT_PISTOL[SIDES[side]]]] += not held[PISTOL].any()
    if not bought.any():
        return money, held, bought
    shopper = np.zeros(1, int), np.array([side]), np.array([money]), held[None]
    wallet = open_wallets([catalogue], *shopper, gifts="none", damaged=np.array([player.damaged]))
    cost = int(wallet.cost(bought)[0])
    if cost > money:
        raise PicksetError(f"What was bought costs ${cost:,}, more than ${money:,}. Give the cash from before buying.")
    if wallet.can_buy(bought[None])[0]:
        return money, held, bought
    return money - cost, after_buying(held[None], bought[None])[0], 0 * bought
