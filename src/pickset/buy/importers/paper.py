"""Read the raw JSON of Zeng et al. (2020), in its early form and its final one, and apply that paper's exclusions."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Annotated

import msgspec

from pickset.buy.importers.documents import decode
from pickset.buy.records.plays import SIDE_OF_TEAM_NUMBER, Clue, Payment, Play, Setting, Turn, held_items, item_name
from pickset.errors import PicksetError

SETTING = Setting("csgo", year=2019, tier="pro")
KEPT_ROUNDS = frozenset(range(2, 31)) - {16}
FEWEST_ROUNDS = 7
PLAYERS = 10
LONGEST_BASKET = 10
Number = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)] | None


class _Tally(msgspec.Struct):
    """Totals for the match so far. The early form has them once a round, and the final form in each state."""

    kills: Number = None
    player_score: Number = None


class _State(_Tally):
    account: Number = None
    cash_spent_this_round: Number = None
    weapons: str | None = None
    armor: Number = None
    has_helmet: bool | None = None
    has_defuser: bool | None = None

    def items(self) -> list[str]:
        weapons = (self.weapons or "").split(",")
        return held_items(weapons, bool(self.armor), bool(self.armor and self.has_helmet), bool(self.has_defuser))


class _Pickup(msgspec.Struct):
    timestamp: Number = None
    equip_name: str | None = None
    possibly_get_from: str | None = None
    equip_names: list[str | None] | None = None
    price: Number = None


class _Player(_Tally):
    player_name: str | None = None
    team_number: Number = None
    is_alive: bool | None = None
    round_start: _State | None = None
    round_freeze_end: _State | None = None
    round_end: _State | None = None
    pickup: list[_Pickup] | dict[str, _Pickup] | None = None


class _Team(msgspec.Struct):
    players: dict[str, _Player]
    team_name: str | None = None


class _Round(msgspec.Struct):
    teams: dict[str, _Team]
    round_start_time: Number = None
    winner: str | None = None
    score: str | None = msgspec.field(name="TvsCT", default=None)

    def players(self) -> dict[str, _Player]:
        return {p.player_name or key: p for team in self.teams.values() for key, p in team.players.items()}


_Match = dict[int, _Round]


def read_paper(content: bytes) -> Iterator[Play]:
    """Yield the plays of a file with one match, or with a list of them."""
    found = decode(content, _Match | list[_Match], "a match in the paper's JSON", allow_nan=True)  # type: ignore[arg-type]
    for match in found if isinstance(found, list) else [found]:
        plays = [_play(number, match) for number in sorted(match)]
        kept = [play for play in plays if play.state == "finished"]
        if len(kept) >= FEWEST_ROUNDS and len({turn.player for play in kept for turn in play.turns}) == PLAYERS:
            kept[0].begins_match = True
            yield from plays
        elif isinstance(found, list):
            yield from (dataclasses.replace(play, state="excluded") for play in plays)
        else:
            raise PicksetError(
                f"The paper excludes this match: it needs the same {PLAYERS} players in {FEWEST_ROUNDS} usable rounds."
            )


def _play(number: int, match: _Match) -> Play:
    this = match[number]
    before = match[number - 1].players() if number - 1 in match else {}
    after = match[number + 1].players() if number + 1 in match else {}
    turns = [_turn(name, p, this, before.get(name), after.get(name)) for name, p in this.players().items()]
    if number not in KEPT_ROUNDS or None in turns:
        return Play(SETTING, number, [], state="excluded")
    play = Play(SETTING, number, [turn for turn in turns if turn])
    for key, team in this.teams.items():
        if side := next(map(_side, team.players.values()), None):
            play.team_names[side] = team.team_name
            play.winner = side if this.winner == (team.team_name or key) else play.winner
    score = re.fullmatch(r"(\d\d?)vs(\d\d?)", this.score or "")
    if score and int(score[1]) + int(score[2]) == number - 1:
        play.scores = {"T": int(score[1]), "CT": int(score[2])}
    return play


def _side(player: _Player) -> str | None:
    return SIDE_OF_TEAM_NUMBER.get(int(player.team_number or 0))


def _turn(name: str, player: _Player, this: _Round, before: _Player | None, after: _Player | None) -> Turn | None:
    """None if a field is missing or the basket is too long, either of which costs the paper the whole round."""
    name = name.encode(errors="replace").decode()  # JSON can spell half a character.
    start, ready, end, side = player.round_start, player.round_freeze_end, player.round_end or _State(), _side(player)
    if not (side and start and ready and start.weapons and ready.weapons) or None in (start.account, player.pickup):
        return None
    turn = Turn(name.strip() or "unnamed", name, side, int(start.account or 0), start.items(), carried=ready.items())
    # The tally of spending can lag at the end of freeze time, and can already be reset at the end of the round.
    fall = 0 if ready.account is None else (start.account or 0) - ready.account
    turn.spent = int(max(ready.cash_spent_this_round or 0, end.cash_spent_this_round or 0, fall))
    turn.sure = turn.spent == max(ready.cash_spent_this_round or 0, fall)
    turn.died = not (bool(end.weapons) if player.is_alive is None else player.is_alive)
    turn.kills, turn.points = (_gained(total, player, before, after) for total in ("kills", "player_score"))

    # A round's list can also hold the events of warm-up and of earlier rounds, and its first instant hands out pistols.
    events = list(player.pickup.values()) if isinstance(player.pickup, dict) else player.pickup or []
    began = this.round_start_time
    timely = [event for event in events if began is None or event.timestamp is None or event.timestamp > began]
    if isinstance(player.pickup, dict):
        turn.payments = _payments(events)
        if sum(payment.dollars for payment in turn.payments) != turn.spent:
            turn.payments = _payments(timely)
        bought = [item for payment in turn.payments for item in payment.items]
    else:
        named = ((item_name(event.equip_name or ""), event.possibly_get_from is None) for event in timely)
        turn.clues = [Clue(item, likely=new) for item, new in named if item]
        bought = [clue.item for clue in turn.clues if clue.likely]
    # The states list two flashbangs as one.
    flashes = turn.start_items.count("flashbang") + sum(
        item_name(text or "") == "flashbang" for event in timely for text in event.equip_names or [event.equip_name]
    )
    if turn.carried and turn.carried.count("flashbang") == 1 and flashes > 1:
        turn.carried.append("flashbang")
    return turn if len(bought) <= LONGEST_BASKET else None


def _payments(events: list[_Pickup]) -> list[Payment]:
    return [
        Payment(tuple(name for name in event.equip_names or () if name and item_name(name)) or ("",), int(event.price))
        for event in events
        if event.price and event.price > 0
    ]


def _gained(total: str, player: _Player, before: _Player | None, after: _Player | None) -> int | None:
    def first_known(*tallies: _Tally | None) -> float | None:
        return next((count for tally in tallies if (count := getattr(tally, total, None)) is not None), None)

    old = first_known(player.round_start, before and before.round_end, before)
    new = first_known(after and after.round_start, player.round_end, player)
    return None if old is None or new is None else max(0, int(new - old))
