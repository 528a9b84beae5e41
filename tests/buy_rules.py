"""The shop's rules written out plainly, to check the mask and the advice against, and players to check them on."""

from collections import Counter

from hypothesis import strategies as st

from pickset.buy.catalogue import ITEMS, NAMES, load_catalogue
from pickset.buy.question import Match, Player

PRIMARIES = [name for name, item in ITEMS.items() if item.category == "gun" and item.kind != "pistol"]
PISTOLS = [name for name, item in ITEMS.items() if item.kind == "pistol"]

sides = st.sampled_from(["T", "CT"])
cash = st.integers(0, 320).map(lambda fifties: 50 * fifties) | st.integers(0, 6000)
loadouts = st.none() | st.lists(st.sampled_from(NAMES), min_size=1, max_size=30, unique=True)
inventories = st.tuples(
    st.lists(st.sampled_from(PRIMARIES), max_size=1),
    st.lists(st.sampled_from(PISTOLS), min_size=1, max_size=1),
    st.sampled_from([[], ["kevlar"], ["kevlar", "helmet"]]),
    st.permutations(["flashbang", "flashbang", "smokegrenade", "hegrenade", "molotov", "decoy"]),
    st.integers(0, 4),
    st.lists(st.sampled_from(["defuser", "taser"]), unique=True),
).map(lambda parts: [*parts[0], *parts[1], *parts[2], *parts[3][: parts[4]], *parts[5]])
matches = st.builds(Match, round=st.none() | st.integers(1, 40)) | st.builds(Match, losses=st.integers(0, 4))


def players(side):
    held = inventories.map(lambda items: [item for item in items if side == "CT" or item != "defuser"])
    return st.builds(Player, cash, held, allow=loadouts, damaged=st.booleans(), role=st.sampled_from([None, "awp"]))


def cost(basket, held, damaged=False, shop=None):
    shop = shop or load_catalogue()
    helmet_only = "assaultsuit" in basket and "kevlar" in held and not damaged
    return sum(map(shop.price, basket)) - helmet_only * shop.price("kevlar")


def broken_rules(basket, side, money, held, damaged=False):
    """Why a player may not buy this for their own use. It is empty if they may."""
    after, kinds = Counter(held + basket), Counter(ITEMS[name].kind for name in basket)
    grenades = [name for name in after.elements() if name in ITEMS and ITEMS[name].kind == "grenade"]
    rules = {
        "too dear": cost(basket, held, damaged) > money,
        "other side": any(ITEMS[name].side not in (None, side) for name in basket),
        "two primaries": sum(name in PRIMARIES for name in basket) > 1,
        "two pistols": kinds["pistol"] > 1,
        "five grenades": len(grenades) > 4,
        "two fire grenades": after["molotov"] + after["incgrenade"] > 1,
        "one too many": any(after[name] > 1 + (name == "flashbang") for name in basket if name != "kevlar"),
        "two armours": basket.count("kevlar") + basket.count("assaultsuit") > 1,
        "second helmet": "assaultsuit" in basket and "helmet" in held,
        "whole kevlar": "kevlar" in basket and "kevlar" in held and not damaged,
    }
    return [rule for rule, broken in rules.items() if broken]
