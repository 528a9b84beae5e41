"""What an importer hands to the ledger: what the file says, with nothing decided yet."""

import contextlib
import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath
from typing import Literal, NamedTuple

from pickset.buy.catalogue import ITEMS, lookup

OTHER_SIDE = {"T": "CT", "CT": "T"}
SIDE_OF_TEAM_NUMBER = {2: "T", 3: "CT"}
SLOT = {
    name: item.category if item.category != "gun" else "pistol" if item.kind == "pistol" else "primary"
    for name, item in ITEMS.items()
} | {"helmet": "equipment"}
FIRE = frozenset({"molotov", "incgrenade"})
OWN_FIRE = {"T": "molotov", "CT": "incgrenade"}
_FIRST_STEAM_ID = 76561197960265728


class Payment(NamedTuple):
    """A purchase, or a refund if `dollars` is negative. Items are spelled as in the file, and a refund has none."""

    items: tuple[str, ...]
    dollars: int


class Clue(NamedTuple):
    """Something that a player may have paid for. `dollars` is None where the file gives no price."""

    item: str
    dollars: int | None = None
    likely: bool = True


class Pickup(NamedTuple):
    """Something that came into a player's hands. `weight` says how likely they paid for it: below 0, likely not."""

    item: str
    weight: int


@dataclass(slots=True)
class Turn:
    """One player in one play of a round.

    A file gives the purchases exactly (`payments`), or without prices (`receipts`), or mixed with refunds (`clues`), or
    as whoever received them (`pickups`), or not at all, and then they are worked out from the two inventories.
    `seen` is what the player is proved to have held after buying.
    `sure` is false if `carried` is a best guess, or was read before buying ended; no basket is then drawn from it.
    """

    player: str
    name: str
    side: str
    money: int | None = None
    start_items: list[str] = field(default_factory=list)
    spent: int | None = None
    carried: list[str] | None = None
    sure: bool = True
    payments: list[Payment] | None = None
    clues: list[Clue] | None = None
    seen: list[str] = field(default_factory=list)
    kills: int | None = 0
    points: int | None = 0
    died: bool | None = False
    pickups: list[Pickup] | None = None

    # For cash to be rebuilt from.
    receipts: list[str] = field(default_factory=list)
    armour: int | None = None  # as the round began, out of 100
    killed_with: list[str] = field(default_factory=list)
    team_kills: int = 0
    handled_bomb: bool = False
    earnings_known: bool = True
    outlived_round: bool = False  # died only after it was decided

    def score(self, points: int, kills: int = 0) -> None:
        self.kills, self.points = (self.kills or 0) + kills, (self.points or 0) + points

    def fall(self, killer: Turn | None, assister: Turn | None, weapon: str = "") -> None:
        """This player died. Killing a team-mate earns nothing."""
        self.died = True
        if killer and killer.side != self.side:
            killer.score(2, kills=1)
            killer.killed_with.append(weapon)
        elif killer and killer is not self:
            killer.team_kills += 1
        if assister and assister.side != self.side:
            assister.score(1)


@dataclass(frozen=True)
class Setting:
    """Where and when a round was played. Without a `date`, the prices are chosen among those of `year`, or of all."""

    game: str
    map: str | None = None
    date: datetime.date | None = None
    year: int | None = None
    tier: str | None = None


@dataclass(slots=True)
class Play:
    """One attempt at a round; after a restart or a restored backup a number is played again.

    `scores`, from before the round, and `team_names` are by side.
    `clock` tells apart matches that are alike in everything else.
    """

    setting: Setting
    number: int
    turns: list[Turn]
    winner: str | None = None
    scores: dict[str, int] | None = None
    bomb_planted: bool | None = None
    state: Literal["finished", "warm-up", "unfinished", "damaged", "excluded"] = "finished"
    begins_match: bool = False
    ends_match: bool = False  # the file says that the game was over
    clock: str | None = None
    team_names: dict[str, str | None] = field(default_factory=dict)
    side_of_a: str = "T"  # counts in a match's first play
    bomb_exploded: bool = False
    cash_logged: bool = True

    def bomb(self, by: Turn | None, paid: Turn | None = None) -> None:
        """The bomb was planted or defused. The award is `paid` to another if a bot had been taken over."""
        self.bomb_planted = True
        if by:
            by.score(2)
            (paid or by).handled_bomb = True


item_name = lru_cache(maxsize=1024)(lookup)


def date_in(name: str) -> datetime.date | None:
    """The date of a CS2 match from its file's name, such as `2026-05-17_de_dust2.zip` or `auto0-20260517-1830.dem`."""
    for year, month, day in re.findall(r"(?<![^\W_])(202[3-9]|203\d)[-_]?(\d\d)[-_]?(\d\d)(?!\d)", PurePath(name).name):
        with contextlib.suppress(ValueError):
            return datetime.date(int(year), int(month), int(day))
    return None


def held_items(
    weapons: Iterable[str | None], kevlar: bool = False, helmet: bool = False, defuser: bool = False
) -> list[str]:
    """An inventory in the game's names, less knives, the bomb and whatever else the shop does not sell."""
    worn = [name for name, has in (("kevlar", kevlar), ("helmet", helmet), ("defuser", defuser)) if has]
    named = (item_name(text) for text in weapons if text)
    return [name for name in named if name and name not in ("kevlar", "assaultsuit", "helmet", "defuser")] + worn


def with_item(held: list[str], item: str) -> list[str]:
    """An inventory after taking an item. A gun takes the place of the one in its slot."""
    slot = SLOT[item]
    if slot in ("primary", "pistol"):
        return [other for other in held if SLOT[other] != slot] + [item]
    if item == "assaultsuit":
        return with_item(with_item(held, "kevlar"), "helmet")
    return [*held, item] if held.count(item) < (2 if item == "flashbang" else 1) else held


@lru_cache(maxsize=1024)
def player_id(account: str, name: str) -> str:
    """One id for a player in every format, such as `[U:1:1002]`. Bots and players without an account go by name.

    It is never a bare Steam id, whose 17 digits a spreadsheet would round.
    """
    if old := re.fullmatch(r"STEAM_\d:([01]):(\d{1,10})", account):
        number = 2 * int(old[2]) + int(old[1])
    elif new := re.fullmatch(r"\[U:\d:(\d{1,10})\]", account):
        number = int(new[1])
    elif re.fullmatch(r"\d{17}", account):
        number = int(account) - _FIRST_STEAM_ID
        if not 0 < number < 2**32:
            return f"id-{account}"
    else:
        number = 0
    if number:
        return f"[U:1:{number}]"
    return f"BOT {name}".strip() if account in ("BOT", "0") else name.strip() or "unnamed"
