"""Draw the screen from a console's state, a tile at a time and only when asked.

With no clock there are no mid-frame effects, bar the one that Super Mario Bros. uses: its status bar does not scroll.
"""

import functools

import numpy as np

from pickset.compute.kernels import kernel, wide
from pickset.nes import layout
from pickset.nes.cartridge import Cartridge
from pickset.nes.memory import put_eight

HEIGHT, WIDTH = 240, 256
MARGIN = 16  # columns on each side of a canvas, so that tiles need no clipping
PITCH = WIDTH + 2 * MARGIN
_STATUS_BAR = 32
_AS_IS = np.arange(64, dtype=np.uint8)
_EVERY_BYTE = np.uint64(0x0101010101010101)

# The 64 colours as FCEUmm shows them.
COLOURS = np.frombuffer(
    bytes.fromhex(
        "707470 201888 0000a8 400098 880070 a80010 a00000 780800 "
        "402c00 004400 005000 003c10 183c58 000000 000000 000000 "
        "b8bcb8 0070e8 2038e8 8000f0 b800b8 e00058 d82800 c84c08 "
        "887000 009400 00a800 009038 008088 000000 000000 000000 "
        "f8fcf8 38bcf8 5894f8 4088f8 f078f8 f874b0 f87460 f89838 "
        "f0bc38 80d010 48dc48 58f898 00e8d8 787878 000000 000000 "
        "f8fcf8 a8e4f8 c0d4f8 d0c8f8 f8c4f8 f8c4d8 f8bcb0 f8d8a8 "
        "f8e4a0 e0fca0 a8f0b8 b0fcc8 98fcf0 c0c4c0 000000 000000 "
    ),
    np.uint8,
).reshape(64, 3)

# A tile: whether it shows anything, its pixels (0 to 3), and for each row a byte mask of where 1, 2 and 3 stand.
_TILE = np.dtype([("masks", np.uint64, (8, 3)), ("pixels", np.uint8, (8, 8)), ("visible", np.bool_)], align=True)


@functools.cache
def decode_tiles(cartridge: Cartridge) -> np.ndarray:
    planes = np.unpackbits(np.frombuffer(cartridge.graphics, np.uint8)).reshape(-1, 2, 8, 8)
    tiles = np.zeros(len(planes), _TILE)
    tiles["pixels"] = pixels = planes[:, 0] + 2 * planes[:, 1]
    tiles["masks"] = ((pixels[:, :, None] == np.arange(1, 4)[:, None]) * np.uint8(0xFF)).view("<u8")[..., 0]
    tiles["visible"] = pixels.any(axis=(1, 2))
    return tiles


def pair_colours(colours: np.ndarray) -> np.ndarray:
    """For `colour_in`: the six bytes of two pixels side by side, by their two colours as one little-endian number."""
    one = np.zeros(256, np.uint64)
    one[:64] = colours.astype(np.uint64) @ np.array([1, 1 << 8, 1 << 16], np.uint64)
    return (one[:64, None] << np.uint64(24) | one).ravel()


@kernel
def colour_in(state: np.ndarray, tiles: np.ndarray, pairs: np.ndarray, canvas: np.ndarray, out: np.ndarray) -> None:
    """Fill the first HEIGHT x WIDTH x RGB bytes of `out` with the screen. `canvas` is scratch for `draw`."""
    draw(state, tiles, _AS_IS, canvas, 0, HEIGHT)
    for y in range(HEIGHT):
        line = canvas[y].view(np.uint16)
        for group in range(WIDTH // 8):
            at, to = MARGIN // 2 + group * 4, (y * WIDTH + group * 8) * 3
            a, b, c, d = pairs[line[at]], pairs[line[at + 1]], pairs[line[at + 2]], pairs[line[at + 3]]
            put_eight(out, to, a | b << 48)
            put_eight(out, to + 8, b >> 16 | c << 32)
            put_eight(out, to + 16, c >> 32 | d << 16)


@kernel
def draw(state: np.ndarray, tiles: np.ndarray, shades: np.ndarray, canvas: np.ndarray, top: int, bottom: int) -> None:
    """Draw rows `top` to `bottom` (multiples of 8) into a HEIGHT x PITCH canvas, with `shades[c]` for colour c."""
    backdrop = shade(state, shades, 0)
    for y in range(top, bottom):
        line = canvas[y]
        for x in range(PITCH):
            line[x] = backdrop
        line[0] = 0  # out in the margin: counts the line's sprites
    if state[layout.MASK] & 0x08:
        _draw_background(state, tiles, shades, canvas, top, bottom)
    if state[layout.MASK] & 0x10:
        _draw_sprites(state, tiles, shades, canvas, top, bottom)


@kernel
def shade(state: np.ndarray, shades: np.ndarray, entry: int) -> int:
    return shades[state[layout.PALETTE + entry] & 0x3F]


@kernel
def scroll_at(state: np.ndarray, y: int) -> int:
    return 0 if y < _STATUS_BAR else (state[layout.CONTROL] & 1) * WIDTH + state[layout.SCROLL]


@kernel
def background_tile(state: np.ndarray, column: int, row: int) -> tuple[int, int]:
    """The tile at a place in the two nametables, and the first palette entry that colours it."""
    table, column = layout.NAMETABLES + (column & 32) * 32, column & 31
    # Unsigned places spare Numba's check for ones that count from the end.
    attribute = state[np.uint64(table + 0x3C0 + (row >> 2) * 8 + (column >> 2))] >> ((row & 2) * 2 + (column & 2))
    return (state[layout.CONTROL] & 0x10) * 16 + state[np.uint64(table + row * 32 + column)], (attribute & 3) * 4


@kernel
def _draw_background(
    state: np.ndarray, tiles: np.ndarray, shades: np.ndarray, canvas: np.ndarray, top: int, bottom: int
) -> None:
    backdrop = shade(state, shades, 0) * _EVERY_BYTE
    for row in range(top >> 3, bottom >> 3):
        scroll = scroll_at(state, row * 8)
        for column in range(WIDTH // 8 + 1):
            number, palette = background_tile(state, (scroll >> 3) + column, row)
            if not tiles[number]["visible"]:
                continue
            masks = tiles[number]["masks"]
            one = (shade(state, shades, palette + 1) * _EVERY_BYTE) ^ backdrop
            two = (shade(state, shades, palette + 2) * _EVERY_BYTE) ^ backdrop
            three = (shade(state, shades, palette + 3) * _EVERY_BYTE) ^ backdrop
            corner = row * 8 * PITCH + MARGIN + column * 8 - (scroll & 7)
            for y in range(8):
                eight = backdrop ^ (masks[y, 0] & one) ^ (masks[y, 1] & two) ^ (masks[y, 2] & three)
                put_eight(canvas, corner + y * PITCH, eight)


@kernel
def _draw_sprites(
    state: np.ndarray, tiles: np.ndarray, shades: np.ndarray, canvas: np.ndarray, top: int, bottom: int
) -> None:
    # A line shows only its first eight sprites, and earlier ones lie on top: count them, then draw from the last.
    for sprite in range(layout.SPRITES, layout.SPRITES + 256, 4):
        for y in range(max(state[sprite] + 1, top), min(state[sprite] + 9, bottom)):
            canvas[y, 0] += 1
    for sprite in range(layout.SPRITES + 252, layout.SPRITES - 4, -4):
        upper, style, left = wide(state[sprite]) + 1, wide(state[sprite + 2]), wide(state[sprite + 3])
        pixels = tiles[(state[layout.CONTROL] & 0x08) * 32 + state[sprite + 1]]["pixels"]
        flip_x, flip_y = 7 * (style >> 6 & 1), 7 * (style >> 7)
        for y in range(max(upper, top), min(upper + 8, bottom)):
            canvas[y, 0] -= 1
            if canvas[y, 0] >= 8:
                continue
            for across in range(8):
                pixel = pixels[(y - upper) ^ flip_y, across ^ flip_x]
                if pixel == 0:
                    continue
                entry = 16 + (style & 3) * 4 + pixel
                if style & 0x20:  # behind the background, which then also covers any later sprite
                    x = scroll_at(state, y) + left + across
                    number, palette = background_tile(state, x >> 3, y >> 3)
                    cover = tiles[number]["pixels"][y & 7, x & 7]
                    if cover != 0:
                        entry = palette + cover
                canvas[y, MARGIN + left + across] = shade(state, shades, entry)
