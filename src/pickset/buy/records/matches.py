"""Decide which plays count, where one match ends and the next begins, and who really took part."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pickset.buy.catalogue import ITEMS
from pickset.buy.game.limits import MAX_ROUND, MAX_TEAM
from pickset.buy.records.plays import OTHER_SIDE, Play, Turn

FULL_TEAM = 5
LONGEST_FALSE_START = 11
"""A restart after more rounds than this, a whole half of CS2, begins a new match and does not void the old one."""

_GUNS = frozenset(name for name, item in ITEMS.items() if item.category == "gun")


def split_matches(plays: Iterable[Play], left_out: Counter[str]) -> Iterator[list[Play]]:
    """Yield each match as its counted plays, in order.

    Restarts and restored backups need no signal of their own: playing round n again voids the earlier plays from n on.
    """
    match: list[Play] = []
    openings: dict[int, Play] = {}
    for play in plays:
        fault = _fault(play)
        if fault:
            left_out["rounds that the paper excludes" if fault == "excluded" else f"{fault} rounds"] += 1
        if fault in ("damaged", "unfinished") and play.number == 1 and play.winner:
            openings = {}  # What follows a finished match is then a new one, and no backup of it.
        if fault and (fault != "unfinished" or play.number <= 1 or (match and match[-1].ends_match)):
            continue
        if match and _begins_another(match[-1], play, openings.get(play.number)):
            yield _without_coaches(match, left_out)
            match, openings = [], {}
        while match and match[-1].number >= play.number:
            match.pop()
            left_out["rounds that were restarted or restored"] += 1
        _restore(play, openings)
        if not fault:
            match.append(play)
    if match:
        yield _without_coaches(match, left_out)


def _fault(play: Play) -> str | None:
    if play.state != "finished":
        return play.state
    sides = Counter(turn.side for turn in play.turns)
    distinct = len({turn.player for turn in play.turns}) == len(play.turns)
    if not (sides and distinct and 1 <= play.number <= MAX_ROUND and max(sides.values()) <= MAX_TEAM):
        return "damaged"
    armed = any(_GUNS.intersection(turn.start_items if turn.carried is None else turn.carried) for turn in play.turns)
    return "knife" if play.number == 1 and not armed else None


def _begins_another(last: Play, play: Play, opening: Play | None) -> bool:
    """`opening` is this match's first play of the same round, if it has one."""
    if play.begins_match or (last.setting.map and play.setting.map and last.setting.map != play.setting.map):
        return True
    if last.ends_match and not (opening and _is_backup(opening, play, last)):
        return True
    if play.number > last.number:
        return bool(play.turns) and not _players(last) & _players(play)
    few_stayed = 2 * len(_players(last) & _players(play)) <= min(len(last.turns), len(play.turns))
    return few_stayed or (play.number == 1 and last.number > LONGEST_FALSE_START)


def _is_backup(opening: Play, play: Play, last: Play) -> bool:
    """Whether a round after game over takes the match up again, and is not a rematch that lacks its start."""
    cash, restored = ({(turn.player, turn.money) for turn in one.turns} for one in (opening, play))
    late = 2 * play.number > last.number
    return play.number > 1 and opening.scores == play.scores and (late or 2 * len(cash & restored) > len(cash))


def _players(play: Play) -> set[str]:
    return {turn.player for turn in play.turns}


def _restore(play: Play, openings: dict[int, Play]) -> None:
    """A backup gives everyone what they held when the round was first played, and a log does not say so."""
    for later in [number for number in openings if number > play.number]:
        del openings[later]
    first = openings.setdefault(play.number, play)
    if first is not play and play.number > 1:
        before = {(turn.player, turn.side): turn for turn in first.turns}
        for turn in play.turns:
            earlier = before.get((turn.player, turn.side))
            if earlier and turn.payments is not None:
                turn.start_items = earlier.start_items


def _without_coaches(match: list[Play], left_out: Counter[str]) -> list[Play]:
    """A coach is an extra body on a side who never spends, kills or assists in the whole match."""
    active = {turn.player for play in match for turn in play.turns if turn.spent != 0 or turn.kills or turn.points}
    coaches: set[str] = set()
    for play in match:
        playing = Counter(turn.side for turn in play.turns if turn.player in active)
        everyone = Counter(turn.side for turn in play.turns)
        for turn in play.turns:
            side = turn.side
            outnumbers = playing[side] >= max(2, everyone[OTHER_SIDE[side]]) and len(match) > LONGEST_FALSE_START
            if turn.player not in active and (everyone[side] > FULL_TEAM <= playing[side] or outnumbers):
                coaches.add(turn.player)
    if not coaches:
        return match
    left_out["coaches"] += len(coaches)
    return [dataclasses.replace(play, turns=[t for t in play.turns if t.player not in coaches]) for play in match]


def team_letters(match: list[Play]) -> list[dict[str, str]]:
    """For each play, the team on each side. Teams are followed by their players, not by rule."""
    team_of: dict[str, str] = {}
    letters = {match[0].side_of_a: "A", OTHER_SIDE[match[0].side_of_a]: "B"}
    found = []
    for play in match:
        if sum(_vote(turn, team_of, letters) for turn in play.turns) < 0:
            letters = {"T": letters["CT"], "CT": letters["T"]}
        team_of |= {turn.player: letters[turn.side] for turn in play.turns}
        found.append(letters)
    return found


def team_names(match: list[Play], letters: list[dict[str, str]]) -> dict[str, str]:
    """By letter, the name that a team had in most rounds: a server can set it late, or swap it a round behind."""
    said = Counter(
        (letter[side], name)
        for play, letter in zip(match, letters, strict=True)
        for side, name in play.team_names.items()
        if name
    )
    tidy = (
        (team, re.sub(r"[\s\x00-\x1f\x7f\ud800-\udfff]+", " ", name[:100]).strip())
        for (team, name), _ in said.most_common()
    )
    names = {team: name for team, name in reversed(list(tidy)) if name}
    return names if len(set(names.values())) == len(names) else {}


def _vote(turn: Turn, team_of: dict[str, str], letters: dict[str, str]) -> int:
    """1 if this player suggests that the teams kept their sides, and -1 if that they swapped."""
    if turn.player not in team_of:
        return 0
    return 1 if team_of[turn.player] == letters[turn.side] else -1
