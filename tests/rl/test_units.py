from dataclasses import replace

import numpy as np
import pytest
from toy import LEARNERS, QUICK, Doors

from pickset import rl
from pickset.rl.dqn import DQN
from pickset.rl.units import Moments, Units

ODD = {
    "small": {"state": (1e-4, 300), "reward": (1e-4, 0), "price": 1e-6},
    "large": {"state": (1e5, -1e7), "reward": (1, 100), "price": 5000, "ending": "terminated", "first": 1},
}


@pytest.mark.parametrize("units", ODD)
@pytest.mark.parametrize("learner", LEARNERS)
def test_it_learns_in_any_units(tmp_path, learner, units):
    settings = replace(LEARNERS[learner], validate_every=10**6)
    settings = replace(settings, steps_per_update=32) if learner == "dqn" else settings
    agent = rl.train(Doors(**ODD[units]), tmp_path, settings, steps=8_000, quiet=True)
    plain_rewards = Doors(200, **ODD[units] | {"reward": (1, 0)})
    assert rl.evaluate(agent, plain_rewards).returns.mean() > -1  # the best is about -0.6, and random play -2


def measured(usual, last, longest, discount=0.9):
    units = Units(discount)
    for name, values in {"reward": usual, "last_reward": last, "age": [longest], "last_age": [2] * len(last)}.items():
        units.moments[name].add(np.array(values))
    return units.reward_unit()


def test_centring_rewards_moves_all_returns_alike_however_long_the_episode():
    unit, shifts = measured([100, 101, 103], [99], longest=9), []
    for length in (1, 2, 7):
        reward, weights = np.linspace(90, 110, length), 0.9 ** np.arange(length)
        shifts.append(reward @ weights - unit.convert(reward, np.arange(length) == length - 1) @ weights / unit.scale)
    assert unit.centre > 0
    assert shifts == pytest.approx([shifts[0]] * 3, rel=1e-5)


def test_rewards_that_are_all_alike_keep_their_sign():
    assert measured([-50] * 9, [], 9).convert(np.array([-50]), np.array([False])) == pytest.approx(-0.1)
    assert measured([0] * 9, [], 9).scale == 1


def test_moments_in_parts_are_those_of_the_whole():
    rows, moments = np.random.default_rng(0).normal(1e6, [1, 1e-3], (100, 2)), Moments.empty()
    for part in np.split(rows, [0, 1, 30]):
        moments.add(part)
    assert np.allclose([moments.mean, moments.variance], [rows.mean(0), rows.var(0)], rtol=1e-5, atol=0)


def test_descriptions_that_never_repeat_take_bounded_memory():
    learner = DQN(Doors(size=256), replace(QUICK, description_megabytes=4, steps_per_update=320))
    learner.start()
    for _ in range(100):  # 20 MB of descriptions
        learner.advance()
        assert learner.player.table.nbytes < 4.5 * 2**20
    rows = learner.replay.sample(500, 1, learner.random)
    assert learner.player.table.descriptions[learner.replay.action[rows]].any(1).all()
