import numpy as np
import polars as pl
import pytest
from league import league_match

from pickset.buy.catalogue import PRIMARY
from pickset.buy.question import Player
from pickset.buy.review import costs
from pickset.buy.review.match import review_match
from pickset.buy.table.rounds import to_rounds
from pickset.buy.team import advise_team

WINNERS = "AABABAB"
RICH_AND_IDLE = {(5, "A", seat): [] for seat in range(5)}


def verdict(table, team="A"):
    return review_match(table, team=team).verdict


@pytest.fixture(scope="module")
def blunder():
    return league_match(winners=WINNERS, orders=RICH_AND_IDLE)


def test_a_rich_team_that_buys_nothing_is_told_so_first_with_baskets_it_can_pay_for(blunder):
    worst, *others = verdict(blunder).costliest
    assert (worst.round, worst.calls, worst.clear) == (5, ("save", "full buy"), True)
    assert worst.cost == pytest.approx(worst.match_win[1] - worst.match_win[0]) and worst.cost > others[0].cost
    cash = blunder.filter(round=5, team="A")["money"]
    assert all(0 < basket.cost <= money for basket, money in zip(worst.advice.players, cash, strict=True))


def test_neither_the_result_nor_the_enemys_hidden_cash_changes_a_cost(blunder):
    now, theirs = pl.col("round") == 5, pl.col("team") == "B"
    changed = blunder.filter(pl.col("round") <= 5).with_columns(
        won=pl.when(now).then(1 - pl.col("won")).otherwise("won"),
        money=pl.when(theirs).then(16000).otherwise("money"),
    )
    was, is_now = (verdict(table).costliest[0] for table in (blunder, changed))
    assert (is_now.round, is_now.cost) == (5, pytest.approx(was.cost, abs=1e-6))


def test_buying_as_advised_costs_nothing():
    opening = league_match(winners="A")
    (cost,) = verdict(league_match(winners="A", orders={(1, "A", seat): [] for seat in range(5)})).costliest
    advised = {(1, "A", seat): basket.items for seat, basket in enumerate(cost.advice.players)}
    followed = verdict(league_match(winners="A", orders=advised).with_columns(carried=None).cast(opening.schema))
    assert cost.clear and (followed.judged, followed.costliest) == (1, [])


def test_a_rifle_that_is_handed_down_counts_once(blunder):
    table = blunder.filter(round=5, team="A").with_columns(money=7000, start_items=pl.Series(["ak47", *["glock"] * 4]))
    advice = advise_team("T", [Player(7000, "ak47", role="awp"), *[Player(7000)] * 4])
    carried = costs._as_advised(to_rounds(table), np.arange(5), advice)[1]
    assert [gift.held for gift in advice.gifts] == [True]
    assert carried[:, PRIMARY].sum(1).tolist() == [1] * 5


def test_a_cost_is_clear_only_if_its_interval_says_so():
    figures = dict.fromkeys(("round", "calls", "round_win", "match_win", "spent", "advice"))
    cases = (0.03, 0.01), (0.03, -0.001), (0.002, 0.001)
    assert [costs.Cost(**figures, cost=cost, interval=(low, 1)).clear for cost, low in cases] == [True, False, False]


def test_what_is_unknown_or_a_snapshot_missed_is_not_held_against_a_team(blunder):
    first = pl.col("player") == "Red Foxes:0"
    unknown = verdict(blunder.with_columns(money=pl.when(~(first & (pl.col("round") == 5))).then("money")))
    assert unknown.unjudged == [5] and 5 not in [cost.round for cost in unknown.costliest]
    early = blunder.with_columns(
        carried=pl.when(first & pl.col("bought").str.contains("ak47|awp")).then(pl.lit("glock")).otherwise("carried")
    )
    assert [cost.cost for cost in verdict(early).costliest] == [cost.cost for cost in verdict(blunder).costliest]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda table: table.filter(pl.col("player").str.contains("[01]$")), "2 a side"),
        (lambda table: table.with_columns(pl.col("round") + 8, team_score=None, enemy_score=None), "halves are not 12"),
        (lambda table: table.filter(pl.col("round") > 1).drop("team_score", "enemy_score"), "no scores"),
    ],
)
def test_another_game_gets_no_odds(blunder, change, why):
    review = review_match(change(blunder))
    assert review.verdict is None and why in review.why_no_odds


def test_scores_are_counted_from_winners_and_the_odds_follow_them(blunder):
    review = review_match(blunder.drop("team_score", "enemy_score"))
    assert (review.team, review.score, review.rounds[4]["B"].score) == ("B", {"A": 4, "B": 3}, (1, 2))
    odds = [teams["A"].match_win for teams in review.rounds.values()]
    assert odds[0] == pytest.approx(0.5, abs=0.03) and odds[0] < odds[1] < odds[2] > odds[3]
    assert odds[2] + review.rounds[3]["B"].match_win == pytest.approx(1)
