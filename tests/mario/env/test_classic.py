import importlib.util
import json

import cv2
import gymnasium
import numpy as np
import pytest
from classic_peer import pads_of, record, side_by_side
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env

from pickset.errors import PicksetError
from pickset.mario.env.classic_batch import OBSERVATIONS
from pickset.mario.game import ram

CLASSIC = "pickset.mario:ClassicMario-v0"
RIGHT = 1
needs_the_real_package = pytest.mark.skipif(
    importlib.util.find_spec("nes_py") is None, reason="needs nes-py, which has a wheel for Python 3.14 only"
)
# Buttons, and what gym-super-mario-bros 9.1.0 gave for them: frames, total reward, x_pos, score and flag_get.
RECORDINGS = {
    "1-2": (  # coins, stamps, a pipe and the flag
        "jjrrwwrrjjddjjhhddjjrrwwjjhhrrjjrrlllljjjjddjjrrllwwrrhhjjrrllwwjjrrrrhhrrjjwwrrrrhh..jj..jjrrddrrrrhhrr..wwjjhh"
        "jjwwjjrrjjjjjjjjrrjjjjrrrrjjrrrrrrrrjjrrwwwwjjrrjjrr..wwjj",
        (1357, 2862, 3161, 1200, True),
    ),
    "1-4": (
        "rrjjrrjjjjjjjjhhwwhhhhrrjjrrjjjjrrjjjjjjrrjjjjjjrrrrjjjjddjjwwddjjrrrrjjjj..wwrrjjrrjjrr..jjjjjjrrrrjj..",
        (830, 2190, 2256, 0, True),
    ),
    "lost-1-1": ("hhhhjjwwrrjjrrrrlljjddjjjjrrrrrrjjjj..wwllrrjjrrrrrrrr", (427, 837, 911, 0, False)),
    "game": ("w" * 61, (481, 172, 296, 0, False)),  # three deaths
}


def play(env, actions):
    """The steps, up to the end of the episode."""
    env.reset(seed=0)
    steps = []
    for action in actions:
        steps.append(env.step(action))
        if steps[-1][2]:
            break
    return steps


@needs_the_real_package
@pytest.mark.parametrize("level", RECORDINGS)
def test_every_step_equals_the_real_packages(level):
    for count, (theirs, ours) in enumerate(side_by_side(level, RECORDINGS[level][0])):
        assert theirs[1:] == ours[1:], f"frame {count}"
        assert [*map(type, theirs[4].values())] == [type(ours[4][key]) for key in theirs[4]]
        if count % 50 == 0:
            assert (theirs[0] != ours[0]).any(2).mean() < 0.001, f"frame {count}"
    assert theirs[2]


@pytest.mark.parametrize("level", RECORDINGS)
def test_recorded_buttons_give_what_the_real_package_gave(level):
    recording, expected = RECORDINGS[level]
    steps = play(gymnasium.make(CLASSIC, level=level, actions="all", observation="ram"), pads_of(recording))
    info = json.loads(json.dumps(steps[-1][4]))  # which takes plain values only
    assert (len(steps), sum(step[1] for step in steps), info["x_pos"], info["score"], info["flag_get"]) == expected


@needs_the_real_package
def test_the_real_packages_action_lists_and_joypad_fit():
    from gym_super_mario_bros import actions
    from nes_py.wrappers import JoypadSpace

    for name in ("RIGHT_ONLY", "SIMPLE_MOVEMENT", "COMPLEX_MOVEMENT"):
        listed = getattr(actions, name)
        envs = [gymnasium.make(CLASSIC, actions=given, observation="ram") for given in (name, listed, "all")]
        envs[2] = JoypadSpace(envs[2], listed)
        assert envs[0].unwrapped.get_action_meanings() == envs[2].get_action_meanings()
        assert len({play(env, np.arange(len(listed)).repeat(8))[-1][0].tobytes() for env in envs}) == 1


@pytest.mark.parametrize("observation", OBSERVATIONS)
def test_gymnasiums_checker_passes(observation):
    check_env(gymnasium.make(CLASSIC, level="1-1,2-1", observation=observation).unwrapped)


def test_the_papers_reward_also_charges_for_going_back_and_pays_for_nothing_else():
    recording, _ = RECORDINGS["1-2"]
    env = gymnasium.make(CLASSIC, level="1-2", actions="all", observation="ram", reward="paper")
    steps = play(env, pads_of(recording))
    strides = np.diff([40, *(step[4]["x_pos"] for step in steps)])
    ticks = np.diff([400, *(step[4]["time"] for step in steps)])
    assert strides.min() < 0
    assert [step[1] for step in steps] == (strides * (abs(strides) <= 5) + ticks).tolist()


def test_power_is_paid_for_and_ram_can_be_written():
    env = gymnasium.make(CLASSIC, observation="ram")
    memory = env.unwrapped.ram
    env.reset()
    memory[ram.POWER] = 2
    observation, reward, _, _, info = env.step(0)
    assert (reward, info["status"], observation[ram.POWER]) == (10, "fireball", 2)


@pytest.mark.parametrize("level", ["1-2", "game"])
def test_skipping_and_stacking_give_what_wrappers_give(level):
    pads, options = pads_of(RECORDINGS[level][0]), {"level": level, "actions": "all", "observation": "grey"}
    frames = play(gymnasium.make(CLASSIC, **options), pads)
    wrapped = wrappers.FrameStackObservation(gymnasium.make(CLASSIC, **options, frame_skip=4), 3)
    native = play(gymnasium.make(CLASSIC, **options, frame_skip=4, frame_stack=3), pads[::4])
    for count, (ours, stacked) in enumerate(zip(native, play(wrapped, pads[::4]), strict=True)):
        four = frames[count * 4 : count * 4 + 4]
        assert np.array_equal(ours[0], stacked[0]) and np.array_equal(ours[0][-1], four[-1][0])
        assert ours[1:4] == (sum(step[1] for step in four), *four[-1][2:4])
        assert all(ours[4][key] == value for key, value in four[-1][4].items() if not key.startswith("reward"))


def test_grey_is_the_rgb_picture_shrunk():
    options = {"level": "1-2", "actions": "all", "frame_skip": 8}
    greys, pictures = (
        play(gymnasium.make(CLASSIC, observation=name, **options), pads_of(RECORDINGS["1-2"][0])[::8])
        for name in ("grey", "rgb")
    )
    for (grey, *_), (picture, *_) in zip(greys, pictures, strict=True):
        shrunk = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (84, 84), interpolation=cv2.INTER_AREA)
        assert np.abs(grey.astype(int) - shrunk).max() <= 1


def test_the_batch_gives_what_gymnasium_makes_of_single_games():
    native, stitched = (
        gymnasium.make_vec(CLASSIC, 2, mode, level="1-1", observation="ram", frame_skip=8)
        for mode in ("vector_entry_point", "sync")
    )
    native.reset(), stitched.reset()
    for _ in range(25):
        (*ours, info), (*expected, expected_info) = native.step([RIGHT, 4]), stitched.step([RIGHT, 4])
        np.testing.assert_equal(ours, expected)
        expected_info["enemy_types"] = np.array(expected_info["enemy_types"].tolist())
        np.testing.assert_equal(info, expected_info)


def test_each_episode_draws_one_of_the_levels():
    env = gymnasium.make(CLASSIC, level="1-1,lost-2-1,generated:4", observation="ram")
    tasks = [env.reset(seed=seed)[1]["task_id"] for seed in range(20)]
    assert set(tasks) == {"SuperMarioBros-1-1-v0", "SuperMarioBros2-2-1-v0", "generated:4"}
    assert tasks == [env.reset(seed=seed)[1]["task_id"] for seed in range(20)]


def test_a_generated_level_is_finished_at_its_flag():
    env = gymnasium.make(CLASSIC, level="generated:1@0", actions="all", observation="ram")
    _, _, terminated, _, info = play(env, pads_of(record("generated:1@0", 80)))[-1]
    assert terminated and info["flag_get"] and info["reward_components"]["completion"] == 50


def test_the_last_axe_ends_the_whole_game_and_a_further_step_is_refused():
    env = gymnasium.make(CLASSIC, level="game", observation="ram")
    env.reset()
    env.unwrapped.ram[[ram.WORLD, ram.STAGE, ram.MODE, ram.TASK]] = 7, 3, 2, 0
    _, _, terminated, _, info = env.step(0)
    assert terminated and info["flag_get"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"actions": "train"}, "no 'train' actions"),
        ({"actions": [["right", "jump"]]}, "lists of right"),
        ({"actions": []}, "lists of right"),
        ({"actions": 7}, "lists of right"),
        ({"observation": "pixels"}, "rgb, grey"),
        ({"reward": "score"}, "classic or paper"),
        ({"frame_skip": 0}, "frame_skip"),
        ({"frame_stack": -4}, "frame_stack"),
        ({"frame_stack": 64, "num_envs": 1000}, "4 GB"),
        ({"autoreset_mode": "Disabled"}, "NextStep or SameStep"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(PicksetError, match=cause):
        gymnasium.make_vec(CLASSIC, **options)


def test_a_pads_byte_is_not_taken_for_an_action():
    env = gymnasium.make(CLASSIC, observation="ram")
    env.reset()
    with pytest.raises(PicksetError, match="actions='all'"):
        env.step(128)
