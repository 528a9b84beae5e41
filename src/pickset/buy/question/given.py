"""A player and a match, as the asker gives them."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pickset.buy.catalogue import Overrides

ROLES = ("awp", "rifle")

type Items = str | Sequence[str]


@dataclass(frozen=True)
class Player:
    """One player as the round began. Cash and items may be spelled as players type them: "$4,300", "AK, 2x flash"."""

    money: int | str
    have: Items = ()
    bought: Items = ()  # so far this round, out of `money` and on top of `have`
    allow: Items | None = None  # the only items on sale, such as a CS2 loadout
    damaged: bool = False  # the kevlar is worn, so it can be bought again and a helmet costs a whole suit
    id: str | None = None  # `player` in the match's history, and in the tables that the model learned from
    role: str | None = None  # "awp" gets the team's AWP, and "rifle" never does
    armour: int | None = None  # the kevlar's points, 0 to 100, which say more than `damaged`


@dataclass(frozen=True)
class Match:
    """Whatever is known about the match. Each part is optional, and each sharpens the advice."""

    round: int | None = None  # from 1; by default the one that follows `score` or `history`
    score: tuple[int, int] | None = None  # the asking team's wins, then the enemy's
    losses: int | None = None  # the asking team's loss count, which sets its loss bonus; by default from `history`
    history: pl.DataFrame | Sequence[Mapping[str, Any]] | None = None  # earlier rounds, as rows of a match table
    game: str = "cs2"
    date: datetime.date | None = None  # picks the prices; by default today
    overrides: Overrides | None = None
    enemy_losses: int | None = None
