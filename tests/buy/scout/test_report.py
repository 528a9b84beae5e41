import json

import numpy as np
import polars as pl
import pytest
from league import SHOP, league, league_match

from pickset.buy.importers.files import Reading
from pickset.buy.scout import rates, scout
from pickset.buy.scout.answers import answers
from pickset.buy.scout.cases import LOST_PISTOL, RICHEST
from pickset.buy.season import Season
from pickset.buy.table import write_table
from pickset.errors import PicksetError


@pytest.fixture(scope="module")
def table():
    """The Foxes force whenever they are poor, as team A or B, and everyone else saves."""
    return league(*((f"Team {at}", "Red Foxes")[:: (1, -1)[at % 2]] for at in range(12)))


@pytest.fixture(scope="module")
def foxes(table):
    return scout("red  foxes", table)


def lost_pistol(report):
    return [one for one in report.situations if one.when == "after a lost pistol round"]


def test_a_habit_is_counted_and_foretells_held_out_matches(table, foxes):
    lost = table.filter(pl.col("round").is_in([1, 13]), player="Red Foxes:0", won=0)
    for situation in lost_pistol(foxes):
        force = situation.calls["force"]
        assert force.count == force.of == situation.rounds == lost.filter(side=situation.side).height > 0
        assert force.league < force.rate < 1 and sum(rate.rate for rate in situation.calls.values()) == pytest.approx(1)
    assert (foxes.team, len(foxes.matches)) == ("Red Foxes", 12)
    assert "after a lost pistol round they called a force" in foxes.headlines[0]
    assert foxes.check.log_loss[0] < 0.8 * foxes.check.log_loss[1]


def test_few_cases_stay_nearer_the_league(table, foxes):
    def lean(report):
        return max(one.calls["force"].rate - one.calls["force"].league for one in report.situations)

    one = scout("Red Foxes", table, last=1)
    assert 0 < lean(one) < lean(foxes) / 2 and one.check is None and one.matches[0].match.endswith("-11")


def test_roles_are_found(foxes):
    players = {player.name: player for player in foxes.players}
    assert [name for name, player in players.items() if player.awp.count] == ["Red1"]
    assert {name: [mate for mate, _ in one.drops_for] for name, one in players.items() if one.drops_for} == {
        "Red2": ["Red3"]
    }
    assert [name for name, player in players.items() if player.no_kit.count < player.no_kit.of] == ["Red4"]
    assert (players["Red5"].pistol_buys["T"].items, players["Red5"].pistol_buys["T"].rate.of) == (["kevlar"], 12)
    assert foxes.awp["T"].cash >= 5750 and foxes.awp["T"].first_round > 2


def test_the_answer_depends_on_what_they_do():
    saving, buying = (answers(SHOP, np.broadcast_to(np.eye(4)[call], (2, 7, 4))) for call in (0, 2))
    assert saving[0, LOST_PISTOL][0].round_win > buying[0, LOST_PISTOL][0].round_win + 0.15
    assert buying[1, RICHEST][-1].call == "full buy"


def test_rates_are_pulled_by_hand():
    assert rates.team_rates(np.array([4, 0]), np.array([0.25, 0.75]), 4).tolist() == [0.625, 0.375]
    rate = rates.rate_of(pl.Series([True, None, True]), pl.Series([False] * 4), 2)
    assert (rate.count, rate.of, rate.league, rate.rate) == (2, 2, 0.1, pytest.approx(0.55))


def test_a_season_and_a_nameless_table_give_the_same_report(table, foxes, tmp_path):
    (season := Season(tmp_path / "s.sqlite")).add_readings([("league.csv", Reading([table]))])
    for report in (scout("RED FOXES", season.path), scout("Red1", table.with_columns(team_name=None))):
        assert (report.situations, report.players, report.awp) == (foxes.situations, foxes.players, foxes.awp)
    assert {listing.map for listing in scout("Red Foxes", season, map="nuke").matches} == {"de_nuke"}


def test_a_table_of_the_required_columns_alone_is_scouted(table):
    bare = table.select("match", "round", "team", "player", "side", "money", "start_items")
    report = scout("Red Foxes:0", bare)
    assert sum(one.rounds for one in report.situations) == 0 and "have not been seen" in report.headlines[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"team": "Foxes"}, "Try 'Red Foxes'"), ({"last": 0}, "whole number"), ({"map": "dust"}, "no match on 'dust'")],
)
def test_mistakes(table, options, message):
    with pytest.raises(PicksetError, match=message):
        scout(**{"team": "Red Foxes", "source": table} | options)


def test_wingman_is_left_out(table):
    pairs = league_match(seed=50).filter(pl.col("player").str.contains("[01]$"))
    assert list(scout("Red Foxes", pl.concat([table, pairs])).left_out.values()) == ["it is 2 a side, not 5"]
    with pytest.raises(PicksetError, match="2 a side"):
        scout("Red Foxes", pairs)


def test_the_command(pickset, table, foxes, tmp_path):
    write_table(table, tmp_path / "league.csv")
    done = pickset("buy", "scout", tmp_path / "league.csv", "--team", "Red Foxes", "--json")
    assert json.loads(done.stdout)["headlines"] == foxes.headlines
