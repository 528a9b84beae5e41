"""Where the game keeps what we read, and kernels that read it. Each returns a signed number, never a wrapping byte."""

import numpy as np

from pickset.compute.kernels import kernel

FRAME_COUNTER = 0x09
HELD_A_B = 0x0D
ROUTINE = 0x0E  # what Mario is doing
STANCE = 0x1D  # 0 on the ground, 1 jumping or swimming, 2 falling, 3 climbing
FACING = 0x33
AREA_POINTER = 0xE7  # the address of the level's bytes, low then high
Y_ON_SCREEN = 0x3B8
SPEED_Y_FRACTION, GRAVITY = 0x433, 0x709
IN_WHIRLPOOL = 0x47D
SCREEN_PAGE, SCREEN_X = 0x71A, 0x71C
BLOCKS = 0x500  # two pages of 13 x 16 blocks, which the level scrolls through
SPRITES = 0x200
FIRST_SPRITE, HAMMER_SPRITES = 0x6E4, 0x6F3  # each object's offset into SPRITES
HARD = 0x6CC  # lifts are shorter and enemies keener
LOOP_CHECKS_PASSED, LOOP_CHECKS_MADE = 0x6D9, 0x6DA
PIPE_TIMER = 0x6DE
SPRING_STAGE = 0x70E
CROUCHING = 0x714
DRAWN_PAGE, DRAWN_COLUMN = 0x725, 0x726  # how far ahead the level has been unpacked
IN_CLOUDS = 0x743
FROZEN = 0x747  # all stands still while Mario grows or shrinks
AREA_KIND, AREA_NUMBER = 0x74E, 0x74F  # water, ground, underground or castle; and which of that kind
PIPE_AREA, PIPE_PAGE = 0x750, 0x751  # where a pipe on this screen leads
POWER = 0x756
CLOCK_RAN_OUT = 0x759
LIVES = 0x75A  # less the one in play
STAGE, WORLD, AREA = 0x75C, 0x75F, 0x760
MODE = 0x770  # 0 title screen, 1 playing, 2 castle won, 3 game over
TASK = 0x772  # while playing: 0 to 2 set an area up, 3 plays it
STROKE_TIMER, RUN_TIMER, INJURY_TIMER, STAR_TIMER = 0x782, 0x783, 0x79E, 0x79F
TITLE_CARD_TIMER = 0x7A0
SCORE, COINS, CLOCK = 0x7DE, 0x7ED, 0x7F8  # six, two and three decimal digits

# Our own notes, in two bytes of a console's state that the game cannot reach, so that a snapshot carries them.
LOST_LEVELS, WHOLE_GAME = 0x113E, 0x113F

# Arrays with an entry for each object: Mario is 0, the others are these.
ENEMIES, HAMMERS = (1, 7), (13, 22)
PRESENT, KIND, STATE, SPIN_DIRECTION = 0x0E, 0x15, 0x1D, 0x33
SPEED_X, PAGE, X, SPEED_Y, SCREEN_ROW, Y = 0x57, 0x6D, 0x86, 0x9F, 0xB5, 0xCE

WATER = 0  # an AREA_KIND
BOWSER = 0x2D  # a KIND

# Values of ROUTINE. Below IN_CONTROL, the player only watches.
ON_FLAGPOLE, WALKING_TO_CASTLE, LOSING_LIFE, IN_CONTROL, DYING = 4, 5, 6, 8, 11


@kernel
def signed(ram: np.ndarray, address: int) -> int:
    return int(np.int64(np.int8(ram[address])))


@kernel
def x_of(ram: np.ndarray, thing: int) -> int:
    return np.int64(ram[PAGE + thing]) * 256 + ram[X + thing]


@kernel
def y_of(ram: np.ndarray, thing: int) -> int:
    """Pixels down from the top of the screen."""
    return (signed(ram, SCREEN_ROW + thing) - 1) * 256 + ram[Y + thing]


@kernel
def screen_left(ram: np.ndarray) -> int:
    return np.int64(ram[SCREEN_PAGE]) * 256 + ram[SCREEN_X]


@kernel
def decimal(ram: np.ndarray, address: int, digits: int) -> int:
    number = 0
    for place in range(address, address + digits):
        number = number * 10 + ram[place]
    return number


@kernel
def clock(ram: np.ndarray) -> int:
    return decimal(ram, CLOCK, 3)


@kernel
def level_of(ram: np.ndarray) -> int:
    """From 0 for 1-1 to 31 for 8-4."""
    return np.int64(ram[WORLD]) * 4 + ram[STAGE]


@kernel
def cartridge_of(state: np.ndarray) -> int:
    """1 for the Lost Levels, else 0."""
    return state[LOST_LEVELS] & 1


@kernel
def area_of(ram: np.ndarray) -> int:
    return (np.int64(ram[AREA_KIND]) & 3) * 32 + (ram[AREA_NUMBER] & 31)
