"""Read cs2-demo-format exports, versions 2 and 3. They give cash, spending and loadouts, but no purchases."""

from collections.abc import Callable, Iterator
from copy import replace

from pickset.buy.catalogue import DEFAULT_PISTOL, Catalogue, Overrides, Rules, load_catalogue
from pickset.buy.game import schedule
from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.importers.export.inventories import Activity, activity, loadout, survivors_items
from pickset.buy.importers.export.members import Economy, Export, Round, Track, load_export
from pickset.buy.records.plays import OTHER_SIDE, Play, Setting, Turn, date_in, player_id
from pickset.buy.records.prices import at_paid_prices
from pickset.errors import PicksetError


def read_export(read: Callable[[str], bytes | None], name: str, overrides: Overrides | None) -> list[Play]:
    """`read` gives the member of that name, or None. The date comes from `name`, or from the demo's."""
    export = load_export(read)
    setting = Setting("cs2", export.map, date_in(name) or date_in(export.demo_name))
    if export.version == 2:
        export.rounds = list(_with_true_overtime(export.rounds, load_catalogue("cs2", setting.date, overrides).rules))
    return at_paid_prices(lambda shop: _plays(export, setting, shop), setting, overrides)[0]


def _with_true_overtime(rounds: list[Round], rules: Rules) -> Iterator[Round]:
    """Version 2 swaps sides as each overtime begins, and so credits the winning side's round to the wrong team."""
    last = None
    for this in rounds:
        number = this.round_number
        if last and last.round_number > 0 and number <= MAX_ROUND and schedule.overtime(number, rules):
            swapped = schedule.sides_swapped(number, rules) != schedule.sides_swapped(last.round_number, rules)
            if (this.team_a_side != last.team_a_side) != swapped:
                other_team = {"teamA": "teamB", "teamB": "teamA"}.get(this.winner_team_key or "")
                this = replace(this, team_a_side="t" if this.team_a_side == "ct" else "ct", winner_team_key=other_team)
            this = replace(
                this,
                team_a_score_before=last.team_a_score_before + (last.winner_team_key == "teamA"),
                team_b_score_before=last.team_b_score_before + (last.winner_team_key == "teamB"),
            )
        yield (last := this)


def _plays(export: Export, setting: Setting, shop: Catalogue) -> Iterator[Play]:
    rows = [row for economies in export.economies.values() for row in economies]
    # Some exporters read `startMoney` after buying, and then most buyers seem to spend more than they have.
    after_buying = 4 * sum(row.money_spent > row.start_money for row in rows) > sum(row.money_spent > 0 for row in rows)

    kept: dict[tuple[int, int, str], list[str]] = {}
    for this in export.rounds:
        number, side_a = this.round_number, this.team_a_side.upper()
        sides = {"teamA": side_a, "teamB": OTHER_SIDE[side_a]}
        new_half = 1 <= number <= MAX_ROUND and schedule.round_in_half(number, shop.rules)[0] == 0
        stale = new_half and bool(schedule.begins_overtime(number, shop.rules))
        turns: dict[int, Turn] = {}
        watched: dict[int, Activity] = {}
        for row in export.economies[number]:
            who = export.who(row.steam_id64, row.player_index)
            if who is None or (side := sides.get(export.members[who].team_key)) is None:
                continue
            member, seen = export.members[who], _activity(export, number, who, side)
            start = (not new_half and kept.get((number - 1, who, side))) or [DEFAULT_PISTOL[side]]
            turn = Turn(player_id(member.steam_id64, member.name or ""), member.name or "", side, start_items=start)
            turn.money, turn.spent = _money(row, seen.track, stale=stale, after_buying=after_buying), row.money_spent
            turn.carried, turn.sure = loadout(row, side, start, seen, shop)
            turn.died = seen.track.hp[-1:] == [0]
            turns[who], watched[who] = turn, seen
        play = _outcome(export, this, sides, turns, setting)
        if number == 1 and len({turn.money for turn in turns.values()}) > len(turns) // 2 > 1:
            raise PicksetError("It is a later part of a match, with its rounds numbered from 1. Export the whole demo.")
        for who, turn in turns.items():
            if not turn.died:
                kept[number, who, turn.side] = survivors_items(turn.carried or [], watched[who])
        yield play


def _activity(export: Export, number: int, who: int, side: str) -> Activity:
    tracks = (track for track in export.tracks[number] if export.who(track.steam_id64, track.player_index) == who)
    thrown = [
        one.grenade for one in export.throws[number] if export.who(one.thrower_steam_id64, one.thrower_index) == who
    ]
    return activity(next(tracks, Track()), export.weapons, thrown, side)


def _money(row: Economy, track: Track, *, stale: bool, after_buying: bool) -> int | None:
    """In the first round of an overtime `startMoney` is stale, and only the replay of version 3 has the cash."""
    if after_buying:
        return row.start_money + row.money_spent
    if stale or row.money_spent > row.start_money:
        return track.money[0] + row.money_spent if track.money else None
    return row.start_money


def _outcome(export: Export, this: Round, sides: dict[str, str], turns: dict[int, Turn], setting: Setting) -> Play:
    def turn_of(steam_id: str | None, index: int | None) -> Turn | None:
        who = export.who(steam_id, index)
        return None if who is None else turns.get(who)

    scores = {sides["teamA"]: this.team_a_score_before, sides["teamB"]: this.team_b_score_before}
    play = Play(setting, this.round_number, list(turns.values()), sides.get(this.winner_team_key or ""), scores, False)
    play.team_names = {sides[key]: name for key, name in export.team_names.items()}
    for kill in export.kills[this.round_number]:
        if victim := turn_of(kill.victim_steam_id64, kill.victim_index):
            killer = turn_of(kill.killer_steam_id64, kill.killer_index)
            victim.fall(killer, turn_of(kill.assister_steam_id64, kill.assister_index))
    for bomb in export.bombs[this.round_number]:
        if bomb.type in ("planted", "defused"):
            play.bomb(turn_of(bomb.actor_steam_id64, bomb.actor_index))
    return play
