"""The console against stable-retro: the same RAM and buttons give the same RAM and the same picture."""

import cv2
import numpy as np
import pytest

from pickset.mario.agents.live import LiveGame
from pickset.mario.env.vector import PAPERS_PLAN
from pickset.mario.game import actions, life, ram
from pickset.mario.game.rom import load_rom
from pickset.mario.levels import LEVELS, level_start
from pickset.nes import shrink
from pickset.nes.console import Console
from pickset.nes.layout import RAM_SIZE, RIGHT, A, B

pytest.importorskip("stable_retro")
from retro_peer import Peer, Twins


@pytest.fixture(scope="module")
def peer():
    return Peer()


def hasty_buttons(seed, frames):
    random = np.random.default_rng(seed)
    forward = random.choice([RIGHT | B, RIGHT | B | A, RIGHT | A], frames // 8)
    return np.where(random.random(frames // 8) < 0.3, random.choice(actions.PRESSES, frames // 8), forward).repeat(8)


@pytest.mark.parametrize("level", LEVELS)
def test_ram_is_equal_on_every_frame(peer, level):
    twins = Twins(peer, level)
    furthest = 0
    for frame, buttons in enumerate(hasty_buttons(LEVELS.index(level), 640)):
        assert twins.step(buttons) == [], f"frame {frame}"
        furthest = max(furthest, ram.x_of(twins.state, 0))
    assert furthest > 100
    assert twins.slow_frames <= 8


def test_ram_is_equal_from_start_to_flag(peer):
    live, twins = LiveGame(actions="validation"), Twins(peer, "1-1")
    twins.load(level_start(load_rom(), "1-1"))
    while presses := live.step():
        for buttons in np.repeat([press.buttons for press in presses], 2):
            assert twins.step(buttons) == []
    assert life.outcome_of(twins.state, 0) == life.FINISHED


@pytest.mark.parametrize("level", ["1-1", "1-2", "2-2", "1-4"])
def test_screen_and_the_papers_frame_match(peer, level):
    twins, console = Twins(peer, level), Console(load_rom())
    scratch, frame = np.zeros(1, shrink.SCRATCH)[0], np.zeros((84, 84), np.uint8)
    for count, buttons in enumerate(hasty_buttons(0, 240)):
        twins.step(buttons)
        if count % 20 != 19:
            continue
        theirs = console.screen(twins.state)
        ours = theirs.copy()
        theirs[8:-8, 8:-8] = peer.emulator.get_screen()  # it crops the border
        assert (ours != theirs).any(2).mean() < 0.001
        grey = (theirs @ [0.299, 0.587, 0.114]).astype(np.float32)
        papers = cv2.resize(grey, (84, 110), interpolation=cv2.INTER_AREA)[18:102].astype(np.uint8)
        shrink.draw(twins.state, PAPERS_PLAN(console.tiles)[0], scratch, frame.reshape(-1))
        assert np.abs(frame.astype(int) - papers).max() <= 1


def test_a_snapshot_is_a_copy_of_the_state():
    console, first = Console(load_rom()), level_start(load_rom(), "4-1").copy()
    second = first.copy()
    for state in (first, second):
        for buttons in hasty_buttons(1, 200):
            console.step(state, buttons)
    assert np.array_equal(first, second)
    assert not np.array_equal(first[:RAM_SIZE], level_start(load_rom(), "4-1")[:RAM_SIZE])
