"""The paper's frame: the screen in grey, resized by area to 110 x 84, rows 18 to 101."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from pickset.compute.kernels import intrinsic, kernel
from pickset.nes import ppu
from pickset.nes.memory import data_of

SIDE, STACK = 84, 4
_RESIZED_ROWS, _FIRST_ROW = 110, 18
_GREYS = np.round(ppu.COLOURS @ [0.299, 0.587, 0.114]).astype(np.uint8)


def _overlaps(source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
    """For each resized pixel: the four source pixels that it may cover, and how much of each, as whole numbers."""
    unit = np.gcd(source, target)
    width, source_width = source // unit, target // unit
    start = np.arange(target)[:, None] * width
    covered = start // source_width + np.arange(4)
    weights = np.minimum(start + width, (covered + 1) * source_width) - np.maximum(start, covered * source_width)
    return np.minimum(covered, source - 1), np.maximum(weights, 0)


_ROWS, _ROW_WEIGHTS = (part[_FIRST_ROW : _FIRST_ROW + SIDE].copy() for part in _overlaps(ppu.HEIGHT, _RESIZED_ROWS))
_COLUMNS, _COLUMN_WEIGHTS = _overlaps(ppu.WIDTH, SIDE)
_TOTAL_WEIGHT = int(_ROW_WEIGHTS[0].sum() * _COLUMN_WEIGHTS[0].sum())
_TOP, _BOTTOM = int(_ROWS.min()) // 8 * 8, (int(_ROWS[_ROW_WEIGHTS > 0].max()) // 8 + 1) * 8


@intrinsic
def _narrow(typing_context: Any, sums: types.Type, out: types.Type) -> Any:
    """Resize one row of WIDTH 16-bit sums to SIDE bytes. Written as vector shuffles, which no loop compiles to."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        wide, total = ir.VectorType(ir.IntType(16), ppu.WIDTH), ir.VectorType(ir.IntType(32), SIDE)
        narrow = ir.VectorType(ir.IntType(8), SIDE)
        row = builder.load(builder.bitcast(data_of(context, builder, sums, arguments[0]), wide.as_pointer()), align=1)
        result = total([0] * SIDE)
        for columns, weights in zip(_COLUMNS.T.tolist(), _COLUMN_WEIGHTS.T.tolist(), strict=True):
            picked = builder.zext(builder.shuffle_vector(row, row, total(columns)), total)
            result = builder.add(result, builder.mul(picked, total(weights)))
        result = builder.trunc(builder.udiv(result, total([_TOTAL_WEIGHT] * SIDE)), narrow)
        builder.store(result, builder.bitcast(data_of(context, builder, out, arguments[1]), narrow.as_pointer()), 1)

    return types.void(sums, out), emit


SCRATCH = np.dtype([("canvas", np.uint8, (ppu.HEIGHT, ppu.PITCH)), ("sums", np.uint16, ppu.WIDTH)], align=True)


@kernel
def draw_frame(state: np.ndarray, tiles: np.ndarray, scratch: np.void, out: np.ndarray) -> None:
    canvas, sums = scratch["canvas"], scratch["sums"]
    ppu.draw(state, tiles, _GREYS, canvas, _TOP, _BOTTOM)
    for y in range(SIDE):
        a, b, c, d = canvas[_ROWS[y, 0]], canvas[_ROWS[y, 1]], canvas[_ROWS[y, 2]], canvas[_ROWS[y, 3]]
        weights = _ROW_WEIGHTS[y]
        of_a, of_b, of_c, of_d = weights[0], weights[1], weights[2], weights[3]
        for x in range(ppu.MARGIN, ppu.MARGIN + ppu.WIDTH):
            sums[x - ppu.MARGIN] = a[x] * of_a + b[x] * of_b + c[x] * of_c + d[x] * of_d
        _narrow(sums, out[y])
