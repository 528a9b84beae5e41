"""What a player held and may have paid for. The export has no inventories, and its list of purchases has gaps.

It misses a second flashbang, whatever is bought late, and the refund of armour. A gun that is bought and thrown is
listed under whoever caught it. What the player went on to use, and the equipment value, fill the gaps.
"""

from collections import Counter
from dataclasses import dataclass, field

from pickset.buy.catalogue import DEFAULT_PISTOL, ITEMS, Catalogue
from pickset.buy.records.baskets import GUN_RECEIVED, ITEM_RECEIVED, Option, least_doubtful, worth
from pickset.buy.records.plays import FIRE, OWN_FIRE, SLOT, Pickup, Turn, with_item

# How strongly each sign says that the player paid for an item, on the scale of `baskets`.
REFUNDED = -2
"""The flag is set on every copy of an item, and stays if it is bought again."""
IN_THE_VALUE = 1
USED = -1
UNSEEN = -4


@dataclass
class Activity:
    """One player's events in one round, in order."""

    value: int
    picked_up: list[tuple[str, bool]] = field(default_factory=list)  # each item, and whether it is flagged as refunded
    killed_with: list[str] = field(default_factory=list)
    thrown: list[str] = field(default_factory=list)


def fill_in(turn: Turn, seen: Activity, shop: Catalogue, *, survived: bool) -> None:
    """Set `carried` and `pickups`, and add to `start_items` a gun that a survivor must have found."""
    pickups, held = [], turn.start_items
    for at, (item, refunded) in enumerate(seen.picked_up):
        later = [other for other, _ in seen.picked_up[at + 1 :]]
        # Kevlar after a suit, or a second suit, shows that the first was sold back.
        undone = item in ("kevlar", "assaultsuit") and (item in later or "kevlar" in later)
        usual = GUN_RECEIVED if ITEMS[item].category == "gun" else ITEM_RECEIVED
        pickups.append(Pickup(item, REFUNDED if refunded or undone else usual))
        held = held if refunded or undone else with_item(held, item)

    unlisted = _unlisted(turn.side, held, seen)
    proved = _by_value(held, unlisted, seen.value, shop)
    unexplained = (turn.spent or 0) - sum(shop.price(pickup.item) for pickup in pickups if pickup.weight > 0)
    for item, weight in unlisted:
        if item in proved or (weight == USED and SLOT[item] == "primary" and "primary" not in map(SLOT.get, held)):
            weight = IN_THE_VALUE if item in proved else weight
            if item in proved:
                proved.remove(item)
            if survived and SLOT[item] != "equipment" and unexplained < shop.price(item):
                turn.start_items, weight = with_item(turn.start_items, item), UNSEEN
            if weight != USED or survived:
                held = with_item(held, item)
        pickups.append(Pickup(item, weight))
    turn.carried, turn.pickups = held, pickups


def _unlisted(side: str, held: list[str], seen: Activity) -> list[Pickup]:
    """What the player may have had beyond `held`."""
    fire = next((item for item in held if item in FIRE), OWN_FIRE[side])  # Either may be exported as a molotov.
    used = Counter({fire if item in FIRE else item for item in seen.thrown + seen.killed_with[:1]})
    used["flashbang"] = min(2, seen.thrown.count("flashbang"))
    extra = [Pickup(item, USED) for item in (used - Counter(held)).elements()]
    has = Counter(held) | used
    extra += [Pickup("flashbang", USED)] * (has["flashbang"] == 1)
    usual = ["flashbang", "smokegrenade", "hegrenade", OWN_FIRE[side], *["defuser"] * (side == "CT")]
    extra += [Pickup(item, UNSEEN) for item in usual if not has[item]]
    # Damaged kevlar may be bought again.
    return [*extra, Pickup("kevlar", UNSEEN), *[Pickup("assaultsuit", UNSEEN)] * ("helmet" not in held)]


def _by_value(held: list[str], unlisted: list[Pickup], value: int, shop: Catalogue) -> list[str]:
    """Those of `unlisted` that make up the equipment value, if one set does."""
    choices = [
        [Option(), Option((item,), gain, -weight)]
        for item, weight in unlisted
        if (gain := worth(with_item(held, item), shop) - worth(held, shop)) > 0
    ]
    ways = least_doubtful(choices, value - worth(held, shop), most=2 * -UNSEEN + 2)
    return list(ways.pop()) if len(ways) == 1 else []


def survivors_items(turn: Turn, seen: Activity) -> list[str]:
    """The loadout, with the last guns that the player killed with, less the grenades thrown."""
    held = turn.carried or [DEFAULT_PISTOL[turn.side]]
    for gun in seen.killed_with:
        held = with_item(held, gun)
    thrown = Counter(seen.thrown) + Counter(FIRE if FIRE & set(seen.thrown) else ())
    return list((Counter(held) - thrown).elements())
