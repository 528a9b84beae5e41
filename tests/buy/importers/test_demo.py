"""No demo with a purchase is at hand, so whole rounds are tested on a stand-in that answers as demoparser2 does."""

import gzip
import sys

import polars as pl
import pytest

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.importers.demo.rounds import EVENTS, PROPS, read_plays
from pickset.buy.ledger import settle
from pickset.buy.records.account import Account
from pickset.errors import PicksetError

FIRST_ID = 76561197960265728
LIVE, END = 1000, 4000


class Parser:
    """Two players a side, a coach, and a bot as the last CT. Only even ticks are recorded."""

    def __init__(self):
        self.pandas = pytest.importorskip("pandas")
        self.events, self.rounds = [("round_end", {"tick": 1, "winner": None})], []

    def who(self, player, role=""):
        steam_id = 0 if player == 3 else FIRST_ID + 1 + player
        return {f"{role}steamid": str(steam_id) if role else steam_id, f"{role}name": f"p{player}"}

    def play(self, number, orders=(), warm=False, cash=8000):
        """An order is (tick, buyer, item, cost, holder); the holder of a refunded item is None."""
        start = 1 + 5000 * len(self.rounds)
        self.rounds.append((start, cash, orders))
        rules = {"total_rounds_played": number - 1, "is_warmup_period": warm}
        self.events += [
            ("round_start", {"tick": start} | rules),
            ("round_freeze_end", {"tick": start + LIVE} | rules),
            ("player_death", {"tick": start + 3000} | self.who(3, "user_") | self.who(0, "attacker_")),
            ("round_end", {"tick": start + END, "winner": "T"}),
        ]
        for slot, (tick, buyer, item, cost, _) in enumerate(orders):
            purchase = {"tick": start + tick, "item_name": item, "cost": cost, "was_sold": False}
            self.events.append(("item_purchase", purchase | self.who(buyer) | {"inventory_slot": slot}))
        return self

    def parse_header(self):
        return {"map_name": "de_nuke"}

    def parse_events(self, names, other):
        rows = {name: [row for kind, row in self.events if kind == name] for name in names}
        return [(name, self.pandas.DataFrame(found)) for name, found in rows.items() if found]

    def parse_ticks(self, props, ticks):
        rows = [self.state(tick, player) for tick in ticks if tick % 2 == 0 for player in range(5)]
        return self.pandas.DataFrame(rows)[[*props, "tick", "steamid", "name"]]

    def state(self, tick, player):
        start, cash, orders = [one for one in self.rounds if one[0] <= tick][-1]
        done = [order for order in orders if start + order[0] <= tick and order[4] is not None]
        spent = sum(cost for _, buyer, _, cost, _ in done if buyer == player)
        held = [item for _, _, item, _, holder in done if holder == player]
        return self.who(player) | {
            "tick": tick,
            "balance": cash - spent,
            "cash_spent_this_round": spent,
            "inventory": ["knife", "Glock-18" if player < 2 else "USP-S", *(i for i in held if "Kevlar" not in i)],
            "armor_value": 100 * any("Kevlar" in item for item in held),
            "has_helmet": "Kevlar & Helmet" in held,
            "has_defuser": False,
            "team_num": 2 if player < 2 else 3,
            "is_alive": True,
            "is_coach_team": 3 * (player == 4),
            "team_rounds_total": 0,
            "team_clan_name": "Red Foxes" if player < 2 else "",
        }


def table_of(parser):
    return pl.concat(settle(read_plays(parser), Account()))


def test_refunds_gifts_and_late_purchases_are_balanced():
    orders = [
        *[(50, 0, "Galil AR", 1800, None), (51, 0, "Molotov", 400, None), (52, 0, "Tec-9", 500, None)],
        *[(90, 0, "AK-47", 2700, 0), (95, 1, "AK-47", 2700, 0), (LIVE + 1500, 1, "Flashbang", 200, 1)],
        *[(0, 2, "Kevlar & Helmet", 1000, 2), (40, 3, "Smoke Grenade", 300, None), (60, 3, "P250", 300, 3)],
    ]
    table = table_of(Parser().play(1, orders))
    assert table.select("player", "money", "start_items", "bought", "spent", "kills", "died", "won").rows() == [
        ("[U:1:1]", 8000, "glock", "ak47", 2700, 1, 0, 1),
        ("[U:1:2]", 8000, "glock", "ak47;flashbang", 2900, 0, 0, 1),
        ("BOT p3", 8000, "usp_silencer", "p250", 300, 0, 1, 0),
        ("[U:1:3]", 8000, "usp_silencer", "assaultsuit", 1000, 0, 0, 0),
    ]


@pytest.mark.parametrize("moved", [0, 3])
def test_purchases_that_the_game_reports_twice_count_once(moved):
    parser = Parser().play(
        1, [(50, 2, "Incendiary Grenade", 500, 2), (52, 2, "Flashbang", 200, 2), (54, 2, "Smoke Grenade", 300, 2)]
    )
    parser.events += [
        (name, row | {"tick": 90, "inventory_slot": row["inventory_slot"] + moved}) for name, row in parser.events[-3:]
    ]
    assert table_of(parser).filter(player="[U:1:3]")["bought"].item() == "flashbang;incgrenade;smokegrenade"


def test_warm_up_is_left_out_and_the_last_play_counts():
    parser = Parser().play(1, [(50, 0, "AWP", 4750, 0)], warm=True).play(1).play(2, [(50, 0, "P90", 2350, 0)])
    table = table_of(parser.play(2, [(50, 0, "MAC-10", 1050, 0)])).filter(player="[U:1:1]")
    assert table["bought"].to_list() == ["none", "mac10"]


def test_a_purchase_without_an_event_is_read_from_the_inventory():
    parser = Parser().play(1, [(50, 0, "AK-47", 2700, 0), (60, 0, "Kevlar Vest", 650, 0)])
    parser.events.pop()
    assert table_of(parser)["bought"][0] == "ak47;kevlar"


def test_an_undated_demo_takes_the_prices_that_were_paid():
    table = table_of(Parser().play(1, [(50, 2, "M4A4", 3000, 2), (50, 3, "FAMAS", 2050, 3)]))
    assert (table["date"][0], str(table["price_date"][0])) == (None, "2024-05-23")


@pytest.mark.parametrize("lost", ["round_start", "round_freeze_end"])
@pytest.mark.parametrize("number", [1, 2])
def test_a_lost_event_costs_no_round(lost, number):
    parser = Parser().play(1, [(50, 0, "AK-47", 2700, 0)]).play(2, [(70, 2, "P250", 300, 2)]).play(3)
    whole = table_of(parser)
    parser.events.remove([event for event in parser.events if event[0] == lost][number - 1])
    assert table_of(parser).equals(whole) and whole["team_name"].to_list()[:4] == ["Red Foxes"] * 2 + [None] * 2


def test_an_old_demo_gives_the_winner_as_a_number():
    parser = Parser().play(1).play(2)
    for number, (_, end) in zip((0, 2, 3), (event for event in parser.events if event[0] == "round_end"), strict=True):
        end["winner"] = number
    assert table_of(parser).filter(player="[U:1:1]")["won"].to_list() == [1, 0]


def test_plays_come_back_from_the_child_process(tmp_path, monkeypatch):
    pytest.importorskip("demoparser2")
    (tmp_path / "demoparser2.py").write_text(
        f"import runpy\nParser = runpy.run_path({__file__!r})['Parser']\n"
        "def DemoParser(path): return Parser().play(1, [(50, 0, 'AK-47', 2700, 0)])"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    table = read_upload(b"PBDEMS2\0", "auto0-20260517-1830-de_nuke.dem").table
    assert (table["bought"][0], str(table["date"][0]), table["map"][0]) == ("ak47", "2026-05-17", "de_nuke")


def test_the_real_parser_knows_every_name_that_is_asked_for(shared_data):
    demoparser2 = pytest.importorskip("demoparser2")
    parser = demoparser2.DemoParser(str(shared_data / "samples" / "demos" / "short-no-purchases.dem"))
    assert set(parser.parse_ticks(PROPS, ticks=[100]).columns) == {*PROPS, "tick", "steamid", "name"}
    assert {name for name, _ in parser.parse_events(EVENTS)} == {"round_start", "round_end"}


def test_real_demos_get_their_messages(shared_data):
    pytest.importorskip("demoparser2")
    demos = shared_data / "samples" / "demos"
    with pytest.raises(PicksetError, match="no finished round"):
        read_upload(gzip.compress((demos / "short-no-purchases.dem").read_bytes()))
    with pytest.raises(PicksetError, match="demoparser2 cannot read"):
        read_matches(demos / "unreadable-by-demoparser2.dem")


def test_a_csgo_demo_and_a_missing_parser_are_named(monkeypatch):
    with pytest.raises(PicksetError, match="CS:GO demo"):
        read_upload(b"HL2DEMO\0" + bytes(2000))
    monkeypatch.setitem(sys.modules, "demoparser2", None)
    with pytest.raises(PicksetError, match=r"needs Python 3\.14" if sys.version_info >= (3, 15) else r"\[demos\]"):
        read_upload(b"PBDEMS2\0" + bytes(2000))
