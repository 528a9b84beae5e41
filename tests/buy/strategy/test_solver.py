from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from pickset.buy.catalogue import CT, Change, Overrides, T, load_catalogue
from pickset.buy.game import schedule
from pickset.buy.game.economy import Losses
from pickset.buy.strategy import fitted, store
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.solver import game_value, solve
from pickset.errors import PicksetError

CS2 = load_catalogue()


def changed(**change):
    return load_catalogue(overrides=Overrides([Change(**change)]))


def position(score, cash=(5000, 5000), side=T):
    losses, cash = Losses.at_start(CS2.rules, (2,)), np.array(cash, float)[:, None]
    return Position(score=np.array(score), side=np.array([side, 1 - side]), losses=losses, cash=cash, gear=np.zeros(2))


def test_games_with_and_without_a_pure_solution():
    payoff = torch.tensor([[[3.0, 1.0], [4.0, 2.0]], [[3.0, 0.0], [1.0, 2.0]]]).permute(1, 2, 0)
    assert game_value(payoff, torch.tensor(0.0)).tolist() == pytest.approx([2, 1.5], abs=0.02)


def test_the_shipped_solution_is_the_solvers():
    assert (fitted.SHIPPED / store.file_name(CS2, fitted.shipped())).is_file()
    stored, fresh = store.load_strategy(CS2).solution, solve(CS2, fitted.shipped())
    assert np.abs(stored.logits.astype(int) - fresh.logits).max() <= 8


def test_where_gear_does_not_count_the_odds_are_those_of_a_coin():
    @cache
    def coin(ours, theirs):
        if schedule.is_decided(ours, theirs, CS2.rules):
            return float(ours > theirs)
        return 0.5 if ours == theirs else (coin(ours + 1, theirs) + coin(ours, theirs + 1)) / 2

    odds = fitted.shipped().odds
    solution = solve(CS2, replace(fitted.shipped(), odds=replace(odds, slope=0 * odds.slope, ct_edge=0 * odds.ct_edge)))
    for score in [(0, 0), (9, 2), (11, 12), (3, 10), (14, 12), (13, 15), (18, 16), (20, 21), (13, 4), (16, 19)]:
        assert solution.match_win(position(score, side=CT)) == pytest.approx(coin(*score), abs=1e-3)


def test_rounds_and_cash_help_and_both_teams_chances_add_up():
    match_win = store.load_strategy(CS2).solution.match_win
    assert match_win(position((3, 4))) < match_win(position((4, 4))) < match_win(position((4, 4), (9000, 5000)))
    assert match_win(position((4, 4), (1000, 5000))) < match_win(position((4, 4))) - 0.03
    assert match_win(position((7, 2), (1234, 7000))) + match_win(position((2, 7), (7000, 1234), CT)) == pytest.approx(1)


def test_another_catalogue_is_solved_once_and_a_damaged_solution_again(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PICKSET_CACHE", str(tmp_path))
    short, load = changed(rules={"half_rounds": 3}, prices={"ak47": 1000}), store.load_strategy.__wrapped__
    assert load(short).solution.match_win(position((3, 1))) > 0.8
    assert load(short) and capsys.readouterr().err.count("Solving") == 1
    next(tmp_path.glob("solved/*")).write_bytes(b"damaged")
    assert load(short).solution.match_win(position((4, 1))) == 1


def test_a_match_too_long_to_solve_is_refused():
    with pytest.raises(PicksetError, match="too long"):
        solve(changed(rules={"half_rounds": 100}), fitted.shipped())
