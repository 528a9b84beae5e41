from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.catalogue import CT, T, load_catalogue, to_counts
from pickset.buy.game import economy, kinds, schedule
from pickset.buy.game.economy import Outcome, Standing, next_round
from pickset.buy.game.spelling import parse_items
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds

RULES = load_catalogue().rules
T_WINS, CT_WINS = np.array([True, False]), np.array([False, True])
THREE_DEAD = np.array([[1, 1, 1, 0, 0]] * 2)


def play(winners, rules=RULES):
    standing = Standing.first(rules)
    for first_team_wins in winners:
        standing = next_round(standing, Outcome(won=T_WINS if first_team_wins else CT_WINS, died=THREE_DEAD), rules)
    return standing


@pytest.mark.parametrize(
    ("happened", "attackers", "defender"),
    [
        ({"won": T_WINS}, [3250, 3250], 1900 + 150),
        ({"won": T_WINS, "planted": True}, [3250, 3250], 1900 + 150),
        ({"won": T_WINS, "planted": True, "exploded": True}, [3500, 3500], 1900 + 150),
        ({"won": CT_WINS}, [1900, 0], 3250 + 150),
        ({"won": CT_WINS, "planted": True}, [2500, 2500], 3500 + 150),
    ],
)
def test_each_ending_pays_the_dead_t_the_living_t_and_the_ct(happened, attackers, defender):
    cash = next_round(Standing.first(RULES), Outcome(died=THREE_DEAD, spent=800, **happened), RULES).cash
    assert cash[T, [0, 4]].tolist() == attackers and set(cash[CT]) == {defender}


def test_awards_are_dated():
    old = load_catalogue("cs2", date(2024, 1, 1)).rules
    outcome = Outcome(won=CT_WINS, died=THREE_DEAD, planted=True, spent=800)
    assert next_round(Standing.first(old), outcome, old).cash[:, 0].tolist() == [1900 + 800, 3500]


def test_own_earnings_stop_at_nothing_and_at_the_cap():
    standing = replace(Standing.first(RULES), cash=np.array([[0, 100, 15_000, 0, 0]] * 2))
    own = {"kill_awards": [600, 0, 0, 0, 0], "team_kills": [0, 1, 0, 0, 0], "handled_bomb": [0, 0, 0, 1, 0]}
    cash = next_round(standing, Outcome(won=T_WINS, died=THREE_DEAD, **own), RULES).cash
    assert cash[T].tolist() == [3850, 3250, 16_000, 3550, 3250]


@pytest.mark.parametrize(
    ("played", "side", "cash"), [(12, CT, 800), (24, CT, 10_000), (27, T, 10_000), (30, T, 10_000), (33, CT, 10_000)]
)
def test_halves_reset_cash_and_sides_stay_as_overtime_begins(played, side, cash):
    standing = play([number % 2 for number in range(played)])
    assert (standing.side[0], set(standing.cash.flat), standing.losses.count.tolist()) == (side, {cash}, [1, 1])


@pytest.mark.parametrize(
    ("score", "decided"),
    [((13, 11), True), ((12, 12), False), ((13, 12), False), ((15, 12), False), ((16, 14), True), ((16, 15), False)],
)
def test_when_a_match_is_over(score, decided):
    assert schedule.is_decided(*score, RULES) == decided


@given(st.lists(st.lists(st.booleans(), min_size=7, max_size=7), min_size=1, max_size=4))
def test_many_matches_at_once_go_as_each_alone(matches):
    together = Standing.first(RULES)
    for winners in np.array(matches).T:
        together = next_round(together, Outcome(won=np.column_stack([winners, ~winners]), died=THREE_DEAD), RULES)
    assert together.cash.tolist() == [play(winners).cash.tolist() for winners in matches]
    assert together.losses.count[:, 0].tolist() == economy.loss_count(matches, RULES).tolist()


def test_a_win_lowers_the_loss_count_and_once_cleared_it():
    results, now, old = [0, 0, 0, 0, 1], load_catalogue().rules, load_catalogue("csgo", date(2019, 1, 1)).rules
    assert (economy.loss_count(results, now), economy.loss_count(results, old)) == (3, 0)


@pytest.mark.parametrize(
    ("results", "cs2", "csgo"), [([0, 1], 0, 1), ([0, 0, 0, 1], 2, 3), ([0, 0, 0, 0, 1, 1], 2, 2), ([1, 0, 0], 2, 2)]
)
def test_in_cs2_a_win_also_undoes_the_loss_before_it(results, cs2, csgo):
    assert [economy.loss_count(results, load_catalogue(game).rules) for game in ("cs2", "csgo")] == [cs2, csgo]


def test_the_loss_count_explains_real_payments(shared_data):
    rounds = to_rounds(read_table(shared_data / "cs2" / "rounds.csv").filter(split="train"))
    last, quiet = rounds.past[:, 0], rounds.table["bomb_planted"].to_numpy() == 0
    plain_loss = quiet & (rounds.side == 0) & (rounds.won == 0) & (rounds.died == 1) & (rounds.points == 0)
    paid = (rounds.money - (rounds.money - rounds.spent)[last])[(rounds.before > 0) & plain_loss[last]]
    owed = economy.loss_bonus(rounds.losses[last[(rounds.before > 0) & plain_loss[last]], 0], load_catalogue().rules)
    assert len(paid) > 1000 and (paid == owed).mean() > 0.9


@pytest.mark.parametrize(
    ("money", "held", "bought", "kind"),
    [
        (800, "", "kevlar", "pistol round"),
        (2000, "", "p250", "eco"),
        (2400, "", "mac10, vesthelm", "force buy"),
        (4000, "", "ak, vesthelm", "full buy"),
        (500, "ak, kevlar", "", "full buy"),
    ],
)
def test_kinds_of_buy(money, held, bought, kind):
    counts = to_counts(parse_items(held, held=True)), to_counts(parse_items(bought))
    assert kinds.BUY_KINDS[kinds.buy_kind(load_catalogue(), money == 800, *counts)] == kind
