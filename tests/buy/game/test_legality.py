import numpy as np
import pytest
from buy_rules import PRIMARIES, broken_rules, cash, cost, inventories, sides
from hypothesis import given, settings
from hypothesis import strategies as st

from pickset.buy.catalogue import NAMES, SIDES, load_catalogue, to_counts
from pickset.buy.game.legality import Menu, open_wallets
from pickset.buy.game.spelling import parse_items


def wallet(side, money, held, gifts="none", damaged=False):
    shopper = np.zeros(1, int), np.array([SIDES.index(side)]), np.array([money]), to_counts(held)[None]
    return open_wallets([load_catalogue()], *shopper, gifts=gifts, damaged=np.array([damaged]))


@settings(max_examples=200)
@given(sides, cash, inventories, st.booleans(), st.lists(st.sampled_from(NAMES + NAMES[34:] * 4), max_size=4))
def test_the_mask_is_the_rules(side, money, held, damaged, basket):
    held = [name for name in held if name not in PRIMARIES]
    purse, counts = wallet(side, money, held, damaged=damaged), to_counts(basket)[None]
    legal = not broken_rules(basket, side, money, held, damaged)
    assert purse.can_buy(counts)[0] == legal
    assert purse.allows(Menu(np.vstack([counts, np.eye(len(NAMES))])))[0, 0] == legal
    assert not legal or purse.pay(counts).cash[0] == money - cost(basket, held, damaged)


@pytest.mark.parametrize(
    ("held", "basket", "gifts", "legal"),
    [
        ("ak", "galil", "none", False),
        ("galil", "ak", "none", True),
        ("ak", "ak, ak", "guns", True),
        ("ak", "5x ak", "guns", False),
        ("smoke", "smoke", "guns", False),
        ("smoke", "smoke", "all", True),
    ],
)
def test_gifts_go_past_what_the_buyer_can_use(held, basket, gifts, legal):
    assert wallet("T", 16_000, parse_items(held), gifts).can_buy(to_counts(parse_items(basket))[None])[0] == legal


def test_a_loadout_closes_the_rest_of_the_shop():
    purse = wallet("CT", 16_000, []).only(to_counts(["m4a1", "ak47"]) > 0)
    assert [NAMES[item] for item in np.flatnonzero(purse.allows(Menu(np.eye(len(NAMES))))[0])] == ["m4a1"]
