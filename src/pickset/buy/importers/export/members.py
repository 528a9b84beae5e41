"""The members of a cs2-demo-format export that bear on buying. Version 2 names a player by id, version 3 by index."""

# ruff: noqa: RUF012 (msgspec copies an empty default)
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pickset.buy.importers.documents import Camel, InRound, by_round, decode, few
from pickset.errors import PicksetError

MANIFEST = "manifest.json"
ECONOMIES = "player-economies.json"
VERSIONS = ("2", "3")


class _Demo(Camel):
    source_file_name: str | None = None


class _Manifest(Camel):
    schema_version: str
    map_name: str | None = None
    demo: _Demo | None = None
    files: dict[str, str | None] = {}


class _Team(Camel):
    name: str | None = None


class _Match(Camel):
    team_a: _Team | None = None
    team_b: _Team | None = None


class Member(Camel):
    steam_id64: str
    team_key: str
    name: str | None = None


class Round(Camel):
    round_number: int
    team_a_side: Literal["t", "ct"]
    team_a_score_before: int
    team_b_score_before: int
    winner_team_key: str | None = None


class Economy(InRound):
    start_money: int
    money_spent: int
    equipment_value: int
    has_armor: bool
    has_helmet: bool
    has_defuse_kit: bool
    primary_weapon: str | None
    secondary_weapon: str | None
    grenade_count: int
    grenades: list[str] | None = None
    steam_id64: str | None = None
    player_index: int | None = None


class Kill(InRound):
    killer_steam_id64: str | None = None
    killer_index: int | None = None
    victim_steam_id64: str | None = None
    victim_index: int | None = None
    assister_steam_id64: str | None = None
    assister_index: int | None = None


class Bomb(InRound):
    type: str
    actor_steam_id64: str | None = None
    actor_index: int | None = None


class Throw(InRound):
    grenade: str
    thrower_steam_id64: str | None = None
    thrower_index: int | None = None


class Track(Camel):
    """One player through one round, from the end of freeze time. `weapon` indexes `Export.weapons`."""

    hp: list[int] = []
    weapon: list[int] = []
    money: list[int] = []
    armor: list[int] = []
    grenades: list[list[str]] = []
    steam_id64: str | None = None
    player_index: int | None = None


class _ReplayRound(InRound):
    players: list[Track]


class _Replay(Camel):
    weapon_dict: list[str] = []
    rounds: list[_ReplayRound] = []


@dataclass
class Export:
    """Events are by round number."""

    version: int
    team_names: dict[str, str | None]
    map: str | None
    demo_name: str
    members: list[Member]
    rounds: list[Round]
    economies: dict[int, list[Economy]]
    kills: dict[int, list[Kill]]
    bombs: dict[int, list[Bomb]]
    throws: dict[int, list[Throw]]
    tracks: dict[int, list[Track]]
    weapons: list[str]

    def __post_init__(self) -> None:
        self._by_id = {member.steam_id64: index for index, member in enumerate(self.members)}

    def who(self, steam_id: str | None, index: int | None) -> int | None:
        """An index into `members`, or None for the world and for anyone not listed."""
        return self._by_id.get(steam_id or "") if index is None else index if 0 <= index < len(self.members) else None


def load_export(read: Callable[[str], bytes | None]) -> Export:
    """`read` gives the member of that name, or None. Throws and the replay may be missing."""
    manifest = decode(read(MANIFEST) or b"", _Manifest, f"an export's {MANIFEST}")
    version = re.fullmatch(r"cs2-demo-format/(\d{1,3})(\.\d+)*", manifest.schema_version)
    if not version or version[1] not in VERSIONS:
        raise PicksetError("It is not cs2-demo-format 2 or 3. Export it again with cs2df, or import the demo.")

    def member[T](key: str, usual: str, shape: type[T], default: T | None = None) -> T:
        content = read(manifest.files.get(key) or usual)
        if content is not None:
            return decode(content, shape, f"an export with a valid {usual}")
        if default is None:
            raise PicksetError(f"This export has no {usual}. Export it again.")
        return default

    replay = member("replay", "replay.json", _Replay, _Replay())
    match = member("match", "match.json", _Match, _Match())
    rounds = {one.round_number: one for one in few(member("rounds", "rounds.json", list[Round]))}
    return Export(
        version=int(version[1]),
        team_names={key: team.name for key, team in (("teamA", match.team_a), ("teamB", match.team_b)) if team},
        map=manifest.map_name,
        demo_name=(manifest.demo and manifest.demo.source_file_name) or "",
        members=few(member("players", "players.json", list[Member])),
        rounds=[rounds[number] for number in sorted(rounds)],
        economies=by_round(member("playerEconomies", ECONOMIES, list[Economy])),
        kills=by_round(member("kills", "kills.json", list[Kill])),
        bombs=by_round(member("bombs", "bombs.json", list[Bomb], [])),
        throws=by_round(member("grenades", "grenades.json", list[Throw], [])),
        tracks=defaultdict(list, {one.round_number: few(one.players) for one in replay.rounds}),
        weapons=replay.weapon_dict,
    )
