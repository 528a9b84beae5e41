"""Find the basket that accounts for every dollar a player spent, or say that it is unknown.

Whatever the file gives, the method is the same. Each open question ("was this smoke bought, or handed over?") has a
few answers, each with a price and an amount of doubt. The basket is the least doubtful set of answers that costs
exactly what was spent. With no such set, or a tie, it is unknown.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from pickset.buy.catalogue import ITEMS, Catalogue
from pickset.buy.records.plays import Lead, Payment, Turn, item_name

Basket = tuple[str, ...]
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


class Answer(NamedTuple):
    items: Basket = ()
    dollars: int = 0
    doubt: int = 0


Question = Sequence[Answer]


def fair_prices(item: str, shop: Catalogue) -> tuple[int, ...]:
    """What an item can cost. The suit is cheaper for whoever already has one of its two parts."""
    price, kevlar = shop.price(item), shop.price("kevlar")
    return (price, price - kevlar, kevlar) if item in ("assaultsuit", "helmet") else (price,)


def gains(turn: Turn) -> Counter[str]:
    return Counter(turn.carried or ()) - Counter(turn.start_items)


def team_baskets(team: Sequence[Turn], shop: Catalogue) -> list[Basket | None]:
    """The basket of each player of one side in one round."""
    found = [_from_record(turn, team, shop) for turn in team]
    open_ = [at for at, turn in enumerate(team) if not found[at] and turn.payments is None and turn.spent]
    if open_:
        gained = [gains(turn) for turn in team]
        for at in open_:
            others = sum(gained[:at] + gained[at + 1 :], Counter[str]())
            found[at] = _from_inventories(team[at], [item for item in others.elements() if _is_gun(item)], shop)
        # A second look, now that some team-mates are settled: a gift must be something that its holder did not pay for.
        unpaid = [has - Counter(_only(baskets) or ()) for has, baskets in zip(gained, found, strict=True)]
        for at in open_:
            if len(found[at]) != 1:
                settled = (unpaid[mate] for mate in range(len(team)) if mate != at and len(found[mate]) == 1)
                found[at] = _from_inventories(team[at], list(sum(settled, Counter[str]()).elements()), shop)
    return [_only(baskets) for baskets in found]


def _only(baskets: set[Basket]) -> Basket | None:
    return next(iter(baskets)) if len(baskets) == 1 else None


def _is_gun(item: str) -> bool:
    return item in ITEMS and ITEMS[item].category == "gun"


def _sold_to(item: str, side: str) -> bool:
    return item in ITEMS and ITEMS[item].side in (None, side)


def _from_record(turn: Turn, team: Sequence[Turn], shop: Catalogue) -> set[Basket]:
    if turn.spent is None or len(turn.payments or turn.leads or ()) > MAX_ENTRIES:
        return set()
    if turn.payments is not None:
        baskets = _from_payments(turn.payments, turn.spent)
    elif turn.spent == 0:
        baskets = {()}
    else:
        baskets = _least_doubtful([_was_it_bought(lead, turn, team, shop) for lead in turn.leads or ()], turn.spent)
    if len(baskets) < 2:
        return baskets
    # A refund names no item, so believe the basket that best matches what the player was then seen to hold.
    new = Counter("assaultsuit" if item == "helmet" else item for item in turn.seen) - Counter(turn.start_items)
    matched = {basket: (Counter(basket) & new).total() for basket in baskets}
    return {basket for basket, count in matched.items() if count == max(matched.values())}


def _from_payments(payments: Sequence[Payment], spent: int) -> set[Basket]:
    """Every basket that can be left when each refund undoes an earlier purchase of the same amount."""
    if sum(payment.dollars for payment in payments) != spent:
        return set()
    ways: set[tuple[Payment, ...]] = {()}
    for payment in payments:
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


def _was_it_bought(lead: Lead, turn: Turn, team: Sequence[Turn], shop: Catalogue) -> Question:
    """The file's own hint counts, and so does who ended up with the item: if nobody did, it was likely refunded."""
    if lead.dollars is None and not _sold_to(lead.item, turn.side):
        return [Answer()]
    prices = fair_prices(lead.item, shop) if lead.dollars is None else (lead.dollars,)
    item = "helmet" if lead.item == "assaultsuit" else lead.item
    holder = 2 if item in (turn.carried or ()) else 0 if any(item in (mate.carried or ()) for mate in team) else -3
    evidence = holder + (2 if lead.likely else -3)
    yes, no = max(0, -evidence), max(0, evidence)
    # A suit is cheap only over armour that was there, and then either price is as likely as the full one.
    cheap = 0 if "kevlar" in turn.start_items else 1
    bought = (Answer((_spelled(lead.item, paid),), paid, yes + cheap * (paid != prices[0])) for paid in prices)
    return [*bought, Answer(doubt=no)]


def _from_inventories(turn: Turn, giftable: Iterable[str], shop: Catalogue) -> set[Basket]:
    """The items gained, less any received, plus up to two of `giftable` bought for team-mates."""
    if turn.carried is None or not turn.sure or turn.spent is None or len(turn.carried) > MAX_ENTRIES:
        return set()

    def buy(items: Iterable[str], doubt: int = 0) -> Answer:
        items = tuple(items)
        return Answer(items, sum(map(shop.price, items)), doubt)

    gained = gains(turn)
    questions = [_armour(turn, gained, shop)]
    for item in gained.elements():
        if item != "kevlar" and _sold_to(item, turn.side):
            questions.append([buy([item]), Answer(doubt=GUN_RECEIVED if _is_gun(item) else ITEM_RECEIVED)])
    # A grenade held at both ends may have been thrown unseen, or handed over, and bought again.
    for item in (Counter(turn.carried) - gained).elements():
        if _sold_to(item, turn.side) and ITEMS[item].category == "grenade":
            questions.append([Answer(), buy([item], GRENADE_RENEWED)])
    gifts = sorted(item for item in giftable if _sold_to(item, turn.side) and ITEMS[item].category != "equipment")
    pairs = {pair for size in range(3) for pair in combinations(gifts, size)}
    questions.append([buy(pair, sum(GUN_GIVEN if _is_gun(item) else GRENADE_GIVEN for item in pair)) for pair in pairs])
    return _least_doubtful(questions, turn.spent, MOST_DOUBT)


def _armour(turn: Turn, gained: Counter[str], shop: Catalogue) -> Question:
    """Armour cannot be handed over, but damaged kevlar looks like whole kevlar and may be bought again."""
    suit, helmet, kevlar = fair_prices("assaultsuit", shop)
    if "kevlar" in gained:
        return [Answer(("assaultsuit",), suit) if "helmet" in gained else Answer(("kevlar",), kevlar)]
    if "helmet" in gained:
        return [Answer(("assaultsuit",), helmet), Answer(("assaultsuit",), suit, ARMOUR_RENEWED)]
    return [Answer(), Answer(("kevlar",), kevlar, ARMOUR_RENEWED)] if "kevlar" in turn.start_items else [Answer()]


def _least_doubtful(questions: Iterable[Question], spent: int, most: float = math.inf) -> set[Basket]:
    """The baskets of least doubt that cost exactly `spent`: a knapsack over the dollars used so far."""
    best: dict[int, tuple[int, set[Basket]]] = {0: (0, {()})}
    for answers in questions:
        before, best = best, {}
        for used, (doubt, baskets) in before.items():
            for answer in answers:
                total, doubted = used + answer.dollars, doubt + answer.doubt
                if total > spent or doubted > most or (total in best and best[total][0] < doubted):
                    continue
                longer = {tuple(sorted(basket + answer.items)) for basket in baskets}
                if total in best and best[total][0] == doubted:
                    longer |= best[total][1]
                best[total] = doubted, longer if len(longer) <= _MAX_TIES else set(sorted(longer)[:_MAX_TIES])
    return best[spent][1] if spent in best else set()
