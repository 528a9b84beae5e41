from collections import Counter

import pytest
from buy_rules import PRIMARIES, broken_rules, cost, matches, players, sides
from captain import objections, situation
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.advise import Gift, advise
from pickset.buy.catalogue import ITEMS, NAMES
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team


def bought(plan):
    return Counter(item for basket in plan.players for item in basket.items)


@given(sides, st.data(), matches)
def test_every_wallet_in_a_plan_is_legal(side, data, match):
    team = data.draw(st.lists(players(side), min_size=1, max_size=5))
    plan = advise_team(side, team, match=match)
    for place, (player, basket) in enumerate(zip(team, plan.players, strict=True)):
        given_away = Counter(gift.item for gift in plan.gifts if gift.giver == place and not gift.held)
        kept = list((Counter(basket.items) - given_away).elements())
        assert given_away <= Counter(basket.items) and set(basket.items) <= set(player.allow or NAMES)
        assert not broken_rules(kept, side, player.money, player.have, player.damaged)
        assert 0 <= basket.cash_left == player.money - cost(basket.items, player.have, player.damaged)
        received = [gift for gift in plan.gifts if gift.receiver == place]
        assert not received or (len(received) == 1 and not set(PRIMARIES) & set(kept))
    assert all(gift.held or ITEMS[gift.item].side in (None, side) for gift in plan.gifts)


def test_a_captain_objects_to_nothing():
    cases = [situation(seed) for seed in (*range(120), 21216)]
    assert [(case, found) for case in cases if (found := objections(case, case.ask()))] == []


def test_the_captain_does_object_to_a_bad_buy():
    case = situation(0)
    case.side, case.score, case.losses, case.players = "T", (5, 12), 3, [Player(2400)] * 5
    saved = advise_team("T", case.players, match=Match(score=(5, 12)), call="save")
    assert {"saves with nothing to save for", "keeps cash that is about to be lost"} <= objections(case, saved)
    assert "as you called" in saved.reason and saved.options[0].behind > 0


def test_at_match_point_all_five_force():
    team = [Player(cash) for cash in (2400, 2600, 2100, 2900, 2500)]
    plan = advise_team("T", team, match=Match(score=(5, 12), losses=3))
    assert plan.call == "force" and all(set(basket.items) & set(PRIMARIES) for basket in plan.players)
    assert max(basket.cash_left for basket in plan.players) < 300
    assert [option.cash_after_loss for option in plan.options] == [None] * len(plan.options)


@pytest.mark.parametrize("cash", [5500, 16_000])
def test_equally_rich_cts_buy_one_awp_at_most_and_a_kit(cash):
    items = bought(advise_team("CT", [Player(cash)] * 5))
    assert items["awp"] <= 1 and 1 <= items["defuser"] <= 2


def test_the_rich_arm_the_poor_and_the_awp_goes_to_its_player():
    team = [Player(11_100, "ak, vesthelm")] * 2 + [Player(1500, role="awp"), Player(1900), Player(2000)]
    plan = advise_team("T", team)
    assert sorted((gift.receiver, gift.item) for gift in plan.gifts) == [(2, "awp"), (3, "ak47"), (4, "ak47")]
    assert plan.call == "full buy"


def test_a_rich_player_buys_rifles_even_for_part_of_a_team():
    plan = advise_team("T", [Player(9800, "ak, vesthelm"), Player(2100), Player(5200)])
    assert plan.call == "full buy" and [(gift.item, gift.receiver) for gift in plan.gifts] == [("ak47", 1)]


def test_a_sniper_hands_down_the_rifle_that_the_awp_replaces():
    plan = advise_team("T", [Player(9000, "ak, vesthelm", role="awp"), Player(2100), *[Player(5200)] * 3])
    assert plan.gifts == [Gift("ak47", 0, 1, held=True)] and (bought(plan)["ak47"], bought(plan)["awp"]) == (3, 1)
    assert "Drop your AK-47 for player 2" in plan.players[0].reasons[0]


def test_the_cash_that_a_handed_down_rifle_frees_buys_another():
    plan = advise_team("T", [Player(9800, "ak", role="awp"), *map(Player, (2100, 5200, 4900, 3000))])
    assert plan.gifts == [Gift("ak47", 0, 1, held=True), Gift("ak47", 0, 4)] and "awp" in plan.players[0].items


def test_of_two_guns_the_buyer_keeps_the_better():
    plan = advise_team("CT", [Player(6200), Player(0)], match=Match(score=(5, 6)))
    assert [gift.item for gift in plan.gifts] == ["famas"] and {"m4a1", "m4a1_silencer"} & set(plan.players[0].items)


@pytest.mark.parametrize("cash", [1200, 1500, 1800])
def test_a_lone_ct_who_forces_has_armour_and_a_pistol_before_a_kit(cash):
    for basket in advise("CT", Player(cash), match=Match(score=(7, 4))).advice:
        assert "defuser" not in basket.items and {"kevlar", "assaultsuit"} & set(basket.items)


def test_a_gun_that_is_switched_off_is_neither_bought_nor_dropped():
    allow = [name for name in NAMES if name != "m4a1"]
    plan = advise_team("CT", [Player(cash, allow=allow, role="rifle") for cash in (12_000, 1500, 6000, 6000, 6000)])
    assert bought(plan)["m4a1_silencer"] == 5 and plan.gifts


def test_a_near_tie_goes_to_what_professionals_do():
    tied = [
        plan.options
        for cash in range(1200, 4400, 200)
        if (plan := advise_team("T", [Player(cash)] * 5, match=Match(score=(3, 3), losses=2))).options[0].near_tie
    ]
    commonest = [max(options, key=lambda option: option.usual) for options in tied]
    assert all(
        options[0] == usual if usual.near_tie else not options[0].behind
        for options, usual in zip(tied, commonest, strict=True)
    )
    assert any(options[0].behind > 0 for options in tied)
