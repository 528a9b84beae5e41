"""Draw the screen straight into a small grey frame, exactly as if `ppu.draw`'s picture had been resized by area.

Resizing is linear, so the frame is the backdrop plus what each tile and sprite adds to it. A tile's rows are resized
beforehand, once for each of its three colours, and sky costs nothing. Nothing is kept from one frame to the next.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from pickset.compute.kernels import data_of, intrinsic, kernel, wide
from pickset.compute.vectors import bits, load, lowest_bit, store, view, widen, zeros
from pickset.nes import layout, ppu
from pickset.nes.ppu import HEIGHT, WIDTH

SIDE = 84
_SPAN = 5  # resized rows that eight rows of the screen may reach, at the tallest size
_TALLEST = 110
_PHASES = 5  # rows of tiles after which the weights repeat, at most
_MARGIN = 8
_PITCH = WIDTH + 2 * _MARGIN
_TILES = 512

PLAN = np.dtype(
    [
        # Pixels (0 to 3) as they are, and flipped across, down and both ways. Blank rows lie between, to slide into.
        ("patterns", np.uint8, (_TILES + 1, 4, 16, 8)),
        ("shares", np.int16, (_TILES, _PHASES, _SPAN, 3, 8)),  # how much of a resized row each colour fills
        ("weights", np.int16, (HEIGHT, _SPAN, 8)),  # by the top of eight rows: the weight of each in each resized row
        ("first", np.uint8, HEIGHT),  # the first resized row that they reach
        ("span", np.uint8, HEIGHT),  # and how many; none if all are cropped
        ("phase", np.uint8, HEIGHT // 8),
        ("visible", np.uint8, _TILES),
        ("blank", np.uint8, 2),  # the sky's tile in each pattern table
        ("greys", np.uint8, 64),
        ("crop", np.int64),  # the first resized row that is kept
        ("total", np.int64),  # of the weights in a pixel of the frame
        ("rounding", np.int64),
    ],
    align=True,
)
# Sums and marks are zero between frames.
SCRATCH = np.dtype(
    [
        ("sums", np.int16, (_TALLEST + _SPAN, _PITCH)),  # resized downwards only, less the backdrop
        ("claimed", np.uint64, (WIDTH // 8 + 1, HEIGHT + 8)),  # by an earlier sprite; in strips of eight pixels
        ("crowd", np.uint64, HEIGHT + 8),  # sprites on each line
        ("inks", np.int16, (16, 8)),  # each background colour less the backdrop, eight times over
        ("change", np.int16, 64),
        ("touched", np.uint8, _TALLEST + 8),
    ],
    align=True,
)


def _overlaps(source: int, target: int) -> np.ndarray:
    """(target, source): how much of each pixel lies in each resized pixel, as the smallest whole numbers."""
    starts, source_starts = np.arange(target)[:, None] * source, np.arange(source) * target
    overlaps = np.minimum(starts + source, source_starts + target) - np.maximum(starts, source_starts)
    return np.maximum(overlaps, 0) // np.gcd(source, target)


_ACROSS = _overlaps(WIDTH, SIDE)


def make_plan(tiles: np.ndarray, colours: np.ndarray, height: int, crop: int, *, round_down: bool) -> np.ndarray:
    """A plan for SIDE rows, from row `crop` on, of the screen resized to `height` x SIDE. Its shape is (1,)."""
    plans = np.zeros(1, PLAN)
    plan, pixels = plans[0], tiles["pixels"]
    for flip, flipped in enumerate((pixels, pixels[:, :, ::-1], pixels[:, ::-1], pixels[:, ::-1, ::-1])):
        plan["patterns"][:_TILES, flip, 8:] = flipped
    down = np.pad(_overlaps(HEIGHT, height), ((0, _SPAN), (0, 8)))
    for y in range(HEIGHT):
        reached = np.flatnonzero(down[:, y : y + 8].any(1))
        plan["first"][y], plan["weights"][y] = reached[0], down[reached[0] : reached[0] + _SPAN, y : y + 8]
        plan["span"][y] = len(reached) * (reached[-1] >= crop and reached[0] < crop + SIDE)
    period = np.lcm(HEIGHT // np.gcd(HEIGHT, height), 8)
    has_colour = (pixels[:, None] == np.arange(1, 4)[:, None, None]).astype(np.int16)  # (tile, colour, y, x)
    plan["shares"][:, : period // 8] = np.einsum("pry,tcyx->tprcx", plan["weights"][:period:8], has_colour)
    plan["phase"], plan["visible"] = np.arange(HEIGHT // 8) % (period // 8), tiles["visible"]
    plan["blank"] = tiles["visible"].reshape(2, -1).argmin(1)
    plan["greys"], plan["crop"] = np.round(colours @ [0.299, 0.587, 0.114]), crop
    plan["total"] = down[0].sum() * _ACROSS[0].sum()
    plan["rounding"] = 0 if round_down else plan["total"] // 2
    return plans


@kernel
def draw(state: np.ndarray, plan: np.void, scratch: np.void, out: np.ndarray) -> None:
    """Fill the first SIDE x SIDE bytes of `out`."""
    backdrop = wide(ppu.shade(state, plan["greys"], 0))
    if state[layout.MASK] & 0x08:
        _add_background(state, plan, backdrop, scratch)
    if state[layout.MASK] & 0x10:
        _add_sprites(state, plan, backdrop, scratch)
    sums, touched = scratch["sums"], scratch["touched"]
    scale = np.float32(1 / plan["total"])
    offset = np.float32(backdrop + (plan["rounding"] + 0.5) / plan["total"])  # the half outweighs any error of floats
    for row in range(len(sums)):
        y = row - plan["crop"]
        if 0 <= y < SIDE:
            if touched[row]:
                _narrow(sums[row], scale, offset, out[y * SIDE :])
            else:
                store(out, y * SIDE, zeros(np.uint8, 64) + backdrop)
                store(out, y * SIDE + SIDE - 32, zeros(np.uint8, 32) + backdrop)
        if touched[row]:
            touched[row] = False
            store(sums[row], _MARGIN, zeros(np.int16, WIDTH))


@kernel
def _add_background(state: np.ndarray, plan: np.void, backdrop: int, scratch: np.void) -> None:
    sums, inks, shares = scratch["sums"], scratch["inks"], plan["shares"]
    for entry in range(16):
        store(inks, entry * 8, zeros(np.int16, 8) + (ppu.shade(state, plan["greys"], entry) - backdrop))
    blank = plan["blank"][state[layout.CONTROL] >> 4 & 1]
    for row in range(HEIGHT // 8):
        first, span, scroll = plan["first"][row * 8], plan["span"][row * 8], ppu.scroll_at(state, row * 8)
        # A bit for each tile on screen that is not blank, from both nametables.
        at, turn = layout.NAMETABLES + row * 32, np.uint64(scroll >> 3)
        both = bits(load(state, at, 32) != blank) | bits(load(state, at + 0x400, 32) != blank) << np.uint64(32)
        filled = wide(both >> turn | both << (-turn & np.uint64(63))) & (1 << WIDTH // 8 + 1) - 1
        if not (filled and span):
            continue
        for down in range(span):
            scratch["touched"][first + down] = True
        source, target = plan["phase"][row] * _SPAN * 24, first * _PITCH + _MARGIN - (scroll & 7)
        while filled:
            column = lowest_bit(filled)
            filled &= filled - 1
            number, palette = ppu.background_tile(state, (scroll >> 3) + column, row)
            ink = palette * 8
            one, two, three = load(inks, ink + 8, 8), load(inks, ink + 16, 8), load(inks, ink + 24, 8)
            for down in range(_SPAN):
                if down == span:
                    break
                at, to = number * _PHASES * _SPAN * 24 + source + down * 24, target + down * _PITCH + column * 8
                added = load(shares, at, 8) * one + load(shares, at + 8, 8) * two + load(shares, at + 16, 8) * three
                store(sums, to, load(sums, to, 8) + added)


@kernel
def _painted(state: np.ndarray, plan: np.void, pixels: Any, palette: int, backdrop: int) -> Any:
    """An 8 x 8 patch as eight rows of eight bytes: each pixel's grey, XOR the backdrop's."""
    one = (pixels == 1) & ppu.shade(state, plan["greys"], palette + 1)
    two = (pixels == 2) & ppu.shade(state, plan["greys"], palette + 2)
    three = (pixels == 3) & ppu.shade(state, plan["greys"], palette + 3)
    return view((one | two | three) ^ ((pixels != 0) & backdrop), np.uint64)


@kernel
def _slid(patch: Any, pixels: int, side: int) -> Any:
    """What a window shows of the left (0) or right (1) of two patches, when it begins `pixels` into the left one."""
    return patch << 56 - 8 * pixels << 8 if side else patch >> 8 * pixels


@kernel
def _background_under(state: np.ndarray, plan: np.void, x: int, y: int, backdrop: int) -> tuple[Any, Any]:
    """The patch of background whose top left is at a point of the screen, and a mask of where it is not backdrop."""
    patch = opaque = zeros(np.uint64, 8)
    for corner in range(4 if state[layout.MASK] & 0x08 else 0):
        row, side = (y >> 3) + (corner >> 1), corner & 1
        across = ppu.scroll_at(state, row * 8) + x
        number, palette = ppu.background_tile(state, (across >> 3) + side, row)
        if plan["visible"][number]:
            pixels = load(plan["patterns"], (number * 4 * 16 + 8 + y - row * 8) * 8, 64)
            patch |= _slid(_painted(state, plan, pixels, palette, backdrop), across & 7, side)
            opaque |= _slid(view(pixels != 0, np.uint64), across & 7, side)
    return patch, opaque


@kernel
def _add_sprites(state: np.ndarray, plan: np.void, backdrop: int, scratch: np.void) -> None:
    """A line shows only its first eight sprites, and a pixel belongs to the first that is opaque there."""
    claimed, crowd, strip = scratch["claimed"], scratch["crowd"], HEIGHT + 8
    for sprite in range(layout.SPRITES, layout.SPRITES + 256, 4):
        y, style, x = wide(state[sprite]) + 1, wide(state[sprite + 2]), wide(state[sprite + 3])
        if y >= HEIGHT:
            continue
        earlier = load(crowd, y, 8)
        store(crowd, y, earlier + 1)
        number = (state[layout.CONTROL] & 0x08) * 32 + state[sprite + 1]
        if not (plan["visible"][number] and plan["span"][y]):
            continue
        pixels = load(plan["patterns"], ((number * 4 + (style >> 6)) * 16 + 8) * 8, 64)
        shown, at = view(pixels != 0, np.uint64) & (earlier < 8), (x >> 3) * strip + y
        left, right = load(claimed, at, 8), load(claimed, at + strip, 8)
        store(claimed, at, left | shown << 8 * (x & 7))
        store(claimed, at + strip, right | shown >> 56 - 8 * (x & 7) >> 8)
        under, opaque = _background_under(state, plan, x, y, backdrop)
        hidden = _slid(left, x & 7, 0) | _slid(right, x & 7, 1)
        shown &= (hidden | opaque if style & 0x20 else hidden) ^ -1
        over = under ^ ((_painted(state, plan, pixels, 16 + (style & 3) * 4, backdrop) ^ under) & shown)
        before, after = view(under, np.uint8) ^ backdrop, view(over, np.uint8) ^ backdrop
        store(scratch["change"], 0, widen(after, np.int16) - widen(before, np.int16))
        _add_change(plan, x, y, scratch)
    for sprite in range(layout.SPRITES, layout.SPRITES + 256, 4):
        y = wide(state[sprite]) + 1
        if y < HEIGHT:
            at = (state[sprite + 3] >> 3) * strip + y
            store(crowd, y, zeros(np.uint64, 8))
            store(claimed, at, zeros(np.uint64, 8))
            store(claimed, at + strip, zeros(np.uint64, 8))


@kernel
def _add_change(plan: np.void, x: int, y: int, scratch: np.void) -> None:
    for down in range(plan["span"][y]):
        row, weights = plan["first"][y] + down, plan["weights"][y, down]
        total = load(scratch["sums"], row * _PITCH + _MARGIN + x, 8)
        for line in range(8):
            total += load(scratch["change"], line * 8, 8) * weights[line]
        store(scratch["sums"], row * _PITCH + _MARGIN + x, total)
        scratch["touched"][row] = True


@intrinsic
def _narrow(typing_context: Any, sums: types.Type, scale: types.Type, offset: types.Type, out: types.Type) -> Any:
    """Resize a row of sums to SIDE bytes, 16 at a time. Each takes four sums, in two pairs, as x86 multiplies them."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        def lanes(bits: int, count: int) -> ir.VectorType:
            return ir.VectorType(ir.IntType(bits), count)

        def pick(vector: ir.Value, places: Any) -> ir.Value:
            return builder.shuffle_vector(vector, vector, lanes(32, len(places))([int(place) for place in places]))

        def pointer(array: types.Type, value: ir.Value, place: int, kind: ir.Type) -> ir.Value:
            start = builder.gep(data_of(context, builder, array, value), [ir.IntType(64)(place)])
            return builder.bitcast(start, kind.as_pointer())

        floats = ir.VectorType(ir.FloatType(), 16)
        times, plus = (
            pick(builder.insert_element(floats(None), each, ir.IntType(32)(0)), [0] * 16) for each in arguments[1:3]
        )
        for first in (*range(0, SIDE - 16, 16), SIDE - 16):
            across = _ACROSS[first : first + 16]
            starts = (across > 0).argmax(1)
            window = builder.load(pointer(sums, arguments[0], _MARGIN + int(starts[0]), lanes(16, 64)), align=1)
            total = lanes(32, 16)(None)
            for pair in ([0, 1], [2, 3]):
                columns = starts[:, None] + pair
                weights = lanes(32, 32)(np.take_along_axis(across, columns, 1).ravel().tolist())
                products = builder.mul(builder.sext(pick(window, columns.ravel() - starts[0]), lanes(32, 32)), weights)
                total = builder.add(
                    total, builder.add(pick(products, range(0, 32, 2)), pick(products, range(1, 32, 2)))
                )
            greys = builder.fadd(builder.fmul(builder.sitofp(total, floats), times), plus)
            greys = builder.trunc(builder.fptosi(greys, lanes(32, 16)), lanes(8, 16))
            builder.store(greys, pointer(out, arguments[3], first, lanes(8, 16)), align=1)

    return types.void(sums, types.float32, types.float32, out), emit
