"""A level as the game's own bytes, and a console that plays it. docs/levels.md describes the bytes.

The game reads a level through two pointers. We aim them at cartridge RAM, so the ROM stays as it is and every
snapshot carries its level.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.game import ram
from pickset.mario.levels.real import after_start_button, has_begun
from pickset.nes import layout
from pickset.nes.cartridge import Cartridge
from pickset.nes.console import Console

KINDS = ("water", "ground", "underground", "castle")
AREA_END, ENEMIES_END = 0xFD, 0xFF
PAGE_COLUMNS, NEXT_PAGE = 16, 0x80
MOST_BYTES = layout.CARTRIDGE_RAM_SIZE // 2  # of objects, and of enemies: the game indexes each with one byte
OWN_AREA = 31  # the area number of a level that is not on the cartridge

_TASK, _TITLE_CARD_TIMER = 0x772, 0x7A0
_CLOCK_SETTING, _ENTRANCE, _FOREGROUND, _COLOURS = 0x715, 0x710, 0x741, 0x744
_STYLE, _BACKGROUND, _TERRAIN = 0x733, 0x742, 0x727
_FLAG_SCENE = (0x25, 11)  # the area and page at which the game's own caves and seas come out
_LONGEST_ENTRANCE = 200  # frames


@dataclass(frozen=True)
class Level:
    kind: str
    world: int
    area: bytes  # a header of two bytes, two for each object, and AREA_END
    enemies: bytes  # two for each enemy, three for a pipe's destination, and ENEMIES_END

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise PicksetError(f"`kind` must be one of {', '.join(KINDS)}, not {self.kind!r:.40}.")
        if not isinstance(self.world, Integral) or not 1 <= self.world <= 8:
            raise PicksetError(f"`world` must be from 1 to 8, not {self.world!r:.40}.")
        for offset, first, second in _entries("area", self.area, 2, AREA_END):
            row, code = first & 15, second & ~NEXT_PAGE
            if (row < 12 and 0x0C <= code < 0x10) or (row == 13 and code > 0x4B) or (row == 15 and code >= 0x60):
                raise PicksetError(f"`area` has {first:02x}{second:02x} at byte {offset}, which is no object.")
        for offset, first, second in _entries("enemies", self.enemies, 0, ENEMIES_END):
            if first & 15 < 14 and second & 0x3F == 0x3F:
                raise PicksetError(f"`enemies` has {first:02x}{second:02x} at byte {offset}, which is no enemy.")
        if self.area[0] >> 3 & 7 >= 6:
            raise PicksetError("`area` has entrance 6 or 7 in its header, with which the game walks Mario. Use 2.")

    @property
    def columns(self) -> int:
        """How far from the start the last object stands."""
        page = last = 0
        for _, first, second in _entries("area", self.area, 2, AREA_END):
            page += second >> 7
            if first & 15 == 13 and second < 0x40:
                page = second & 0x1F
            last = max(last, page * PAGE_COLUMNS + (first >> 4))
        return last

    def start(self, cartridge: Cartridge) -> np.ndarray:
        """The console's state at the clock's first tick."""
        console, blank = _before_drawing(cartridge)
        state = blank.copy()
        for place, content in enumerate((self.area[2:], self.enemies)):
            first = layout.CARTRIDGE_RAM + place * MOST_BYTES
            state[first : first + len(content)] = np.frombuffer(content, np.uint8)
            high, low = divmod(layout.CARTRIDGE_RAM_ADDRESS + place * MOST_BYTES, 256)
            state[ram.AREA_POINTER + 2 * place :][:2] = low, high  # the enemies' pointer follows the area's
        state[ram.AREA_KIND], state[ram.AREA_NUMBER] = KINDS.index(self.kind), OWN_AREA
        state[ram.WORLD], state[ram.HARD] = self.world - 1, self.world >= 6
        state[ram.PIPE_AREA], state[ram.PIPE_PAGE] = _FLAG_SCENE  # unless the enemies' bytes say otherwise
        _apply_header(state, *self.area[:2])
        for _ in range(_LONGEST_ENTRANCE):
            state[_TITLE_CARD_TIMER] = 0
            console.step(state)
            if has_begun(state) and not state[layout.CRASHED]:
                return state
        raise PicksetError("The game cannot start this level. Check the first screen's `area` and `enemies`.")


def _entries(field: str, content: bytes, offset: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each entry's offset and first two bytes, as the game would walk them."""
    if len(content) - offset > MOST_BYTES:
        raise PicksetError(f"`{field}` has {len(content):,} bytes, and the game reads at most {MOST_BYTES + offset}.")
    while offset < len(content) - 1:
        if content[offset] == end:
            raise PicksetError(f"`{field}` goes on after the {end:02x} at byte {offset}, which ends it for the game.")
        yield offset, content[offset], content[offset + 1]
        offset += 3 if field == "enemies" and content[offset] & 15 == 14 else 2
    if content[offset:] != bytes([end]):
        before = "a header of two bytes and whole objects" if field == "area" else "whole entries"
        raise PicksetError(f"`{field}` must end in {end:02x}, after {before}.")


def _apply_header(state: np.ndarray, first: int, second: int) -> None:
    scenery, style = first & 7, second >> 6
    state[_CLOCK_SETTING] = first >> 6 or 1  # 0 keeps the clock of the area before, and here there is none
    state[_ENTRANCE] = first >> 3 & 7
    state[_FOREGROUND], state[_COLOURS] = (scenery, 0) if scenery < 4 else (0, scenery)
    state[_STYLE], state[ram.IN_CLOUDS] = (style, 0) if style < 3 else (0, style)
    state[_BACKGROUND], state[_TERRAIN] = second >> 4 & 3, second & 15


@functools.cache
def _before_drawing(cartridge: Cartridge) -> tuple[Console, np.ndarray]:
    """A game that has read 1-1's header, and nothing more of it."""
    console = Console(cartridge)
    state = after_start_button(console, "1-1")
    while state[ram.MODE] != 1 or state[_TASK] != 1:
        console.step(state)
    return console, state
