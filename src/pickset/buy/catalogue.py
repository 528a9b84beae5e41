"""The 44 items, their names, and the prices and rules of a game on a date.

Baskets and inventories are both counts over `NAMES`. In an inventory the `assaultsuit` place counts the helmet, so
kevlar with a helmet is a 1 in both armour places.
"""

import copy
import datetime
import difflib
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from pickset.errors import PicksetError

GAMES = ("cs2", "csgo")
SIDES = ("T", "CT")
T, CT = range(2)
KINDS = ("pistol", "shotgun", "smg", "rifle", "lmg", "sniper", "grenade", "equipment")
CATEGORIES = ("gun", "grenade", "equipment")
DEFAULT_PISTOL = {"T": "glock", "CT": "usp_silencer"}
Dollars = Annotated[int, msgspec.Meta(ge=0, le=100_000)]
Count = Annotated[int, msgspec.Meta(ge=1, le=100)]


class Item(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An item as first sold. `price` and `kill_award` are the first: a `Catalogue` has dated ones."""

    title: str
    kind: str
    price: int
    kill_award: int = 300
    side: str | None = None
    carry: int = 1
    aliases: tuple[str, ...] = ()

    @property
    def category(self) -> str:
        return self.kind if self.kind in CATEGORIES else "gun"


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    half_rounds: Count
    overtime_half_rounds: Count
    start_money: Dollars
    overtime_money: Dollars
    max_money: Dollars
    max_grenades: Count
    max_guns_per_kind: Count
    win_award: Dollars
    bomb_win_award: Dollars  # in its place, for an explosion or a defusal
    plant_bonus: Dollars  # for each T who loses after a plant
    bomb_award: Dollars  # for the planter, and for the defuser
    knife_award: Dollars
    team_kill_fine: Dollars
    ct_kill_bonus: Dollars  # for each CT, for each dead T
    loss_bonus: Dollars
    loss_bonus_step: Dollars
    max_loss_count: Count
    first_loss_count: Annotated[int, msgspec.Meta(ge=0, le=100)]
    win_clears_losses: bool
    win_undoes_last_loss: bool  # the first loss after a win pays one step less than the last loss did


class Change(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A patch. Without a date it always applies; without a game it applies to both."""

    game: Literal["cs2", "csgo"] | None = None
    date: datetime.date | None = None
    prices: dict[str, Dollars] = {}
    kill_awards: dict[str, Dollars] = {}
    rules: dict[str, Any] = {}


_DATA = tomllib.loads(resources.files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))
_PATCHES = msgspec.convert(_DATA["changes"], list[Change])
ITEMS: Mapping[str, Item] = msgspec.convert(_DATA["items"], dict[str, Item])
NAMES = tuple(ITEMS)
INDEX = {name: index for index, name in enumerate(NAMES)} | {"helmet": NAMES.index("assaultsuit")}
HELD_NAMES = tuple("helmet" if name == "assaultsuit" else name for name in NAMES)
KEVLAR, SUIT = INDEX["kevlar"], INDEX["assaultsuit"]
RIFLES = np.array([INDEX["ak47"], INDEX["m4a1_silencer"]])  # each side's usual one

KIND = np.array([KINDS.index(item.kind) for item in ITEMS.values()])
CATEGORY = np.array([CATEGORIES.index(item.category) for item in ITEMS.values()])
CARRY = np.array([item.carry for item in ITEMS.values()])
SOLD_TO = np.array([[item.side in (None, side) for item in ITEMS.values()] for side in SIDES])  # (side, item)
GUN, GRENADE, EQUIPMENT = (np.equal(CATEGORY, category) for category in range(3))
PISTOL = KINDS.index("pistol") == KIND
PRIMARY = GUN & ~PISTOL


def helmet_price(prices: ArrayLike) -> np.ndarray:
    """What a helmet costs over whole kevlar, for prices along the last axis."""
    prices = np.asarray(prices)
    return np.maximum(prices[..., SUIT] - prices[..., KEVLAR], 0)


@dataclass(frozen=True)
class Catalogue:
    """The shop of one game on one date. `prices` and `kill_awards` are in the order of `NAMES`."""

    game: str
    prices: tuple[int, ...]
    rules: Rules
    kill_awards: tuple[int, ...]

    def price(self, name: str) -> int:
        return self.prices[INDEX[name]]

    def kill_award(self, weapon: str) -> int:
        """For a kill with a weapon as any file spells it. What the shop does not sell, such as fire, pays the usual."""
        if name := lookup(weapon):
            return self.kill_awards[INDEX[name]]
        return self.rules.knife_award if re.search("knife|bayonet", weapon) else self.kill_awards[INDEX["molotov"]]


@dataclass(frozen=True)
class Overrides:
    """A user's own prices and rules, applied after Valve's. Read one with `read_overrides`."""

    changes: list[Change] = field(default_factory=list)

    @cached_property
    def _key(self) -> bytes:
        return msgspec.json.encode(self.changes)

    def __hash__(self) -> int:
        return hash(self._key)


def read_overrides(path: Path | str) -> Overrides:
    """Read a TOML file with `[prices]` and `[rules]` that always apply, and any dated `[[changes]]`."""
    try:
        always = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        dated = msgspec.convert(always.pop("changes", []), list[Change])
        changes = [msgspec.convert(always, Change), *sorted(dated, key=lambda c: c.date or datetime.date.min)]
        for change in changes:
            msgspec.convert(_DATA["rules"] | change.rules, Rules)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise PicksetError(
            f"Cannot use the catalogue {path}: {error}. It should be TOML, such as [prices] and then ak47 = 2500."
        ) from error

    def by_name(amounts: dict[str, int]) -> dict[str, int]:
        return {find_item(name): amount for name, amount in amounts.items()}

    return Overrides([copy.replace(c, prices=by_name(c.prices), kill_awards=by_name(c.kill_awards)) for c in changes])


def load_catalogue(
    game: str = "cs2", date: datetime.date | None = None, overrides: Overrides | None = None
) -> Catalogue:
    """The prices and rules of `game` on `date`, by default today."""
    return _catalogue(game, date or datetime.date.today(), overrides)


@lru_cache(maxsize=4096)
def _catalogue(game: str, date: datetime.date, overrides: Overrides | None) -> Catalogue:
    if game not in GAMES:
        raise PicksetError(f"There is no game {game!r}. Use cs2 or csgo.")

    def applies(change: Change) -> bool:
        return change.game in (None, game) and (change.date is None or change.date <= date)

    inherited = [patch for patch in _PATCHES if game == "cs2" and patch.game == "csgo"]
    prices = {name: item.price for name, item in ITEMS.items()}
    awards = {name: item.kill_award for name, item in ITEMS.items()}
    rules = dict(_DATA["rules"])
    for change in [*inherited, *filter(applies, _PATCHES + (overrides.changes if overrides else []))]:
        prices |= change.prices
        awards |= change.kill_awards
        rules |= change.rules
    return Catalogue(game, tuple(prices.values()), Rules(**rules), tuple(awards.values()))


def price_dates(game: str) -> list[datetime.date]:
    """The days on which a patch changed this game's prices, earliest first."""
    return [patch.date for patch in _PATCHES if patch.game == game and patch.prices and patch.date]


@lru_cache(maxsize=1024)
def name_key(text: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"^(weapon|item)_", "", unicodedata.normalize("NFKC", text).strip().casefold()))


_SPELLINGS = {name_key(text): name for name, item in ITEMS.items() for text in (item.title, *item.aliases, name)}
_SPELLINGS |= {"helmet": "helmet", "helm": "helmet"}


def lookup(text: str) -> str | None:
    """The game's name for an item as a player, a log or a demo spells it, or None. A helmet is `helmet`."""
    return _SPELLINGS.get(name_key(text))


def find_item(text: str, *, held: bool = False) -> str:
    """Like `lookup`, but an unknown name is an error. Unless the item is `held`, a helmet is the `assaultsuit`."""
    if name := lookup(text):
        return name if held else NAMES[INDEX[name]]
    close = difflib.get_close_matches(name_key(text[:40]), _SPELLINGS, n=1, cutoff=0.5)
    hint = f"Did you mean {_SPELLINGS[close[0]]}?" if close else "`pickset buy items` lists the names."
    raise PicksetError(f"There is no item {text.strip()[:40]!r}. {hint}")


def to_counts(names: Iterable[str]) -> np.ndarray:
    """The game's names as counts over `NAMES`."""
    return np.bincount([INDEX[name] for name in names], minlength=len(NAMES))


def to_names(counts: np.ndarray, *, held: bool = False) -> list[str]:
    """Counts as names, guns first, then grenades, then equipment."""
    names = HELD_NAMES if held else NAMES
    return [names[index] for index in np.flatnonzero(counts) for _ in range(counts[index])]


def spell(names: Iterable[str]) -> str:
    """A basket as the match table writes it."""
    return ";".join(sorted(names)) or "none"
