"""One post of the feed. Each is the whole state, so the deltas under `previously` and `added` are not read."""

import datetime
from typing import Annotated

import msgspec

from pickset.buy.catalogue import ITEMS, SIDES
from pickset.buy.game.limits import MAX_ROUND, MAX_TEAM
from pickset.buy.records.plays import held_items, item_name
from pickset.errors import PicksetError

_FIRST_CS2_VERSION = 13900  # both games have one app id and one name
Text = Annotated[str, msgspec.Meta(max_length=256)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=MAX_ROUND)]
# The winner, and whether the bomb was planted. Ts who win by kills may or may not have planted it.
_RESULTS = {"t_win_bomb": ("T", True), "t_win_elimination": ("T", None), "ct_win_defuse": ("CT", True)}


class Provider(msgspec.Struct):
    """The client that posts."""

    steamid: Text = ""
    version: int = _FIRST_CS2_VERSION
    timestamp: Annotated[int, msgspec.Meta(ge=0, lt=2**34)] = 0

    @property
    def game(self) -> str:
        return "cs2" if self.version >= _FIRST_CS2_VERSION else "csgo"

    @property
    def date(self) -> datetime.date | None:
        return datetime.datetime.fromtimestamp(self.timestamp, datetime.UTC).date() if self.timestamp else None


class Team(msgspec.Struct):
    score: Count = 0
    # Despite its name, the loss count that sets the bonus. It starts at 1.
    consecutive_round_losses: Count | None = None


class Map(msgspec.Struct):
    mode: Text = ""
    name: Text = ""
    phase: Text = ""
    round: Count | None = None  # rounds finished
    team_t: Team = msgspec.field(default_factory=Team)
    team_ct: Team = msgspec.field(default_factory=Team)
    round_wins: Annotated[dict[int, Text], msgspec.Meta(max_length=MAX_ROUND)] = {}

    def team(self, side: str) -> Team:
        return self.team_t if side == "T" else self.team_ct

    def score(self) -> dict[str, int]:
        return {side: self.team(side).score for side in SIDES}

    def results(self) -> list[tuple[str | None, bool | None]]:
        """The winner and the plant of the latest rounds, in order. Their numbers may start again in overtime."""
        listed = [result for number, result in sorted(self.round_wins.items()) if number <= (self.round or 0)]
        return [_RESULTS.get(one, ("CT", False) if one.startswith("ct_win") else (None, None)) for one in listed]


class Round(msgspec.Struct):
    phase: Text = ""
    win_team: Text | None = None
    bomb: Text = ""  # planted, exploded or defused


class State(msgspec.Struct):
    money: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
    health: int = 100
    armor: int = 0
    helmet: bool = False
    defusekit: bool = False
    round_kills: int = 0


class Weapon(msgspec.Struct):
    name: Text = ""
    ammo_reserve: int = 1


class Stats(msgspec.Struct):
    score: Annotated[int, msgspec.Meta(ge=-100_000, le=100_000)] | None = None


class Person(msgspec.Struct):
    steamid: Text = ""
    name: Text = ""
    team: Text = ""
    state: State | None = None
    weapons: Annotated[dict[str, Weapon], msgspec.Meta(max_length=20)] | None = None
    match_stats: Stats = msgspec.field(default_factory=Stats)

    @property
    def alive(self) -> bool:
        return self.state is not None and self.state.health > 0

    def items(self) -> list[str]:
        assert self.state is not None and self.weapons is not None
        weapons = [weapon.name for weapon in self.weapons.values() for _ in range(_copies(weapon))]
        return held_items(weapons, self.state.armor > 0, self.state.helmet, self.state.defusekit)


def _copies(weapon: Weapon) -> int:
    """Two flashes are one entry with two rounds of ammunition."""
    name = item_name(weapon.name)
    return min(max(weapon.ammo_reserve, 1), ITEMS[name].carry) if name and name in ITEMS else 0


class Post(msgspec.Struct):
    provider: Provider = msgspec.field(default_factory=Provider)
    map: Map | None = None
    round: Round = msgspec.field(default_factory=Round)
    player: Person | None = None
    allplayers: Annotated[dict[Text, Person], msgspec.Meta(max_length=2 * MAX_TEAM)] = {}

    @property
    def frozen(self) -> bool:
        return self.round.phase == "freezetime"

    def players(self) -> dict[str, Person]:
        """By Steam id, those whom this client may be advised on: everyone for an observer, or else its own player.

        `player` is whoever is on screen, which after a death is somebody else.
        """
        people = self.allplayers
        if not people and self.player and self.player.steamid and self.player.steamid == self.provider.steamid:
            people = {self.player.steamid: self.player}
        return {
            steamid: person
            for steamid, person in people.items()
            if person.team in ("T", "CT") and person.state and person.weapons is not None
        }


class _Signed(msgspec.Struct):
    auth: dict[str, str] = {}


def _text(body: bytes | str) -> str:
    """The game cuts a long name at a byte, which may be inside a character."""
    return body if isinstance(body, str) else body.decode(errors="replace")


def read_token(body: bytes) -> str:
    """The token of a post, or "" if it has none."""
    try:
        return msgspec.json.decode(_text(body), type=_Signed).auth.get("token", "")
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return ""


def read_post(body: bytes | str) -> Post:
    try:
        return msgspec.json.decode(_text(body), type=Post, strict=False)  # CS:GO spells some numbers as text
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PicksetError(f"This is not a post of the game's feed: {error}. Send the game's own JSON.") from error
