import json
import random
from collections import Counter

import pytest
from game_feed import Game, Seat, illegal, recorded
from hypothesis import given, settings
from hypothesis import strategies as st

from pickset.buy.catalogue import ITEMS, load_catalogue
from pickset.buy.live.advice import LiveAdvisor
from pickset.buy.live.feed import read_post
from pickset.buy.live.tracker import Tracker
from pickset.errors import PicksetError


class Follower:
    def __init__(self, observer=False):
        self.game, self.tracker, self.advisor = Game(observer), Tracker(), LiveAdvisor()

    def see(self, seconds=1, body=None):
        self.body = body or self.game.post(seconds)
        self.tracker.update(post := read_post(json.dumps(self.body)))
        self.shop = load_catalogue(post.provider.game, post.provider.date)
        return self.tracker.situation()

    def me(self):
        return self.see().buyers[0].shoppers[0].player

    def history(self):
        return self.see().buyers[0].match.history

    def play(self, winner, *items):
        """From freeze time to the next."""
        for step in (lambda: None, lambda: self.game.me.buy(*items), self.game.go, lambda: self.game.end(winner)):
            step()
            self.see()
        self.game.freeze()

    def check_advice(self):
        """How many players are advised; all of them legally."""
        people = {p["name"]: p for p in self.body.get("allplayers", {}).values()}
        teams = self.advisor.advise(self.tracker.situation())
        for team in teams:
            for at, player in enumerate(team.players):
                person = people.get(player.name) or self.body["player"]
                gifts = [gift.item for gift in team.gifts if gift.giver == at]
                assert player.advice and player.cash == person["state"]["money"]
                for basket in player.advice:
                    assert illegal(basket.items, person, self.shop, gifts) is None, (basket.items, person)
                    assert basket.cash_left == player.cash - basket.cost
        return sum(len(team.players) for team in teams)


@pytest.fixture
def live():
    return Follower()


def test_advice_follows_purchases_and_refunds(live):
    me = live.game.me
    me.money = 6000
    assert (live.me().money, live.me().bought) == (6000, ())
    me.buy("m4a1", "flashbang", "flashbang", "assaultsuit")
    assert (live.me().money, live.me().bought) == (6000, ("assaultsuit", "flashbang", "flashbang", "m4a1"))
    me.weapons.remove("m4a1")
    me.money += 2900
    assert (live.me().money, live.me().bought) == (6000, ("assaultsuit", "flashbang", "flashbang"))
    assert live.check_advice() == 1


def test_gifts_count_as_part_of_the_start(live):
    live.game.me.money = 6000
    live.see()
    live.game.me.get("awp")
    assert (live.me().money, live.me().have, live.me().bought) == (6000, ("awp", "usp_silencer"), ())
    live.game.me.money -= 2900  # a rifle for somebody whom this client cannot see
    assert (live.me().money, live.me().bought) == (3100, ())


@pytest.mark.parametrize(("armor", "price"), [(100, 350), (60, 1000)])
def test_a_helmet_costs_less_only_over_whole_kevlar(live, armor, price):
    live.game.me.money, live.game.me.armor = 3000, armor
    assert live.me().damaged == (armor < 100)
    live.game.me.buy("assaultsuit")
    assert live.game.me.money == 3000 - price
    assert (live.me().money, live.me().bought, "helmet" in live.me().have) == (3000, ("assaultsuit",), False)
    live.check_advice()


def test_the_shop_stays_open_for_a_while_and_kills_are_not_refunds(live):
    me = live.game.me
    live.see()
    me.buy("flashbang")
    live.see()
    live.game.go()
    live.see()
    me.weapons.remove("flashbang")
    me.money, me.kills = me.money + 300, 1
    live.see()
    me.buy("defuser")
    assert live.see(5).status == "buying"
    assert live.see(20).status == "playing"
    live.game.end("CT")
    assert live.see().status == "round over"
    live.game.freeze()
    (row,) = live.history()
    assert (row["money"], row["bought"], row["spent"], row["won"], row["died"]) == (800, "defuser;flashbang", 600, 1, 0)


def test_earlier_rounds_reach_the_model(live):
    live.play("T", "kevlar")
    live.play("CT", "deagle")
    match = live.see().buyers[0].match
    assert (match.round, match.score, match.losses) == (3, (1, 1), 1)
    assert [(row["round"], row["bought"], row["won"]) for row in match.history] == [(1, "kevlar", 0), (2, "deagle", 1)]
    newcomer = Follower()
    newcomer.see(body=live.body)
    informed, fresh = (one.advisor.advise(one.tracker.situation())[0].players[0].advice for one in (live, newcomer))
    assert informed != fresh


def test_a_watched_player_is_never_the_user(live):
    game, other = live.game, live.game.seats[1]
    live.see()
    game.go()
    game.me.die()
    live.see()
    game.on_screen, other.money = other, 9000
    other.buy("awp")
    assert live.see().status == "watching"
    game.end("T")
    live.see()
    game.freeze()
    game.on_screen = other
    assert (live.see().status, live.see().buyers) == ("watching", [])
    game.on_screen = game.me
    assert (live.me().money, live.me().have) == (2700, ("usp_silencer",))
    assert [(row["bought"], row["died"]) for row in live.history()] == [(None, 1)]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"mode": "casual"}, "other mode"),
        ({"map_phase": "warmup"}, "warm-up"),
        ({"map_phase": "gameover"}, "match over"),
    ],
)
def test_no_advice_outside_a_competitive_round(live, change, status):
    live.play("T")
    vars(live.game).update(change)
    assert (live.see().status, live.see().buyers) == (status, [])
    live.game.mode, live.game.map_phase = "competitive", "live"
    assert live.history() == []


def test_the_menu_keeps_the_match_and_another_map_does_not(live):
    live.play("T")
    assert live.see(body={"provider": live.body["provider"]}).status == "menu"
    assert len(live.history()) == 1
    live.game.map = "de_mirage"
    assert live.history() == []


def test_a_restored_round_voids_what_came_after(live):
    for item in ("p250", "deagle", "elite"):
        live.play("T", item)
    live.game.score["T"] = 1
    assert [row["bought"] for row in live.history()] == ["p250"]


def test_what_was_not_seen_whole_is_unknown(live):
    live.game.score, live.game.me.money = {"T": 5, "CT": 3}, 5000
    live.game.me.buy("m4a1")
    assert (live.me().money, live.me().have) == (2100, ("m4a1", "usp_silencer"))
    live.play("CT", "kevlar")
    live.see()
    live.game.end("CT")  # nothing more of round 10 arrives, nor anything of round 11
    live.game.end("T")
    live.game.freeze()
    assert [(row["round"], row["money"], row["bought"]) for row in live.history()] == [
        (9, None, None),
        (10, 4700, None),
    ]
    assert live.see().round == 12
    assert live.check_advice() == 1


def test_an_observer_gets_all_ten_and_no_coach():
    live = Follower(observer=True)
    coach = Seat(10, "CT")
    coach.money = 0
    live.game.seats.insert(1, coach)
    teams = live.see().buyers
    assert [(team.side, len(team.shoppers), len(team.enemies)) for team in teams] == [("T", 5, 5), ("CT", 5, 5)]
    assert "player10" not in [shopper.name for shopper in teams[1].shoppers]
    assert live.check_advice() == 10


def test_an_observer_sees_who_paid_for_a_gift():
    live = Follower(observer=True)
    giver, receiver = live.game.seats[5:7]
    giver.money = 9000
    live.see()
    giver.money -= 2700
    receiver.get("ak47")
    live.play("T")
    assert [row["bought"] for row in live.history()[:2]] == ["ak47", "none"]


def test_a_loadout_holds_the_advice(live):
    live.game.me.money, live.game.score = 9000, {"T": 3, "CT": 3}
    (team,) = live.advisor.advise(live.see(), {"CT": ["aug", "kevlar"]})
    assert {item for basket in team.players[0].advice for item in basket.items} == {"aug", "kevlar"}


@settings(max_examples=12)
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


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b'{"map": {"round": -1}}', b'{"player": {"state": {"money": "x"}}}']
)
def test_a_body_that_is_no_post_is_refused(body):
    with pytest.raises(PicksetError, match="not a post"):
        read_post(body)
