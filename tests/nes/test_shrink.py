"""The small frame against the full picture, resized by area."""

import cv2
import numpy as np
import pytest

from pickset.mario.env import MarioVectorEnv
from pickset.nes import layout, ppu, shrink


@pytest.fixture(scope="module")
def played():
    """The console, and states from play on every level and from random bytes, which crowd and overlap sprites."""
    env, random, states = MarioVectorEnv(32, "all", threads=1), np.random.default_rng(0), []
    env.reset(seed=0)
    for step in range(120):
        env.step(np.where(random.random(32) < 0.7, 1, random.integers(64, size=32)))
        if step % 40 == 39:
            states.extend(env.peek()["console"].copy())
    noise = random.integers(256, size=(40, layout.STATE_SIZE), dtype=np.uint8)
    noise[:, layout.MASK] = 0x1E
    noise[::2, layout.SPRITES : layout.PALETTE : 4] //= 4
    return env.console, [*states, *noise]


@pytest.mark.parametrize(("height", "crop", "round_down"), [(84, 0, False), (110, 18, True)])
def test_the_frame_is_the_full_picture_shrunk(played, height, crop, round_down):
    console, states = played
    plan = shrink.make_plan(console.tiles, ppu.COLOURS, height, crop, round_down=round_down)[0]
    scratch, frame = np.zeros(1, shrink.SCRATCH)[0], np.empty((84, 84), np.uint8)
    for state in states:
        grey = np.round(console.screen(state) @ [0.299, 0.587, 0.114])
        exact = cv2.resize(grey, (84, height), interpolation=cv2.INTER_AREA)[crop : crop + 84]
        shrink.draw(state, plan, scratch, frame.reshape(-1))
        assert np.abs(frame + 0.5 * round_down - exact).max() < 0.501
