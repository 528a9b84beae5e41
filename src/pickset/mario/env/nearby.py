"""The `nearby` observation: what is around Mario, measured from his exact pixel. docs/environment.md lists the parts.

A cell of `tiles` is a block of the level, so the whole picture jumps when Mario crosses into the next block. Here a
cell is a 16 x 16 square at a fixed distance from Mario, and holds how much of it is covered, so the picture slides.
"""

import numpy as np

from pickset.compute.kernels import kernel, wide
from pickset.mario.env import tiles
from pickset.mario.env.tiles import clip
from pickset.mario.game import ram

FULL = 64  # a cell that is wholly covered
# Each grid's rows and columns, and the row and column of the cell that small Mario fills.
SOLID_GRID, ENEMY_GRID, SPIKY_GRID = (14, 16, 5, 4), (10, 12, 5, 3), (7, 8, 3, 3)

_DOWN_PIPE, _SIDE_PIPE, _GOAL, _SPRING, _HIDDEN_BLOCK = range(1, 6)
_LANDMARKS = np.zeros(256, np.uint8)  # by block
_LANDMARKS[[0x10, 0x1F, 0x6C, 0x25, 0xC5]] = _DOWN_PIPE, _SIDE_PIPE, _SIDE_PIPE, _GOAL, _GOAL  # flagpole, axe
_LANDMARKS[[0x67, 0x5F, 0x60]] = _SPRING, _HIDDEN_BLOCK, _HIDDEN_BLOCK
_LANDMARK_BOUNDS = (1, 127, 127, 32, 32)
_LANDMARK_SIZE = len(_LANDMARK_BOUNDS)
_BLANK_SPRITE = 0xFC

_PARTS = {
    "solid": (FULL,) * (SOLID_GRID[0] * SOLID_GRID[1]),
    "enemy": (FULL,) * (ENEMY_GRID[0] * ENEMY_GRID[1]),
    "spiky": (FULL,) * (SPIKY_GRID[0] * SPIKY_GRID[1]),
    "landmarks": _LANDMARK_BOUNDS * _HIDDEN_BLOCK,
    "things": tiles.THING_BOUNDS,
    "mario": (96, 127, *tiles.MARIO_BOUNDS[2:]),
    "more of mario": (16, 32, 4, 32, 1, 1, 1, 1, 1, 1, 32),
    "place": (1,) * (48 + 8 + 4) + (2, 2, 1, 1),
}
BOUNDS = np.concatenate(list(_PARTS.values())).astype(np.int8)  # 608 in all: matrix products like multiples of 32
SOLID, ENEMY, SPIKY, LANDMARKS, THINGS, MARIO, _MORE, PLACE, SIZE = np.cumsum([0, *map(len, _PARTS.values())]).tolist()


@kernel
def read_nearby(memory: np.ndarray, earlier: np.ndarray, with_place: bool, out: np.ndarray) -> None:
    """Fill `out` from the RAM now and its first 256 bytes one action ago. Without the place, that part is zero."""
    for index in range(SIZE):
        out[index] = 0
    x, y = ram.x_of(memory, 0), ram.y_of(memory, 0) + 16  # the top left of small Mario
    _read_blocks(memory, x, y, out)
    _read_sprites(memory, x, y, out)
    tiles.read_things(memory, earlier, out[THINGS:MARIO])
    _read_mario(memory, earlier, x, y, out)
    if with_place:
        _read_place(memory, x, y, out[PLACE:])


@kernel
def _read_blocks(memory: np.ndarray, x: int, y: int, out: np.ndarray) -> None:
    rows, columns, above, behind = SOLID_GRID
    left, top = (x >> 4) - behind, (y >> 4) - above
    first = max(0, (ram.screen_left(memory) >> 4) - left)  # Mario cannot go back to what has scrolled off
    last = min(columns + 1, wide(memory[ram.DRAWN_PAGE]) * 16 + memory[ram.DRAWN_COLUMN] - left)
    upper = 0  # a bit for each solid block of a row
    for row in range(top, top + rows + 1):
        lower = 0
        if 2 <= row < 15:
            lower = (1 << min(first, columns + 1)) - 1
            for across in range(first, last):
                column = left + across
                block = memory[np.uint64(ram.BLOCKS + (column >> 4 & 1) * 13 * 16 + (row - 2) * 16 + (column & 15))]
                if block:
                    lower |= tiles.IS_SOLID[block] << across
                    if _LANDMARKS[block]:
                        _note_landmark(wide(_LANDMARKS[block]), column * 16 - x, row * 16 - y, out)
        if row > top and upper | lower:
            _blend(upper, lower, x & 15, y & 15, out[SOLID + (row - top - 1) * columns :])
        upper = lower


@kernel
def _blend(upper: int, lower: int, right: int, down: int, out: np.ndarray) -> None:
    """A row of cells, which lie `right` and `down` pixels off two rows of blocks."""
    for column in range(SOLID_GRID[1]):
        above = (upper >> column & 1) * (16 - right) + (upper >> column + 1 & 1) * right
        below = (lower >> column & 1) * (16 - right) + (lower >> column + 1 & 1) * right
        out[column] = above * (16 - down) + below * down >> 2


@kernel
def _note_landmark(kind: int, across: int, down: int, out: np.ndarray) -> None:
    """Keep the nearest of each kind."""
    at, across, down = LANDMARKS + (kind - 1) * _LANDMARK_SIZE, clip(across, 127), clip(down, 127)
    if not out[at] or abs(across) + abs(down) < abs(out[at + 1]) + abs(out[at + 2]):
        out[at], out[at + 1], out[at + 2], out[at + 3], out[at + 4] = 1, across, down, clip(across, 32), clip(down, 32)


@kernel
def _read_sprites(memory: np.ndarray, x: int, y: int, out: np.ndarray) -> None:
    """Sprites show every ball of a firebar and the whole length of a lift, which the object tables do not."""
    for thing in range(ram.ENEMIES[0], ram.HAMMERS[1]):
        # A long firebar and Bowser take a second slot, which names the first.
        second_half = thing < ram.ENEMIES[1] and memory[ram.PRESENT + thing] & 0x80 != 0
        owner = ram.ENEMIES[0] + (memory[ram.PRESENT + thing] & 7) if second_half else thing
        role = tiles.role_of(memory, owner)
        if role == tiles.UNSEEN or role == tiles.SPRING:  # a spring is among the blocks
            continue
        hammer = thing >= ram.HAMMERS[0]
        first = memory[ram.HAMMER_SPRITES + thing - ram.HAMMERS[0] if hammer else ram.FIRST_SPRITE + thing]
        spiky = role in (tiles.SPIKY, tiles.FIREBAR) or memory[ram.KIND + owner] == ram.BOWSER
        for count in range(2 if hammer else 6):
            sprite = ram.SPRITES + (first + 4 * count & 0xFC)
            if memory[sprite] >= 0xF0 or memory[sprite + 1] == _BLANK_SPRITE:
                continue
            across, down = ram.screen_left(memory) + memory[sprite + 3] - 4 - x, memory[sprite] - 4 - y
            if role == tiles.LIFT:  # half a block thick, and shown as a block with the same top
                _spread(SOLID_GRID, across, down + 4, FULL // 2, out[SOLID:])
                continue
            weight = FULL // 2 if role == tiles.FIREBAR else FULL // 4
            _spread(ENEMY_GRID, across, down, weight, out[ENEMY:])
            if spiky or memory[ram.AREA_KIND] == ram.WATER:  # a swimmer can stamp on nothing
                _spread(SPIKY_GRID, across, down, weight, out[SPIKY:])


@kernel
def _spread(grid: tuple[int, int, int, int], across: int, down: int, weight: int, out: np.ndarray) -> None:
    """Share a weight among the four cells round a point, which is given in pixels from the middle of Mario."""
    rows, columns, above, behind = grid
    for corner in range(4):
        row, column = (down >> 4) + above + (corner >> 1), (across >> 4) + behind + (corner & 1)
        if 0 <= row < rows and 0 <= column < columns:
            share = (across & 15 if corner & 1 else 16 - (across & 15)) * (
                down & 15 if corner & 2 else 16 - (down & 15)
            )
            out[row * columns + column] = min(out[row * columns + column] + (weight * share + 128 >> 8), FULL)


@kernel
def _read_mario(memory: np.ndarray, earlier: np.ndarray, x: int, y: int, out: np.ndarray) -> None:
    mario, more = out[MARIO:_MORE], out[_MORE:PLACE]
    tiles.read_mario(memory, x + 8, y + 8, mario)
    # In place of where he is in his block, and of the maze's count, which tell of the level and not of him.
    mario[0] = clip(ram.signed(memory, ram.SPEED_Y) * 16 + (memory[ram.SPEED_Y_FRACTION] >> 4), 96)
    mario[1], mario[19] = memory[ram.GRAVITY] >> 1, 0
    more[0], more[1] = clip(x - ram.x_of(earlier, 0), 16), clip(y - 16 - ram.y_of(earlier, 0), 32)
    more[2], more[3] = min(memory[ram.SPRING_STAGE], 4), min(memory[ram.STROKE_TIMER], 32)
    more[4], more[5] = memory[ram.STAR_TIMER] > 0, memory[ram.INJURY_TIMER] > 0
    more[6], more[7] = memory[ram.POWER] > 1, memory[ram.IN_WHIRLPOOL] > 0
    more[8], more[9] = memory[ram.FROZEN] > 0, memory[ram.HARD] > 0
    more[10] = clip(y - 192, 32)  # the last two blocks of a fall to the usual floor


@kernel
def _read_place(memory: np.ndarray, x: int, y: int, out: np.ndarray) -> None:
    tiles.read_place(x + 8, y + 8, out)
    if memory[ram.AREA_POINTER + 1] & 0x80:  # one of the cartridge's own levels
        out[48 + (memory[ram.WORLD] & 7)] = out[56 + (memory[ram.STAGE] & 3)] = 1
    out[60], out[61] = min(memory[ram.LOOP_CHECKS_PASSED], 2), min(memory[ram.LOOP_CHECKS_MADE], 2)
    out[62], out[63] = memory[ram.AREA_NUMBER] & 1, memory[ram.AREA_NUMBER] >> 1 & 1
