"""What each of a team's players does, and when the team has its AWP."""

from dataclasses import dataclass

import polars as pl

from pickset.buy.catalogue import SIDES
from pickset.buy.game.spelling import parse_items
from pickset.buy.scout.rates import CALL_PULL, CHOICE_PULLS, Rate, rate_of

MOST_PLAYERS = 7
_PISTOL_PULL = 2  # a match has only one case on each side


@dataclass(frozen=True, kw_only=True)
class PistolBuy:
    items: list[str]
    rate: Rate


@dataclass(frozen=True, kw_only=True)
class Habits:
    name: str
    rounds: int
    awp: Rate  # of the team's full buys, as are `drops`, and on CT `no_helmet` and `no_kit`
    no_armour: Rate  # of rounds with a primary
    no_helmet: Rate
    no_kit: Rate
    drops: Rate
    drops_for: list[tuple[str, int]]  # the two who got most guns, and how many
    pistol_buys: dict[str, PistolBuy]  # the commonest, by side


@dataclass(frozen=True, kw_only=True)
class Awp:
    """On one side. A median is None without a case."""

    rate: Rate  # of full buys, those with an AWP
    halves: int  # in which they had one
    first_round: int | None  # of the half, as the median of those halves
    purchases: int
    cash: int | None  # the buyer's, as the median of those purchases


def habits(own: pl.DataFrame, league: pl.DataFrame, drops: pl.DataFrame, latest: str) -> list[Habits]:
    """The line-up of the `latest` match, and then whoever has played most."""
    lineup = own.group_by("player").agg(
        pl.coalesce(pl.col("name").filter(pl.col("match") == latest).first(), pl.col("name").max(), pl.first("player")),
        current=(pl.col("match") == latest).any(),
        rounds=pl.len(),
    )
    lineup = lineup.sort("current", "rounds", "player", descending=[True, True, False])
    names, found = dict(lineup.select("player", "name").rows()), []
    for player in lineup["player"][:MOST_PLAYERS]:
        rows = own.filter(player=player)
        receivers = _commonest(drops.filter(giver=player)["receiver"])[:2]
        found.append(
            Habits(
                name=names[player],
                rounds=rows.height,
                **{choice: rate_of(rows[choice], league[choice], pull) for choice, pull in CHOICE_PULLS.items()},
                drops_for=[(names[receiver], count) for receiver, count in receivers],
                pistol_buys=_pistol_buys(rows, league),
            )
        )
    return found


def awp_by_side(own: pl.DataFrame, league: pl.DataFrame) -> dict[str, Awp]:
    def by_round(players: pl.DataFrame) -> pl.Series:
        return players.group_by("match", "team", "round").agg(pl.max("awp"))["awp"]

    found = {}
    for side, name in enumerate(SIDES):
        rows = own.filter(side=side)
        firsts = rows.group_by("match", "half").agg(pl.min("awp_round"))["awp_round"]
        found[name] = Awp(
            rate=rate_of(by_round(rows), by_round(league.filter(side=side)), CALL_PULL),
            halves=firsts.count(),
            first_round=_median(firsts),
            purchases=rows["awp_cash"].count(),
            cash=_median(rows["awp_cash"]),
        )
    return found


def _pistol_buys(rows: pl.DataFrame, league: pl.DataFrame) -> dict[str, PistolBuy]:
    found = {}
    for side, name in enumerate(SIDES):
        own, others = (frame["pistol_buy"].filter(frame["side"] == side).drop_nulls() for frame in (rows, league))
        for basket, _ in _commonest(own)[:1]:
            found[name] = PistolBuy(
                items=parse_items(basket), rate=rate_of(own == basket, others == basket, _PISTOL_PULL)
            )
    return found


def _commonest(values: pl.Series) -> list[tuple[str, int]]:
    return sorted(values.value_counts().rows(), key=lambda row: (-row[1], row[0]))


def _median(values: pl.Series) -> int | None:
    return int(values.drop_nulls().sort()[(values.count() - 1) // 2]) if values.count() else None
