import pytest
from buy_rules import PRIMARIES, broken_rules, cost, matches, players, sides
from hypothesis import given
from hypothesis import strategies as st
from toy_matches import toy_table

from pickset.buy.advise import advise
from pickset.buy.catalogue import NAMES, Change, Overrides
from pickset.buy.model.store import load_model
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team
from pickset.errors import PicksetError


@pytest.fixture(scope="module", params=["shipped", "paper"])
def model(request):
    return load_model(None if request.param == "shipped" else request.getfixturevalue("paper_run"))


@given(sides, st.data(), matches)
def test_advice_is_legal_and_affordable(model, side, data, match):
    player, *mates = data.draw(st.lists(players(side), min_size=1, max_size=5))
    enemies = data.draw(st.lists(players("T"), max_size=2))
    advice = advise(side, player, mates=mates, enemies=enemies, match=match, top=8, model=model).advice
    for basket in advice:
        assert not broken_rules(basket.items, side, player.money, player.have, player.damaged)
        assert set(basket.items) <= set(player.allow or NAMES)
        assert basket.cost == cost(basket.items, player.have, player.damaged) == player.money - basket.cash_left
    chances = [basket.probability for basket in advice]
    assert chances == sorted(chances, reverse=True) and 0 <= sum(chances) <= 1.005
    assert len({tuple(basket.items) for basket in advice}) == len(advice)


@given(sides, st.data())
def test_advice_builds_on_what_is_already_bought(model, side, data):
    player = data.draw(players(side))
    whole = advise(side, player, model=model).advice[0].items
    so_far = data.draw(st.permutations(whole))[: data.draw(st.integers(0, len(whole)))]
    shopping = Player(player.money, player.have, so_far, player.allow, player.damaged)
    for basket in advise(side, shopping, model=model).advice:
        held, damaged = player.have, player.damaged
        if {"kevlar", "assaultsuit"} & set(so_far):
            held, damaged = [*{*held, "kevlar"} - {"flashbang"}, *["flashbang"] * held.count("flashbang")], False
        left = player.money - cost(so_far, player.have, player.damaged)
        others = [item for item in so_far if item != "kevlar"]
        assert not broken_rules(others + basket.items, side, 99_999, held, damaged)
        assert 0 <= basket.cash_left == left - cost(basket.items, held, damaged)


@pytest.mark.parametrize(("side", "money"), [("CT", 4300), ("CT", 3900), ("T", 3800)])
def test_a_player_who_names_no_team_mates_buys_their_own_gun(side, money):
    advice = advise(side, Player(money)).advice
    assert all(set(basket.items) & set(PRIMARIES) for basket in advice)


def test_a_full_buy_leads_with_the_call_and_its_odds():
    result = advise("T", Player("$5,000"), match=Match(round=9, losses=2))
    best, (called, *others) = result.advice[0], result.options
    assert {"ak47", "assaultsuit"} <= set(best.items) and best.kind == result.call == called.call == "full buy"
    assert result.reason.startswith("Full buy: ") and "buy ak47" in best.command and "buy vesthelm" in best.command
    assert (called.cash_after_win, called.cash_after_loss) == (best.cash_left + 3250, best.cash_left + 2400)
    assert all(other.round_win < called.round_win and other.spent < called.spent for other in others) and others
    assert called.round_win_interval[0] < called.round_win < called.round_win_interval[1]


@pytest.mark.parametrize(
    ("side", "money", "match", "after", "said"),
    [
        ("CT", 800, Match(), 1900, "A loss leaves you $"),
        ("T", 5000, Match(round=5, losses=3), 2900, "Surviving it without a plant pays nothing"),
        ("T", 5000, Match(score=(3, 12)), None, "A loss ends the match"),
        ("T", 5000, Match(score=(14, 15)), None, "lost after this round"),
        ("CT", 2400, Match(round=12), None, "lost after this round"),
    ],
)
def test_what_a_loss_leaves(side, money, match, after, said):
    best = advise(side, Player(money), match=match).advice[0]
    assert best.cash_after_loss == (after and best.cash_left + after) and said in best.reasons[1]


@pytest.mark.parametrize(
    ("side", "player", "number", "call", "wanted"),
    [
        ("CT", Player(16_000, "mp9"), None, "full buy", {"m4a1", "m4a1_silencer"}),
        ("T", Player(3000, "ak"), None, "full buy", {"kevlar", "assaultsuit"}),
        ("T", Player(4000, "ak, vesthelm", armour=8), None, "full buy", {"kevlar"}),
        ("T", Player(4000, "ak, vesthelm", damaged=True), None, "full buy", {"kevlar"}),
        ("T", Player(2000), 12, "force", {"kevlar", "assaultsuit"}),
        ("T", Player(3000, "vesthelm, smoke, molly, 2x flash"), 6, "full buy", {"ak47"}),
        ("CT", Player(3300, "flash, smoke, vesthelm, kit"), 6, "full buy", {"m4a1", "m4a1_silencer"}),
        ("CT", Player(3200, "incgrenade, vesthelm, kit"), 6, "full buy", {"m4a1", "m4a1_silencer"}),
        ("CT", Player(7000, role="awp"), 6, "full buy", {"awp"}),
    ],
)
def test_what_any_player_would_buy(side, player, number, call, wanted):
    result = advise(side, player, match=Match(round=number))
    assert result.call == call and all(wanted & set(basket.items) for basket in result.advice)


def test_no_cash_in_mid_half_is_no_pistol_round():
    result = advise("T", Player(0), match=Match(round=9))
    assert (result.call, result.advice[0].items, result.advice[0].kind) == ("save", [], "eco")
    assert result.kinds["pistol round"] == 0


def test_a_basket_that_counts_on_a_drop_says_so():
    mates = [Player(12_000, "ak, vesthelm"), Player(9000, "ak, vesthelm"), Player(6000), Player(5500)]
    result = advise("T", Player(2400), mates=mates)
    assert "assaultsuit" in result.advice[0].items and "drops you" in result.advice[0].reasons[0]
    assert [gift.receiver for gift in result.gifts] == [0]


def test_leaving_out_the_explanation_changes_no_basket():
    full, brief = (advise("T", Player(4400), explain=explain).advice for explain in (True, False))
    assert [basket.items for basket in full] == [basket.items for basket in brief]
    assert len(full[0].reasons) > len(brief[0].reasons)


def test_the_enemys_cash_is_seen_or_else_tracked():
    seen = advise("T", Player(5000), enemies=[Player(1000), Player(2000)]).enemy
    assert (seen.cash, seen.cash_interval) == (1500, (1500, 1500))
    pistol = {"round": 1, "player": "me", "side": "T", "money": 800, "start_items": "glock", "bomb_planted": 0}
    won, lost = (advise("T", Player(3000), match=Match(history=[pistol | {"won": won}])).enemy for won in (1, 0))
    assert 1900 < won.cash < 2800 and 3400 < lost.cash < 4200


def test_a_loadout_without_the_usual_rifle_gets_another():
    allow = [name for name in NAMES if name != "ak47"]
    assert {"galilar", "sg556"} & set(advise("T", Player(5500, allow=allow)).advice[0].items)


def test_a_price_patch_needs_no_retraining():
    patched = Match(overrides=Overrides([Change(prices={"ak47": 2000})]))
    before, after = (advise("T", Player(3200), match=match).advice[0] for match in (None, patched))
    assert "ak47" not in before.items and "ak47" in after.items and after.cost <= 3200


@pytest.mark.parametrize("gun", ["m4a1", "m4a1_silencer"])
def test_earlier_rounds_show_a_players_habit(gun):
    history = toy_table(1, 10, guns={"T": "ak47", "CT": gun})
    assert gun in advise("CT", Player(5200, id="p7"), match=Match(history=history)).advice[0].items


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: advise("blue", Player(800)), "no side 'blue'"),
        (lambda: advise("T", Player(800, "laser")), "no item 'laser'"),
        (lambda: advise("T", Player(800, allow="laser")), "no item 'laser'"),
        (lambda: advise("T", Player(-5)), "not an amount"),
        (lambda: advise("T", Player(800, bought="ak")), r"costs \$2,700, more than \$800"),
        (lambda: advise("T", Player(800), top=0), "from 1 to 20"),
        (lambda: advise("T", Player(800), mates=[Player(800)] * 5), "not 6"),
        (lambda: advise("T", Player(800, id="a"), mates=[Player(800, id="a")], match=Match(history=[])), "same id"),
        (lambda: advise("T", Player(800), match=Match(round=0)), "round must be a whole number from 1"),
        (lambda: advise("T", Player(800), match=Match(game="cs1.6")), "no game"),
        (lambda: advise("T", Player(800), match=Match(history=toy_table(2, 2))), "one match"),
        (lambda: advise("T", Player(800), match=Match(history=[{"round": "first"}])), "history"),
        (lambda: advise_team("T", []), "not 0"),
        (lambda: advise("T", Player(800), match=Match(round=3, score=(11, 12))), "round 24, not 3"),
        (lambda: advise("T", Player(800), match=Match(score=(13, 4))), "match is over"),
        (lambda: advise("T", Player(800), match=Match(round=1, losses=4)), "at most 1, not 4"),
        (lambda: advise("T", Player(800), match=Match(score=(5, 0), losses=3)), "at most 1, not 3"),
        (lambda: advise("T", Player(800), match=Match(losses=-1)), "loss count"),
        (lambda: advise("T", Player(99_999)), r"stops at \$16,000"),
        (lambda: advise("T", Player(800, "ak, awp, mac10")), "one primary, not 3"),
        (lambda: advise("T", Player(800, "3x flash")), "3 of the Flashbang"),
        (lambda: advise("T", Player(800, "kit")), "defuse kit"),
        (lambda: advise("T", Player(5000, bought="m4")), "cannot buy the M4A4"),
        (lambda: advise("T", Player(800, role="lurk")), "no role"),
        (lambda: advise("T", Player(800, id="76561198000000001")), "76561198000000001|does not know"),
        (lambda: advise("T", Player(900), call="full buy"), "cannot call"),
        (lambda: advise_team("T", [Player(800), Player(800, "laser")]), "Player 2: There is no item"),
    ],
)
def test_a_bad_question_names_its_cause(ask, cause):
    with pytest.raises(PicksetError, match=cause):
        ask()
