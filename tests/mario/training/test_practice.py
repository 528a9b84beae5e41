import numpy as np

from pickset.mario.agents.presets import make_settings
from pickset.mario.game import life, ram
from pickset.mario.game.rom import load_rom
from pickset.mario.levels.level import OWN_AREA, Level
from pickset.mario.training.loop import training_env
from pickset.mario.training.practice import Practice
from pickset.mario.training.starts import Starts


def zero_shot(**changes):
    settings = make_settings("zero-shot", {"games": 32} | changes)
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
    monkeypatch.setattr(Starts, "generated", lambda _: cave)
    practice = zero_shot(actions="simple", games=1)
    practice.reset(seed=0)
    while not any((result := practice.step([1]))[2:4]):
        pass
    assert (result[1][0], result[2][0], result[3][0]) == (5, True, False)


def test_levels_that_fail_are_drawn_more_often():
    class Map:
        starts = np.zeros((1, 1))

    starts = Starts(load_rom(), np.zeros((2, 1)), [Map, Map], 1)
    starts.random = np.random.default_rng(0)
    for _ in range(500):
        starts.note(np.arange(2), np.array([False, True]))
    assert 0.85 < starts.mapped(1000)[0].mean() < 0.97
