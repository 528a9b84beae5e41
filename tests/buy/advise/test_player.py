from collections import Counter

import pytest
from buy_rules import PRIMARIES, broken_rules, cash, cost, inventories, loadouts, sides
from hypothesis import given
from hypothesis import strategies as st
from toy_matches import toy_table

from pickset.buy.advise import advise
from pickset.buy.catalogue import ITEMS, NAMES, Change, Overrides
from pickset.buy.model.store import load_model
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team
from pickset.errors import PicksetError

players = st.builds(Player, cash, inventories, allow=loadouts, damaged=st.booleans())
matches = st.builds(Match, round=st.none() | st.integers(1, 40), losses=st.none() | st.integers(0, 4))


@pytest.fixture(scope="module", params=["shipped", "paper"])
def model(request):
    return load_model(None if request.param == "shipped" else request.getfixturevalue("paper_run"))


@given(sides, players, st.lists(players, max_size=4), st.lists(players, max_size=2), matches)
def test_advice_is_legal_and_affordable(model, side, player, mates, enemies, match):
    advice = advise(side, player, mates=mates, enemies=enemies, match=match, top=8, model=model).advice
    for basket in advice:
        assert not broken_rules(basket.items, side, player.money, player.have, player.damaged)
        assert set(basket.items) <= set(player.allow or NAMES)
        assert basket.cost == cost(basket.items, player.have, player.damaged) == player.money - basket.cash_left
    chances = [basket.probability for basket in advice]
    assert chances == sorted(chances, reverse=True) and 0 < sum(chances) <= 1.001
    assert len({tuple(basket.items) for basket in advice}) == len(advice)


@given(sides, players, st.data())
def test_advice_builds_on_what_is_already_bought(model, side, player, data):
    whole = advise(side, player, model=model).advice[0].items
    so_far = data.draw(st.permutations(whole))[: data.draw(st.integers(0, len(whole)))]
    shopping = Player(player.money, player.have, so_far, player.allow, player.damaged)
    for basket in advise(side, shopping, model=model).advice:
        assert not broken_rules(so_far + basket.items, side, player.money, player.have, player.damaged)
        assert basket.cash_left == player.money - cost(so_far + basket.items, player.have, player.damaged)


@given(sides, st.lists(players, min_size=1, max_size=5), matches)
def test_every_wallet_in_a_team_plan_is_legal(model, side, team, match):
    plan = advise_team(side, team, match=match, model=model)
    for place, (player, basket) in enumerate(zip(team, plan.players, strict=True)):
        given_away = Counter(gift.item for gift in plan.gifts if gift.giver == place)
        kept = list((Counter(basket.items) - given_away).elements())
        assert given_away <= Counter(basket.items) and set(basket.items) <= set(player.allow or NAMES)
        assert not broken_rules(kept, side, player.money, player.have, player.damaged)
        assert 0 <= basket.cash_left == player.money - cost(basket.items, player.have, player.damaged)
        received = [gift for gift in plan.gifts if gift.receiver == place]
        assert not received or (len(received) == 1 and not set(PRIMARIES) & {*player.have, *basket.items})
    assert all(ITEMS[gift.item].side in (None, side) for gift in plan.gifts)


def test_the_rich_player_arms_the_poor_one():
    team = [Player(9800, "ak, vesthelm"), Player(2100), Player(5200), Player(4900), Player(6000, "awp, kevlar")]
    plan = advise_team("T", team)
    assert [(gift.item, gift.giver, gift.receiver) for gift in plan.gifts] == [("ak47", 0, 1)]
    assert {basket.kind for basket in plan.players} == {"full buy"}


def test_a_full_buy_is_explained():
    best = advise("T", Player("$5,000"), match=Match(round=9, losses=2)).advice[0]
    assert {"ak47", "assaultsuit"} <= set(best.items) and best.kind == "full buy"
    assert best.cash_after_loss == best.cash_left + 2400
    assert "AK-47" in best.reasons[0] and f"${best.cash_after_loss:,}" in best.reasons[1]
    assert "buy ak47" in best.command and "buy vesthelm" in best.command


def test_nobody_saves_in_the_last_round_of_a_half():
    saving, last = (advise("T", Player(2400), match=Match(round=number, losses=2)) for number in (8, 12))
    assert saving.kinds["eco"] > 0.5 > last.kinds["eco"]
    assert last.advice[0].cash_after_loss is None
    assert any("round number" in reason for reason in last.advice[0].reasons)


def test_a_basket_that_counts_on_a_drop_says_so():
    mates = [Player(12_000, "ak, vesthelm"), Player(9000, "ak, vesthelm"), Player(6000), Player(5500)]
    best = advise("T", Player(2400), mates=mates).advice[0]
    assert "assaultsuit" in best.items and "drop" in best.reasons[0]
    assert any("team-mates" in reason for reason in best.reasons[1:])


@pytest.mark.parametrize(("side", "money"), [("CT", 4300), ("CT", 3900), ("T", 3800)])
def test_a_player_who_names_no_team_mates_buys_their_own_gun(side, money):
    advice = advise(side, Player(money)).advice
    assert all(set(basket.items) & set(PRIMARIES) for basket in advice)
    assert 1 >= advice[0].probability >= advice[1].probability >= advice[2].probability > 0


def test_leaving_out_the_explanation_changes_no_basket():
    team = [Player(2400), Player(12_000, "ak, vesthelm")]
    for ask in (
        lambda explain: advise("T", team[0], mates=team[1:], explain=explain).advice,
        lambda explain: advise_team("T", team, explain=explain).players,
    ):
        full, brief = ask(True), ask(False)
        assert [basket.items for basket in full] == [basket.items for basket in brief]
        assert len(full[0].reasons) > len(brief[0].reasons)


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
        (lambda: advise("T", Player(800), top=0), "1 to 20"),
        (lambda: advise("T", Player(800), mates=[Player(800)] * 5), "not 6"),
        (lambda: advise("T", Player(800, id="a"), mates=[Player(800, id="a")]), "same id"),
        (lambda: advise("T", Player(800), match=Match(round=0)), "no round 0"),
        (lambda: advise("T", Player(800), match=Match(game="cs1.6")), "no game"),
        (lambda: advise("T", Player(800), match=Match(history=toy_table(2, 2))), "one match"),
        (lambda: advise("T", Player(800), match=Match(history=[{"round": "first"}])), "history"),
        (lambda: advise_team("T", []), "not 0"),
    ],
)
def test_a_bad_question_names_its_cause(ask, cause):
    with pytest.raises(PicksetError, match=cause):
        ask()
