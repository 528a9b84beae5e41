import numpy as np
import pytest
from league import SHOP

from pickset.buy.catalogue import to_counts, to_names
from pickset.buy.facts.drops import find_drops
from pickset.buy.facts.loadouts import spare_guns, with_loadouts
from pickset.buy.table import to_table
from pickset.buy.table.rounds import to_rounds


def team(*players):
    """Each player is what they had, bought and carried, and then anything else."""
    rows = [
        {"player": str(seat), "money": 9000 - seat, "start_items": had, "bought": bought, "carried": carried}
        | dict(more)
        for seat, (had, bought, carried, *more) in enumerate(players)
    ]
    return with_loadouts(to_rounds(to_table(rows, match="m", round=5, team="A", side="T")))


@pytest.mark.parametrize(
    ("players", "loadouts", "drops"),
    [
        ([("ak47", "ak47", "ak47"), ("", "none", "ak47")], ["ak47", "ak47"], [("ak47", 0, 1)]),
        ([("", "ak47;kevlar", "glock"), ("", "none", "glock")], ["glock ak47 kevlar", "glock"], []),
        ([("", "ak47;ak47", "ak47"), ("", "none", "")], ["ak47", "ak47"], [("ak47", 0, 1)]),
        ([("", "ak47;awp", None), ("", "kevlar", None)], ["awp", "ak47 kevlar"], [("ak47", 0, 1)]),
        ([("awp", "ak47", None), ("", "none", None)], ["awp", "ak47"], [("ak47", 0, 1)]),
        ([("mac10", "ak47", "ak47"), ("", "none", "")], ["ak47", ""], []),
        ([("", "awp", "ak47"), ("", "ak47", "awp")], ["ak47", "awp"], [("awp", 0, 1), ("ak47", 1, 0)]),
    ],
)
def test_all_that_was_paid_for_is_carried_by_somebody(players, loadouts, drops):
    rounds = team(*players)
    assert [" ".join(to_names(carried, held=True)) for carried in rounds.carried] == loadouts
    assert [(drop.item, drop.giver, drop.receiver) for drop in find_drops(rounds)] == drops


@pytest.mark.parametrize(("carried", "known"), [("glock", False), ("ak47;kevlar", True)])
def test_a_loadout_far_short_of_an_unknown_basket_is_unknown(carried, known):
    assert team(("glock", None, carried, ("spent", 3350))).carried_known.tolist() == [known]


@pytest.mark.parametrize(
    ("had", "basket", "spare"),
    [
        ("m4a1_silencer", "m4a1_silencer kevlar", ["m4a1_silencer"]),
        ("mp9", "m4a1", []),
        ("glock", "deagle p250", ["p250"]),
    ],
)
def test_spare_guns(had, basket, spare):
    held, bought = (to_counts(items.split())[None] for items in (had, basket))
    assert to_names(spare_guns(held, bought, np.array(SHOP.prices))[0]) == spare
