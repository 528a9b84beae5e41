"""The one step from what any importer read to rows of the match table, with every dollar accounted for."""

import datetime
import hashlib
from collections.abc import Iterable, Iterator
from itertools import product

import polars as pl

from pickset.buy.catalogue import SIDES, Catalogue, Overrides, load_catalogue, price_dates, spell
from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.records.account import Account
from pickset.buy.records.baskets import fair_prices, gains, team_baskets
from pickset.buy.records.matches import split_matches, team_letters
from pickset.buy.records.plays import OTHER_SIDE, Payment, Play, Turn, item_name
from pickset.buy.table.columns import MAX_DOLLARS, MAX_ITEMS
from pickset.buy.table.files import SCHEMA

CLOCK = "clock"
ROWS = pl.Schema(SCHEMA | {CLOCK: pl.String})
_CS2_BETA = datetime.date(2023, 3, 22)


def settle(plays: Iterable[Play], account: Account, overrides: Overrides | None = None) -> Iterator[pl.DataFrame]:
    """Yield the rows of each match in `plays`, with a `CLOCK` column, and note in `account` what was left out."""
    for match in split_matches(plays, account.left_out):
        setting = match[0].setting
        date = setting.date or _likeliest_date(match, overrides)
        shop = load_catalogue(setting.game, date, overrides)
        rows = [
            row
            for play, letters in zip(match, team_letters(match), strict=True)
            for side in sorted(SIDES, key=letters.__getitem__)
            for row in _team_rows(play, side, letters[side], shop, account)
        ]
        name, series = _names(match)
        header = (name, series, None, setting.game, date, setting.tier, setting.map and setting.map.casefold())
        columns = [*([value] * len(rows) for value in header), *zip(*rows, strict=True)]
        yield pl.DataFrame(dict(zip(ROWS, columns, strict=True)), ROWS)


def _team_rows(play: Play, side: str, letter: str, shop: Catalogue, account: Account) -> Iterator[tuple]:
    team = sorted((turn for turn in play.turns if turn.side == side), key=lambda turn: turn.player)
    scores = [_within(play.scores and play.scores[one], MAX_ROUND) for one in (side, OTHER_SIDE[side])]
    won = None if play.winner is None else int(play.winner == side)
    for turn, basket in zip(team, team_baskets(team, shop), strict=True):
        spent = _within(turn.spent, MAX_DOLLARS)
        for payment in turn.payments or ():
            if payment.items and not _is_fair(payment, shop):
                account.odd_prices[_describe(payment, shop)] += 1
        for lead in turn.leads or ():
            if lead.dollars and not _is_fair(payment := Payment((lead.item,), lead.dollars), shop):
                account.odd_prices[_describe(payment, shop)] += 1
        yield (
            play.number,
            letter,
            turn.player,
            side,
            *scores,
            _within(turn.money, MAX_DOLLARS),
            _joined(turn.start_items),
            None if basket is None or spent is None or len(basket) > MAX_ITEMS else spell(basket),
            spent,
            _joined(turn.carried or []) or None,
            _within(turn.kills, 1000),
            _within(turn.points, 10_000),
            None if turn.died is None else int(turn.died),
            won,
            None if play.bomb_planted is None else int(play.bomb_planted),
            turn.name.strip() or None,
            play.clock,
        )


def _within(number: object, most: int) -> int | None:
    """A damaged file's impossible number is unknown."""
    return number if isinstance(number, int) and 0 <= number <= most else None


def _joined(items: list[str]) -> str:
    return ";".join(sorted(items[:MAX_ITEMS]))


def _is_fair(payment: Payment, shop: Catalogue) -> bool:
    if len(payment.items) == 1:
        name = item_name(payment.items[0])
        return name is not None and payment.dollars in fair_prices(name, shop)
    names = [name for name in map(item_name, payment.items) if name]
    if len(names) < len(payment.items) or names.count("assaultsuit") + names.count("helmet") > 2:
        return False
    return payment.dollars in map(sum, product(*(fair_prices(name, shop) for name in names)))


def _describe(payment: Payment, shop: Catalogue) -> str:
    """Only the catalogue's own names are printed, so that no text from a file reaches the account."""
    names = [name for name in map(item_name, payment.items) if name]
    if len(names) < len(payment.items):
        return f"an item that the catalogue lacks, for ${payment.dollars}"
    return f"{' and '.join(names)} for ${payment.dollars}, not ${sum(map(shop.price, names))}"


def _likeliest_date(match: list[Play], overrides: Overrides | None) -> datetime.date | None:
    """For an undated match, the first day of the price period that explains most purchases; None is today's prices."""
    game, year = match[0].setting.game, match[0].setting.year
    days = price_dates(game)
    candidates: list[datetime.date | None]
    if year:
        # On a tie the middle of the year wins, since its prices held longest.
        starts = [datetime.date(year, 1, 1), *(day for day in days if day.year == year)]
        candidates = [max(day for day in starts if day.month <= 6), *starts]
    else:
        candidates = [None, *reversed(days[:-1]), *([_CS2_BETA] if game == "cs2" else [])]
    evidence = [payment for play in match for turn in play.turns for payment in _price_evidence(turn)]

    def explained(date: datetime.date | None) -> int:
        shop = load_catalogue(game, date, overrides)
        return sum(_is_fair(payment, shop) for payment in evidence)

    # Chance alone explains a basket or so at wrong prices, so leaving the first candidate takes more than that.
    margin = 0 if any(turn.payments or turn.leads for turn in match[-1].turns) and not year else 1
    return max(candidates, key=lambda date: explained(date) + margin * (date == candidates[0]))


def _price_evidence(turn: Turn) -> list[Payment]:
    priced = turn.payments or [Payment((lead.item,), lead.dollars) for lead in turn.leads or () if lead.dollars]
    if priced or not turn.spent:
        return priced
    gained = gains(turn)
    if gained["helmet"]:
        del gained["kevlar"]
    return [Payment(tuple(gained.elements()), turn.spent)]


def _names(match: list[Play]) -> tuple[str, str | None]:
    """A match is named after its content, and a series after its players and month, so names repeat across imports."""

    def digest(*parts: object) -> str:
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]

    setting = match[0].setting
    content = [sorted((turn.player, turn.money or 0, turn.spent or 0) for turn in play.turns) for play in match]
    parts = (setting.date, setting.map and setting.map.casefold(), digest(match[0].clock, content))
    name = "-".join(str(part) for part in ("m", *parts) if part)
    if setting.date is None:
        return name, None
    return name, f"s-{setting.date:%Y-%m}-{digest(sorted(turn.player for turn in match[0].turns))}"
