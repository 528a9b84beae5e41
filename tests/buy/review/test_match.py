import polars as pl
import pytest
from league import league
from server_log import played_match

from pickset.buy.importers.files import Reading
from pickset.buy.review.match import review_match
from pickset.buy.season import Season
from pickset.buy.table import REQUIRED
from pickset.errors import PicksetError

FULL = {"T": "ak47;assaultsuit;flashbang;smokegrenade", "CT": "assaultsuit;flashbang;m4a1;smokegrenade"}


def match(changes=None, name="m"):
    """Six rounds in which everyone has $5,000 and buys a rifle, but for `changes` to (round, player)."""
    rows = [
        {"match": name, "round": number, "team": team, "player": f"{team}{seat}", "side": side, "money": 5000}
        | {"start_items": "", "bought": FULL[side], "won": int((number == 3) == (team == "A"))}
        | (changes or {}).get((number, f"{team}{seat}"), {})
        for number in range(3, 9)
        for team, side in (("A", "T"), ("B", "CT"))
        for seat in range(5)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def test_a_folder_is_reviewed_a_match_at_a_time(tmp_path):
    for at in (1, 2):
        (tmp_path / f"{at}.log").write_bytes(played_match(3 + at, first_account=100 * at).bytes())
    review = review_match(tmp_path, match="2")
    assert (review.among, review.match.rounds) == (2, 5)


def test_money_results_and_habits():
    review = review_match(match({(4, "B1"): {"bought": "awp"}}))
    first = review.rounds[3]["A"]
    assert (first.cash, first.spent, first.call, first.won) == (25_000, 21_000, "full buy", True)
    assert review.score == {"A": 1, "B": 5}
    habits = next(player for player in review.habits if player.name == "B1")
    assert (habits.guns, habits.kit) == ({"CT": ("m4a1", 5, 6)}, 0)
    assert (habits.helmet, habits.grenades) == (pytest.approx(5 / 6), pytest.approx(10 / 6))


def test_the_oddest_buy_leads():
    (first, *_) = review_match(match({(7, "A2"): {"bought": "g3sg1"}}), team="A").unusual
    assert (first.round, first.name, first.bought) == (7, "A2", ["g3sg1"])
    assert first.typicality < 0.1 and first.expected


def test_a_split_needs_a_buyer_and_a_saver():
    saving = {(6, f"A{seat}"): {"bought": "none"} for seat in range(5)}
    kept_a_rifle = {(6, "A0"): {"bought": "none", "start_items": "ak47;kevlar"}}
    was_given_one = {(7, "A0"): {"bought": "kevlar", "carried": "ak47;kevlar"}}
    table = match(saving | kept_a_rifle | was_given_one | {(5, "B4"): {"bought": "none"}})
    (split,) = review_match(table, team="A").splits + review_match(table, team="B").splits
    assert (split.round, split.team, len(split.buyers), [p.name for p in split.savers]) == (5, "B", 4, ["B4"])


def test_unknowns_stay_unknown():
    review = review_match(match({(3, "A0"): {"money": None}, (3, "B0"): {"bought": None}}).drop("won"))
    ours, theirs = review.rounds[3].values()
    assert (ours.cash, ours.purchases[0].expected, theirs.spent, theirs.purchases[0].bought) == (None,) * 4
    assert (review.score, review.known, review.rows) == (None, 59, 60)


def test_one_of_several_matches_is_chosen():
    table = pl.concat([match(name="first"), match(name="second")])
    assert [review_match(table, match=wanted).match.match for wanted in (None, "2", "second")] == [
        "first",
        *["second"] * 2,
    ]
    with pytest.raises(PicksetError, match="from 1 to 2"):
        review_match(table, match="3")


def test_a_log_and_a_bare_table(tmp_path):
    (tmp_path / "match.log").write_bytes(played_match(14).bytes())
    review = review_match(tmp_path / "match.log")
    assert (review.score, review.match.map, review.habits[0].name) == ({"A": 7, "B": 7}, "de_nuke", "player0")
    match().select(REQUIRED).write_csv(tmp_path / "bare.csv")
    bare = review_match(tmp_path / "bare.csv")
    assert (bare.known, bare.unusual, bare.splits, bare.habits[0].typicality) == (0, [], [], None)


def test_the_seasons_own_team_is_reviewed_unless_another_is_named(tmp_path):
    season = Season(tmp_path / "season.sqlite")
    season.add_readings([("a.csv", Reading([league(("Owls", "Foxes"), ("Bears", "Foxes"), winners="BB")]))])
    picked = [review_match(season.path, **options) for options in ({}, {"team": "owls"}, {"match": 1, "team": "b"})]
    assert [(review.match.number, review.team) for review in picked] == [(2, "B"), (1, "A"), (1, "B")]
    with pytest.raises(PicksetError, match=r"'Owls' did not play in this match\. Give 'Bears' or 'Foxes'"):
        review_match(season, match=2, team="Owls")


def test_a_gun_for_a_team_mate_is_marked_as_that():
    gift = {(5, "A0"): {"start_items": "ak47;kevlar", "bought": "ak47"}, (5, "A3"): {"bought": "kevlar"}}
    team = review_match(match(gift)).rounds[5]["A"]
    assert (team.purchases[0].gave, team.purchases[3].got) == ([("ak47", "A3")], [("ak47", "A0")])
