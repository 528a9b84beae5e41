"""Gear as the few features that bear on winning a round. More of any feature is never worse."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from pickset.buy.catalogue import CT, INDEX, ITEMS, KEVLAR, NAMES, SUIT, Catalogue, T, helmet_price, to_counts
from pickset.buy.game.economy import TEAM

# Each feature, with a first guess at its worth that fitting starts from. The unit is roughly a dollar well spent.
FEATURES = {
    "a bought pistol": 200,  # each class of gun also has the features of those below it
    "a strong pistol": 200,
    "a primary": 400,
    "a cheap rifle": 500,
    "a rifle": 700,
    "armour": 600,
    "armour with a primary": 300,
    "armour with a rifle": 500,
    "a helmet as T": 300,
    "a helmet as CT": 200,
    "a smoke": 220,
    "a fire grenade": 200,
    "each flashbang": 130,
    "an HE grenade": 150,
    "the team's first AWP": 1200,
    "the team's first kit": 700,
    "the team's second kit": 220,
}
ARMED, ARMOURED, AWP, KIT, SECOND_KIT = map(
    list(FEATURES).index,
    ("a primary", "armour", "the team's first AWP", "the team's first kit", "the team's second kit"),
)
GUN_AND_ARMOUR = slice(ARMOURED + 1)  # the features that say which class of gun, and whether with armour

FREE_PISTOL, BOUGHT_PISTOL, STRONG_PISTOL, CHEAP_PRIMARY, CHEAP_RIFLE, RIFLE = range(6)
_CLASS_OF_KIND = {"pistol": STRONG_PISTOL, "rifle": RIFLE, "sniper": RIFLE, "grenade": 0, "equipment": 0}
_CLASS_OF_GUN = {
    **dict.fromkeys(("glock", "hkp2000", "usp_silencer"), FREE_PISTOL),
    **dict.fromkeys(("p250", "elite"), BOUGHT_PISTOL),
    **dict.fromkeys(("galilar", "famas"), CHEAP_RIFLE),
    "ssg08": CHEAP_PRIMARY,
}
GUN_CLASS = np.array(
    [_CLASS_OF_GUN.get(name, _CLASS_OF_KIND.get(item.kind, CHEAP_PRIMARY)) for name, item in ITEMS.items()], np.int8
)
_FREE = np.isin(NAMES, [name for name, kind in _CLASS_OF_GUN.items() if kind == FREE_PISTOL])

# What each of a team's players usually holds as spending rises, by side; then what the team adds at the top.
_USUAL = (
    ("", "p250", "tec9 kevlar", "mac10 kevlar helmet flashbang", "galilar kevlar helmet smokegrenade flashbang",
     "ak47 kevlar helmet smokegrenade flashbang", "ak47 kevlar helmet smokegrenade flashbang molotov hegrenade"),
    ("", "p250", "fiveseven kevlar", "mp9 kevlar smokegrenade flashbang",
     "famas kevlar smokegrenade flashbang hegrenade", "m4a1 kevlar smokegrenade flashbang hegrenade",
     "m4a1 kevlar helmet smokegrenade flashbang incgrenade hegrenade"),
)  # fmt: skip
_USUAL_KITS = (0, 0, 0, 0, 1, 1, 2)


def player_features(held: np.ndarray, side: np.ndarray | int, armour: np.ndarray | float = 1.0) -> np.ndarray:
    """(..., features) of inventories (..., items). `armour` is how much of its worth a player's kevlar still has."""
    gun, armour = ((held > 0) * GUN_CLASS).max(-1), (held[..., KEVLAR] > 0) * armour
    helmet = (held[..., SUIT] > 0) * armour

    def count(*names: str) -> np.ndarray:
        return sum(held[..., INDEX[name]] for name in names).clip(max=ITEMS[names[0]].carry)  # type: ignore[union-attr]

    columns = (
        *(gun >= kind for kind in range(BOUGHT_PISTOL, RIFLE + 1)),
        *(armour * (gun >= kind) for kind in (FREE_PISTOL, CHEAP_PRIMARY, CHEAP_RIFLE)),
        *(helmet * np.equal(side, which) for which in (T, CT)),
        count("smokegrenade"),
        count("molotov", "incgrenade"),
        count("flashbang"),
        count("hegrenade"),
        count("awp"),
        count("defuser"),
        count("defuser"),
    )
    return np.stack(columns, axis=-1, dtype=np.float32)


def team_features(mean: np.ndarray) -> np.ndarray:
    """A team's features from the mean of its players'. Only its first AWP and its first two kits add anything."""
    team, one = mean.copy(), 1 / TEAM
    team[..., SECOND_KIT] -= one
    team[..., AWP:] = team[..., AWP:].clip(0, one)
    return team


def gear_value(held: np.ndarray, prices: ArrayLike) -> np.ndarray:
    """What inventories (..., items) cost to buy."""
    worth = np.where(_FREE, 0, prices).astype(np.float32)
    worth[SUIT] = helmet_price(prices)
    return held @ worth


@dataclass(frozen=True)
class Ladder:
    """What a team usually gets for its money: a rung for each usual loadout, and mixtures in between."""

    value: np.ndarray  # (side, rungs), rising: dollars a player
    rungs: np.ndarray  # (side, rungs, features)

    def features(self, value: np.ndarray, side: np.ndarray) -> np.ndarray:
        """(..., features) of teams with gear of this value a player."""
        steps = np.arange(self.value.shape[1])
        place = np.where(side == T, np.interp(value, self.value[T], steps), np.interp(value, self.value[CT], steps))
        low = np.minimum(place.astype(int), steps[-2])
        share = (place - low).astype(np.float32)[..., None]
        return self.rungs[side, low] * (1 - share) + self.rungs[side, low + 1] * share


@lru_cache(maxsize=64)
def ladder(catalogue: Catalogue) -> Ladder:
    teams = np.array([[[to_counts(items.split())] * TEAM for items in side] for side in _USUAL])  # (2, rungs, P, items)
    teams[CT, :, :, INDEX["defuser"]] = np.arange(TEAM) < np.array(_USUAL_KITS)[:, None]
    sniper = teams[:, -1, 0]
    sniper[:, GUN_CLASS == RIFLE], sniper[:, INDEX["awp"]] = 0, 1
    value = gear_value(teams, catalogue.prices).mean(-1, dtype=float)
    # A catalogue may price a better loadout below a worse one, which then costs no more than it.
    value = np.minimum.accumulate(value[:, ::-1], axis=1)[:, ::-1] + 1e-3 * np.arange(value.shape[1])
    return Ladder(value, team_features(player_features(teams, np.array([T, CT])[:, None, None]).mean(-2)))
