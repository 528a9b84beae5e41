"""Inventories in an export, which lists a loadout only after buying, and in version 2 only counts its grenades."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations_with_replacement, compress, groupby

from pickset.buy.catalogue import ITEMS, Catalogue
from pickset.buy.importers.export.members import Economy, Track
from pickset.buy.records.baskets import worth
from pickset.buy.records.plays import FIRE, OWN_FIRE, SLOT, held_items, item_name

GRENADES = tuple(name for name, slot in SLOT.items() if slot == "grenade")


@dataclass
class Activity:
    """What one player was seen to do in a round. `drawn` is in order, up to death."""

    track: Track
    drawn: list[str]
    thrown: list[str]


def activity(track: Track, weapons: list[str], thrown: list[str], side: str) -> Activity:
    held = (index for index, _ in groupby(compress(track.weapon, track.hp)))
    drawn = [name for index in held if 0 <= index < len(weapons) and (name := item_name(weapons[index]))]
    # Every fire is exported as a molotov.
    fire = next((name for name in drawn if name in FIRE), OWN_FIRE[side])
    return Activity(track, drawn, [fire if name in FIRE else name for name in held_items(thrown)])


def loadout(economy: Economy, side: str, start: list[str], seen: Activity, shop: Catalogue) -> tuple[list[str], bool]:
    """What the player held after buying, and whether that is sure."""
    guns = [economy.primary_weapon, economy.secondary_weapon]
    items = held_items(guns, economy.has_armor, economy.has_helmet, economy.has_defuse_kit)
    value = worth(items, shop)
    left, zeus = economy.equipment_value - value, shop.price("taser")

    options = _grenade_sets(economy.grenade_count)
    if economy.grenades is not None:
        options = [tuple(held_items(economy.grenades))]
    used = Counter(seen.thrown) | Counter({name for name in seen.drawn if SLOT[name] == "grenade"})
    kept = Counter(name for name in start if SLOT[name] == "grenade")

    had_taser = "taser" in start or "taser" in seen.drawn
    odd = {name for name in GRENADES if ITEMS[name].side not in (None, side) or name == "decoy"} - {*used, *kept}

    def doubts(grenades: tuple[str, ...]) -> Iterator[tuple[int, tuple[str, ...], bool]]:
        """The equipment value goes stale after a drop, and a grenade that was used may have been picked up."""
        price, doubt = sum(map(shop.price, grenades)), len(odd.intersection(grenades))
        doubt += sum(2 * max(0, count - grenades.count(name)) for name, count in used.items())
        doubt += sum(max(0, count - grenades.count(name)) for name, count in kept.items())
        for taser in (False, True):
            yield doubt + 5 * (price + zeus * taser != left) + 3 * (taser != had_taser), grenades, taser

    ranked = sorted(chain.from_iterable(map(doubts, options)))
    if not ranked:
        return items, False
    least, grenades, taser = ranked[0]
    return [*items, *grenades, *["taser"] * taser], ranked[1][0] > least


@cache
def _grenade_sets(count: int) -> list[tuple[str, ...]]:
    def fits(grenades: tuple[str, ...]) -> bool:
        return all(grenades.count(name) <= ITEMS[name].carry for name in grenades) and not set(grenades) >= FIRE

    return list(filter(fits, combinations_with_replacement(GRENADES, count))) if 0 <= count <= 5 else []


def survivors_items(carried: list[str], seen: Activity) -> list[str]:
    """What a survivor takes into the next round: the last guns drawn, the armour and the unthrown grenades."""
    guns = {SLOT[name]: name for name in carried + seen.drawn if SLOT[name] in ("primary", "pistol")}
    gear = {name for name in carried + seen.drawn if SLOT[name] == "equipment"}
    if seen.track.armor and not seen.track.armor[-1]:
        gear -= {"kevlar", "helmet"}
    if seen.track.grenades:
        grenades = held_items(seen.track.grenades[-1])
    else:
        had = Counter(carried) | Counter(set(seen.drawn))
        grenades = [name for name in (had - Counter(seen.thrown)).elements() if SLOT[name] == "grenade"]
    return [*guns.values(), *grenades, *sorted(gear)]
