import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import actions
from pickset.nes.layout import LEFT, RIGHT, A, B

seeds = st.integers(0, 2**31 - 1)


def parts(split):
    return [set(actions.members(split, part).tolist()) for part in range(3)]


def test_there_are_576_distinct_actions_and_none_holds_left_with_right():
    buttons, descriptions = actions.describe(np.arange(576), 2)
    assert len(np.unique(descriptions, axis=0)) == 576
    assert not (buttons & (LEFT | RIGHT) == LEFT | RIGHT).any()
    (row,) = np.flatnonzero((buttons == [A | RIGHT, B | LEFT]).all(1))
    assert descriptions[row].tolist() == [1, 0, 0, 0, 1, 0, 1, 0, 1, 0]
    assert actions.action_name(buttons[row]) == "A+right, B+left"


def test_sufficient_sets_have_the_papers_sizes():
    assert np.bincount([actions.sufficient_sets(action, 2) for action in range(576)]).tolist() == [496, 32, 32, 16]


@given(seeds)
def test_m2_splits_are_disjoint_and_each_has_its_own_sufficient_sets(seed):
    train, validation, test = parts(actions.make_split(seed))
    assert sorted([*train, *validation, *test]) == list(range(1, 576))
    assert len(validation) == len(test) == 86
    for part in (train, validation, test):
        assert {actions.sufficient_sets(action, 2) for action in part} == {0, 1, 2, 3}


@given(seeds)
def test_held_out_combinations_occur_in_no_training_action(seed):
    train, _, test = parts(actions.make_split(seed, hold_out="combinations"))
    seen = set(actions.describe(np.array(list(train)), 2)[0].ravel())
    assert all(set(buttons) - seen for buttons in actions.describe(np.array(list(test)), 2)[0])


@given(seeds, st.sampled_from(actions.SPLITS), st.integers(3, 64), st.sampled_from([2, 3, 4]))
def test_an_offer_follows_the_protocol(seed, name, size, presses):
    env = MarioVectorEnv(2, actions=name, offer=size, presses=presses, split_seed=seed)
    env.reset(seed=seed)
    for jump, right, noop, *others in env.ids.tolist():
        assert actions.sufficient_sets(jump, presses) & actions.JUMP_SET
        assert actions.sufficient_sets(right, presses) & actions.RIGHT_SET
        assert noop == actions.NOOP
        assert len(set(others)) == size - 3
        assert {actions.part_of(env.split, action) for action in (jump, right, *others)} == {actions.split_index(name)}


def test_three_press_actions_split_in_the_same_shares():
    shares = [len(part) / 13_823 for part in parts(actions.make_split(0, presses=3))]
    assert shares == pytest.approx([0.7, 0.15, 0.15], abs=0.01)
