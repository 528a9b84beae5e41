import json
import random
from collections import Counter

import pytest
from follower import Follower
from game_feed import Seat, illegal, recorded
from hypothesis import given, settings
from hypothesis import strategies as st

from pickset.buy.catalogue import ITEMS, load_catalogue
from pickset.buy.live.feed import read_post
from pickset.buy.records.plays import SLOT


@pytest.fixture
def live():
    return Follower()


def mid_half(observer=False, cash=(5200,) * 10):
    live = Follower(observer)
    live.game.score = {"T": 3, "CT": 4}
    for seat, money in zip(live.game.seats, cash, strict=True):
        seat.money = money
    return live


def primaries(player):
    return [item for item in player.advice[0].items if SLOT[item] == "primary"]


@pytest.mark.parametrize("phase", ["freezetime", "live"])
def test_a_restart_gives_the_same_advice(phase):
    live = mid_half()
    live.game.me = live.game.on_screen = me = live.game.seats[0]
    me.side, me.weapons = "T", ["glock"]
    live.advice("T")
    me.buy("assaultsuit", "smokegrenade", "flashbang", "molotov")
    live.game.phase = phase
    advice = live.advice("T")
    assert (advice.call, primaries(advice.players[0])) == ("full buy", ["ak47"])
    assert live.restarted().advice("T") == advice


def test_a_dropped_rifle_is_bought_again():
    live = mid_half(cash=(9000,) * 10)
    live.advice()
    live.game.me.buy("m4a1", "assaultsuit")
    assert not primaries(live.advice().players[0])
    live.game.me.weapons.remove("m4a1")
    assert primaries(live.advice().players[0])
    assert live.restarted().advice() == live.advice()


@pytest.mark.parametrize(("points", "renewed"), [(8, True), (95, False)])
def test_armour_is_renewed_by_its_points(points, renewed):
    live = mid_half(cash=(3000,) * 10)
    for item in ("m4a1", "assaultsuit"):
        live.game.me.get(item)
    live.game.me.armor = points
    assert ("kevlar" in live.advice().players[0].advice[0].items) == renewed


def test_the_enemy_is_poorer_after_losing_than_after_winning():
    def enemy_cash(*winners):
        live = Follower()
        for winner in winners:
            live.game.end(winner)
        live.game.freeze()
        live.game.me.money, live.game.losses = 5000, {"T": None, "CT": None}  # so that only the order tells
        return live.advice().enemy.cash

    assert enemy_cash("T", "T", "CT", "CT") != enemy_cash("CT", "CT", "T", "T")
    assert enemy_cash("CT") < enemy_cash("T")


@pytest.mark.parametrize("observer", [False, True])
def test_the_loadout_holds_everyone_and_every_drop(observer):
    live = mid_half(observer, cash=(12000, 1500, 1500, 6000, 6000) * 2)
    on_sale = [item for item in ITEMS if SLOT[item] != "primary"] + ["aug"]
    team = live.advice(loadouts={"CT": on_sale})
    assert {gun for player in team.players for gun in primaries(player)} == {"aug"}
    assert bool(team.gifts) == observer


def test_the_awp_goes_to_its_player():
    live = mid_half(observer=True, cash=(8000,) * 10)
    ids = [shopper.id for shopper in live.see().buyers[1].shoppers]
    for place in (1, 3):
        team = live.advice(roles={ids[place]: "awp"})
        holders = [gift.receiver for gift in team.gifts if gift.item == "awp"]
        assert (holders or [at for at, player in enumerate(team.players) if "awp" in primaries(player)]) == [place]


def test_a_call_of_ones_own_is_carried_out_and_can_be_taken_back():
    live = mid_half()
    live.game.me.money = 6000
    saving = live.advice(calls={"CT": "save"})
    assert saving.call == "save" and not primaries(saving.players[0])
    assert live.advice().call == "full buy"


@pytest.fixture
def dropping():
    """A team whose first player, who has a rifle, is told to buy a gun for another."""
    live = mid_half(observer=True, cash=(9000, 1500, 5500, 5500, 5500) * 2)
    live.giver, live.receiver = live.game.seats[5:7]
    for item in ("ak47", "assaultsuit"):
        live.giver.get(item)
    (live.gift,) = (gift for gift in live.advice("T").gifts if gift.receiver == 1)
    assert live.gift.giver == 0
    return live


@pytest.mark.parametrize("thrown", [True, False])
def test_a_drop_stays_in_the_plan_until_it_arrives(dropping, thrown):
    live, gift = dropping, dropping.gift
    live.giver.money -= load_catalogue().price(gift.item)
    if not thrown:
        live.giver.get(gift.item)
    for step in (lambda: None, lambda: live.receiver.buy("kevlar"), lambda: live.giver.weapons.pop()):
        step()
        team = live.advice("T")
        assert team.bought_gifts == [gift] and all(other.receiver != 1 for other in team.gifts)
        assert not primaries(team.players[1]) and team.players[1].items[0] == "glock"
        assert primaries(team.players[0]).count("ak47") == sum(
            other.item == "ak47" for other in team.gifts if not other.giver
        )
    live.giver.get("ak47")
    live.receiver.get(gift.item)
    assert live.advice("T").bought_gifts == []


def test_a_snipers_old_rifle_stays_in_the_plan_until_it_arrives():
    live = mid_half(observer=True, cash=(7000, 4500, 5500, 5500, 5500) * 2)
    sniper, taker = live.game.seats[5:7]
    for item in ("ak47", "assaultsuit"):
        sniper.get(item)
    roles = {live.see().buyers[0].shoppers[0].id: "awp"}
    assert [(gift.receiver, gift.held) for gift in live.advice("T", roles=roles).gifts] == [(1, True)]
    sniper.buy("awp")
    for step in (lambda: None, lambda: taker.buy("kevlar")):
        step()
        team = live.advice("T", roles=roles)
        assert [(gift.item, gift.receiver) for gift in team.bought_gifts] == [("ak47", 1)]
        assert not primaries(team.players[0]) + primaries(team.players[1])
    taker.get("ak47")
    assert live.advice("T", roles=roles).bought_gifts == []


@pytest.mark.parametrize("end", ["refunded", "taken"])
def test_a_drop_that_will_not_arrive_is_planned_again(dropping, end):
    live, price = dropping, load_catalogue().price(dropping.gift.item)
    live.giver.money -= price
    assert live.advice("T").bought_gifts
    if end == "refunded":
        live.giver.money += price
    else:
        live.game.seats[8].get(live.gift.item)
    team = live.advice("T")
    assert not team.bought_gifts and any(gift.receiver == 1 for gift in team.gifts)


@pytest.mark.parametrize("observer", [False, True])
@pytest.mark.parametrize(("cash", "losses"), [(1300, 4), (1000, 1), (3400, 4)])
def test_the_call_stands_while_the_team_carries_it_out(observer, cash, losses):
    live = mid_half(observer, cash=[cash] * 10)
    live.game.score, live.game.losses = {"T": 4, "CT": 2}, {"T": 0, "CT": losses}
    live.game.seats = live.game.seats[:5]
    told = [team for (team,) in live.carry_out(random.Random(0))]
    assert {team.call for team in told} == {told[0].call}
    assert not any("as you called" in team.reason for team in told)


def test_the_call_gives_way_when_things_change():
    live = mid_half(cash=[500] * 10)
    assert live.advice().call != "full buy"
    for item in ("m4a1", "assaultsuit"):
        live.game.me.get(item)
    assert live.advice() == live.restarted().advice() and live.advice().call == "full buy"


def test_a_sixth_player_is_advised_too():
    live = mid_half(observer=True)
    live.game.seats.append(sixth := Seat(10, "CT"))
    sixth.money = 2500
    live.see()
    assert live.check_advice() == 11


@pytest.mark.parametrize(
    ("seat", "game"),
    [
        ({"money": 120_000}, {}),
        ({"weapons": ["ak47", "awp", "glock", "deagle"]}, {}),
        ({"weapons": ["molotov", "incgrenade", "flashbang", "flashbang", "decoy", "hegrenade"]}, {}),
        ({"side": "T", "kit": True, "armor": 200}, {}),
        ({}, {"score": {"T": 14, "CT": 5}}),
        ({}, {"score": {"T": 6, "CT": 6}, "losses": {"T": 7, "CT": 3}}),
    ],
)
def test_a_custom_server_gets_advice(seat, game):
    live = mid_half()
    vars(live.game.me).update(seat)
    vars(live.game).update(game)
    team = live.advice(live.game.me.side)
    best = team.players[0].advice[0]
    assert best.items and best.cost + best.cash_left == live.game.me.money
    assert bool(team.notes) == (live.game.score["T"] == 14)


@pytest.mark.parametrize(("case", "players"), [("late-join-no-rifle", 10), ("cut-name", 10), ("six-a-side", 11)])
def test_the_shared_cases(shared_data, live, case, players):
    body = (shared_data / f"cases/gsi-{case}.json").read_bytes()
    live.tracker.update(read_post(body))
    live.body, live.shop = json.loads(body.decode(errors="replace")), load_catalogue()
    assert live.check_advice() == players
    if case == "late-join-no-rifle":
        assert [ITEMS[gun].kind for gun in primaries(live.teams[0].players[0])] in (["rifle"], ["sniper"])


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.booleans())
def test_advice_is_legal_whatever_is_bought_dropped_or_missed(seed, observer):
    rng, live = random.Random(seed), Follower(observer)
    game, names = live.game, [*ITEMS, *["flashbang", "kevlar", "assaultsuit", "smokegrenade"] * 5]
    for seat in game.seats:
        seat.money = rng.randrange(0, 9000, 50)
    for _ in range(2):
        for _ in range(3):
            for seat in game.seats * 2:
                item = rng.choice(names)
                if not illegal([item], seat.json(), load_catalogue()):
                    (seat.buy if rng.random() < 0.8 else seat.get)(item)
                elif seat.weapons and rng.random() < 0.3:
                    seat.weapons.pop(rng.randrange(len(seat.weapons)))
            if rng.random() < 0.7:
                live.see()
                assert live.check_advice() == (10 if observer else 1)
        for seat in game.seats:
            seat.armor = seat.armor and rng.choice([100, 40])
        game.end(rng.choice(["T", "CT"]))
        game.freeze()


@pytest.mark.parametrize(
    ("name", "players", "posts"), [("cs2-player.jsonl", 1, 25), ("csgo-observer.jsonl.gz", 10, 33)]
)
def test_the_recorded_feeds_get_legal_advice_in_every_competitive_freeze_time(shared_data, live, name, players, posts):
    advised = Counter()
    for body in recorded(shared_data, name):
        live.see(body=body)
        if "provider" not in body:  # another program's test posts, which hold no player
            continue
        competitive = body.get("map", {}).get("mode") == "competitive"
        count = live.check_advice()
        if competitive and body.get("round", {}).get("phase") == "freezetime":
            advised[count] += 1
        elif not competitive:
            assert count == 0
    assert advised == {players: posts}
