"""Which day's prices a match was played at, by what its players paid."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product

from pickset.buy.catalogue import ITEMS, Catalogue, Overrides, load_catalogue, price_dates
from pickset.buy.records.baskets import fair_prices, gains
from pickset.buy.records.plays import Payment, Play, Setting, Turn, item_name

_CS2_BETA = datetime.date(2023, 3, 22)


def is_fair(payment: Payment, shop: Catalogue) -> bool:
    names = [name for name in map(item_name, payment.items) if name]
    if len(names) < len(payment.items) or names.count("assaultsuit") + names.count("helmet") > 2:
        return False
    return payment.dollars in map(sum, product(*(fair_prices(name, shop) for name in names)))


def recorded_payments(turn: Turn) -> list[Payment]:
    """The purchases whose price the file gives."""
    if turn.payments:
        return [payment for payment in turn.payments if payment.items]
    return [Payment((clue.item,), clue.dollars) for clue in turn.clues or () if clue.dollars]


def price_date(match: list[Play], overrides: Overrides | None) -> datetime.date | None:
    """A day of the price period that explains most purchases: the match's own date unless they contradict it.

    None is today. A server's clock is believed, where a file's name or time stamp may be that of a later download.
    """
    setting = match[0].setting
    if setting.date and match[0].clock:
        return setting.date
    days = price_dates(setting.game)
    candidates: list[datetime.date | None]
    if setting.year:
        # On a tie the middle of the year wins, since its prices held longest.
        starts = [datetime.date(setting.year, 1, 1), *(day for day in days if day.year == setting.year)]
        candidates = [max(day for day in starts if day.month <= 6), *starts]
    else:
        earliest = _CS2_BETA if setting.game == "cs2" else days[0] - datetime.timedelta(days=1)
        candidates = [setting.date, *reversed(days), earliest]
    shops = {day: load_catalogue(setting.game, day, overrides) for day in candidates}
    changed = {item for item in (*ITEMS, "helmet") if len({shop.price(item) for shop in shops.values()}) > 1}
    turns = [turn for play in match for turn in play.turns]
    evidence = Counter(payment for turn in turns for payment in _evidence(turn, changed))

    @cache
    def explained(shop: Catalogue) -> int:
        return sum(count for payment, count in evidence.items() if is_fair(payment, shop))

    # Chance alone explains a basket or so at wrong prices, so leaving the first candidate takes more than that.
    margin = 0 if any(map(recorded_payments, turns)) and not setting.year else 2 if setting.date else 1
    return max(candidates, key=lambda day: explained(shops[day]) + margin * (day == candidates[0]))


def at_paid_prices(
    read: Callable[[Catalogue], Iterable[Play]], setting: Setting, overrides: Overrides | None
) -> tuple[list[Play], Catalogue]:
    """For a reader that needs prices, to make sense of equipment values: read again if other prices were paid."""
    shop = load_catalogue(setting.game, setting.date, overrides)
    plays = list(read(shop))
    paid = load_catalogue(setting.game, price_date(plays, overrides), overrides) if plays else shop
    return plays if paid == shop else list(read(paid)), paid


def _evidence(turn: Turn, changed: set[str]) -> Iterator[Payment]:
    """What the player paid for. Unless it includes an item whose price has `changed`, it fits every period alike."""
    if priced := recorded_payments(turn):
        yield from priced
    elif turn.spent and not changed.isdisjoint(turn.carried or ()):
        gained = gains(turn)
        del gained["taser"]  # An export shows it only as value left over, which wrong prices leave too.
        if gained["helmet"]:
            del gained["kevlar"]
        yield Payment(tuple(gained.elements()), turn.spent)
