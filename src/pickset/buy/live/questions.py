"""What the feed shows, as a question that advice accepts.

Advice refuses what the usual rules make impossible, since that is a typing mistake. In the feed it is a custom server,
with more cash, more grenades or a longer match, so here the question is cut to fit.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from pickset.buy.catalogue import ITEMS, Catalogue, Rules
from pickset.buy.live.buyer import ISSUED, Shopper
from pickset.buy.question import Match, Player
from pickset.buy.question.possible import WHOLE_ARMOUR, read_losses, read_round
from pickset.buy.records.baskets import worth
from pickset.buy.records.plays import FIRE, SLOT, with_item
from pickset.errors import PicksetError


def as_player(shopper: Shopper, side: str, shop: Catalogue) -> Player:
    """From what is in hand and nothing else, so that it does not matter how much of the round was seen."""
    held: list[str] = []
    for item in shopper.items:
        grenades = [other for other in held if SLOT[other] == "grenade"]
        no_room = len(grenades) >= shop.rules.max_grenades or (item in FIRE and FIRE.intersection(grenades))
        if not (SLOT[item] == "grenade" and no_room) and (item, side) != ("defuser", "T"):
            held = with_item(held, item)
    armour = min(max(shopper.armour, 0), WHOLE_ARMOUR)
    return Player(min(shopper.cash, shop.rules.max_money), tuple(sorted(held)), id=shopper.id, armour=armour)


def with_purchases(player: Player, shopper: Shopper, side: str, shop: Catalogue) -> Player:
    """The same player, with what they have gained this round as bought. A call is named by all that it spends."""
    gained = Counter(player.have) - Counter(shopper.start_items) - ISSUED
    if player.armour != WHOLE_ARMOUR:
        del gained["kevlar"], gained["helmet"]
    bought = Counter(item for item in gained.elements() if item == "helmet" or ITEMS[item].side in (None, side))
    have, money = Counter(player.have) - bought, int(player.money) + worth(bought.elements(), shop)
    if bought.pop("helmet", 0):
        bought["assaultsuit"], bought["kevlar"] = 1, 0
    money = min(money, shop.rules.max_money)
    return replace(player, money=money, have=tuple(have.elements()), bought=tuple(bought.elements()))


def within_rules(match: Match, rules: Rules) -> Match:
    """The match, less whatever the rules cannot have led to."""
    assert match.score is not None
    ours, theirs = match.score
    losses, enemy_losses = (
        None if _refuses(read_losses, count, match.round, lost, rules) else count
        for count, lost in ((match.losses, theirs), (match.enemy_losses, ours))
    )
    if _refuses(read_round, match, rules):
        return replace(match, round=None, score=None, history=[])
    return replace(match, losses=losses, enemy_losses=enemy_losses)


def _refuses(read: Callable[..., object], *arguments: object) -> bool:
    try:
        read(*arguments)
    except PicksetError:
        return True
    return False
