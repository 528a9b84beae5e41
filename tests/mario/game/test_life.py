"""The whole game, and scenes that never end."""

import numpy as np

from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life, ram

NOOP, RIGHT, RUN = 0, 1, 3


def whole_game(level="1-1"):
    """The environment, and its one game's memory, at the start of any level of the whole game."""
    env, start = MarioVectorEnv(1, "game", actions="simple"), MarioVectorEnv(1, level).level_starts[0]
    start[ram.WHOLE_GAME] = 1
    env.start_from([0], start)
    env.reset(seed=0)
    return env, env.games["console"][0]


def test_the_game_goes_on_until_the_third_death():
    env, _ = whole_game()
    lives, deaths, terminated = [], 0, [False]
    while not terminated[0]:
        _, reward, terminated, _, info = env.step([RIGHT])  # into the first Goomba
        lives.append(info["lives"][0])
        deaths += reward[0] < -5
    assert (list(dict.fromkeys(lives)), deaths, info["outcome"][0]) == ([3, 2, 1], 3, life.DIED)


def test_a_flag_leads_to_the_next_level_within_a_step():
    env, memory = whole_game()
    for _ in range(600):
        memory[ram.Y] = 32  # he flies
        _, reward, terminated, truncated, info = env.step([RUN])
        assert not terminated[0] and not truncated[0] and reward[0] >= -1
        if info["level"][0]:
            break
    assert (info["level"][0], info["lives"][0], info["x"][0], memory[ram.ROUTINE]) == (1, 3, 40, ram.IN_CONTROL)


def test_the_last_axe_finishes_the_game():
    env, memory = whole_game("8-4")
    memory[[ram.MODE, ram.TASK]] = 2, 0
    _, _, terminated, _, info = env.step([NOOP])
    assert terminated[0] and info["success"][0]


def test_a_warp_ends_the_game():
    env, memory = whole_game("1-2")
    memory[[ram.WORLD, ram.STAGE]] = 3, 0
    _, _, terminated, _, info = env.step([NOOP])
    assert terminated[0] and info["outcome"][0] == life.LEFT_LEVEL


def test_a_scene_with_no_end_ends_the_episode():
    env = MarioVectorEnv(actions="simple")
    env.reset()
    env.games["console"][0, [ram.ROUTINE, 0x776]] = 2, 1  # entering a pipe, and paused
    assert np.array_equal(env.step([NOOP])[4]["outcome"], [life.LEFT_LEVEL])
