"""Where each part of a console lies in its row of bytes. A snapshot is a copy of that row."""

RAM_SIZE = 0x800  # work RAM comes first, so a RAM address is also an index into the row
NAMETABLES = 0x800  # two, side by side
SPRITES = 0x1000
PALETTE = 0x1100
CONTROL = 0x1120  # $2000
MASK = 0x1121  # $2001
STATUS = 0x1122  # $2002
SCROLL = 0x1123  # x, then y
VIDEO_ADDRESS = 0x1126  # low, then high
SECOND_WRITE = 0x1128  # which half of $2005 or $2006 comes next
READ_BUFFER = 0x1129
BUTTONS = 0x112A  # held on the first pad
PADS = 0x112C  # each pad's bits that are still to be shifted out
CRASHED = 0x112E  # set when the game jumps to something that is not code, or when a frame would never end
TURNS = 0x1130  # two bytes: how often this frame has called a routine that can recur
# The last two bytes before CARTRIDGE_RAM are left for the notes of whoever runs the game.
CARTRIDGE_RAM = 0x1140  # which the game reads, through a pointer only, at CARTRIDGE_RAM_ADDRESS
CARTRIDGE_RAM_ADDRESS, CARTRIDGE_RAM_SIZE = 0x6000, 0x200
STATE_SIZE = CARTRIDGE_RAM + CARTRIDGE_RAM_SIZE

# Bits of BUTTONS, in the order in which the pad sends them.
A, B, SELECT, START, UP, DOWN, LEFT, RIGHT = (1 << bit for bit in range(8))
