import datetime
import json

import polars as pl
import pytest
from csdm_json import FIRST_ID, csdm

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.table import check_table, coverage
from pickset.errors import PicksetError


def read(document):
    return read_upload(json.dumps(document).encode())


def shops(document, who, spent, value, *items, number=2):
    """An item that ends in * is flagged as refunded."""
    document["playerEconomies"][6 * (number - 1) + who].update(moneySpent=spent, equipmentValue=value)
    for item in items:
        buy = {"weaponName": item.rstrip("*"), "hasRefunded": item.endswith("*")}
        document["playersBuy"].append({"roundNumber": number, "playerSteamId": FIRST_ID + who} | buy)


def test_teams_scores_and_the_date():
    table = read(csdm()).table
    row = table.select("date", "team", "team_name", "name", "side", "team_score", "money", "kills", "won").row(6)
    assert row == (datetime.date(2026, 5, 17), "A", "Red Foxes", "p0", "CT", 1, 4500, 1, 1)
    assert table.filter(team="B")["team_name"].null_count() == 9  # "Team B" is what the analyser puts for no name
    assert read(csdm() | {"date": "0001-01-01T00:00:00Z"}).table["date"][0] is None


@pytest.mark.parametrize(
    ("spent", "value", "items", "basket"),
    [
        (2900, 3100, ["M4A1"], "m4a1_silencer"),
        (2900, 3100, ["M4A4"], "m4a1"),
        (400, 600, ["Flashbang"], "flashbang;flashbang"),
        (1000, 1200, ["Kevlar Vest", "Kevlar + Helmet"], "assaultsuit;kevlar"),
        (650, 850, ["Kevlar + Helmet", "Kevlar Vest"], "kevlar"),
        (300, 500, ["HE Grenade*", "Smoke Grenade"], "smokegrenade"),
        (1950, 2150, ["FAMAS*"], "famas"),
        (650, 850, [], "kevlar"),
        (300, 500, [], None),
        (1234, 200, ["Flashbang"], None),
    ],
)
def test_the_gaps_in_the_list_of_purchases(spent, value, items, basket):
    shops(document := csdm(), 0, spent, value, *items)
    assert read(document).table["bought"][6] == basket


def test_a_thrown_gun_is_the_buyers_and_a_survivor_keeps_it():
    shops(document := csdm(4), 0, 2900, 200)
    shops(document, 1, 650, 3750, "M4A1", "Kevlar Vest")
    table = read(document).table
    assert table["bought"][6:8].to_list() == ["m4a1_silencer", "kevlar"]
    assert table["start_items"][13] == "kevlar;m4a1_silencer;usp_silencer"


def test_the_last_rounds_cash_is_not_the_cash_after_it():
    document = csdm()
    for row, after in zip(document["playerEconomies"][12:], [11750] * 3 + [8000, 8000, 50], strict=True):
        row["startMoney"] = after
    assert read(document).table["money"][12:].to_list() == [8200] * 3 + [5100, 5100, None]


def test_a_wingman_match_ends_at_nine():
    assert not read(csdm(9)).account.incomplete and read(csdm(8)).account.incomplete


def test_a_draw_is_a_whole_match_and_a_name_keeps_its_spaces():
    document = csdm(4) | {"maxRounds": 4, "teamA": {"name": "Red\xa0Foxes\n"}}
    document["rounds"][-1].update(teamAScore=2, teamBScore=2)
    table, account = read(document)
    assert not account.incomplete and table["team_name"][0] == "Red Foxes"


def test_a_cut_export_is_named():
    with pytest.raises(PicksetError, match="CS Demo Manager export, or is cut short"):
        read_upload(json.dumps(csdm()).encode()[:500])


@pytest.mark.parametrize(
    ("name", "score", "rows", "dollars"),
    [
        ("2020-csgo", (8, 16), 240, 639_700),
        ("2023-missing-economies", (13, 3), 158, 444_600),
        ("2023-pro", (7, 13), 200, 517_300),
        ("2024-matchzy", (13, 9), 220, 574_850),
        ("2025-wingman", (5, 9), 56, 124_500),
        ("2026-league", (7, 13), 200, 562_700),
    ],
)
def test_real_exports(shared_data, name, score, rows, dollars):
    table, account = read_matches(shared_data / "samples" / "csdm" / f"{name}.json.gz")
    check_table(table)
    (held,) = coverage(table).values()
    assert (held.score, held.whole, account.rounds, account.rows) == (score, True, sum(score), rows)
    assert table["spent"].sum() == dollars and account.known_share >= 0.9
    assert set(table.filter(team="A")["team_name"]) == {"Red Foxes"}
    assert table.filter(pl.col("spent") > pl.col("money")).is_empty()
