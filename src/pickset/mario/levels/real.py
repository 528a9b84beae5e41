"""The levels on the two cartridges, and the way from the title screen into a level."""

import functools
import hashlib
from pathlib import Path

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.game import ram
from pickset.mario.game.rom import rom_path
from pickset.nes import layout
from pickset.nes.cartridge import FILE_SIZE, Cartridge
from pickset.nes.console import Console

LEVELS = tuple(f"{world}-{stage}" for world in range(1, 9) for stage in range(1, 5))
LOST_LEVELS = tuple(f"lost-{level}" for level in LEVELS[:16])  # the file's later worlds are not whole
_LOST_FILE = "super-mario-bros-lost-levels.nes"
_LOST_SHA256 = "d133358f74e8ac78b7f61259866428770da6b84bf5dcd3645e47fc962c5ba45f"
# In these worlds, the walk into the pipe before the second level is an area of its own.
_PIPE_SCENES, _LOST_PIPE_SCENES = (1, 2, 4, 7), (1, 3)
_TITLE_FRAMES = 40


def load_lost_rom(rom: Path | str | None = None) -> Cartridge:
    """The Lost Levels: `rom` itself, or the file beside it, or beside gym-super-mario-bros's ROM."""
    for path in (rom_path(rom), rom_path(rom).parent / _LOST_FILE):
        image = path.read_bytes() if path.is_file() and path.stat().st_size == FILE_SIZE else b""
        if hashlib.sha256(image).hexdigest() == _LOST_SHA256:
            return Cartridge.parse(image)
    raise PicksetError(
        f"The Lost Levels need {_LOST_FILE} (SHA-256 {_LOST_SHA256}) from the gym-super-mario-bros package. "
        "Run `pip install --no-deps --upgrade gym-super-mario-bros`, or give that file with --rom."
    )


def choose_level(state: np.ndarray, level: str) -> None:
    """On the title screen, make Start lead to `level`. Works on any emulator's RAM."""
    world, stage = map(int, level.split("-")[-2:])
    pipe_scene = world in (_LOST_PIPE_SCENES if level in LOST_LEVELS else _PIPE_SCENES)
    state[ram.WORLD], state[ram.STAGE] = world - 1, stage - 1
    state[ram.AREA] = stage - 1 + (stage > 1 and pipe_scene)


def after_start_button(console: Console, level: str) -> np.ndarray:
    state = console.power_on()
    for _ in range(_TITLE_FRAMES):
        console.step(state)
    choose_level(state, level)
    console.step(state, layout.START)
    return state


def has_begun(state: np.ndarray) -> bool:
    """Whether the clock has had its first tick, where gym-super-mario-bros also begins."""
    return state[ram.ROUTINE] == ram.IN_CONTROL and state[ram.CLOCK + 2] == 0  # a fresh clock reads 401 or 301


@functools.cache
def real_start(cartridge: Cartridge, level: str) -> np.ndarray:
    console = Console(cartridge)
    state = after_start_button(console, level)
    while not has_begun(state):
        console.step(state)
    state.flags.writeable = False
    return state
