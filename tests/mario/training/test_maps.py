"""The measure of progress that training rewards."""

import numpy as np
import pytest

from pickset.mario.agents.presets import Settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life
from pickset.mario.training.maps import explore
from pickset.mario.training.practice import GrowingClock, Practice


@pytest.mark.parametrize("level", ["1-2", "4-4"])  # one ends through a pipe, the other loops
def test_an_episode_earns_no_more_than_the_way_to_the_finish(level):
    env, random = MarioVectorEnv(64, level), np.random.default_rng(0)
    level_map = explore(env.console.frame_code, env.split, env.level_starts[0], random)
    assert level_map.distances.min() < 16
    practice = Practice(env, [level_map], Settings())
    practice.reset(seed=0)
    earned, first_left, most = np.zeros(64), practice._trails["left"].copy(), 0
    for _ in range(600):
        starting = env.peek()["outcome"] != life.PLAYING
        _, reward, terminated, _, _ = practice.step(random.integers(2, size=64))  # the jump and right actions
        left = practice._trails["left"]
        earned, first_left = np.where(starting, 0, earned + reward), np.where(starting, left, first_left)
        counted = ~terminated & (first_left >= 0)
        assert (earned <= (first_left - left) * 0.01 + 1e-6)[counted].all()  # so a circle adds up to nothing
        most = max(most, earned.max())
    assert most > 1


def test_the_papers_clock_cuts_an_episode_after_fifty_ticks():
    env = GrowingClock(MarioVectorEnv(actions="simple"))
    env.reset()
    while not (result := env.step([0]))[3][0]:
        pass
    assert not result[2][0]
    assert env.unwrapped.peek()["clock"][0] == 350
