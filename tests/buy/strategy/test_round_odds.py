import numpy as np
import pytest
from buy_rules import inventories
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.catalogue import CT, T, to_counts
from pickset.buy.strategy import gear
from pickset.buy.strategy.fit import Fights, fit_round_odds
from pickset.buy.strategy.fitted import shipped
from pickset.buy.strategy.round_odds import sigmoid

RIFLE = ["m4a1", "kevlar", "helmet"]


def ratings(team, side=CT):
    """By every fit."""
    players = gear.player_features(np.array([to_counts(items) for items in team]), side)
    return shipped().odds.rating(gear.team_features(players.mean(0)), np.array(side))


@given(
    st.lists(inventories, min_size=5, max_size=5),
    st.sampled_from(["kevlar", "helmet", "ak47", "awp", "defuser", "flashbang"]),
    st.sampled_from([T, CT]),
)
def test_more_gear_is_never_worse(team, item, side):
    assert (ratings([[*team[0], item], *team[1:]], side) >= ratings(team, side) - 1e-5).all()


def test_a_rifle_needs_armour_and_a_team_needs_a_kit_but_not_five_awps():
    assert ratings([["m4a1"]] * 5)[0] < ratings([["famas", "kevlar"]] * 5)[0]
    assert ratings([RIFLE] * 5)[0] < ratings([[*RIFLE, "defuser"], *[RIFLE] * 4])[0]
    sniper = ["awp", *RIFLE[1:]]
    assert ratings([sniper] * 5) == pytest.approx(ratings([sniper, *[RIFLE] * 4]))


def test_a_strong_teams_wins_are_not_credited_to_its_gear():
    """Winners are richer in the next round, and gear does nothing at all."""
    random, meetings, rounds = np.random.default_rng(0), 250, 20
    won = random.random((meetings, rounds + 1)) < sigmoid(random.normal(0, 1, (meetings, 1)))
    rich = np.stack([won[:, :-1], ~won[:, :-1]], axis=-1).reshape(-1, 2, 1)
    features, result = np.where(rich, 1, 0.1) * np.ones(len(gear.FEATURES)), won[:, 1:].ravel().astype(float)

    def edge_of_the_rich(meeting):
        fights = Fights(meeting=meeting, features=features, defending=np.zeros(len(result)), won=result)
        return abs(fit_round_odds([fights], random).edge(features[0], np.zeros(2))[0])

    assert (
        edge_of_the_rich(np.repeat(np.arange(meetings), rounds))
        < 0.15
        < 0.25
        < edge_of_the_rich(np.arange(len(result)))
    )
