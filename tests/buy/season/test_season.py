import contextlib
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import polars as pl
import pytest
from league import league, league_match
from polars.testing import assert_frame_equal
from server_log import played_match

from pickset.buy.importers.bulk import read_matches
from pickset.buy.importers.files import Reading
from pickset.buy.season import Season
from pickset.buy.table import SCHEMA, read_table, season_file, write_table
from pickset.errors import PicksetError

STORED = Path(__file__).parents[2] / "stored" / "season-1.sqlite"
PAIRS = ("Red Foxes", "Blue Owls"), ("RedFoxes", "Grün Ünïted"), ("blue  owls", "RED FOXES")


def add(season, table):
    return season.add_readings([("league.csv", Reading([table]))])


@pytest.fixture
def empty(tmp_path):
    return Season(tmp_path / "deep" / "season.sqlite")


@pytest.fixture
def season(empty):
    add(empty, league(*PAIRS))
    return empty


def numbers(listings):
    return [listing.number for listing in listings]


def test_a_season_gives_back_what_import_reads_and_adding_again_changes_nothing(empty, tmp_path):
    (log := tmp_path / "week.log").write_bytes(played_match(14).bytes() + played_match(3, first_account=500).bytes())
    assert (empty.matches(), empty.teams(), empty.path.exists()) == ([], {}, False)
    assert numbers(empty.add(log).new) == [1, 2]
    assert_frame_equal(read_table(empty).drop("team_name"), read_matches(log).table.drop("team_name"))
    before = empty.path.read_bytes()
    again = empty.add([log, empty.path])
    assert (again.new, again.extended, numbers(again.known), empty.path.read_bytes()) == ([], [], [1, 2], before)
    first = empty.match(1)
    assert (first.score, first.map, first.source, first.teams[0]) == ((7, 7), "de_nuke", "week.log", "Team of player0")
    assert [path.name for path in empty.path.parent.iterdir()] == ["season.sqlite"]


@pytest.mark.parametrize("cuts", [[(0, 4), (0, 9)], [(0, 4), (4, 9)], [(4, 9), (0, 4)], [(0, 3), (3, 6), (6, 9)]])
def test_a_log_that_grew_or_was_split_stays_one_match_with_its_names(empty, tmp_path, cuts):
    log = played_match(9)
    starts = [at for at, line in enumerate(log.lines) if "Starting Freeze" in line] + [None]
    for first, last in cuts:
        (tmp_path / "part.log").write_text("\n".join(log.lines[starts[first] if first else 0 : starts[last]]) + "\n")
        added = empty.add(tmp_path / "part.log")
        if added.new:
            empty.rename(1, title="Final", team_a="Us")
    (match,) = empty.matches()
    assert (numbers(added.extended), match.rounds, match.title, match.teams[0]) == ([1], 9, "Final", "Us")
    assert (sorted(match.score), empty.table().height) == ([4, 5], 90)


def test_matches_with_one_name_stay_apart_and_keep_their_own_columns(empty):
    for seed in (0, 1, 2, 1):
        add(empty, league_match(seed=seed).with_columns(match=pl.lit("scrim"), **{f"note{seed}": pl.lit(seed)}))
    table = empty.table()
    assert table["match"].unique(maintain_order=True).to_list() == ["scrim", "scrim (2)", "scrim (3)"]
    assert table.filter(match="scrim (2)")["note1"].unique().to_list() == ["1"]


def test_adding_reads_only_the_matches_that_could_be_the_same(season, monkeypatch):
    read, load = [], season_file.load
    monkeypatch.setattr(season_file, "load", lambda database, these: load(database, read.extend(these) or these))
    add(season, league_match(seed=200))  # the same players on the same day
    assert read == []
    add(season, league_match(*PAIRS[0]))
    assert read == [1]


def test_a_team_without_a_name_is_known_by_most_of_its_players(season):
    stand_in = pl.col("player").replace({"Red Foxes:0": "new"})
    (added,) = add(season, league_match("Red Foxes", "Nobody", seed=7).with_columns(stand_in, team_name=None)).new
    assert added.teams == ("Red Foxes", "Team of Nobody1")


@pytest.mark.parametrize(
    ("only", "found"),
    [
        ({}, [3, 2, 1]),
        ({"team": "red foxes"}, [3, 1]),
        ({"map": "Mirage"}, [2]),
        ({"since": "2026-03-02", "until": "2026-03-02"}, [2]),
        ({"search": "ÜNÏ mirage"}, [2]),
        ({"search": "fox nuke 03-03"}, [3]),
        ({"search": "%"}, []),
        ({"search": "'; DROP TABLE matches \udcff"}, []),
    ],
)
def test_filters(season, only, found):
    assert (numbers(season.matches(**only)), season.count(**only)) == (found, len(found))


def test_merged_names_hold_for_later_matches(season):
    season.merge(["RedFoxes", "red foxes"], "Foxes")
    add(season, league_match("REDFOXES", "Blue Owls", seed=9))
    assert season.teams() == {"Foxes": 4, "Blue Owls": 3, "Grün Ünïted": 1}
    assert set(read_table(season)["team_name"]) == set(season.teams())


def test_remove_and_export(season, tmp_path):
    season.rename(1, title="=Final")
    assert numbers(season.remove("2")) == [2] and "RedFoxes" not in season.teams()
    assert season.export(tmp_path / "out.csv") == 2
    assert_frame_equal(read_table(tmp_path / "out.csv"), read_table(season))
    assert Season(tmp_path / "other.sqlite").add(tmp_path / "out.csv").new[0].title == "=Final"
    assert numbers(add(season, league(*PAIRS)).new) == [4]
    with pytest.raises(PicksetError, match="would lose 2 of its 2 matches"):
        season.export(tmp_path / "out.csv", map="mirage")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda season: season.merge("Blue Owls", "Red Foxes"), "would play itself in match"),
        (lambda season: season.rename(1, title="new", team_a="blue owls"), "would play itself in match 1"),
        (lambda season: season.rename(1, team_a=" "), "1 to 100 characters"),
        (lambda season: season.remove(1, 9), "no match '9'"),
        (lambda season: season.remove("9" * 5000), "no match"),
        (lambda season: season.matches(team="Owls"), "Try 'Blue Owls'"),
        (lambda season: season.matches(since="3/4/26"), "not a date"),
        (lambda season: season.matches(limit=-1), "whole number"),
        (lambda season: season.export(season.path, force=True), "the season itself"),
        (lambda season: write_table(league_match(), season.path), "would lose"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(season, mistake, message):
    before = season.path.read_bytes()
    with pytest.raises(PicksetError, match=message):
        mistake(season)
    assert season.path.read_bytes() == before


@pytest.mark.parametrize("kind", ["text", "byte", "database", "newer", "cut"])
def test_a_file_that_is_no_usable_season_is_left_alone(season, kind):
    if kind in ("database", "newer"):
        with contextlib.closing(sqlite3.connect(season.path)) as database:
            database.execute("PRAGMA user_version = 2" if kind == "newer" else "PRAGMA application_id = 0")
    else:
        season.path.write_bytes({"text": b"my notes " * 99, "byte": b"x", "cut": season.path.read_bytes()[:9000]}[kind])
    before = season.path.read_bytes()
    with pytest.raises(PicksetError, match={"newer": "Upgrade pickset", "cut": "damaged"}.get(kind, "not a season")):
        add(season, league_match(seed=5))
    assert season.path.read_bytes() == before


def test_a_season_of_format_1_opens_whole(tmp_path):
    season = Season(shutil.copy(STORED, tmp_path))
    assert [(m.number, m.teams, m.score, m.title) for m in season.matches()] == [
        (3, ("Foxes", "Grün"), (1, 1), None),
        (1, ("Foxes", "Blue Owls"), (2, 1), "Final"),
    ]
    table = season.table()
    assert (table.select(SCHEMA.names()).schema, table.height, table["money"][0]) == (SCHEMA, 50, 800)
    assert (set(table["note"]), season.team("red foxes")) == ({"tired", None}, "Foxes")
    assert numbers(add(season, table.select(SCHEMA.names())).known) == [1, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the data folder would be the user's own")
def test_the_commands_and_a_season_as_a_table(pickset, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    write_table(league_match(winners="ABA"), tmp_path / "match.csv")
    (tmp_path / "idle.txt").write_text("hello")
    done = pickset("buy", "season", "add", "match.csv", "idle.txt", cwd=tmp_path)
    assert done.returncode == 3 and "Matches added: 1." in done.stdout and "idle.txt: It is not" in done.stderr
    listed = json.loads(pickset("buy", "season", "list", "--team", "red foxes", "--json").stdout)
    assert (listed["season"], listed["matches"][0]["score"]) == (str(tmp_path / "pickset/season.sqlite"), [2, 1])
    assert pickset("buy", "odds", "season", "--out", "odds.csv", cwd=tmp_path).returncode == 0
    assert pl.read_csv(tmp_path / "odds.csv").height == 6
