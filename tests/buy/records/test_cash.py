"""Logs without money lines, and the economy against real logs."""

import runpy
from collections import Counter
from pathlib import Path

import pytest
from server_log import Log

from pickset.buy.importers.bulk import read_upload


def bare(log, who, column="money"):
    table = read_upload("\n".join(line for line in log.lines if "money change" not in line).encode()).table
    return table.filter(player=log.id(who))[column].to_list()


def csgo():
    return Log(game="csgo", start="2021-11-01 18:00")


def test_cash_follows_the_economy():
    log = csgo()
    log.freeze()
    log.buy(0, "kevlar")
    log.go()
    log.kill(0, 5)
    log.by(0, 'triggered "Planted_The_Bomb"')
    log.win("CT")
    log.round("T", {0: "ak47"}).round("T", {})
    assert bare(log, 0) == [800, 150 + 1500 + 300 + 1900 + 800, 4650 - 2700 + 3250]
    assert bare(log, 0, "bought") == ["kevlar", "ak47", "none"] and bare(log, 5) == [800, 4300, 4300 + 1400]


def test_a_helmets_price_needs_the_damage_lines():
    def played(armour):
        log = csgo().round("T", {0: "kevlar"})
        if armour:
            log.by(5, f'[1 2 3] attacked {log.tag(0)} [4 5 6] with "glock" (damage "9") (armor "{armour}")')
        return log.round("T", {0: "assaultsuit"}).round("T", {})

    assert [bare(played(armour), 0, "spent")[1] for armour in (100, 80, None)] == [350, 1000, None]
    assert bare(played(None), 0) == [800, 3400, None]


def test_cash_is_unknown_after_a_hole_until_half_time_and_in_overtime():
    log = csgo()
    for number in range(1, 32):
        if number == 16:
            log.swap()
        before = len(log.lines)
        log.round(log.sides[number % 2 * 9], {})
        if number == 2:
            del log.lines[before:]
    cash = bare(log, 0)
    assert cash[:14] == [800, *[None] * 12, 800] and None not in cash[14:-1] and cash[-1] is None


def test_a_server_with_more_starting_cash_gets_none_made_up():
    log = csgo()
    log.reset_cash(16000)
    assert bare(log.round(buys={0: "ak47"}).round(), 1) == [None, None]


@pytest.mark.parametrize("stated", [False, True])
def test_a_refund_is_found_from_the_next_rounds_cash_or_else_leaves_the_basket_unknown(stated):
    log = Log()
    log.freeze()
    log.buy(0, "deagle")
    log.refund(0, 700)
    log.buy(0, "kevlar")
    log.go()
    log.leave_zone(0, "weapon_glock", "kevlar(100)")
    log.win("T")
    log.freeze()
    if stated:
        log.say('"player_0" : "  100,  2,  3400,  0"')
    log.go()
    log.win()
    assert (bare(log, 0, "bought")[0], bare(log, 0)) == (("kevlar", [800, 3400]) if stated else (None, [800, None]))


@pytest.mark.parametrize("shown", [False, True])
def test_a_kill_through_a_bot_pays_the_bot(shown):
    log = csgo()
    log.bots = {1, 2}
    log.freeze()
    log.go()
    log.kill(5, 0)
    if shown:
        log.by(0, 'picked up "knife"')
        log.lines.append(f'{log.lines[-1][:25]}{log.tag(1)} dropped "knife"')
    log.kill(0, 6)
    log.win("T")
    log.round()
    assert [bare(log, who)[1] for who in range(4)] == ([4050, 5550, 4050, 4050] if shown else [None] * 3 + [4050])


@pytest.fixture(scope="module")
def measured(shared_data):
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "buy_economy.py"))
    return benchmark, [path.read_bytes() for path in sorted(shared_data.glob("samples/logs/*"))]


def test_the_economy_gives_the_next_rounds_cash_in_real_logs(measured):
    benchmark, logs = measured
    exact = [cash == actual for log in logs for *_, cash, actual in benchmark["steps"](log)]
    assert len(exact) == 510 and sum(exact) >= 0.97 * 510


@pytest.mark.parametrize(("lines", "share"), [(rb" money change ", 0.95), (rb' money change |"player_\d+" :', 0.85)])
def test_real_logs_without_money_lines(measured, lines, share):
    benchmark, logs = measured
    for column in ("money", "bought"):
        cells = sum((benchmark["rebuilt"](log, lines, column) for log in logs), Counter())
        assert cells["wrong"] == 0 and cells["exact"] >= share * cells.total()
