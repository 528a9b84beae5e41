"""Find the basket that accounts for every dollar a player spent, or say that it is unknown.

Whatever the file gives, the method is the same. Each open choice ("was this smoke bought, or handed over?") has a
few options, each with a price and an amount of doubt. The basket is the least doubtful set of options that costs
exactly what was spent. With no such set, or a tie, it is unknown.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations
from typing import NamedTuple

from pickset.buy.catalogue import ITEMS, KEVLAR, SUIT, Catalogue, helmet_price
from pickset.buy.records.plays import Clue, Payment, Pickup, Turn, item_name

ItemNames = tuple[str, ...]
MAX_ENTRIES = 60
_MAX_TIES = 8

# How unusual each explanation is. Only the order of their sums matters.
GUN_RECEIVED = 2
ITEM_RECEIVED = 5
GUN_GIVEN = 3
GRENADE_GIVEN = 5
ARMOUR_RENEWED = 2
GRENADE_RENEWED = 6
MOST_DOUBT = 13
"""An explanation that needs more, such as three gifts of grenades, would be a guess."""


class Option(NamedTuple):
    items: ItemNames = ()
    dollars: int = 0
    doubt: int = 0


Choice = Sequence[Option]


@lru_cache(maxsize=256)
def _armour_prices(prices: tuple[int, ...]) -> tuple[int, int, int]:
    return prices[SUIT], int(helmet_price(prices)), prices[KEVLAR]


def fair_prices(item: str, shop: Catalogue) -> tuple[int, ...]:
    """What an item can cost. The suit has three prices: whole, over kevlar, and over a helmet."""
    return _armour_prices(shop.prices) if item in ("assaultsuit", "helmet") else (shop.price(item),)


def worth(held: Iterable[str], shop: Catalogue) -> int:
    """An inventory's equipment value, as the game counts it."""
    return sum(fair_prices(item, shop)[item == "helmet"] for item in held)


def gains(turn: Turn) -> Counter[str]:
    if turn.pickups is not None:
        return Counter(pickup.item for pickup in turn.pickups if pickup.weight > 0)
    return Counter(turn.carried or ()) - Counter(turn.start_items)


def team_baskets(team: Sequence[Turn], shop: Catalogue) -> list[ItemNames | None]:
    """The basket of each player of one side in one round."""
    found = [_from_record(turn, team, shop) for turn in team]
    open_ = [at for at, turn in enumerate(team) if not found[at] and turn.payments is None and turn.spent]
    if open_:
        gained = [gains(turn) for turn in team]
        guns = [[item for item in has.elements() if _is_gun(item)] for has in gained]
        for at in open_:
            found[at] = _with_gifts(team[at], chain(*guns[:at], *guns[at + 1 :]), shop)
        # A second look, now that some team-mates are settled: a gift must be something that its holder did not pay for.
        unpaid = [has - Counter(_only(baskets) or ()) for has, baskets in zip(gained, found, strict=True)]
        for at in open_:
            if len(found[at]) != 1:
                settled = (unpaid[mate] for mate in range(len(team)) if mate != at and len(found[mate]) == 1)
                found[at] = _with_gifts(team[at], chain.from_iterable(map(Counter.elements, settled)), shop)
    return [_only(baskets) for baskets in found]


def _only(baskets: set[ItemNames]) -> ItemNames | None:
    return next(iter(baskets)) if len(baskets) == 1 else None


def _is_gun(item: str) -> bool:
    return item in ITEMS and ITEMS[item].category == "gun"


def _sold_to(item: str, side: str) -> bool:
    return item in ITEMS and ITEMS[item].side in (None, side)


def _from_record(turn: Turn, team: Sequence[Turn], shop: Catalogue) -> set[ItemNames]:
    if turn.spent is None or len(turn.payments or turn.clues or ()) > MAX_ENTRIES:
        return set()
    if turn.payments is not None:
        baskets = set(_from_payments(tuple(turn.payments), turn.spent))
    elif turn.spent == 0:
        baskets = {()}
    else:
        baskets = least_doubtful([_was_it_bought(clue, turn, team, shop) for clue in turn.clues or ()], turn.spent)
    if len(baskets) < 2:
        return baskets
    # A refund names no item, so believe the basket that best matches what the player was then seen to hold.
    new = Counter("assaultsuit" if item == "helmet" else item for item in turn.seen) - Counter(turn.start_items)
    matched = {basket: (Counter(basket) & new).total() for basket in baskets}
    return {basket for basket, count in matched.items() if count == max(matched.values())}


@lru_cache(maxsize=4096)
def _from_payments(payments: tuple[Payment, ...], spent: int) -> set[ItemNames]:
    """Every basket that can be left when each refund undoes an earlier purchase of the same amount."""
    if sum(payment.dollars for payment in payments) != spent:
        return set()
    first_refund = next((at for at, payment in enumerate(payments) if payment.dollars < 0), len(payments))
    ways = {payments[:first_refund]}
    for payment in payments[first_refund:]:
        if payment.dollars >= 0:
            ways = {(*kept, payment) for kept in ways}
            continue
        undone = ((kept, at) for kept in ways for at, earlier in enumerate(kept) if earlier.dollars == -payment.dollars)
        ways = {kept[:at] + kept[at + 1 :] for kept, at in undone}
        if len(ways) > 1000:
            return set()
    baskets = [[_spelled(item_name(text) or "", paid) for texts, paid in kept for text in texts] for kept in ways]
    return {tuple(sorted(basket)) for basket in baskets} if all(map(all, baskets)) else set()


def _spelled(item: str, dollars: int) -> str:
    """The table knows no lone helmet, and a suit over a helmet is only the kevlar."""
    if item in ("helmet", "assaultsuit"):
        return "kevlar" if dollars == ITEMS["kevlar"].price else "assaultsuit"
    return item


def _was_it_bought(clue: Clue, turn: Turn, team: Sequence[Turn], shop: Catalogue) -> Choice:
    """The file's own hint counts, and so does who ended up with the item: if nobody did, it was likely refunded."""
    if clue.dollars is None and not _sold_to(clue.item, turn.side):
        return [Option()]
    prices = fair_prices(clue.item, shop) if clue.dollars is None else (clue.dollars,)
    item = "helmet" if clue.item == "assaultsuit" else clue.item
    holder = 2 if item in (turn.carried or ()) else 0 if any(item in (mate.carried or ()) for mate in team) else -3
    evidence = holder + (2 if clue.likely else -3)
    yes, no = max(0, -evidence), max(0, evidence)
    # A suit is cheap only over armour that was there, and then either price is as likely as the full one.
    cheap = 0 if "kevlar" in turn.start_items else 1
    bought = (Option((_spelled(clue.item, paid),), paid, yes + cheap * (paid != prices[0])) for paid in prices)
    return [*bought, Option(doubt=no)]


def _with_gifts(turn: Turn, giftable: Iterable[str], shop: Catalogue) -> set[ItemNames]:
    """The items gained, less any received, plus up to two of `giftable` bought for team-mates."""
    if turn.carried is None or not turn.sure or turn.spent is None or len(turn.pickups or turn.carried) > MAX_ENTRIES:
        return set()
    if turn.pickups is None:
        choices = list(_gained_or_received(turn, shop))
    else:
        choices = [_paid_or_received(pickup, turn, shop) for pickup in turn.pickups if _sold_to(pickup.item, turn.side)]
    gifts = sorted(item for item in giftable if _sold_to(item, turn.side) and ITEMS[item].category != "equipment")
    pairs = {pair for size in range(3) for pair in combinations(gifts[:MAX_ENTRIES], size)}
    choices.append(
        [_buy(pair, shop, sum(GUN_GIVEN if _is_gun(item) else GRENADE_GIVEN for item in pair)) for pair in pairs]
    )
    return least_doubtful(choices, turn.spent, MOST_DOUBT)


def _buy(items: ItemNames, shop: Catalogue, doubt: int = 0) -> Option:
    return Option(items, sum(map(shop.price, items)), doubt)


def _gained_or_received(turn: Turn, shop: Catalogue) -> Iterator[Choice]:
    gained = gains(turn)
    yield _armour(turn, gained, shop)
    for item in gained.elements():
        if item != "kevlar" and _sold_to(item, turn.side):
            yield [_buy((item,), shop), Option(doubt=GUN_RECEIVED if _is_gun(item) else ITEM_RECEIVED)]
    # A grenade held at both ends may have been thrown unseen, or handed over, and bought again.
    for item in (Counter(turn.carried) - gained).elements():
        if _sold_to(item, turn.side) and ITEMS[item].category == "grenade":
            yield [Option(), _buy((item,), shop, GRENADE_RENEWED)]


def _paid_or_received(pickup: Pickup, turn: Turn, shop: Catalogue) -> Choice:
    paid, unpaid = max(0, -pickup.weight), Option(doubt=max(0, pickup.weight))
    if pickup.item != "assaultsuit":
        return [_buy((pickup.item,), shop, paid), unpaid]
    suit, helmet, _ = fair_prices("assaultsuit", shop)
    has_kevlar = "kevlar" in turn.start_items or gains(turn)["kevlar"]
    return [Option(("assaultsuit",), price, paid) for price in ((suit, helmet) if has_kevlar else (suit,))] + [unpaid]


def _armour(turn: Turn, gained: Counter[str], shop: Catalogue) -> Choice:
    """Armour cannot be handed over, but damaged kevlar looks like whole kevlar and may be bought again."""
    suit, helmet, kevlar = fair_prices("assaultsuit", shop)
    if "kevlar" in gained:
        return [Option(("assaultsuit",), suit) if "helmet" in gained else Option(("kevlar",), kevlar)]
    if "helmet" in gained:
        return [Option(("assaultsuit",), helmet), Option(("assaultsuit",), suit, ARMOUR_RENEWED)]
    return [Option(), Option(("kevlar",), kevlar, ARMOUR_RENEWED)] if "kevlar" in turn.start_items else [Option()]


def least_doubtful(choices: Iterable[Choice], spent: int, most: float = math.inf) -> set[ItemNames]:
    """The baskets of least doubt that cost exactly `spent`: a knapsack over the dollars used so far."""
    best: dict[int, tuple[int, set[ItemNames]]] = {0: (0, {()})}
    for options in choices:
        before, best = best, {}
        for used, (doubt, baskets) in before.items():
            for option in options:
                total, doubted = used + option.dollars, doubt + option.doubt
                if total > spent or doubted > most or (total in best and best[total][0] < doubted):
                    continue
                longer = {tuple(sorted(basket + option.items)) for basket in baskets}
                if total in best and best[total][0] == doubted:
                    longer |= best[total][1]
                best[total] = doubted, longer if len(longer) <= _MAX_TIES else set(sorted(longer)[:_MAX_TIES])
    return best[spent][1] if spent in best else set()
