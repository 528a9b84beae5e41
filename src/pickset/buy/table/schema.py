"""The columns of the match table, which has one row for each player in each round. See docs/data-formats.md.

Item lists are the game's names, sorted and joined by `;`. An empty inventory is "". `bought` is "none" for nothing and
null for unknown.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

import polars as pl

from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.game.spelling import parse_side
from pickset.buy.table import columns

FORMAT = 1
FORMAT_KEY = "pickset_format"
REQUIRED = ("match", "round", "team", "player", "side", "money", "start_items")
KEY = ("match", "round", "player")

_count = columns.whole(0, MAX_ROUND)
COLUMNS: dict[str, tuple[type[pl.DataType], Callable[[str], Any] | None]] = {
    "match": (pl.String, columns.text),
    "series": (pl.String, columns.text),
    "split": (pl.String, columns.keyword(train="training", validation="val valid dev", test="testing")),
    "game": (pl.String, columns.keyword(cs2="counterstrike2", csgo="counterstrikeglobaloffensive")),
    "date": (pl.Date, None),
    "tier": (pl.String, str.casefold),
    "map": (pl.String, str.casefold),
    "round": (pl.Int64, columns.whole(1, MAX_ROUND)),
    "team": (pl.String, columns.text),
    "player": (pl.String, columns.text),
    "side": (pl.String, parse_side),
    "team_score": (pl.Int64, _count),
    "enemy_score": (pl.Int64, _count),
    "money": (pl.Int64, columns.dollars),
    "start_items": (pl.String, columns.inventory),
    "bought": (pl.String, columns.basket),
    "spent": (pl.Int64, columns.dollars),
    "carried": (pl.String, columns.inventory),
    "kills": (pl.Int64, columns.whole(-100, 1000)),
    "points": (pl.Int64, columns.whole(-1000, 10_000)),
    "died": (pl.Int64, columns.flag),
    "won": (pl.Int64, columns.flag),
    "bomb_planted": (pl.Int64, columns.flag),
    "name": (pl.String, columns.text),
    "team_name": (pl.String, columns.text),
    "match_over": (pl.Int64, columns.flag),
    "price_date": (pl.Date, None),
}
SCHEMA = pl.Schema({name: kind for name, (kind, _) in COLUMNS.items()})


class Row(TypedDict, total=False):
    """What differs between the rows of one match. Whatever is left out is unknown."""

    round: int
    team: str
    team_name: str | None
    player: str
    name: str | None
    side: str
    team_score: int | None
    enemy_score: int | None
    money: int | None
    start_items: str
    bought: str | None
    spent: int | None
    carried: str | None
    kills: int | None
    points: int | None
    died: int | None
    won: int | None
    bomb_planted: int | None
    match_over: int | None


def to_table(rows: Sequence[Mapping[str, Any]], **shared: Any) -> pl.DataFrame:
    """`Row`s as a table. `shared` gives the columns that are the same in all, such as `match` and `date`."""
    given = set[str]().union(*rows).difference(shared)
    return pl.DataFrame(
        [
            pl.Series(name, [row.get(name) for row in rows], kind)
            if name in given
            else pl.Series(name, [shared.get(name)], kind).new_from_index(0, len(rows))
            for name, kind in SCHEMA.items()
        ]
    )
