"""Every call of demoparser2. Run as a program, this prints a demo's plays as JSON."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from pickset.buy.records.plays import SIDE_OF_TEAM_NUMBER, Clue, Play, Setting, Turn, held_items, item_name, player_id

EVENTS = [
    "round_start",
    "round_freeze_end",
    "round_end",
    "item_purchase",
    "player_death",
    "bomb_planted",
    "bomb_defused",
]
RULES = ["total_rounds_played", "is_warmup_period"]
PROPS = [
    "balance",
    "cash_spent_this_round",
    "inventory",
    "armor_value",
    "has_helmet",
    "has_defuser",
    "team_num",
    "is_alive",
    "is_coach_team",
    "team_rounds_total",
    "team_clan_name",
]
BUY_TICKS = 20 * 64
FREEZE_TICKS = 15 * 64
PAUSE_TICKS = 3 * 64
"""The least time from one round's result to the start of the next."""
SPAWN_TICKS = 16
"""Inventories are read within a quarter of a second of the round's start, which is after the reset at half time."""
GAP = 4
"""Not every tick is recorded, so each moment is asked for as this many ticks."""

Row = dict[str, Any]


@dataclass
class _Window:
    """One play of a round: its start, and the events from then to the next start."""

    start: Row
    events: dict[str, list[Row]]

    def __post_init__(self) -> None:
        self.live = next(iter(self.events["round_freeze_end"]), None)
        earliest = self.live["tick"] if self.live else self.start["tick"] + FREEZE_TICKS + GAP
        self.end = next((end for end in self.events["round_end"] if end["tick"] > earliest and _winner(end)), None)
        if self.end and not self.live:  # The event is lost, and by this time most have bought and nobody has earned.
            self.live = self.start | {"tick": self.start["tick"] + FREEZE_TICKS}

    def moments(self) -> tuple[int, int, list[Row]]:
        """The tick at which freeze time ends, one by which buying is over, and the purchases up to then."""
        assert self.live and self.end
        # The events are read from each player's list of refundable items, which the game sometimes sends again.
        entries: dict[tuple, Row] = {}
        for row in self.events["item_purchase"]:
            entries.setdefault((_who(row), row.get("inventory_slot"), row.get("item_name")), row)
        purchases = [row for row in entries.values() if row["tick"] < self.end["tick"] - GAP]
        over = max([self.live["tick"] + BUY_TICKS, *(row["tick"] for row in purchases)])
        return self.live["tick"], min(over, self.end["tick"] - GAP), purchases

    def ticks(self) -> set[int]:
        live, over, purchases = self.moments()
        moments = [live, over, *(row["tick"] for row in purchases if row["tick"] > live)]
        spawn = range(self.start["tick"] + 1, self.start["tick"] + 1 + SPAWN_TICKS)
        return {*spawn, *(tick + late for tick in moments for late in range(GAP))}


def read_plays(parser: Any) -> list[Play]:
    setting = Setting("cs2", parser.parse_header().get("map_name"))
    # An event that never happened is absent from the answer.
    events = {name: _rows(frame) for name, frame in parser.parse_events(EVENTS, other=RULES)}
    starts = sorted({row["tick"]: row for row in [*_lost_starts(events), *events.get("round_start", [])]}.items())
    windows = [
        _Window(start, {name: [row for row in events.get(name, []) if tick <= row["tick"] < stop] for name in EVENTS})
        for (tick, start), stop in zip(starts, [*(tick for tick, _ in starts[1:]), 2**31], strict=False)
    ]
    states: dict[int, dict[str, Row]] = defaultdict(dict)
    # An empty list of ticks would mean all of them.
    if ticks := sorted({tick for window in windows if window.end for tick in window.ticks()}):
        for row in _rows(parser.parse_ticks(PROPS, ticks=ticks)):
            states[row["tick"]][_who(row)] = row
    return [_play(window, states, setting) for window in windows]


def _lost_starts(events: dict[str, list[Row]]) -> Iterator[Row]:
    """A freeze time with no `round_start` since the last result is taken to begin just before its first purchase."""
    starts, ends, lives, purchases = (
        [row["tick"] for row in events.get(name, [])]
        for name in ("round_start", "round_end", "round_freeze_end", "item_purchase")
    )
    for live, tick in zip(events.get("round_freeze_end", []), lives, strict=True):
        since = max((earlier for earlier in ends + lives if earlier < tick), default=0)
        if not any(since <= start <= tick for start in starts):
            earliest = since + PAUSE_TICKS if any(earlier < tick for earlier in lives) else min(since, 1)
            first = min((bought for bought in purchases if earliest <= bought <= tick), default=tick)
            yield live | {"tick": max(first - SPAWN_TICKS - 1, min(first, earliest))}


def _winner(end: Row) -> str | None:
    """Demos from before February 2024 give the team's number."""
    winner = end.get("winner")
    return winner if winner in ("T", "CT") else SIDE_OF_TEAM_NUMBER.get(winner or 0)


def _rows(frame: Any) -> list[Row]:
    """A pandas frame as dicts, in order of tick, with None for NaN."""
    return (
        frame.astype(object).where(frame.notna(), None).sort_values("tick", kind="stable").to_dict("records")
        if len(frame)
        else []
    )


def _who(row: Row, role: str = "") -> str:
    return player_id(str(row.get(f"{role}steamid") or 0), row.get(f"{role}name") or "")


def _items(state: Row) -> list[str]:
    weapons = () if state.get("inventory") is None else state["inventory"]
    return held_items(weapons, *(bool(state.get(prop)) for prop in ("armor_value", "has_helmet", "has_defuser")))


def _play(window: _Window, states: dict[int, dict[str, Row]], setting: Setting) -> Play:
    rules = window.live or window.start
    play = Play(setting, int(rules.get("total_rounds_played") or 0) + 1, [], bomb_planted=False)
    if rules.get("is_warmup_period") or not window.end:
        play.state = "warm-up" if rules.get("is_warmup_period") else "unfinished"
        return play
    live, over, purchases = window.moments()

    def seen(who: str, first: int, count: int = GAP) -> list[Row]:
        return [states[tick][who] for tick in range(first, first + count) if who in states[tick]]

    play.winner, scores, turns = _winner(window.end), {}, {}
    for who, ready in next(filter(None, (states[live + late] for late in range(GAP))), {}).items():
        side = SIDE_OF_TEAM_NUMBER.get(ready.get("team_num") or 0)
        if not side or ready.get("is_coach_team") or not ready.get("is_alive"):
            continue
        own = [row for row in purchases if _who(row) == who]
        last = next(iter(seen(who, max([live, *(row["tick"] for row in own)]))), ready)
        spent = next(iter(seen(who, over)), last).get("cash_spent_this_round")
        turn = turns[who] = Turn(who, ready.get("name") or "", side, spent=None if spent is None else int(spent))
        # `start_balance` is stale in overtime, but nobody earns anything in freeze time.
        if None not in (ready.get("balance"), ready.get("cash_spent_this_round")):
            turn.money = int(ready["balance"] + ready["cash_spent_this_round"])
        turn.start_items = _before_buying([*seen(who, window.start["tick"] + 1, SPAWN_TICKS), ready], own)
        turn.carried = turn.seen = _items(last)
        turn.clues = list(_clues(own, turn.carried))
        play.team_names[side] = ready.get("team_clan_name")
        if ready.get("team_rounds_total") is not None:
            scores[side] = int(ready["team_rounds_total"])
    play.turns, play.scores = list(turns.values()), scores if len(scores) == 2 else None
    for death in window.events["player_death"]:
        if death["tick"] >= live and (victim := turns.get(_who(death, "user_"))):
            victim.fall(turns.get(_who(death, "attacker_")), turns.get(_who(death, "assister_")))
    for bomb in window.events["bomb_planted"] + window.events["bomb_defused"]:
        play.bomb(turns.get(_who(bomb, "user_")))
    return play


def _clues(purchases: Iterable[Row], carried: list[str]) -> Iterator[Clue]:
    """A refund moves the later entries up, and they are reported again. So a copy that is not in hand is doubtful."""
    copies = Counter[str]()
    for row in purchases:
        if row.get("cost") and (item := item_name(row.get("item_name") or "")):
            copies[item] += not row.get("was_sold")
            yield Clue(item, int(row["cost"]), not row.get("was_sold") and copies[item] <= max(1, carried.count(item)))


def _before_buying(states: list[Row], purchases: Iterable[Row]) -> list[str]:
    """The inventory at spawn. Whoever had bought by then, as in a recording that begins late, has that taken off."""
    alive = [state for state in states if state.get("is_alive")]
    unspent = [state for state in alive[:-1] if not state.get("cash_spent_this_round")]
    state = unspent[-1] if unspent else alive[0]
    early = [item_name(row.get("item_name") or "") or "" for row in purchases if row["tick"] <= state["tick"]]
    bought = Counter([*early, *["kevlar", "helmet"] * ("assaultsuit" in early)] if not unspent else [])
    return list((Counter(_items(state)) - bought).elements())


if __name__ == "__main__":
    from demoparser2 import DemoParser

    sys.stdout.buffer.write(b"\n" + msgspec.json.encode(read_plays(DemoParser(sys.argv[1]))))
