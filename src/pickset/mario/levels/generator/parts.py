"""The game's numbers for its parts. Rows count from 0 at the top; the usual floor is row 11."""

from enum import IntEnum
from typing import NamedTuple

GROUND, BOTTOM = 11, 12
# Objects of any row. The low four bits of those from LEDGE on hold a length or a height, less 1.
POWER_UP, COIN_BLOCK, POWER_UP_BRICK, WATER_PIPE, USED_BLOCK, SPRING = 0x00, 0x01, 0x04, 0x09, 0x0A, 0x0B
LEDGE = CANNON = 0x10  # the level's style says which
BRICK_ROW, SOLID_ROW, COINS, BRICK_COLUMN, SOLID_COLUMN, PIPE = range(0x20, 0x80, 0x10)
TREES, MUSHROOMS, CANNONS = range(3)  # styles


class Fixed(NamedTuple):
    """An object that has its own height, and uses the row's four bits as part of its number."""

    row: int
    code: int


HOLE, WATER_HOLE = Fixed(12, 0x00), Fixed(12, 0x50)
BRIDGES = {7: Fixed(12, 0x20), 8: Fixed(12, 0x30), 10: Fixed(12, 0x40)}  # by the row of the deck
QUESTION_ROWS = {3: Fixed(12, 0x60), 7: Fixed(12, 0x70)}
FLAGPOLE, AXE, CHAIN, CASTLE_BRIDGE, SCROLL_STOP, FLYING_FISH, BULLETS_OR_FISH, CALM = (
    Fixed(13, code) for code in (0x41, 0x42, 0x43, 0x44, 0x47, 0x48, 0x49, 0x4A)
)
TERRAIN, SMALL_CASTLE, STAIRS, EXIT_PIPE = Fixed(14, 0x00), Fixed(15, 0x26), Fixed(15, 0x30), Fixed(15, 0x40)

# The game's terrains, by how many rows of ceiling they have and the row of their floor.
NO_FLOOR = 13
TERRAINS = {
    (0, NO_FLOOR): 0, (0, 11): 1, (1, 11): 2, (3, 11): 3, (4, 11): 4, (8, 11): 5, (1, 8): 6, (3, 8): 7, (4, 8): 8,
    (1, 7): 9, (1, NO_FLOOR): 10, (4, 7): 11, (1, 4): 12, (NO_FLOOR, 0): 15,
}  # fmt: skip
DIVIDED = (13, 14)  # terrains with a thick shelf between an upper and a lower way


class Enemy(IntEnum):
    """Lifts are enemies too, to the game. It runs five at a time, and leaves out one that finds no room."""

    KOOPA, BEETLE, RED_KOOPA, HAMMER_BROTHER, GOOMBA, BLOOPER = 0x00, 0x02, 0x03, 0x05, 0x06, 0x07
    SLOW_FISH, FAST_FISH, PODOBOO = 0x0A, 0x0B, 0x0C
    HOPPING_KOOPA, RISING_KOOPA, FLYING_KOOPA, LAKITU, FLAMES = 0x0E, 0x0F, 0x10, 0x11, 0x15
    FIREBAR, FAST_FIREBAR, REVERSE_FIREBAR, FAST_REVERSE_FIREBAR, LONG_FIREBAR = range(0x1B, 0x20)
    BALANCE_LIFT, BOBBING_LIFT, UP_LIFT, DOWN_LIFT, SLIDING_LIFT, FALLING_LIFT = range(0x24, 0x2A)
    SMALL_UP_LIFT, SMALL_DOWN_LIFT, BOWSER = 0x2B, 0x2C, 0x2D
    TWO_GOOMBAS, THREE_GOOMBAS, TWO_KOOPAS, THREE_KOOPAS = 0x37, 0x38, 0x3B, 0x3C
