import numpy as np
import pytest

from pickset.mario.agents.presets import make_settings
from pickset.mario.game import life, ram
from pickset.mario.game.rom import load_rom
from pickset.mario.levels.level import OWN_AREA, Level
from pickset.mario.training.loop import training_env
from pickset.mario.training.maps import WARP, LevelMap, cell_key, explore
from pickset.mario.training.practice import Practice
from pickset.mario.training.starts import Starts
from pickset.nes import layout


def zero_shot(**changes):
    settings = make_settings("zero-shot", {"games": 32, "daring_steps": 0} | changes)
    return Practice(training_env(settings, threads=1), [], settings)


def test_zero_shot_never_acts_in_a_real_level_and_goes_back_to_before_its_failures():
    practice, random, retries = zero_shot(), np.random.default_rng(0), 0
    practice.reset(seed=0)
    games = practice.unwrapped.peek()
    for _ in range(300):
        starting = games["outcome"] != life.PLAYING
        practice.step(random.integers(2, size=32))
        assert (games["console"][games["outcome"] == life.PLAYING, ram.AREA_NUMBER] == OWN_AREA).all()
        retries += np.count_nonzero(games["x"][starting] > 100)
    assert retries > 20


def test_a_generated_level_is_finished_at_its_exit_pipe(monkeypatch):
    cave = Level("underground", 1, bytes.fromhex("50024fcafd"), b"\xff").start(load_rom())
    monkeypatch.setattr(Starts, "generated", lambda _, count: (cave, 4000))
    practice = zero_shot(actions="simple", games=1)
    practice.reset(seed=0)
    while not any((result := practice.step([1]))[2:4]):
        pass
    assert (result[1][0], result[2][0], result[3][0]) == (5, True, False)


def test_levels_that_fail_are_drawn_more_often_and_most_from_where_he_seldom_gets_clear():
    class Map:
        starts = np.zeros((10, 1))

        def distances_of_starts():
            return np.full(10, 1000)

    starts, seldom, never = Starts(load_rom(), np.zeros((2, 1)), [Map, Map], 1), 3, 7
    starts.random = np.random.default_rng(0)
    for turn in range(300):
        assert not starts.note(0, 0, False, 990) and not starts.note(1, 0, True, 500)
        assert starts.note(1, never, True, 990)
        starts.note(1, seldom, True, 990 if turn % 5 else 500)
    levels, drawn = starts.mapped(2000)
    assert 0.98 < levels.mean() < 0.997  # weights of 1.01 and 0.01
    assert drawn.count(seldom) > 4 * drawn.count(never) > 4 * drawn.count(0) > 0


def first_ending(practice, action):
    """The reward, and whether it terminated, at the end of an episode of one action."""
    practice.reset(seed=0)
    while not any((result := practice.step([action]))[2:4]):
        pass
    return result[1][0], result[2][0]


@pytest.mark.parametrize("cost", [1.0, 9.0])
def test_waiting_does_not_escape_a_dear_death(monkeypatch, cost):
    pit = Level("ground", 1, bytes.fromhex("50018c07fd"), b"\xff").start(load_rom())
    monkeypatch.setattr(Starts, "generated", lambda _, count: (pit, 4000))
    practice = zero_shot(games=1, actions="simple", death=cost)
    assert first_ending(practice, action=1) == (-cost, True)
    assert first_ending(practice, action=0) == (1 - cost, False)


def test_running_on_past_a_generated_levels_last_object_costs_a_death(monkeypatch):
    coins = Level("ground", 1, bytes.fromhex("500142c0fd"), b"\xff")  # in column 20, and then no goal
    monkeypatch.setattr("pickset.mario.training.starts.generate", lambda *_: coins)
    practice = zero_shot(games=1, actions="simple", death=3.0)
    assert first_ending(practice, action=1) == (-3, True)
    assert 320 < practice.unwrapped.peek()["x"][0] < 336


def test_a_failed_check_of_a_maze_is_another_cell_of_the_map():
    passed, failed = np.zeros((2, layout.STATE_SIZE), np.uint8)
    failed[ram.LOOP_CHECKS_MADE] = 2
    assert cell_key(passed) != cell_key(failed)


def test_leaving_the_route_for_good_ends_the_episode_like_a_death():
    settings = make_settings("default", {"games": 1, "actions": "simple", "death": 3.0, "sticky": 0, "random_start": 0})
    env = training_env(settings, threads=1)
    env.reset(seed=0)
    cells = {cell_key(env.peek()["console"][0]): 0}
    while env.peek()["x"][0] < 200:
        env.step([1])
        cells[cell_key(env.peek()["console"][0])] = WARP * (env.peek()["x"][0] >= 96)
    keys, distances = np.array(sorted(cells.items())).T.copy()
    practice = Practice(env, [LevelMap(keys, distances, env.level_starts)], settings)
    assert first_ending(practice, action=1) == (-3, True)
    assert 96 < env.peek()["x"][0] < 160


def test_a_death_grows_dearer_over_the_daring_steps_even_across_sittings(monkeypatch):
    pit = Level("ground", 1, bytes.fromhex("50018c07fd"), b"\xff").start(load_rom())
    monkeypatch.setattr(Starts, "generated", lambda _, count: (pit, 4000))
    settings = make_settings("zero-shot", {"games": 1, "actions": "simple", "death": 9.0, "daring_steps": 10**6})
    env = training_env(settings, threads=1)
    costs = [-first_ending(Practice(env, [], settings, steps=steps), action=1)[0] for steps in (0, 500_000, 10**7)]
    assert costs == pytest.approx([1, 5, 9], abs=0.01)


@pytest.mark.parametrize(("daring_steps", "led"), [(0, True), (10**6, False)])
def test_an_episode_that_is_stuck_at_its_start_is_led_in_once_the_daring_steps_are_over(monkeypatch, daring_steps, led):
    monkeypatch.setattr(Starts, "mapped", lambda _, count: ([0] * count, [0] * count))
    changes = {"games": 1, "actions": "simple", "random_start": 0, "retry": 1.0, "lead_in": True}
    settings = make_settings("default", changes | {"daring_steps": daring_steps})
    env = training_env(settings, threads=1)
    level_map = explore(env.console.frame_code, env.split, env.level_starts[0], np.random.default_rng(0))
    practice = Practice(env, [level_map._replace(starts=env.level_starts)], settings)
    first_ending(practice, action=0)
    assert np.array_equal(env.starts, env.level_starts) != led
