"""Where gym-super-mario-bros begins an episode, to the frame, so that enemies and chance go the same way there."""

import functools

import numpy as np

from pickset.mario.game import ram
from pickset.mario.levels import LEVELS, LOST_LEVELS, WHOLE_GAME, level_start
from pickset.mario.levels.real import choose_level
from pickset.nes.cartridge import Cartridge
from pickset.nes.console import Console
from pickset.nes.layout import START

_TITLE_FRAMES = 27  # that its emulator completes before the first Start that counts


def classic_start(cartridge: Cartridge, level: str) -> np.ndarray:
    if level in (*LEVELS, *LOST_LEVELS, WHOLE_GAME):
        return _by_pressing_start(cartridge, LEVELS[0] if level == WHOLE_GAME else level)
    return level_start(cartridge, level)


@functools.cache
def _by_pressing_start(cartridge: Cartridge, level: str) -> np.ndarray:
    """That package presses Start on every other frame until the clock ticks, which also pauses the game for a while."""
    console = Console(cartridge)
    state = console.power_on()
    for _ in range(_TITLE_FRAMES):
        console.step(state)
    choose_level(state, level)
    console.step(state, START)
    console.step(state)  # there, setting the level up takes two frames
    while ram.clock(state) % 100:  # a fresh clock reads 401 or 301
        console.step(state)
        console.step(state, START)
    state.flags.writeable = False
    return state
