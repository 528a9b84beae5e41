"""Read the JSON of CS Demo Manager's analyser, cs-demo-analyzer. It holds one match, of CS2 or CS:GO."""

import contextlib
import datetime
from collections.abc import Iterator
from copy import replace

from pickset.buy.catalogue import DEFAULT_PISTOL, Catalogue, Overrides, Rules
from pickset.buy.game import schedule
from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.importers.csdm.fields import Export, Round
from pickset.buy.importers.csdm.inventories import Activity, fill_in, survivors_items
from pickset.buy.importers.documents import by_round, decode, few
from pickset.buy.records.cash import next_cash
from pickset.buy.records.matches import team_letters
from pickset.buy.records.plays import (
    OTHER_SIDE,
    SIDE_OF_TEAM_NUMBER,
    SLOT,
    Play,
    Setting,
    Turn,
    date_in,
    item_name,
    player_id,
)
from pickset.buy.records.prices import at_paid_prices

_TARGET_BOMBED = 1
_UNNAMED = ("Team A", "Team B")
_NO_DATE = datetime.date(2012, 1, 1)
"""An export with no date has the year 1 or 1970."""


def read_csdm(content: bytes, name: str, overrides: Overrides | None) -> list[Play]:
    """The date comes from the demo's name or `name`. The export's own is often only the file's time stamp."""
    export = decode(content, Export, "a CS Demo Manager export")
    date = date_in(export.demo_file_name) or date_in(name)
    with contextlib.suppress(ValueError):
        date = date or max(datetime.date.fromisoformat(export.date[:10]), _NO_DATE)
    setting = Setting("csgo" if export.game == "CSGO" else "cs2", export.map_name, None if date == _NO_DATE else date)
    plays, shop = at_paid_prices(lambda shop: _plays(export, setting, shop), setting, overrides)
    _mend_last_cash([play for play in plays if play.state == "finished" and play.turns], shop)
    return plays


def _mend_last_cash(plays: list[Play], shop: Catalogue) -> None:
    """In CS2 the last round's `startMoney` is often the cash after that round, since a freeze time follows the match.

    The true cash is then what the round before pays, if it also leads to the figure given. Otherwise it is unknown.
    """
    if len(plays) < 2 or len({play.number for play in plays}) < len(plays):
        return
    letters, last = team_letters(plays), plays[-1]
    given = {turn.player: turn.money for turn in last.turns}
    expected = next_cash(plays, letters, -2, shop)
    overspent = any((turn.spent or 0) > (turn.money or 0) for turn in last.turns)
    if 4 * sum(cash == expected.get(player) != shop.rules.max_money for player, cash in given.items()) > len(given):
        return
    for turn in last.turns:
        turn.money = int(cash) if (cash := expected.get(turn.player, -1)) >= 0 else None
    # The CTs' reward for dead Ts comes with the next round, so the match ends without it.
    ended = next_cash(plays, letters, -1, replace(shop, rules=replace(shop.rules, ct_kill_bonus=0)))
    confirmed = {player for player, cash in given.items() if ended.get(player) == cash}
    for turn in last.turns:
        if turn.player not in confirmed:
            turn.money = None if confirmed or overspent or last.ends_match else given[turn.player]


def _plays(export: Export, setting: Setting, shop: Catalogue) -> Iterator[Play]:
    economies, buys, kills = (
        by_round(export.player_economies or ()),
        by_round(export.players_buy or ()),
        by_round(export.kills or ()),
    )
    plants, defusals = by_round(export.bombs_planted or ()), by_round(export.bombs_defused or ())
    grenades = by_round(export.grenade_projectiles_destroy or ())
    rules = shop.rules if not 2 <= export.max_rounds < 100 else replace(shop.rules, half_rounds=export.max_rounds // 2)
    kept: dict[tuple[int, str, str], list[str]] = {}
    for this in sorted(few(export.rounds or []), key=lambda one: one.number):
        number, play = this.number, _result(export, this, setting, rules)
        if play.state != "finished":
            yield play
            continue
        new_half = schedule.round_in_half(number, rules)[0] == 0
        turns: dict[str, Turn] = {}
        seen: dict[str, Activity] = {}
        for row in economies[number]:
            if side := SIDE_OF_TEAM_NUMBER.get(row.player_side):
                who = _who(row.steam_id, row.name)
                start = (not new_half and kept.get((number - 1, who, side))) or [DEFAULT_PISTOL[side]]
                turns[who] = Turn(who, row.name, side, money=row.start_money, start_items=start, spent=row.money_spent)
                seen[who] = Activity(row.equipment_value)
        for buy in buys[number]:
            if (who := _who(buy.player_steam_id, "")) in seen and (item := _item(buy.weapon_name)):
                seen[who].picked_up.append((item, buy.has_refunded))
        for grenade in grenades[number]:
            if (who := _who(grenade.thrower_steam_id, grenade.thrower_name)) in seen and (
                item := _item(grenade.grenade_name)
            ):
                seen[who].thrown.append(item)
        for kill in kills[number]:
            killer, gun = _who(kill.killer_steam_id, kill.killer_name), _item(kill.weapon_name)
            if victim := turns.get(_who(kill.victim_steam_id, kill.victim_name)):
                victim.fall(
                    turns.get(killer), turns.get(_who(kill.assister_steam_id, kill.assister_name)), kill.weapon_name
                )
            if killer in seen and gun and SLOT[gun] in ("primary", "pistol") and not kill.is_killer_controlling_bot:
                seen[killer].killed_with.append(gun)
        for plant in plants[number]:
            play.bomb(turns.get(_who(plant.planter_steam_id, plant.planter_name)))
        for defusal in defusals[number]:
            play.bomb(turns.get(_who(defusal.defuser_steam_id, defusal.defuser_name)))
        for who, turn in turns.items():
            fill_in(turn, seen[who], shop, survived=not new_half and (number - 1, who, turn.side) in kept)
            if not turn.died:
                kept[number, who, turn.side] = survivors_items(turn, seen[who])
        play.bomb_exploded = this.end_reason == _TARGET_BOMBED
        play.turns = list(turns.values())
        yield play


def _result(export: Export, this: Round, setting: Setting, rules: Rules) -> Play:
    side_a, winner = SIDE_OF_TEAM_NUMBER.get(this.team_a_side), SIDE_OF_TEAM_NUMBER.get(this.winner_side)
    scores = this.team_a_score, this.team_b_score
    if not (side_a and all(0 <= count <= MAX_ROUND for count in (this.number - 1, *scores))):
        return Play(setting, this.number, [], state="damaged")
    if not winner:
        return Play(setting, this.number, [], state="unfinished")
    play = Play(setting, this.number, [], winner=winner, bomb_planted=False, side_of_a=side_a)
    sides = side_a, OTHER_SIDE[side_a]
    play.scores = {side: score - (side == winner) for side, score in zip(sides, scores, strict=True)}
    teams = zip(sides, (export.team_a, export.team_b), strict=True)
    play.team_names = {side: team.name for side, team in teams if team and team.name not in _UNNAMED}
    drawn = scores[0] == scores[1] and schedule.begins_overtime(this.number + 1, rules)
    play.ends_match = this is (export.rounds or [])[-1] and bool(drawn or schedule.is_decided(*scores, rules))
    return play


def _who(steam_id: int, name: str) -> str:
    return player_id(str(steam_id), name)


def _item(text: str) -> str | None:
    """Here `M4A1` is the M4A1-S, where the game uses that name for the M4A4."""
    item = "m4a1_silencer" if text == "M4A1" else item_name(text)
    return "assaultsuit" if item == "helmet" else item
