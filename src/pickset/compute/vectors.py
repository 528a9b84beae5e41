"""Short vectors of integers as values in kernels, for work that no loop compiles to. LLVM fits them to the processor.

Operators work lane by lane, with a vector or a number on the right, and wrap. A comparison gives lanes of all ones or
all zeros. Places count items from the start of a contiguous array of any shape, and nothing is checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from pickset.compute.kernels import data_of, intrinsic


class Vector(types.Type):
    def __init__(self, lane: Any, count: int) -> None:
        self.lane, self.count = lane, count
        super().__init__(f"Vector({lane} x {count})")

    @property
    def native(self) -> ir.VectorType:
        return ir.VectorType(ir.IntType(self.lane.bitwidth), self.count)


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.native))


def _pointer(context: Any, builder: ir.IRBuilder, array: types.Type, arguments: list[ir.Value], kind: Vector) -> Any:
    place = builder.gep(data_of(context, builder, array, arguments[0]), [arguments[1]])
    return builder.bitcast(place, kind.native.as_pointer())


@intrinsic
def load(typing_context: Any, array: Any, place: types.Type, count: Any) -> Any:
    """`count` items, which is a constant."""
    kind = Vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> ir.Value:
        return builder.load(_pointer(context, builder, array, arguments, kind), align=1)

    return kind(array, types.int64, count), emit


@intrinsic
def store(typing_context: Any, array: types.Type, place: types.Type, vector: Vector) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        builder.store(arguments[2], _pointer(context, builder, array, arguments, vector), align=1)

    return types.void(array, types.int64, vector), emit


@intrinsic
def zeros(typing_context: Any, lane: Any, count: Any) -> Any:
    kind = Vector(lane.instance_type, count.literal_value)
    return kind(lane, count), lambda *_: kind.native(None)


@intrinsic
def view(typing_context: Any, vector: Vector, lane: Any) -> Any:
    """The same bits in lanes of another type, such as `np.uint64`."""
    kind = Vector(lane.instance_type, vector.count * vector.lane.bitwidth // lane.instance_type.bitwidth)
    return kind(vector, lane), lambda context, builder, signature, arguments: builder.bitcast(arguments[0], kind.native)


@intrinsic
def widen(typing_context: Any, vector: Vector, lane: Any) -> Any:
    """Unsigned numbers in wider lanes."""
    kind = Vector(lane.instance_type, vector.count)
    return kind(vector, lane), lambda context, builder, signature, arguments: builder.zext(arguments[0], kind.native)


@intrinsic
def bits(typing_context: Any, mask: Vector) -> Any:
    """A number with a bit for each lane that is not zero, the first lowest."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> ir.Value:
        packed = builder.bitcast(builder.icmp_unsigned("!=", arguments[0], mask.native(None)), ir.IntType(mask.count))
        return builder.zext(packed, ir.IntType(64))

    return types.uint64(mask), emit


@intrinsic
def lowest_bit(typing_context: Any, number: types.Type) -> Any:
    """The place of the lowest bit that is set, in a number that has one."""
    return number(number), lambda context, builder, signature, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


def _define(symbols: tuple[Callable[..., Any], ...], emit: Callable[..., ir.Value]) -> None:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> ir.Value:
        (kind, other), (left, right) = signature.args, arguments
        if not isinstance(other, Vector):
            first = builder.insert_element(
                kind.native(None), context.cast(builder, right, other, kind.lane), ir.IntType(32)(0)
            )
            right = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))
        return emit(builder, left, right)

    for symbol in symbols:
        type_callable(symbol)(lambda context: lambda left, right: left if isinstance(left, Vector) else None)
        lower_builtin(symbol, Vector, Vector)(lower)
        lower_builtin(symbol, Vector, types.Integer)(lower)


def _comparison(sign: str) -> Callable[..., ir.Value]:
    return lambda builder, left, right: builder.sext(builder.icmp_unsigned(sign, left, right), left.type)


_define((operator.add, operator.iadd), ir.IRBuilder.add)
_define((operator.sub,), ir.IRBuilder.sub)
_define((operator.mul,), ir.IRBuilder.mul)
_define((operator.and_, operator.iand), ir.IRBuilder.and_)
_define((operator.or_, operator.ior), ir.IRBuilder.or_)
_define((operator.xor,), ir.IRBuilder.xor)
_define((operator.lshift,), ir.IRBuilder.shl)
_define((operator.rshift,), ir.IRBuilder.lshr)
_define((operator.eq,), _comparison("=="))
_define((operator.ne,), _comparison("!="))
_define((operator.lt,), _comparison("<"))
