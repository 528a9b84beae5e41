"""Raw moves between contiguous arrays inside kernels, where Numba's slice assignment would check, loop and allocate."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from pickset.compute.kernels import data_of, intrinsic


@intrinsic
def copy(typing_context: Any, target: types.Type, source: types.Type) -> Any:
    """Fill `target` from the start of `source`, which has the same item type. They may overlap."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        filled = context.make_array(target)(context, builder, arguments[0])
        start = data_of(context, builder, source, arguments[1])
        cgutils.raw_memmove(builder, filled.data, start, filled.nitems, filled.itemsize)

    return types.void(target, source), emit


@intrinsic
def put_eight(typing_context: Any, target: types.Type, offset: types.Type, value: types.Type) -> Any:
    """Write the eight bytes of `value` into an array of bytes, at any offset from its start."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        place = builder.gep(data_of(context, builder, target, arguments[0]), [arguments[1]])
        builder.store(arguments[2], builder.bitcast(place, ir.IntType(64).as_pointer()), align=1)

    return types.void(target, types.int64, types.uint64), emit


@intrinsic
def prefetch(typing_context: Any, array: types.Type, offset: types.Type) -> Any:
    """Ask for the cache line at an offset into an array of bytes, without waiting for it."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        place, number = builder.gep(data_of(context, builder, array, arguments[0]), [arguments[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [place.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, number(0), number(3), number(1)])  # to read, to keep close, and data

    return types.void(array, types.int64), emit
