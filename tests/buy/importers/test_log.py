import contextlib
import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from server_log import Log, played_match

from pickset.buy.catalogue import load_catalogue
from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.table import read_table, write_table
from pickset.errors import PicksetError


def read(*logs):
    return read_upload(b"".join(log.bytes() for log in logs))


def cell(log, number, who, column):
    return read(log).table.filter(round=number, player=log.id(who))[column].item()


@pytest.mark.parametrize(
    ("name", "game", "rounds", "items", "dollars"),
    [
        ("cs2-2026", "cs2", 15, 302, 270_050),
        ("csgo-2021-pro", "csgo", 22, 845, 600_350),
        ("csgo-2018-bots", "csgo", 17, 290, 342_050),
    ],
)
def test_real_logs_give_the_known_totals(shared_data, name, game, rounds, items, dollars):
    table, account = read_matches(shared_data / "samples" / "logs" / f"{name}.log")
    assert (account.matches, account.rounds, account.rows, account.known_share) == (1, rounds, 10 * rounds, 1)
    assert table["bought"].str.split(";").explode().ne("none").sum() == items
    assert (table["spent"].sum(), table["game"][0], account.odd_prices) == (dollars, game, {})
    assert (table["money"] >= table["spent"]).all() and table["money"].null_count() <= 1


def test_a_round_has_its_cash_purchases_and_outcome():
    log = Log().round("T", {0: "kevlar", 5: "defuser smokegrenade"})
    log.freeze()
    log.buy(0, "ak47")
    log.go()
    log.by(5, "threw smokegrenade [1 2 3]")
    log.kill(0, 6)
    log.kill(0, 1)
    log.by(0, 'triggered "Planted_The_Bomb" at bombsite A')
    log.win("T")
    log.round()
    table = read(log).table
    row = table.row(by_predicate=(pl.col("round") == 2) & (pl.col("player") == log.id(0)), named=True)
    expected = {"game": "cs2", "date": datetime.date(2026, 3, 1), "map": "de_nuke", "team": "A", "side": "T"}
    expected |= {"team_score": 1, "enemy_score": 0, "money": 3400, "start_items": "glock;kevlar", "bought": "ak47"}
    expected |= {"spent": 2700, "carried": "ak47;glock;kevlar", "kills": 1, "points": 4, "won": 1, "bomb_planted": 1}
    assert {name: row[name] for name in expected} == expected
    assert [cell(log, 3, who, "start_items") for who in (5, 6)] == ["defuser;usp_silencer", "usp_silencer"]
    assert (cell(log, 1, 2, "money"), cell(log, 1, 2, "bought"), cell(log, 2, 6, "died")) == (800, "none", 1)


def test_warm_up_a_knife_round_and_a_false_start_are_left_out():
    log = Log()
    log.say('World triggered "Warmup_Start"')
    log.reset_cash(16000)
    log.round(buys={0: "awp"})
    log.restart()
    log.freeze()
    for who in log.sides:
        log.leave_zone(who)
    log.go()
    log.win()
    log.restart()
    log.round(buys={0: "deagle"}).round()
    log.restart()
    log.round(buys={0: "kevlar"})
    table, account = read(log)
    assert table.filter(player=log.id(0)).select("round", "money", "bought").rows() == [(1, 800, "kevlar")]
    assert account.left_out == {"warm-up rounds": 1, "knife rounds": 1, "rounds that were restarted or restored": 2}


def test_a_knife_round_alone_is_no_match():
    log = Log()
    log.freeze()
    for who in log.sides:
        log.leave_zone(who)
    log.go()
    log.win()
    with pytest.raises(PicksetError, match="no finished round"):
        read(log)


def test_the_last_play_counts_after_a_backup_from_before_half_time():
    log = played_match(11)
    cash, score = dict(log.cash), dict(log.score)
    log.round(buys={0: "awp"})
    log.swap()
    log.round()
    log.swap()
    log.cash, log.score = cash, score
    money = cash[0]
    log.say('World triggered "Round_End"')
    log.round(buys={0: "ak47"})
    table, account = read(log)
    assert (account.matches, account.rounds) == (1, 12)
    last = table.filter(round=12, player=log.id(0)).select("team", "side", "money", "start_items", "bought")
    assert last.row(0) == ("A", "T", money, "flashbang;flashbang;p250", "ak47")
    assert account.known_share == 1


@pytest.mark.parametrize(("game", "start", "half"), [("cs2", "2026-03-01", 12), ("csgo", "2021-03-01", 15)])
def test_half_time_and_overtime(game, start, half):
    log = played_match(2 * half, game=game, start=start)
    log.reset_cash(12500)
    log.round().round().round()
    log.swap(12500)
    log.round()
    table, account = read(log)
    own = table.filter(player=log.id(0))
    assert (account.matches, set(own["team"]), set(own["game"]), account.known_share) == (1, {"A"}, {game}, 1)
    assert own["side"].to_list() == ["T"] * half + ["CT"] * (half + 3) + ["T"]
    assert [own["money"][at] for at in (half, 2 * half, 2 * half + 3)] == [800, 12500, 12500]
    assert [own["start_items"][at] for at in (half, 2 * half, 2 * half + 3)] == ["usp_silencer"] * 2 + ["glock"]
    assert (own["team_score"] + own["enemy_score"]).to_list() == list(range(2 * half + 4))


def test_a_refund_is_matched_by_amount_and_then_by_what_was_carried():
    log = Log()
    log.freeze()
    log.buy(0, "kevlar")
    log.refund(0, 650)
    log.buy(0, "deagle")
    for who in (1, 2):
        log.buy(who, "hegrenade", "smokegrenade")
        log.refund(who, 300)
    log.go()
    log.leave_zone(1, "weapon_glock", "weapon_hegrenade")
    log.win()
    assert [cell(log, 1, who, "bought") for who in range(3)] == ["deagle", "hegrenade", None]
    assert [cell(log, 1, who, "spent") for who in range(3)] == [700, 300, 300]


def test_late_purchases_gifts_two_flashbangs_and_a_helmet():
    log = Log().round("T", {1: "kevlar"}).round("T", {})
    log.freeze()
    log.buy(0, "ak47", "ak47", "smokegrenade", "smokegrenade")
    log.by(2, 'picked up "ak47"')
    log.buy(1, "helmet", price=350)
    log.go()
    log.buy(1, "flashbang", "flashbang")
    log.leave_zone(1, "weapon_glock", "weapon_flashbang", "kevlar(100)", "helmet")
    log.win()
    baskets = ["ak47;ak47;smokegrenade;smokegrenade", "assaultsuit;flashbang;flashbang", "none"]
    assert [cell(log, 3, who, "bought") for who in range(3)] == baskets
    assert cell(log, 3, 1, "carried") == "flashbang;flashbang;glock;helmet;kevlar"
    assert (cell(log, 3, 2, "start_items"), cell(log, 3, 2, "carried")) == ("glock", "ak47;glock")
    assert not read(log).account.odd_prices


@pytest.mark.parametrize("lost", ["money change 800-300", "money change 500-200", "money change 300-50"])
def test_a_lost_money_line_makes_only_that_basket_unknown(lost):
    log = Log().round(buys={0: "p250 flashbang decoy", 1: "kevlar"})
    log.lines = [line for line in log.lines if lost not in line]
    assert [cell(log, 1, who, "bought") for who in (0, 1)] == [None, "kevlar"]


def test_bots_a_reconnect_and_a_new_name_keep_ten_players():
    log = Log()
    log.bots = {3, 4}
    log.round()
    log.by(0, 'disconnected (reason "NETWORK_DISCONNECT_TIMEDOUT")')
    log.slots[0], log.names[1] = 40, "renamed"
    log.say('"player0<40><STEAM_ID_PENDING><>" connected, address "192.0.2.7:27005"')
    log.say('"player0<40><[U:1:100]>" switched from team <Unassigned> to <TERRORIST>')
    log.round()
    table, account = read(log)
    assert (account.rows, account.known_share) == (20, 1)
    assert set(table["player"]) == {log.id(who) for who in range(10)}
    assert table.filter(player=log.id(1))["name"].to_list() == ["player1", "renamed"]


def test_silence_through_restarts_is_not_leaving_but_silence_through_rounds_is():
    log = Log().round()
    for _ in range(4):
        log.restart()
        log.say("Starting Freeze period")
    log.go()
    log.win()
    del log.sides[9]
    table = read(log.round().round().round()).table
    assert [table.filter(round=number).height for number in (1, 4)] == [10, 9]


def test_a_coach_is_left_out_and_a_small_match_is_kept():
    log = Log(11)
    log.round(buys=dict.fromkeys(range(1, 11), "kevlar"))
    table, account = read(log)
    assert log.id(0) not in table["player"] and account.rows == 10 and account.left_out == {"coaches": 1}
    assert read(Log(3).round(buys={0: "kevlar"})).account.rows == 3


def test_several_matches_in_a_file_and_one_given_twice():
    first, rematch = played_match(14), played_match(13, start="2026-03-01 20:00")
    rematch.lines.pop(0)
    account = read(first, rematch, played_match(3, first_account=500), first).account
    assert (account.matches, account.rounds, account.left_out["matches given twice"]) == (3, 30, 1)


def test_an_odd_price_is_reported_and_an_unknown_item_is_not_guessed():
    log = Log()
    log.freeze()
    log.buy(0, "deagle", price=600)
    log.buy(1, "healthshot", price=100)
    log.go()
    log.win()
    assert [cell(log, 1, who, "bought") for who in (0, 1)] == ["deagle", None]
    assert set(read(log).account.odd_prices) == {
        "deagle for $600, not $700",
        "an item that the catalogue lacks, for $100",
    }


def test_chat_addresses_and_settings_reach_no_output_and_chat_buys_nothing():
    log = Log()
    log.say('server_cvar: "sv_password" "hunter2"')
    log.say('rcon from "192.0.2.7:5000": command "rcon_password hunter2"')
    log.freeze()
    log.by(0, f'say "hunter2 \x07 {log.tag(1)} money change 800-700 = $100 (tracked) (purchase: weapon_deagle)"')
    log.by(0, 'say "\rL 03/01/2026 - 18:00:00: Loading map "hunter2""')
    log.by(0, 'connected, address "192.0.2.7:27005"')
    with pytest.raises(PicksetError) as refusal:
        read(log)
    log.go()
    log.win()
    table, account = read(log)
    assert set(table["bought"]) == {"none"}
    output = table.write_csv() + str(account) + str(refusal.value)
    assert "hunter2" not in output and "192.0.2" not in output


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_names_stay_text(tmp_path, suffix):
    names = ["=1+1", 'say "hi"', "<b>x</b><3>", "暴躁南梁", "a,b;c", "NA", "'-x", "@sum", "007", "x<1><BOT>y"]
    log = Log()
    log.names = dict(enumerate(names))
    write_table(read(log.round()).table, out := tmp_path / f"t.{suffix}")
    assert read_table(out)["name"].to_list() == names
    assert suffix == "parquet" or ",=1+1" not in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\nL ", b"\n"),
        lambda text: text.replace(b"\nL ", b"\n").replace(b': "', b'.123 - "'),
    ],
)
def test_line_ends_and_prefixes_change_nothing(change):
    text = played_match(3).bytes()
    assert read_upload(change(text)).table.equals(read_upload(text).table)


def test_a_log_with_carriage_returns_may_be_longer_than_any_line():
    text = played_match(3).bytes()
    padded = b"L 03/01/2026 - 17:00:00: server_message\n" * 40_000 + text
    assert read_upload(padded.replace(b"\n", b"\r")).table.equals(read_upload(text).table)


ITEMS = ["p250", "hegrenade", "smokegrenade", "flashbang", "decoy", "deagle", "kevlar", "ak47"]


@given(st.lists(st.tuples(st.sampled_from(ITEMS), st.booleans()), max_size=8))
def test_a_known_basket_costs_what_was_spent_whatever_is_refunded(orders):
    log, kept = Log(2), []
    log.reset_cash(16000)
    log.freeze()
    for item, keep in orders:
        if log.shop.price(item) <= log.cash[0]:
            log.buy(0, item)
            kept.append(item) if keep else log.refund(0, log.shop.price(item))
    log.go()
    log.win()
    spent, bought = cell(log, 1, 0, "spent"), cell(log, 1, 0, "bought")
    assert spent == sum(map(load_catalogue().price, kept))
    assert bought in (";".join(sorted(kept)) or "none", None)
    assert bought or not all(keep for _, keep in orders)


LINES = played_match(4, players=4).lines


@given(st.lists(st.tuples(*[st.integers(0, len(LINES) - 1)] * 2, st.text(max_size=3), st.integers(0, 90)), max_size=30))
def test_a_mangled_log_gives_a_valid_table_or_a_message(tmp_path_factory, edits):
    lines = LINES.copy()
    for to, source, text, at in edits:
        lines[to] = lines[source][:at] + text + lines[source][at:]
    table = None
    with contextlib.suppress(PicksetError):
        table = read_upload("\n".join(lines).encode()).table
    if table is not None:
        write_table(table, out := tmp_path_factory.getbasetemp() / "mangled.csv", force=True)
        assert read_table(out).equals(table)
