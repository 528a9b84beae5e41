"""The 32 levels: their names, and the console's state at the start of each."""

import functools

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.game import ram
from pickset.nes import layout
from pickset.nes.cartridge import Cartridge
from pickset.nes.console import Console

LEVELS = tuple(f"{world}-{stage}" for world in range(1, 9) for stage in range(1, 5))
_WORLDS_WITH_A_PIPE_SCENE = (1, 2, 4, 7)  # the walk into the pipe before their second level is an area of its own
_TITLE_FRAMES = 40


def parse_levels(text: str) -> tuple[str, ...]:
    """One level, several with commas between, or `all`."""
    if text.strip().lower() == "all":
        return LEVELS
    levels = tuple(dict.fromkeys(part.strip() for part in text.split(",")))
    for level in levels:
        if level not in LEVELS:
            raise PicksetError(f"There is no level {level!r}. Levels run from 1-1 to 8-4, four to a world; or use all.")
    return levels


def choose_level(state: np.ndarray, level: str) -> None:
    """On the title screen, make Start lead to `level`. Works on any emulator's RAM."""
    world, stage = map(int, level.split("-"))
    state[ram.WORLD], state[ram.STAGE] = world - 1, stage - 1
    state[ram.AREA] = stage - 1 + (stage > 1 and world in _WORLDS_WITH_A_PIPE_SCENE)


@functools.cache
def level_start(cartridge: Cartridge, level: str) -> np.ndarray:
    """The state at the clock's first tick, where gym-super-mario-bros also begins."""
    console = Console(cartridge)
    state = console.power_on()
    for _ in range(_TITLE_FRAMES):
        console.step(state)
    choose_level(state, level)
    console.step(state, layout.START)
    while state[ram.ROUTINE] != ram.IN_CONTROL or state[ram.CLOCK + 2] != 0:  # a fresh clock reads 401 or 301
        console.step(state)
    state.flags.writeable = False
    return state
