import zlib

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from pickset.errors import PicksetError
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life, ram
from pickset.mario.game.rom import rom_path
from pickset.mario.levels import LEVELS

NOOP, RIGHT = 0, 1  # slots of the fixed sets


def play_out(env, slot):
    rewards = []
    while True:
        _, reward, terminated, truncated, info = env.step([slot])
        rewards.append(reward[0])
        if terminated[0] or truncated[0]:
            return rewards, terminated[0], info


def trace(seed, steps=150, **options):
    env, random = MarioVectorEnv(16, **options), np.random.default_rng(0)
    env.reset(seed=seed)
    return [env.step(random.integers(64, size=16))[0] for _ in range(steps)]


@pytest.mark.parametrize("observation", ["tiles", "pixels"])
def test_gymnasiums_checker_passes(observation):
    check_env(gymnasium.make("pickset.mario:Mario-v0", observation=observation).unwrapped)


def test_all_levels_start_and_keep_to_their_space():
    env = gymnasium.make_vec("pickset.mario:Mario-v0", num_envs=32, level="all", threads=1)
    env.reset(seed=0)
    assert env.unwrapped.games["level"].tolist() == list(range(len(LEVELS)))
    env.action_space.seed(0)
    for _ in range(100):
        assert env.step(env.action_space.sample())[0] in env.observation_space


def test_reward_is_distance_less_time_and_a_death_costs_fifteen():
    env = MarioVectorEnv(actions="simple")
    env.reset()
    rewards, terminated, info = play_out(env, RIGHT)  # into the first Goomba
    assert terminated
    assert not info["success"][0]
    ticks = 400 - env.games["clock"][0]
    assert sum(rewards) == pytest.approx(info["x"][0] - 40 - ticks - 15, abs=2)  # the last frame's stride is clipped


def test_running_out_of_time_truncates():
    env = MarioVectorEnv(actions="simple")
    env.reset()
    env.games["console"][0, ram.CLOCK : ram.CLOCK + 3] = 0, 0, 2
    _, terminated, info = play_out(env, NOOP)
    assert not terminated
    assert info["outcome"][0] == life.OUT_OF_TIME


def test_an_ended_game_restarts_at_the_next_step_with_a_fresh_offer():
    env = MarioVectorEnv()
    first, _ = env.reset(seed=0)
    assert np.array_equal(env.step([0])[0]["actions"], first["actions"])
    play_out(env, 1)
    observation, reward, terminated, truncated, info = env.step([1])
    assert (reward[0], terminated[0], truncated[0], info["x"][0]) == (0, False, False, 40)
    assert not np.array_equal(observation["actions"], first["actions"])


def test_with_one_episode_an_ended_game_stands_still_until_reset():
    env = MarioVectorEnv(1, actions="simple", one_episode=True)
    env.reset(seed=0)
    rewards, _, end = play_out(env, RIGHT)
    more, _, still = play_out(env, RIGHT)
    assert more == [0] and still["x"] == end["x"] > 40
    env.reset()
    assert play_out(env, RIGHT)[0] == rewards


def test_an_offer_can_change_at_every_step():
    first, second = trace(0, 2, offer_each_step=True)
    assert not np.array_equal(first["actions"], second["actions"])


def test_the_seed_decides_play_and_the_threads_do_not():
    one, two, other = (trace(seed, threads=threads, sticky=0.25)[-1] for seed, threads in ((1, 1), (1, 2), (2, 1)))
    assert np.array_equal(one["state"], two["state"])
    assert not np.array_equal(one["state"], other["state"])


def test_m7_frames_are_copies_pushed_once_for_each_press():
    env = MarioVectorEnv(observation="pixels")
    first = env.reset(seed=0)[0]["state"]
    kept = first.copy()
    assert first[0].any((1, 2)).tolist() == [False, False, False, True]
    stacks = [env.step([1])[0]["state"][0] for _ in range(12)]
    assert np.array_equal(first, kept)
    assert np.array_equal(stacks[-1][:2], stacks[-2][2:])
    assert not np.array_equal(stacks[-1][2:], stacks[-2][2:])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": "9-1"}, "no level '9-1'"),
        ({"observation": "ram"}, "no 'ram' observation"),
        ({"actions": "test", "offer": 200}, "from 3 to 89"),
        ({"sticky": 1.5}, "probability"),
        ({"presses": 5}, "2, 3 or 4"),
        ({"rom": "nowhere.nes"}, "super-mario-bros.nes"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(PicksetError, match=cause):
        MarioVectorEnv(**options)


def test_another_rom_is_refused(tmp_path):
    (tmp_path / "other.nes").write_bytes(rom_path().read_bytes()[:-1] + b"?")
    with pytest.raises(PicksetError, match="another game or revision"):
        MarioVectorEnv(rom=tmp_path / "other.nes")


@pytest.mark.parametrize("slot", [-1, 64])
def test_a_slot_outside_the_offer_is_refused(slot):
    env = MarioVectorEnv()
    env.reset()
    with pytest.raises(PicksetError, match="0 to 63"):
        env.step([slot])


def test_stored_agents_see_what_they_were_trained_on():
    env = MarioVectorEnv(32, "all", "both", sticky=0.1, random_start=5, threads=1)
    random, total = np.random.default_rng(0), 0
    env.reset(seed=0)
    for _ in range(200):
        observation, reward, *_ = env.step(np.where(random.random(32) < 0.7, 1, random.integers(64, size=32)))
        for part in (observation["state"], observation["teacher_state"], observation["actions"], reward):
            total = zlib.crc32(part, total)
    assert total == 2001838313  # as version 0.1.0 gave


def test_a_wrapper_can_read_cut_and_restart_games():
    env = MarioVectorEnv(2, actions="simple")
    env.reset(seed=0)
    for _ in range(10):
        env.step([RIGHT, RIGHT])
    games = env.peek()
    snapshot, x = games["console"][0].copy(), games["x"][0]
    with pytest.raises(ValueError, match="read-only"):
        games["x"] = 0
    env.start_from([1], snapshot)
    assert env.cut(np.array([True, True])).all()
    assert not env.cut(np.array([True, True])).any()
    assert env.step([RIGHT, RIGHT])[4]["x"].tolist() == [40, x]
