"""The one step from what any importer read to rows of the match table, with every dollar accounted for."""

import dataclasses
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from pickset.buy.catalogue import SIDES, Catalogue, Overrides, load_catalogue, spell
from pickset.buy.records.account import Account
from pickset.buy.records.baskets import ItemNames, team_baskets
from pickset.buy.records.cash import rebuild_cash
from pickset.buy.records.matches import split_matches, team_letters, team_names
from pickset.buy.records.plays import OTHER_SIDE, Payment, Play, Setting, Turn, item_name
from pickset.buy.records.prices import is_fair, price_date, recorded_payments
from pickset.buy.table import Row, to_table
from pickset.buy.table.columns import MAX_DOLLARS, MAX_ITEMS

CLOCK = "pickset clock"


def settle(plays: Iterable[Play], account: Account, overrides: Overrides | None = None) -> Iterator[pl.DataFrame]:
    """Yield the rows of each match in `plays`, with a `CLOCK` column, and note in `account` what was left out."""
    for match in split_matches(plays, account.left_out):
        setting, priced_on = match[0].setting, price_date(match, overrides)
        if setting.date and priced_on != setting.date:
            account.left_out["dates that the prices paid contradict"] += 1
            setting = dataclasses.replace(setting, date=None)
        shop = load_catalogue(setting.game, priced_on, overrides)
        letters = team_letters(match)
        if not all(play.cash_logged for play in match):
            rebuild_cash(match, letters, shop)
        names, rows = team_names(match, letters), []
        for play, letter in zip(match, letters, strict=True):
            for side in sorted(SIDES, key=letter.__getitem__):
                team = sorted((turn for turn in play.turns if turn.side == side), key=lambda turn: turn.player)
                for turn, basket in zip(team, team_baskets(team, shop), strict=True):
                    row = turn_row(play, turn, basket)
                    row["team"], row["team_name"] = letter[side], names.get(letter[side])
                    rows.append(row)
        paid = Counter(payment for play in match for turn in play.turns for payment in recorded_payments(turn))
        account.odd_prices += {_describe(one, shop): count for one, count in paid.items() if not is_fair(one, shop)}
        name, series = _names(match, setting)
        yield to_table(
            rows,
            match=name,
            series=series,
            game=setting.game,
            date=setting.date,
            price_date=None if setting.date else priced_on,
            tier=setting.tier,
            map=setting.map and setting.map.casefold(),
        ).with_columns(pl.Series(CLOCK, [play.clock for play in match for _ in play.turns], pl.String))


def turn_row(play: Play, turn: Turn, basket: ItemNames | None) -> Row:
    """One player's row, less the team's letter and name. A damaged file's impossible value is unknown."""
    scores = (
        play.scores if play.scores and 0 <= min(play.scores.values()) <= sum(play.scores.values()) < play.number else {}
    )
    spent = _within(turn.spent, MAX_DOLLARS)
    if basket and (len(basket) > MAX_ITEMS or (turn.side == "T" and "defuser" in basket)):
        basket = None
    return {
        "round": play.number,
        "player": turn.player,
        "name": turn.name.strip() or None,
        "side": turn.side,
        "team_score": scores.get(turn.side),
        "enemy_score": scores.get(OTHER_SIDE[turn.side]),
        "money": _within(turn.money, MAX_DOLLARS),
        "start_items": _joined(turn.start_items),
        "bought": None if basket is None or spent is None else spell(basket),
        "spent": spent,
        "carried": _joined(turn.carried or []) or None,
        "kills": _within(turn.kills, 1000),
        "points": _within(turn.points, 10_000),
        "died": None if turn.died is None else int(turn.died),
        "won": None if play.winner is None else int(play.winner == turn.side),
        "bomb_planted": None if play.bomb_planted is None else int(play.bomb_planted),
        "match_over": 1 if play.ends_match else None,
    }


def _within(number: object, most: int) -> int | None:
    return number if isinstance(number, int) and 0 <= number <= most else None


def _joined(items: list[str]) -> str:
    return ";".join(sorted(items[:MAX_ITEMS]))


def _describe(payment: Payment, shop: Catalogue) -> str:
    """Only the catalogue's own names are printed, so that no text from a file reaches the account."""
    names = [name for name in map(item_name, payment.items) if name]
    if len(names) < len(payment.items):
        return f"an item that the catalogue lacks, for ${payment.dollars}"
    return f"{' and '.join(names)} for ${payment.dollars}, not ${sum(map(shop.price, names))}"


def _names(match: list[Play], setting: Setting) -> tuple[str, str | None]:
    """A match is named after its content, and a series after its players and month, so names repeat across imports."""

    def digest(*parts: object) -> str:
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]

    content = [sorted((turn.player, turn.money or 0, turn.spent or 0) for turn in play.turns) for play in match]
    parts = (setting.date, setting.map and setting.map.casefold(), digest(match[0].clock, content))
    name = "-".join(str(part) for part in ("m", *parts) if part)
    if setting.date is None:
        return name, None
    return name, f"s-{setting.date:%Y-%m}-{digest(sorted(turn.player for turn in match[0].turns))}"
