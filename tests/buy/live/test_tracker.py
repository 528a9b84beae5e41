import pytest
from follower import Follower
from game_feed import Seat

from pickset.buy.live.feed import read_post
from pickset.errors import PicksetError


@pytest.fixture
def live():
    return Follower()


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
    assert (match.round, match.score, match.losses, match.enemy_losses) == (3, (1, 1), 1, 1)
    assert [(row["round"], row["bought"], row["won"]) for row in match.history] == [(1, "kevlar", 0), (2, "deagle", 1)]
    assert live.advice().players[0].advice != live.restarted().advice().players[0].advice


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
    assert (live.me().cash, live.me().items) == (2700, ["usp_silencer"])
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
    live.game.results = []
    vars(live.game).update(change)
    assert (live.see().status, live.see().buyers) == (status, [])
    live.game.mode, live.game.map_phase = "competitive", "live"
    assert live.history() == []


def test_the_menu_keeps_the_match_and_another_map_does_not(live):
    live.play("T")
    assert live.see(body={"provider": live.body["provider"]}).status == "menu"
    assert len(live.history()) == 1
    live.game.map, live.game.results = "de_mirage", []
    assert live.history() == []


def test_a_restored_round_voids_what_came_after(live):
    for item in ("p250", "deagle", "elite"):
        live.play("T", item)
    live.game.score["T"] = 1
    assert [row["bought"] for row in live.history()] == ["p250"]


def test_what_was_not_seen_whole_is_unknown(live):
    live.game.score, live.game.me.money = {"T": 5, "CT": 3}, 5000
    live.game.me.buy("m4a1")
    assert (live.me().cash, live.me().primary) == (2100, "m4a1")
    live.play("CT", "kevlar")
    live.see()
    live.game.end("CT")  # nothing more of round 10 arrives, nor anything of round 11
    live.game.end("T")
    live.game.freeze()
    assert [(row["round"], row["money"], row["bought"]) for row in live.history()] == [
        (9, None, None),
        (10, 4700, None),
        (11, None, None),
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
    assert live.advice().notes == ["player10 has no cash or gear, and is taken for a coach."]


def test_an_observer_sees_who_paid_for_a_gift():
    live = Follower(observer=True)
    giver, receiver = live.game.seats[5:7]
    giver.money = 9000
    live.see()
    giver.money -= 2700
    receiver.get("ak47")
    live.play("T")
    assert [row["bought"] for row in live.history()[:2]] == ["ak47", "none"]


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b'{"map": {"round": -1}}', b'{"player": {"state": {"money": "x"}}}']
)
def test_a_body_that_is_no_post_is_refused(body):
    with pytest.raises(PicksetError, match="not a post"):
        read_post(body)


def test_purchases_and_refunds_make_the_row(live):
    me = live.game.me
    me.money = 6000
    live.see()
    me.buy("m4a1", "flashbang", "flashbang", "assaultsuit")
    assert (live.me().cash, live.me().armour, live.me().primary) == (1700, 100, "m4a1")
    me.weapons.remove("m4a1")
    me.money += 2900
    live.play("T")
    assert [(row["money"], row["bought"]) for row in live.history()] == [(6000, "assaultsuit;flashbang;flashbang")]


def test_the_scoreboard_gives_a_restart_the_results_of_this_half(live):
    for winner, bomb in (("T", None), ("CT", "defused"), ("CT", None)):
        live.game.bomb = bomb
        live.play(winner)
    rows = [(row["team_score"], row["enemy_score"], row["won"], row["bomb_planted"]) for row in live.history()]
    assert rows == [(0, 0, 0, 0), (0, 1, 1, 1), (1, 1, 1, 0)]
    after = live.restarted().history()
    assert [(row["team_score"], row["enemy_score"], row["won"], row["bomb_planted"]) for row in after] == [
        (0, 0, 0, None),
        *rows[1:],
    ]
    assert {(row["money"], row["bought"], row["died"]) for row in after} == {(None, None, None)}


@pytest.mark.parametrize("listed", [27, 3])
def test_only_this_half_is_taken_from_the_scoreboard_however_overtime_is_numbered(live, listed):
    live.game.score = {"T": 14, "CT": 14}
    live.game.results = ["ct_win_time"] * listed + ["t_win_bomb"]
    assert [(row["round"], row["won"], row["bomb_planted"]) for row in live.history()] == [(28, 0, 1)]


def test_a_result_that_was_missed_is_read_from_the_score(live):
    live.see()
    live.game.end("CT")
    live.game.freeze()
    live.game.results = []  # a cfg of the first release does not ask for them
    assert [row["won"] for row in live.history()] == [1]


def test_a_start_after_the_plant_is_too_late_to_buy(live):
    live.game.phase, live.game.bomb = "live", "planted"
    assert live.see().status == "playing"


def test_a_name_cut_inside_a_character_is_read():
    post = read_post(b'{"player": {"name": "Zo\xc3"}}')
    assert post.player.name == "Zo\ufffd"
