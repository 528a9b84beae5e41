import datetime
import json

import polars as pl
import pytest
from export_zip import export, zipped

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds
from pickset.errors import PicksetError


def economy(members, number, who):
    return members["player-economies.json"][4 * (number - 1) + who]


def column(members, number, name):
    return read_upload(zipped(members)).table.filter(round=number)[name].to_list()


@pytest.mark.parametrize("version", [2, 3])
def test_a_gift_is_the_givers_and_a_survivor_keeps_the_gun(version):
    members = export(version)
    rifle = {"startMoney": 9000, "primaryWeapon": "AK-47", "equipmentValue": 3550}
    economy(members, 2, 0).update(rifle, moneySpent=6350, grenadeCount=1, equipmentValue=3850)
    economy(members, 2, 1).update(rifle)
    economy(members, 2, 2).update(moneySpent=675)
    if version == 3:
        economy(members, 2, 0)["grenades"] = ["smoke"]
    members["replay.json"]["rounds"][1]["players"][0].update(hp=[100, 100], weapon=[2, 1])
    assert column(members, 2, "bought") == ["ak47;ak47;kevlar;smokegrenade", "kevlar", None, "kevlar"]
    assert column(members, 3, "start_items")[:2] == ["ak47;glock;kevlar;smokegrenade", "glock"]
    assert (column(members, 1, "points"), column(members, 1, "name")[1]) == ([2, 3, 0, 0], "=1+1")
    assert column(members, 13, "side") == ["CT", "CT", "T", "T"]


def test_a_grenade_that_version_2_never_shows_is_not_guessed():
    members = export(2)
    economy(members, 2, 0).update(startMoney=2000, moneySpent=950, grenadeCount=1, equipmentValue=1150)
    economy(members, 2, 1).update(startMoney=2000, moneySpent=850, grenadeCount=1, equipmentValue=1050)
    assert column(members, 2, "bought")[:2] == [None, "flashbang;kevlar"]


def test_cash_read_after_buying_and_stale_overtime_cash_are_put_right():
    after = export(2)
    for row in after["player-economies.json"]:
        row["startMoney"] = 150
    assert column(after, 5, "money") == [800] * 4
    assert column(export(2, rounds=25), 25, "money") == [None] * 4
    stale = export(3, rounds=25)
    stale["replay.json"]["rounds"][24]["players"][0]["money"] = [9350, 0]
    assert column(stale, 25, "money")[0] == 10_000


def test_both_versions_of_a_match_and_its_unpacked_folder_are_one_match(tmp_path):
    (tmp_path / "2026-05-17_a.zip").write_bytes(zipped(export(2)))
    (tmp_path / "b.zip").write_bytes(zipped({f"inner/{name}": member for name, member in export(3).items()}))
    (tmp_path / "c").mkdir()
    for name, member in export(3).items():
        (tmp_path / "c" / name).write_text(json.dumps(member))
    table, account = read_matches(tmp_path)
    assert (account.matches, account.left_out, account.failed) == (1, {"matches given twice": 2}, {})
    assert table["date"][0] == datetime.date(2026, 5, 17)


def test_version_2_overtime_gets_the_games_sides_winners_and_scores():
    def rounds(version):
        """The teams win in turn up to 12:12, A and then B win three each, and A wins the second overtime."""
        members, score = export(version, rounds=34), {"A": 0, "B": 0}
        true_sides = ["t"] * 12 + ["ct"] * 15 + ["t"] * 6 + ["ct"]
        for this, side, winner in zip(members["rounds.json"], true_sides, "AB" * 12 + "AAABBB" + "AAAA", strict=True):
            if version == 2 and 24 < this["roundNumber"] <= 30:
                side, winner = {"t": "ct", "ct": "t"}[side], {"A": "B", "B": "A"}[winner]
            this.update(teamASide=side, winnerTeamKey=f"team{winner}")
            this.update(teamAScoreBefore=score["A"], teamBScoreBefore=score["B"])
            score[winner] += 1
        members["match.json"] = {"teamA": {"name": "Red Foxes"}, "teamB": {"name": "Blue Owls"}}
        return read_upload(zipped(members)).table.select("team", "team_name", "side", "team_score", "won")

    assert rounds(2).equals(rounds(3))
    assert rounds(2).row(4 * 24) == ("A", "Red Foxes", "CT", 12, 1) and rounds(2).row(-4)[3:] == (18, 1)


@pytest.mark.parametrize(
    ("name", "date"), [("a.zip", None), ("2026-05-17.zip", None), ("2024-01-05.zip", "2024-01-05")]
)
def test_the_prices_paid_outrank_a_date_in_the_name_and_invent_none(name, date):
    members = export()
    for number in range(2, 8):
        economy(members, number, 2).update(startMoney=5000, moneySpent=3750, primaryWeapon="M4A4", equipmentValue=3950)
    table, account = read_upload(zipped(members), name)
    assert account.known_share == 1 and table["date"].cast(pl.String)[0] == date
    assert to_rounds(table).catalogues[0].price("m4a1") == 3100
    assert ("dates that the prices paid contradict" in account.left_out) == name.startswith("2026")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members: members.pop("rounds.json"), "no rounds.json"),
        (lambda members: members["manifest.json"].update(schemaVersion="cs2-demo-format/4.0"), "format 2 or 3"),
        (lambda members: economy(members, 3, 0).pop("moneySpent"), "player-economies.json"),
        (lambda members: members.update({"kills.json": b"[" * 100_000}), "kills.json"),
        (lambda members: members.update({"replay.json": b'{"x":' + b"[" * 2_000_000}), "nested too deeply"),
        (lambda members: [economy(members, 1, i).update(startMoney=900 + i) for i in range(4)], "later part"),
    ],
)
def test_a_faulty_export_is_refused_with_its_cause(change, cause):
    members = export()
    change(members)
    with pytest.raises(PicksetError, match=cause):
        read_upload(zipped(members))


@pytest.mark.parametrize(
    ("name", "match"),
    [("v3-overtime", "m029"), ("v2-overtime", "m029"), ("v2", "m075"), ("v2-money-after-buying", "m004")],
)
def test_real_exports_agree_with_the_benchmark_table(shared_data, name, match):
    def by_spending(table):
        """The two use different ids, so a player is known by what they spent in each round."""
        return table.with_columns(player=pl.col("spent").sort_by("round").cast(pl.String).str.join(" ").over("player"))

    ours = by_spending(read_matches(shared_data / "samples" / "cs2df" / f"{name}.zip").table)
    theirs = by_spending(read_table(shared_data / "cs2" / "rounds.csv").filter(match=match))
    both = ours.join(theirs, ["round", "player"])
    assert both.height == ours.height == theirs.height
    assert ours["bought"].count() >= theirs["bought"].count()
    assert (both["bought"] == both["bought_right"]).mean() >= 0.97
    fights = () if name == "v2-overtime" else ("kills", "died")  # This export has fewer kills than its version 3.
    for same in ("team", "side", "money", "team_score", *fights, "won", "bomb_planted"):
        assert (both[same] == both[f"{same}_right"]).all()
