"""A whole level as one picture, drawn by the game itself while an unseen Mario flies through it."""

from pathlib import Path

import numpy as np

from pickset.mario.game import ram
from pickset.mario.game.rom import load_rom
from pickset.mario.levels.level import Level
from pickset.nes import ppu
from pickset.nes.console import Console
from pickset.nes.layout import RIGHT, B
from pickset.runs.outputs import writing

_NO_COLLISIONS, _SCROLL_LOCK = 0x716, 0x723
_STATUS_BAR = 32  # pixels
_EDGE = 208  # a column is drawn as it passes this place on the screen, when its enemies have only just appeared
_LINE, _MARGIN, _MOST_COLUMNS = 1280, 8, 512


def draw_level(level: Level, out: Path | str, *, force: bool = False, rom: Path | str | None = None) -> None:
    """Write a PNG of the level, in lines of five screens."""
    from PIL import Image  # here, so that starting an environment does not wait for it

    strip = _strip(level, rom)
    lines = -(-strip.shape[1] // _LINE)
    picture = Image.new("RGB", (_LINE, lines * (len(strip) + _MARGIN) - _MARGIN), "white")
    for line in range(lines):
        picture.paste(Image.fromarray(strip[:, line * _LINE : (line + 1) * _LINE]), (0, line * (len(strip) + _MARGIN)))
    with writing(out, "mario levels", force=force) as scratch:
        picture.save(scratch, "PNG")


def _strip(level: Level, rom: Path | str | None) -> np.ndarray:
    """Height x width x RGB."""
    cartridge = load_rom(rom)
    console, state = Console(cartridge), level.start(cartridge)
    width = max(min(level.columns + 7, _MOST_COLUMNS) * 16, ppu.WIDTH)
    strip = np.zeros((ppu.HEIGHT - _STATUS_BAR, width + ppu.WIDTH, 3), np.uint8)
    drawn = 0
    for _ in range(width):
        left = ram.screen_left(state)
        if drawn < width and left + _EDGE - 48 >= drawn >= left:
            strip[:, drawn : left + _EDGE] = console.screen(state)[_STATUS_BAR:, drawn - left : _EDGE]
            drawn = left + _EDGE
        state[_NO_COLLISIONS], state[_SCROLL_LOCK], state[ram.CLOCK] = 1, 0, 3
        state[ram.SCREEN_ROW], state[ram.Y], state[ram.SPEED_Y], state[ram.SPEED_X] = 0, 0xC0, 0, 40
        console.step(state, RIGHT | B)
    return strip[:, : min(drawn, width)]
