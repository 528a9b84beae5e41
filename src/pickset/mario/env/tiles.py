"""The tile observation: what is around Mario, as small integers read from RAM. docs/environment.md lists the parts."""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.compute.vectors import lowest_bit
from pickset.mario.game import ram

_BEHIND, _AHEAD, _ABOVE, _BELOW = 3, 10, 5, 7  # blocks around the one that holds Mario's feet
COLUMNS, ROWS = _BEHIND + 1 + _AHEAD, _ABOVE + 1 + _BELOW
_NEAR_COLUMNS, _NEAR_ROWS = 11, 10  # the top left of that window, for moving things
_ENEMIES, _LIFTS = 5, 2

# The largest size of each number in a part.
MARIO_BOUNDS = (15, 15, 48, 5, 127, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10, 1, 1, 1, 1, 2, 1, 1, 1, 112)
_LIFT_BOUNDS = (1, 127, 127, 32, 32, 8, 16)
_ENEMY_BOUNDS = (*_LIFT_BOUNDS, 1, 1, 1, 1, 16, 16, 1)
THING_BOUNDS = _LIFT_BOUNDS * _LIFTS + _ENEMY_BOUNDS * _ENEMIES
_PARTS = {
    "solid": (1,) * (ROWS * COLUMNS),
    "moving": (1,) * (_NEAR_ROWS * _NEAR_COLUMNS),
    "mario": MARIO_BOUNDS,
    "place": (1,) * (8 + 8 + 8 + 8 + 16),
    "things": THING_BOUNDS,
}
BOUNDS = np.concatenate(list(_PARTS.values())).astype(np.int8)  # 448 in all: matrix products like multiples of 32
SOLID, MOVING, MARIO, PLACE, THINGS, SIZE = np.cumsum([0, *map(len, _PARTS.values())]).tolist()
_LIFT_SIZE, _ENEMY_SIZE = len(_LIFT_BOUNDS), len(_ENEMY_BOUNDS)

# Blocks that can be walked through: nothing, flagpole and vine, hidden blocks, coins, the axe.
IS_SOLID = ~np.isin(np.arange(256), [0x00, 0x24, 0x25, 0x26, 0x5F, 0x60, 0xC2, 0xC3, 0xC5])
_LIFT_SPRITES = (0x5B, 0x75)
# Sprites that do nothing: scores, coins, bubbles, debris and bumped blocks.
_IS_DECOR = np.isin(np.arange(256), [0x50, *range(0x60, 0x64), 0x74, *range(0x84, 0x88), *range(0xF6, 0x100)])

PLAIN, SPIKY, FIREBAR, THROWER, SPRING, LIFT, UNSEEN = range(7)
_ROLES = np.full(256, UNSEEN)
_ROLES[0x00:0x15] = PLAIN
_ROLES[[0x07, 0x0C, 0x0D, 0x12, 0x15]] = SPIKY  # Blooper, Podoboo, Piranha Plant, Spiny, Bowser's flame
_ROLES[[0x05, 0x11, 0x2D]] = THROWER  # Hammer Brother, Lakitu, Bowser
_ROLES[0x1B:0x23], _ROLES[0x24:0x2D], _ROLES[0x32], _ROLES[0x33] = FIREBAR, LIFT, SPRING, PLAIN
_SINE = np.round(16 * np.sin(np.arange(32) * np.pi / 16)).astype(np.int64)  # a firebar has 32 angles


@kernel
def read_tiles(memory: np.ndarray, earlier: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` from the RAM now and its first 256 bytes one action ago."""
    for index in range(SIZE):
        out[index] = 0
    x, y = ram.x_of(memory, 0) + 8, ram.y_of(memory, 0) + 24  # the middle of small Mario
    left, top = (x >> 4) - _BEHIND, (y >> 4) - _ABOVE
    _read_blocks(memory, left, top, out)
    _read_sprites(memory, left, top, out)
    read_mario(memory, x, y, out[MARIO:PLACE])
    read_place(x, y, out[PLACE:THINGS])
    read_things(memory, earlier, out[THINGS:])


@kernel
def clip(value: int, limit: int) -> int:
    return max(-limit, min(value, limit))


@kernel
def _read_blocks(memory: np.ndarray, left: int, top: int, out: np.ndarray) -> None:
    unpacked = np.int64(memory[ram.DRAWN_PAGE]) * 16 + memory[ram.DRAWN_COLUMN]
    visible = ram.screen_left(memory) >> 4
    for column in range(left, min(left + COLUMNS, unpacked)):
        scrolled_off = column < visible  # Mario cannot go back there
        first = ram.BLOCKS + (column >> 4 & 1) * 13 * 16 + (column & 15) - 2 * 16
        for row in range(max(top, 2), min(top + ROWS, 15)):
            # Unsigned places spare Numba's check for ones that count from the end.
            block = memory[np.uint64(first + row * 16)]
            out[np.uint64(SOLID + (row - top) * COLUMNS + column - left)] = scrolled_off | IS_SOLID[block]


@kernel
def _read_sprites(memory: np.ndarray, left: int, top: int, out: np.ndarray) -> None:
    """Sprites show every ball of a firebar and the whole length of a lift, which the object tables do not."""
    for sprite in range(ram.SPRITES + 9 * 4, ram.SPRITES + 256, 4):  # the first nine are the status bar's and Mario's
        if memory[sprite] >= 0xF0 or _IS_DECOR[memory[sprite + 1]]:
            continue
        column = ((ram.screen_left(memory) + memory[sprite + 3] + 4) >> 4) - left
        row = ((np.int64(memory[sprite]) + 4) >> 4) - top
        if column < 0 or row < 0:
            continue
        if memory[sprite + 1] in _LIFT_SPRITES:
            if column < COLUMNS and row < ROWS:
                out[SOLID + row * COLUMNS + column] = 1
        elif column < _NEAR_COLUMNS and row < _NEAR_ROWS:
            out[MOVING + row * _NEAR_COLUMNS + column] = 1


@kernel
def read_mario(memory: np.ndarray, x: int, y: int, out: np.ndarray) -> None:
    out[0], out[1] = (x & 15) * 2 - 15, (y & 15) * 2 - 15
    out[2], out[3] = clip(ram.signed(memory, ram.SPEED_X), 48), clip(ram.signed(memory, ram.SPEED_Y), 5)
    out[4] = clip(y - 128, 127)
    out[5 + (memory[ram.STANCE] & 3)] = 1
    out[9], out[10] = memory[ram.HELD_A_B] >> 7, memory[ram.HELD_A_B] >> 6 & 1  # A must be let go between jumps
    out[11], out[12], out[13] = memory[ram.FACING] == 2, memory[ram.POWER] > 0, memory[ram.CROUCHING] > 0
    out[14] = min(memory[ram.RUN_TIMER], 10)
    out[15 + (memory[ram.AREA_KIND] & 3)] = 1
    out[19] = min(memory[ram.LOOP_CHECKS_PASSED], 2)
    out[20], out[21], out[22] = out[3] < 0, out[2] > 24, out[2] == 0
    out[23] = clip(x - ram.screen_left(memory) - 128, 112)


@kernel
def read_place(x: int, y: int, out: np.ndarray) -> None:
    """Where in the level Mario is, as one-hot digits: mazes look the same along the right and the wrong way."""
    out[x >> 1 & 7] = out[8 + (x >> 4 & 7)] = out[16 + (x >> 7 & 7)] = out[24 + (x >> 10 & 7)] = 1
    out[32 + max(0, min(y >> 4, 15))] = 1


@kernel
def role_of(memory: np.ndarray, thing: int) -> int:
    if thing >= ram.HAMMERS[0]:
        return SPIKY if memory[ram.STATE + thing] & 0x80 else UNSEEN
    if thing >= ram.ENEMIES[1] or memory[ram.PRESENT + thing] != 1:
        return UNSEEN
    role = _ROLES[memory[ram.KIND + thing]]
    defeated = role != LIFT and memory[ram.STATE + thing] & 0x20 != 0
    return UNSEEN if defeated else role


@kernel
def _distance(memory: np.ndarray, thing: int) -> int:
    """How far a thing is from a point just ahead of Mario. No two things tie."""
    return abs(ram.x_of(memory, thing) - ram.x_of(memory, 0) - 16) * 32 + thing


@kernel
def read_things(memory: np.ndarray, earlier: np.ndarray, out: np.ndarray) -> None:
    """The nearest lifts and the nearest enemies, in order."""
    lifts = enemies = 0  # a bit for each thing
    for thing in range(ram.ENEMIES[0], ram.HAMMERS[1]):
        role = role_of(memory, thing)
        lifts |= (role == LIFT) << thing
        enemies |= (role < LIFT) << thing
    groups = (lifts, 0, _LIFT_SIZE, _LIFTS), (enemies, _LIFTS * _LIFT_SIZE, _ENEMY_SIZE, _ENEMIES)
    for group, start, size, count in groups:
        for rank in range(count):
            if group == 0:
                break
            nearest, others = lowest_bit(group), group & group - 1
            while others:
                thing = lowest_bit(others)
                others ^= 1 << thing
                if _distance(memory, thing) < _distance(memory, nearest):
                    nearest = thing
            group ^= 1 << nearest
            _read_thing(memory, earlier, nearest, out[start + rank * size :])


@kernel
def _read_thing(memory: np.ndarray, earlier: np.ndarray, thing: int, out: np.ndarray) -> None:
    x, y = ram.x_of(memory, thing), ram.y_of(memory, thing)
    across, down = x - ram.x_of(memory, 0), y - ram.y_of(memory, 0) - 8
    out[0], out[1], out[2] = 1, clip(across, 127), clip(down, 127)
    out[3], out[4] = clip(across, 32), clip(down, 32)
    out[5], out[6] = clip(x - ram.x_of(earlier, thing), 8), clip(y - ram.y_of(earlier, thing), 16)
    role = role_of(memory, thing)
    if SPIKY <= role <= SPRING:
        out[6 + role] = 1
    if role == FIREBAR:
        angle = np.int64(memory[ram.SPEED_Y + thing])
        out[11], out[12] = _SINE[angle & 31], _SINE[(angle + 8) & 31]
        out[13] = 1 if memory[ram.SPIN_DIRECTION + thing] else -1
