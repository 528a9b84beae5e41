import numpy as np
from random_levels import play_out, random_starts

from pickset.mario.game.life import PLAYING
from pickset.mario.game.rom import load_rom
from pickset.mario.levels import LEVELS, generate, level_start
from pickset.mario.levels.level import Level
from pickset.nes import layout
from pickset.nes.console import Console


def test_every_episode_in_random_bytes_ends():
    random = np.random.default_rng(0)
    games = play_out(random_starts(48, random), random)
    assert (games["outcome"] != PLAYING).all()
    assert 0 < games["console"][:, layout.CRASHED].sum() < 48


def test_a_frame_that_would_never_end_crashes_the_console_alone():
    state = Level("ground", 1, bytes.fromhex("5021fd"), b"\xff").start(load_rom())
    state[0x728] = 1  # the game now looks for an object on a later page, as after a pipe, and there is none
    console = Console(load_rom())
    for _ in range(200):
        console.step(state, layout.RIGHT)
    assert state[layout.CRASHED]


def test_the_games_own_frames_stay_within_that_limit():
    console = Console(load_rom())
    for level in LEVELS:
        state = level_start(load_rom(), level).copy()
        for _ in range(600):  # long enough to die, and to clear memory for the next life
            console.step(state, layout.RIGHT | layout.B)
        assert not state[layout.CRASHED]


def test_a_snapshot_carries_its_level():
    console, first, other = Console(load_rom()), generate(1).start(load_rom()), generate(3).start(load_rom())
    second = first.copy()
    for state in (first, other, second):
        for _ in range(100):
            console.step(state, layout.RIGHT | layout.B)
    assert np.array_equal(first, second)
    assert not np.array_equal(console.screen(first), console.screen(other))
