import csv
import datetime
import io
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.table import parse_table, read_table, write_table
from pickset.buy.table import reading as tables
from pickset.errors import PicksetError

STORED = Path(__file__).parents[2] / "stored"
HEADINGS = ["match", "date", "round", "team", "player", "side", "money", "start_items", "bought", "won"]
SCORES = ["team_score", "enemy_score"]
ROWS = [
    ["m1", "2026-05-17", "1", "A", "ann", "T", "4300", "glock;helmet;kevlar", "ak47;flashbang;flashbang", "1"],
    ["m1", "2026-05-17", "1", "B", "NA", "CT", "800", "usp_silencer", "none", "0"],
    ["m1", "2026-05-17", "2", "B", "NA", "CT", "", "", "", ""],
]


def saved(rows=ROWS, headings=HEADINGS, above=(), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*above, headings, *rows])
    return text.getvalue().encode()


def changed(**cells):
    return saved([[cells.get(name, cell) for name, cell in zip(HEADINGS, ROWS[0], strict=True)], *ROWS[1:]])


def test_cells_get_their_types():
    assert parse_table(saved()).select("date", "player", "money", "start_items", "bought").rows()[1:] == [
        (datetime.date(2026, 5, 17), "NA", 800, "usp_silencer", "none"),
        (datetime.date(2026, 5, 17), "NA", None, "", None),
    ]


VARIANTS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "byte-order mark": b"\xef\xbb\xbf" + saved(),
    "old Mac line ends": saved(lineterminator="\r"),
    "headings": saved(headings=[name.replace("_", " ").title() for name in HEADINGS]),
    "title rows": saved(above=[["Scrims, May"], [], ["sep=,"]]),
    "empty rows": saved([[], ROWS[0], [""] * 10, *ROWS[1:], [" "]]),
    "letter case": changed(team="a", side="terrorist", bought="AK47;FLASHBANG;Flashbang", won="TRUE"),
    "display names": changed(start_items="Glock-18, Kevlar + Helmet, Knife", bought="2x Flashbang; AK-47"),
    **{money: changed(money=money) for money in ("$4,300", "4.300", "4300.0", "4 300", "4,300.00")},
    **{
        date: changed(date=date)
        for date in ("17/05/2026", "5/17/26", "17.05.2026", "May 17, 2026", "2026-05-17 00:00:00", "46159")
    },
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_a_table_as_people_save_it_is_the_same_table(content):
    assert parse_table(content).equals(parse_table(saved()))


FAULTS = {
    "Row 2, column bought: There is no item 'ak48'. Did you mean ak47": changed(bought="ak48"),
    "names no item": changed(bought="-"),
    "could be 2026-04-03 or 2026-03-04": changed(date="03/04/2026"),
    "column money": changed(money="-5"),
    "player is empty": changed(player=" "),
    "both sides": changed(team="B"),
    "both teams are on the same side": changed(side="CT"),
    "gives this round to the other team": changed(won="0"),
    "T cannot buy a defuse kit": changed(bought="kit"),
    "more rounds than came before": saved([[*ROWS[2], "11", "12"]], [*HEADINGS, *SCORES]),
    "another score": saved([["m", "", "2", *row[3:], "1", "0"] for row in ROWS[:2]], [*HEADINGS, *SCORES]),
    "same match, round and player": saved([ROWS[0], ROWS[0]]),
    "no column money": saved(headings=[name.replace("money", "cash") for name in HEADINGS]),
    "Two columns": saved(headings=[*HEADINGS[:-1], "Money"]),
    "no rows": saved([]),
    "is empty": b"\n",
    "not UTF-8": saved().decode().encode("utf-16"),
    "stops in the middle": saved()[:-12],
    "damaged or unusual Parquet": b"PAR1 and then nothing",
    "format 2": saved([[*row, "2"] for row in ROWS], [*HEADINGS, "pickset_format"]),
}


@pytest.mark.parametrize(("cause", "content"), FAULTS.items(), ids=FAULTS)
def test_a_fault_is_named(cause, content):
    with pytest.raises(PicksetError, match=cause):
        parse_table(content)


def test_teams_are_lettered_match_by_match_and_keep_their_names():
    named = [["m2", *row[1:3], team, *row[4:]] for row, team in zip(ROWS, ["Red Foxes", "Blue Owls"], strict=False)]
    table = parse_table(saved([*named, ROWS[2]]))
    assert table.select("team", "team_name").rows() == [("B", "Red Foxes"), ("A", "Blue Owls"), ("B", None)]


def test_a_table_past_the_limits_is_refused(tmp_path, monkeypatch):
    write_table(parse_table(saved()), path := tmp_path / "t.parquet")
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(PicksetError, match="limit is 2"):
        read_table(path)
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(PicksetError, match="limit of 10 bytes"):
        read_table(path)


@given(st.text("=+-@'\",;<>\n\t 南a1", min_size=1, max_size=6).map(str.strip).filter(bool))
def test_any_name_survives_csv_and_is_never_a_formula(tmp_path_factory, name):
    table = parse_table(saved()).with_columns(name=pl.lit(name))
    write_table(table, path := tmp_path_factory.getbasetemp() / "names.csv", force=True)
    assert set(read_table(path)["name"]) == {name}
    rows = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    assert not any(row["name"].startswith(("=", "+", "-", "@")) for row in rows)


@pytest.mark.parametrize("name", ["table-1.csv", "table-1.parquet"])
def test_a_stored_table_of_format_1_opens(name):
    table = read_table(STORED / name)
    assert table.select("round", "name", "money", "start_items", "bought").rows() == [
        (1, "=1+1", 800, "glock", "flashbang;p250"),
        (1, "南梁", 800, "usp_silencer", "none"),
        (2, "=1+1", 3550, "flashbang;p250", "ak47"),
        (2, "南梁", 2700, "usp_silencer", "kevlar"),
    ]
