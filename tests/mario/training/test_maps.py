"""The measure of progress that training rewards."""

import numpy as np
import pytest

from pickset.mario.agents.presets import Settings
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life, ram
from pickset.mario.training.maps import LevelMap, cell_key, explore
from pickset.mario.training.practice import GrowingClock, Practice
from pickset.mario.training.routes import join_routes, lead_in
from pickset.nes import layout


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


def test_a_lead_in_follows_the_route_even_to_the_left():
    env, random = MarioVectorEnv(), np.random.default_rng(0)
    code, game = env.console.frame_code, life.new_games(1, random)[0]
    life.begin(game, env.level_starts[0])
    life.press(code, game, layout.RIGHT, 60, 0.0)
    life.press(code, game, 0, 40, 0.0)
    start, keys = game["console"].copy(), set()
    for _ in range(50):
        life.press(code, game, layout.LEFT, 1, 0.0)
        keys.add(cell_key(game["console"]))
    keys = np.array(sorted(keys))
    routes = join_routes([LevelMap(keys, 100 * np.arange(len(keys)), start[None])])  # the finish lies leftwards
    moved = [ram.x_of(lead_in(env, start, 0, routes, random), 0) - ram.x_of(start, 0) for _ in range(30)]
    assert np.mean(moved) < -10 and len(set(moved)) > 10


def test_the_papers_clock_cuts_an_episode_after_fifty_ticks():
    env = GrowingClock(MarioVectorEnv(actions="simple"))
    env.reset()
    while not (result := env.step([0]))[3][0]:
        pass
    assert not result[2][0]
    assert env.unwrapped.peek()["clock"][0] == 350
